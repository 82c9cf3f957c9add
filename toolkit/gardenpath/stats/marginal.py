"""Estimated marginal means, trends, and contrasts of them, as in emmeans."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from gardenpath.errors import InputError, choose
from gardenpath.stats import multiplicity, satterthwaite
from gardenpath.stats.contrasts import weights_of
from gardenpath.stats.factors import level_name
from gardenpath.stats.grid import At, Grid, axis_name, reference_grid
from gardenpath.stats.kernels import Floats
from gardenpath.stats.ordinal import Ordinal
from gardenpath.stats.scales import log_base, measured
from gardenpath.stats.solver import Estimates
from gardenpath.tables import with_columns

Names = str | Sequence[str]
# From the labels of some cells: the names of contrasts, and a row of weights for each.
Scheme = Callable[[list[str]], tuple[list[str], sparse.csr_array]]
NUDGE = 1e-4  # of a covariate's SD


def listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


@dataclass(frozen=True)
class Quantities:
    """Functions of the parameters, such as means or their differences."""

    estimate: Floats
    gradient: Floats  # in β and the shape
    df: Floats

    def se(self, fit: Estimates) -> Floats:
        spread = self.gradient @ fit.solution.joint_covariance
        return np.sqrt((spread * self.gradient).sum(axis=1))


def linear(
    fit: Estimates, rows: Floats, offsets: Floats, minus: Floats | None = None
) -> Quantities:
    """Rows over every column of X. Missing where they would rest on an empty cell."""
    aliasing = fit.design.aliasing
    known = aliasing.estimable(rows, minus)
    contrasts = (rows if minus is None else rows - minus)[:, aliasing.kept]
    contrasts[~known] = np.nan
    with np.errstate(invalid="ignore"):  # two cells that the model makes equal differ by 0 ± 0
        df = np.where(known, satterthwaite.t_df(fit, contrasts), np.nan)
    gradient = np.pad(contrasts, ((0, 0), (0, len(fit.solution.shape))))
    return Quantities(contrasts @ fit.solution.beta + offsets, gradient, df)


def in_units(fit: Estimates, eta: Quantities, transformed: bool = False) -> Quantities:
    """By the delta method."""
    found = measured(fit, eta.estimate, transformed)
    gradient = eta.gradient * found.in_eta[:, None]
    gradient[:, len(fit.solution.beta) :] = found.in_shape
    return Quantities(found.values, gradient, eta.df)


def interval(fit: Estimates, found: Quantities, level: float) -> dict[str, Floats]:
    se = found.se(fit)
    margin = multiplicity.critical(level, found.df) * se
    bounds = {"lower": found.estimate - margin, "upper": found.estimate + margin}
    return {"estimate": found.estimate, "se": se, "df": found.df} | bounds


def interval_in_units(
    fit: Estimates, eta: Quantities, level: float, transformed: bool = False
) -> dict[str, Floats]:
    """The ends are those on the scale of η, carried over. A mean rating also depends on the
    thresholds, so its interval is symmetric instead."""
    table = interval(fit, in_units(fit, eta, transformed), level)
    if not isinstance(fit.family, Ordinal):
        plain = interval(fit, eta, level)
        ends = np.array(
            [measured(fit, plain[name], transformed).values for name in ("lower", "upper")]
        )
        # An end is missing if the interval passes a pole, as that of 1000/rt may.
        rising = measured(fit, eta.estimate, transformed).in_eta > 0
        lower, upper = np.where(rising, ends, ends[::-1])
        table["lower"] = np.where(lower <= table["estimate"], lower, np.nan)
        table["upper"] = np.where(upper >= table["estimate"], upper, np.nan)
    return table


def _nudged(grid: Grid, trend: str) -> tuple[Grid, Grid, float]:
    """The grid a little above and below its values of a covariate, and the distance between."""
    design = grid.design
    column = axis_name(design, trend)
    factors = design.description.factors(grid.sources)
    if any(column in grid.sources[name] for name in factors):
        raise InputError(f"The model has '{trend}' as a factor, so it has no slope. Ask for means.")
    step = NUDGE * design.data[column][design.used].astype(float).std()
    axis = grid.axes[column]
    above, below = (
        replace(grid, axes=grid.axes | {column: replace(axis, points=points)})
        for points in (axis.points.astype(float) + step, axis.points.astype(float) - step)
    )
    return above, below, 2 * step


@dataclass(frozen=True)
class Cells:
    """Each cell's quantity is a weighted sum of means: one mean, or the two that give a slope."""

    labels: pd.DataFrame
    rows: Floats
    offsets: Floats
    sums: sparse.csr_array

    def combined(self, fit: Estimates, weights: sparse.csr_array, in_data: bool) -> Quantities:
        weights = sparse.csr_array(weights @ self.sums)
        if not in_data:
            plus, minus = weights.maximum(0) @ self.rows, (-weights).maximum(0) @ self.rows
            return linear(fit, plus, weights @ self.offsets, minus)
        means = in_units(fit, linear(fit, self.rows, self.offsets))
        # As after emmeans's `regrid`, a contrast has the least df of its means.
        df = np.minimum.reduceat(means.df[weights.indices], weights.indptr[:-1])
        return Quantities(weights @ means.estimate, weights @ means.gradient, df)


