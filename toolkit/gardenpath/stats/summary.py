"""A summary that reads like lmerTest's."""

from html import escape

import numpy as np
import pandas as pd

from gardenpath.errors import some
from gardenpath.stats.design import Design
from gardenpath.stats.prediction import residuals
from gardenpath.stats.solver import Estimates
from gardenpath.stats.varcorr import components, r_squared


class Summary(str):
    """Text that also shows well at a prompt and in a notebook."""

    def __repr__(self) -> str:
        return str(self)

    def as_text(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self)}</pre>"


def summarise(fit: Estimates, fixed: pd.DataFrame, remarks: list[str]) -> Summary:
    design, r2 = fit.design, r_squared(fit)
    if fit.gaussian:
        method = "maximum likelihood" if fit.ml else "REML"
        title = f"Linear mixed model fit by {method}. t-tests use Satterthwaite's method"
    else:
        title = (
            "Generalized linear mixed model fit by maximum likelihood (Laplace), binomial (logit)"
        )
    criterion = f"REML criterion at convergence: {-2 * fit.llf:.1f}"
    if fit.ml:
        criterion = f"AIC {fit.aic:.1f}   BIC {fit.bic:.1f}   logLik {fit.llf:.1f}"
    groups = "; ".join(f"{g.name}, {g.size}" for g in design.groups)
    lines = [title, f"Formula: {design.formula}"]
    if design.success:
        lines.append(f"Success: {design.formula.response} is {design.success}")
    lines += ["", criterion, ""]
    if fit.gaussian:
        quartiles = np.quantile(residuals(fit), [0, 0.25, 0.5, 0.75, 1]) / np.sqrt(fit.scale)
        cells = [["Min", "1Q", "Median", "3Q", "Max"], [f"{q:.4f}" for q in quartiles]]
        lines += ["Scaled residuals:", _aligned(cells, 0), ""]
    lines += [
        "Random effects:",
        _random(fit),
        f"Number of obs: {fit.nobs}, groups:  {groups or 'none'}",
    ]
    lines += ["", "Fixed effects:", _fixed(fixed), "---"]
    lines += ["Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1", ""]
    lines += [f"R-squared: marginal {r2['marginal']:.3f}, conditional {r2['conditional']:.3f}"]
    return Summary("\n".join(lines + remarks))


def left_out(design: Design) -> list[str]:
    """The rows, cells and columns that the fit goes without."""
    found = []
    if rows := int((~design.used).sum()):
        counts = ", ".join(f"{name} ({count})" for name, count in design.missing.items())
        cause = f"missing values in {counts}" if counts else "missing values"
        found.append(f"{rows} of {len(design.used)} rows are left out for {cause}.")
    for term in design.formula.fixed:
        if cells := design.empty_cells(term):
            found.append(f"{':'.join(term)} has empty cells: no row has {some(cells)}.")
    if design.aliased:
        found.append(
            f"{len(design.aliased)} aliased columns are left out, since the other fixed effects "
            f"determine them: {', '.join(design.aliased)}."
        )
    return found


def format_p(p: float) -> str:
    return "<2e-16" if p < 2e-16 else f"{p:.2e}" if p < 1e-4 else f"{p:.5f}"


def _fixed(table: pd.DataFrame) -> str:
    statistic = "t" if "t" in table else "z"
    df = ["df"] if "df" in table else []
    rows = [["", "Estimate", "Std. Error", *df, f"{statistic} value", f"Pr(>|{statistic}|)", ""]]
    for row in table.to_dict("records"):
        stars = next((s for s, p in _STARS.items() if row["p"] < p), "")
        numbers = [f"{row['estimate']:#.5g}", f"{row['se']:#.5g}", *(f"{row[d]:.2f}" for d in df)]
        rows.append(
            [row["term"], *numbers, f"{row[statistic]:.3f}", format_p(row["p"]), f"{stars:3}"]
        )
    return _aligned(rows, 1)


_STARS = {"***": 0.001, "**": 0.01, "*": 0.05, ".": 0.1}


def _random(fit: Estimates) -> str:
    parts = components(fit)
    correlated = any("with" in part for part in parts)
    rows, previous = [["Groups", "Name", "Variance", "Std.Dev.", "Corr" if correlated else ""]], ""
    for part in (p for p in parts if "with" not in p):
        group, term = part["group"], part.get("term", "")
        pairs = [p for p in parts if p["group"] == group and p.get("with") == term]
        spread = [f"{part['variance']:#.5g}", f"{part['sd_or_correlation']:#.5g}"]
        correlations = [f"{pair['sd_or_correlation']:.2f}" for pair in pairs]
        rows.append(["" if group == previous else group, term, *spread, *correlations])
        previous = group
    return _aligned(rows, 2)


def _aligned(rows: list[list[str]], left: int) -> str:
    """The first `left` columns flush left, and the rest flush right."""
    widths = [max(len(row[i]) for row in rows if i < len(row)) for i in range(max(map(len, rows)))]
    return "\n".join(
        " ".join(
            c.ljust(widths[i]) if i < left else c.rjust(widths[i]) for i, c in enumerate(row)
        ).rstrip()
        for row in rows
    )
