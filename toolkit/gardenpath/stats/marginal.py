"""Estimated marginal means and their pairwise contrasts, as in emmeans."""

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import linalg, stats

from gardenpath.errors import choose
from gardenpath.stats import satterthwaite
from gardenpath.stats.kernels import Floats
from gardenpath.stats.prediction import fixed_columns
from gardenpath.stats.variables import Factor, as_factor, columns_of, find_column, level_name

if TYPE_CHECKING:
    from gardenpath.stats.model import MixedResults

Names = str | Sequence[str]
ADJUSTMENTS = {"holm": "holm", "bonferroni": "bonferroni", "fdr": "fdr_bh", "tukey": "", "none": ""}


def _names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _cells(fit: "MixedResults", names: list[str]) -> tuple[pd.DataFrame, Floats]:
    """Each cell's row of X: other factors weighted equally, and covariates at their means."""
    design = fit.design
    data = design.data[design.used]
    variables = {v for term in design.formula.fixed for v in term}
    categorical: dict[str, bool] = {}
    for variable in variables:
        for column in (find_column(data, name) for name in columns_of(variable)):
            is_factor = isinstance(design.values[variable], Factor)
            categorical[column] = categorical.get(column, False) or is_factor
    axes = {}
    for column in dict.fromkeys(
        [*(choose(n, categorical, "predictor") for n in names), *sorted(categorical)]
    ):
        if categorical[column] or column in names and data[column].nunique() <= 10:
            first_rows = np.unique(as_factor(data[column]).codes, return_index=True)[1]
            axes[column] = data[column].iloc[first_rows].tolist()
        else:
            axes[column] = [data[column].mean()]
    grid = pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame(index=False)
    cells = grid[names].drop_duplicates().reset_index(drop=True)
    x = fixed_columns(design, grid)[0]
    return cells, x.reshape(len(cells), -1, x.shape[1]).mean(axis=1)


def _estimates(fit: "MixedResults", rows: Floats) -> pd.DataFrame:
    x, kept = fixed_columns(fit.design, fit.design.data[fit.design.used])
    contrasts = rows[:, kept]
    table = pd.DataFrame(
        {
            "estimate": contrasts @ fit.solution.beta,
            "se": np.sqrt(np.einsum("ri,ij,rj->r", contrasts, fit.solution.covariance, contrasts)),
            "df": satterthwaite.t_df(fit, contrasts),
        }
    )
    if not kept.all():
        # A mean over an empty cell cannot be estimated.
        unknown = linalg.null_space(np.linalg.qr(x, "r"), 1e-9)
        table[np.abs(rows @ unknown).max(axis=1) > 1e-6] = np.nan
    return table


def marginal_means(fit: "MixedResults", factors: Names, level: float = 0.95) -> pd.DataFrame:
    """On the scale of the linear predictor."""
    cells, rows = _cells(fit, _names(factors))
    table = _estimates(fit, rows)
    margin = stats.t.isf((1 - level) / 2, table["df"]) * table["se"]
    table = table.assign(lower=table["estimate"] - margin, upper=table["estimate"] + margin)
    return pd.concat([cells, table], axis=1)


def pairwise(
    fit: "MixedResults", factors: Names, by: Names = (), adjust: str = "tukey"
) -> pd.DataFrame:
    """Every pair of cells within each level of `by`, with p adjusted within that level."""
    choose(adjust, ADJUSTMENTS, "adjustment")
    factors, by = _names(factors), _names(by)
    cells, rows = _cells(fit, by + factors)
    labels = [" ".join(map(level_name, cell)) for cell in cells[factors].itertuples(index=False)]
    size = len(set(labels))
    tables = []
    for start in range(0, len(cells), size):
        pairs = list(combinations(range(start, start + size), 2))
        table = _estimates(fit, np.array([rows[i] - rows[j] for i, j in pairs]))
        table.insert(0, "contrast", [f"{labels[i]} - {labels[j]}" for i, j in pairs])
        for name in reversed(by):
            table.insert(0, name, cells[name][start])
        table["t"] = table["estimate"] / table["se"]
        known = table.dropna(subset="t")
        p = _adjusted(known["t"].to_numpy(), known["df"].to_numpy(), size, adjust)
        tables.append(table.assign(p=pd.Series(p, known.index)))
    return pd.concat(tables, ignore_index=True)


def _adjusted(t: Floats, df: Floats, means: int, adjust: str) -> Floats:
    p = satterthwaite.two_sided(t, df)
    if adjust == "none" or means == 2 or not len(p):
        return p
    if adjust == "tukey":
        return stats.studentized_range.sf(np.abs(t) * np.sqrt(2), means, df)
    from statsmodels.stats.multitest import multipletests

    return multipletests(p, method=ADJUSTMENTS[adjust])[1]