def cells_of(grid: Grid, trend: str | None = None) -> Cells:
    labels, rows, offsets = grid.means()
    each = sparse.eye_array(len(labels), format="csr")
    if trend is None:
        return Cells(labels, rows, offsets, each)
    *grids, distance = _nudged(grid, trend)
    _, *parts = zip(*(nudged.means() for nudged in grids), strict=True)
    sums = sparse.hstack([each, -each], "csr") / distance
    return Cells(labels, np.vstack(parts[0]), np.concatenate(parts[1]), sums)


def marginal_means(fit: Estimates, factors: Names, level: float, kind: str, at: At) -> pd.DataFrame:
    if not listed(factors):
        raise InputError("Means need a predictor to be named.")
    cells, rows, offsets = reference_grid(fit.design, listed(factors), at).means()
    in_data = choose(kind, ("link", "response"), "type of means") == "response"
    table = (interval_in_units if in_data else interval)(fit, linear(fit, rows, offsets), level)
    return with_columns(cells, table)


def trends(
    fit: Estimates, covariate: str, by: Names, level: float, kind: str, at: At
) -> pd.DataFrame:
    cells = cells_of(reference_grid(fit.design, listed(by), at), covariate)
    in_data = choose(kind, ("link", "response"), "type of trend") == "response"
    each = sparse.eye_array(len(cells.labels), format="csr")
    table = interval(fit, cells.combined(fit, each, in_data), level)
    t = table["estimate"] / table["se"]
    return with_columns(
        cells.labels, table | {"t": t, "p": satterthwaite.two_sided(t, table["df"])}
    )


def all_pairs(labels: list[str]) -> tuple[list[str], sparse.csr_array]:
    first, second = np.triu_indices(len(labels), 1)
    each = sparse.eye_array(len(labels), format="csr")
    names = [f"{labels[i]} - {labels[j]}" for i, j in zip(first, second, strict=True)]
    return names, each[first] - each[second]


def own_weights(factors: Names, weights: Any) -> Scheme:
    def scheme(labels: list[str]) -> tuple[list[str], sparse.csr_array]:
        given = weights_of(", ".join(listed(factors)), tuple(labels), weights)
        if not given.matrix.any(axis=0).all():
            raise InputError("A contrast has only weights of 0. Give it one that is not.")
        return given.names, sparse.csr_array(given.matrix.T)

    return scheme


def compared(
    fit: Estimates,
    scheme: Scheme,
    factors: Names,
    by: Names,
    adjust: str,
    level: float,
    kind: str,
    at: At,
    trend: str | None,
) -> pd.DataFrame:
    """Contrasts within each level of `by`, which is also the family for `adjust`."""
    choose(kind, ("link", "response", "ratio"), "type of contrast")
    if trend and kind == "ratio":
        raise InputError("Slopes are compared by their difference, and have no ratio.")
    grid = reference_grid(fit.design, [*listed(factors), *listed(by)], at)
    within = [axis_name(fit.design, name) for name in listed(by)]
    # A level of a nested factor belongs to one level of its parents.
    within = list(dict.fromkeys([*within, *(p for n in within for p in grid.parents.get(n, []))]))
    cells = cells_of(grid, trend)
    varying = cells.labels[[name for name in grid.named if name not in within]]
    labels = [" ".join(map(level_name, cell)) for cell in varying.itertuples(index=False)]
    family = cells.labels.groupby(within, sort=False).ngroup() if within else np.zeros(len(varying))
    each, tables = sparse.eye_array(len(varying), format="csr"), []
    for members in cells.labels.groupby(family).indices.values():
        if len(members) < 2:
            continue
        names, weights = scheme([labels[member] for member in members])
        found = cells.combined(fit, weights @ each[members], kind == "response")
        table = _tested(fit, found, len(members), adjust, level)
        if kind == "ratio":
            names = [name.replace(" - ", " / ") for name in names]
            table = _as_ratios(table, log_base(fit.design))
        place = cells.labels.iloc[np.full(len(names), members[0])][within]
        tables.append(with_columns(place, {"contrast": names} | table))
    if not tables:
        raise InputError(
            f"There are no two means of {', '.join(listed(factors))} to compare. {grid} "
            "Name a factor, give values with `at`, or ask for a covariate's trends."
        )
    return pd.concat(tables, ignore_index=True)


def _tested(
    fit: Estimates, found: Quantities, means: int, adjust: str, level: float
) -> dict[str, Floats]:
    se = found.se(fit)
    with np.errstate(invalid="ignore"):
        t = found.estimate / se
    p, critical = multiplicity.adjusted(t, found.df, means, adjust, level)
    bounds = {"lower": found.estimate - critical * se, "upper": found.estimate + critical * se}
    return {"estimate": found.estimate, "se": se, "df": found.df, "t": t, "p": p} | bounds


def _as_ratios(table: dict[str, Floats], base: float) -> dict[str, Floats]:
    ratios = {name: base ** table[name] for name in ("estimate", "lower", "upper")}
    return table | ratios | {"se": table["se"] * np.log(base) * ratios["estimate"]}


def is_held(fit: Estimates, factors: Names, at: At) -> bool:
    """Whether the one predictor named is a covariate with a single value in the grid."""
    names = listed(factors)
    if len(names) != 1:
        return False
    axis = reference_grid(fit.design, names, at).axes[axis_name(fit.design, names[0])]
    return axis.codes is None and len(axis.points) == 1
