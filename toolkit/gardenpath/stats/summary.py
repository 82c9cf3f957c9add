"""A summary that reads like lmerTest's."""

import csv
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gardenpath.errors import some
from gardenpath.stats.design import Design
from gardenpath.stats.ordinal import Ordinal
from gardenpath.stats.prediction import residuals
from gardenpath.stats.solver import Estimates
from gardenpath.stats.varcorr import components, r_squared
from gardenpath.tables.formulas import as_text

if TYPE_CHECKING:
    from statsmodels.iolib.table import SimpleTable

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {mark: f"\\{mark}" for mark in "&%$#_{}"} | {mark: f"${mark}$" for mark in "<>|"}
_LATEX |= {"[": "{[}"}  # or it would be an argument of the line break before it


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]  # the first has the headings
    left: int  # columns of text, before those of numbers

    def cells(self, written: Callable[[str], str] = str) -> list[list[str]]:
        width = max(map(len, self.rows))
        return [[written(c.strip()) for c in row] + [""] * (width - len(row)) for row in self.rows]

    def simple(self, written: Callable[[str], str] = str) -> "SimpleTable":
        from statsmodels.iolib.table import SimpleTable

        headings, *rows = self.cells(written)
        return SimpleTable(rows or [["" for _ in headings]], headings)

    def latex(self) -> str:
        headings, *rows = (" & ".join(row) + r" \\" for row in self.cells(_in_latex))
        columns = "l" * self.left + "r" * (len(self.cells()[0]) - self.left)
        lines = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", headings, r"\midrule", *rows]
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _in_latex(text: str) -> str:
    return re.sub(r"^\*", "{*}", "".join(_LATEX.get(mark, mark) for mark in text))


class Summary(str):
    """Text that also shows well at a prompt and in a notebook, and has statsmodels' exports.

    As in statsmodels, `tables[0]` describes the model and `tables[1]` has the coefficients.
    """

    parts: tuple[Table, ...] = ()
    remarks: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return str(self)

    @property
    def tables(self) -> list["SimpleTable"]:
        return [part.simple() for part in self.parts]

    def as_text(self) -> str:
        return str(self)

    def as_html(self) -> str:
        tables = [part.simple(escape).as_html() for part in self.parts] or [self._repr_html_()]
        return "\n".join([*tables, *(f"<p>{escape(remark)}</p>" for remark in self.remarks)])

    def as_latex(self) -> str:
        """Needs the package booktabs."""
        return "\n\n".join([*(part.latex() for part in self.parts), *map(_in_latex, self.remarks)])

    def as_csv(self) -> str:
        rows = [
            [as_text(cell) if at < part.left else cell for at, cell in enumerate(row)]
            for part in self.parts
            for row in part.cells()
        ]
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
        return text.getvalue()

    def _repr_html_(self) -> str:
        return f"<pre>{escape(self)}</pre>"


def method_of(fit: Estimates) -> str:
    family = fit.family
    if fit.gaussian:
        method = "maximum likelihood" if fit.ml else "REML"
        return f"Linear mixed model fit by {method}. t-tests use Satterthwaite's method"
    kind = "Cumulative link" if isinstance(family, Ordinal) else "Generalized linear"
    return (
        f"{kind} mixed model fit by maximum likelihood (Laplace), "
        f"{family.name} ({family.link.name})"
    )


def _about(design: Design) -> dict[str, str]:
    formula, about = design.formula, {"Formula": str(design.formula)}
    if formula.weights:
        about["Weights"] = formula.weights.strip("`")
    if design.trials is not None:
        about["Trials"] = (
            f"{design.trials.sum():.0f}, with {design.response @ design.trials:.0f} successes"
        )
    elif design.success:
        about["Success"] = f"{formula.response} is {design.success}"
    if isinstance(design.family, Ordinal):
        about["Ratings"] = " < ".join(design.family.levels)
    return about


def summarise(fit: Estimates, fixed: pd.DataFrame, remarks: list[str]) -> Summary:
    design, r2, about = fit.design, r_squared(fit), _about(fit.design)
    scores = {"AIC": fit.aic, "BIC": fit.bic, "logLik": fit.llf}
    scores = scores if fit.ml else {"REML criterion at convergence:": -2 * fit.llf}
    groups = "; ".join(f"{g.name}, {g.size}" for g in design.groups) or "none"
    explained = f"marginal {r2['marginal']:.3f}, conditional {r2['conditional']:.3f}"
    lines = [method_of(fit), *(f"{name}: {text}" for name, text in about.items())]
    lines += ["", "   ".join(f"{name} {score:.1f}" for name, score in scores.items()), ""]
    if fit.gaussian:
        scaled = residuals(fit, "pearson") / np.sqrt(fit.scale)
        quartiles = [f"{q:.4f}" for q in np.quantile(scaled, [0, 0.25, 0.5, 0.75, 1])]
        lines += [
            "Scaled residuals:",
            aligned([["Min", "1Q", "Median", "3Q", "Max"], quartiles], 0),
            "",
        ]
    random, effects = _random(fit), _fixed(fixed)
    lines += ["Random effects:", aligned(random.rows, random.left)]
    lines += [f"Number of obs: {fit.nobs}, groups:  {groups}"]
    lines += ["", "Fixed effects:", aligned(effects.rows, effects.left), "---"]
    lines += ["Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1", ""]
    summary = Summary("\n".join([*lines, f"R-squared: {explained}", *remarks]))
    about |= {name.rstrip(":"): f"{score:.1f}" for name, score in scores.items()}
    about |= {"Number of obs": str(fit.nobs), "Groups": groups, "R-squared": explained}
    facts = Table([["Model", method_of(fit)], *map(list, about.items())], 2)
    summary.parts, summary.remarks = (facts, effects, random), tuple(remarks)
    return summary


def left_out(design: Design) -> list[str]:
    """The rows, cells and columns that the fit goes without."""
    found = []
    if rows := int((~design.used).sum()):
        counts = ", ".join(f"{name} ({count})" for name, count in design.missing.items())
        cause = f"missing values in {counts}" if counts else "missing values"
        if design.formula.weights or design.trials is not None:
            empty = "no weight or trials"
            cause = f"{cause}, or {empty}" if counts else f"having {empty}"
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


def _fixed(table: pd.DataFrame) -> Table:
    statistic = "t" if "t" in table else "z"
    df = ["df"] if "df" in table else []
    rows = [["", "Estimate", "Std. Error", *df, f"{statistic} value", f"Pr(>|{statistic}|)", ""]]
    for row in table.to_dict("records"):
        stars = next((s for s, p in _STARS.items() if row["p"] < p), "")
        numbers = [f"{row['estimate']:#.5g}", f"{row['se']:#.5g}", *(f"{row[d]:.2f}" for d in df)]
        rows.append(
            [row["term"], *numbers, f"{row[statistic]:.3f}", format_p(row["p"]), f"{stars:3}"]
        )
    return Table(rows, 1)


_STARS = {"***": 0.001, "**": 0.01, "*": 0.05, ".": 0.1}


def _random(fit: Estimates) -> Table:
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
    return Table(rows, 2)


def aligned(rows: list[list[str]], left: int) -> str:
    """The first `left` columns flush left, and the rest flush right."""
    widths = [max(len(row[i]) for row in rows if i < len(row)) for i in range(max(map(len, rows)))]
    return "\n".join(
        " ".join(
            c.ljust(widths[i]) if i < left else c.rjust(widths[i]) for i, c in enumerate(row)
        ).rstrip()
        for row in rows
    )
