"""Marginal means, trends and their contrasts, worked out draw by draw on `marginal`'s cells."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from gardenpath.errors import InputError, choose
from gardenpath.stats.bayes.intervals import described, natural_scale
from gardenpath.stats.bayes.priors import Model
from gardenpath.stats.factors import level_name
from gardenpath.stats.grid import At, axis_name, reference_grid
from gardenpath.stats.kernels import Floats
from gardenpath.stats.marginal import Cells, Scheme, cells_of
from gardenpath.stats.scales import log_base
from gardenpath.stats.variables import bare_column
from gardenpath.tables import with_columns


def _inverse(model: Model) -> Callable[[Floats], Floats]:
    if scale := natural_scale(model):
        return scale[1]
    if bare_column(response := model.design.formula.response):
        return np.positive
    raise InputError(f"'{response}' cannot be turned back into the units of a column.")


def _combined(
    model: Model, beta: Floats, cells: Cells, weights: sparse.csr_array, kind: str
) -> Floats:
    """Draws by weighted sums. Missing where a sum would rest on an empty cell."""
    aliasing, weights = model.design.aliasing, sparse.csr_array(weights @ cells.sums)
    eta = beta @ cells.rows[:, aliasing.kept].T + cells.offsets
    if kind == "response":
        return np.where(aliasing.estimable(cells.rows), _inverse(model)(eta), np.nan) @ weights.T
    plus, minus = weights.maximum(0) @ cells.rows, (-weights).maximum(0) @ cells.rows
    sums = np.where(aliasing.estimable(plus, minus), eta @ weights.T, np.nan)
    return log_base(model.design) ** sums if kind == "ratio" else sums


def each_cell(
    model: Model,
    beta: Floats,
    factors: Sequence[str],
    level: float,
    kind: str,
    at: At,
    trend: str | None = None,
) -> pd.DataFrame:
    """Its mean, or with `trend` that covariate's slope."""
    choose(kind, ("link", "response"), "type of means")
    cells = cells_of(reference_grid(model.design, factors, at), trend)
    draws = _combined(model, beta, cells, sparse.eye_array(len(cells.labels), format="csr"), kind)
    return with_columns(cells.labels, described(draws, level))


def compared(
    model: Model,
    beta: Floats,
    scheme: Scheme,
    factors: Sequence[str],
    by: Sequence[str],
    level: float,
    kind: str,
    at: At,
    trend: str | None,
) -> pd.DataFrame:
    """Contrasts within each level of `by`. If `factors` is one covariate, its slopes."""
    choose(kind, ("link", "response") if trend else ("link", "response", "ratio"), "type")
    grid = reference_grid(model.design, [*factors, *by], at)
    within = [axis_name(model.design, name) for name in by]
    within = list(dict.fromkeys([*within, *(p for n in within for p in grid.parents.get(n, []))]))
    cells, tables = cells_of(grid, trend), []
    each = sparse.eye_array(len(cells.labels), format="csr")
    labels = cells.labels.drop(columns=within).map(level_name).agg(" ".join, axis=1)
    family = cells.labels.groupby(within, sort=False).ngroup() if within else np.zeros(len(labels))
    for members in labels.groupby(family).indices.values():
        if len(members) > 1:
            names, weights = scheme(labels.iloc[members].tolist())
            draws = _combined(model, beta, cells, weights @ each[members], kind)
            names = [name.replace(" - ", " / ") for name in names] if kind == "ratio" else names
            place = cells.labels.iloc[np.full(len(names), members[0])][within]
            tables.append(with_columns(place, {"contrast": names} | described(draws, level)))
    if tables:
        return pd.concat(tables, ignore_index=True)
    if len(factors) == 1 and not trend:
        return each_cell(model, beta, by, level, kind, at, factors[0])
    raise InputError(f"There are no two means of {', '.join(factors)} to compare. {grid}")
