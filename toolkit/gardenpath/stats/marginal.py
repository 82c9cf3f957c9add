"""Estimated marginal means and their pairwise contrasts, as in emmeans."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from gardenpath.errors import InputError, choose
from gardenpath.stats import satterthwaite
from gardenpath.stats.factors import level_name
from gardenpath.stats.grid import axis_name, reference_grid
from gardenpath.stats.kernels import Floats
from gardenpath.stats.solver import Estimates
from gardenpath.tables import with_columns

Names = str | Sequence[str]
ADJUSTMENTS = {"holm": "holm", "bonferroni": "bonferroni", "fdr": "fdr_bh", "tukey": "", "none": ""}


def listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _estimates(fit: Estimates, rows: Floats, minus: Floats | None = None) -> dict[str, Floats]:
    """Missing where they would rest on an empty cell."""
    aliasing = fit.design.aliasing
    known = aliasing.estimable(rows, minus)
    contrasts = (rows if minus is None else rows - minus)[:, aliasing.kept]
    contrasts[~known] = np.nan
    with np.errstate(invalid="ignore"):  # two cells that the model makes equal differ by 0 ± 0
        df = np.where(known, satterthwaite.t_df(fit, contrasts), np.nan)
    estimate = contrasts @ fit.solution.beta
    return {"estimate": estimate, "se": np.sqrt(fit.variances(contrasts)), "df": df}


def marginal_means(fit: Estimates, factors: Names, level: float) -> pd.DataFrame:
    cells, rows = reference_grid(fit.design, listed(factors)).means()
    found = _estimates(fit, rows)
    margin = stats.t.isf((1 - level) / 2, found["df"]) * found["se"]
    bounds = {"lower": found["estimate"] - margin, "upper": found["estimate"] + margin}
    return with_columns(cells, found | bounds)


def pairwise(fit: Estimates, factors: Names, by: Names, adjust: str) -> pd.DataFrame:
    choose(adjust, ADJUSTMENTS, "adjustment")
    grid = reference_grid(fit.design, [*listed(factors), *listed(by)])
    within = [axis_name(fit.design, name) for name in listed(by)]
    # A level of a nested factor belongs to one level of its parents.
    within = list(dict.fromkeys([*within, *(p for n in within for p in grid.parents.get(n, []))]))
    compared = [name for name in grid.named if name not in within]
    cells, rows = grid.means()
    labels = [" ".join(map(level_name, cell)) for cell in cells[compared].itertuples(index=False)]
    family = cells.groupby(within, sort=False).ngroup() if within else np.zeros(len(cells))
    tables = []
    for members in cells.groupby(family).indices.values():
        if len(members) < 2:
            continue
        first, second = members[np.array(np.triu_indices(len(members), 1))]
        found = _estimates(fit, rows[first], rows[second])
        with np.errstate(invalid="ignore"):
            t = found["estimate"] / found["se"]
        names = [f"{labels[i]} - {labels[j]}" for i, j in zip(first, second, strict=True)]
        tests = {"t": t, "p": _adjusted(t, found["df"], len(members), adjust)}
        tables.append(with_columns(cells.iloc[first][within], {"contrast": names} | found | tests))
    if not tables:
        raise InputError(
            f"There are no two means of {', '.join(listed(factors))} to compare. {grid} "
            "Name a factor, or read a covariate's slope from the coefficients."
        )
    return pd.concat(tables, ignore_index=True)


def _adjusted(t: Floats, df: Floats, means: int, adjust: str) -> Floats:
    p, known = satterthwaite.two_sided(t, df), np.isfinite(t)
    if adjust == "none" or means == 2 or not known.any():
        return p
    if adjust == "tukey":
        p[known] = stats.studentized_range.sf(np.abs(t[known]) * np.sqrt(2), means, df[known])
    else:
        from statsmodels.stats.multitest import multipletests

        p[known] = multipletests(p[known], method=ADJUSTMENTS[adjust])[1]
    return p
