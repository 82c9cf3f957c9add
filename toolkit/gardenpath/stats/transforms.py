"""The functions that a formula may call.

Each gets a `Call`, whose memory is empty at the fit. What it stores there, it must use for all
later data: a centre, a basis, the levels of a factor.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gardenpath.errors import InputError, choose, some
from gardenpath.stats.factors import Factor, Value, as_factor, level_name
from gardenpath.stats.splines import Basis

HIGHEST_DEGREE = 19
LONGEST_LIST = 1000


@dataclass(frozen=True)
class Call:
    variable: str
    memory: dict[str, Any]


def _maths(function: Callable[..., Any], call: Call, x: Any, base: float | None = None) -> Any:
    return function(x) / (np.log(base) if base else 1)


def _scale(call: Call, x: Any, center: Any = True, scale: Any = True) -> Any:
    memory = call.memory
    if not memory:
        memory["center"] = np.nanmean(x, axis=0) if center is True else float(center)
        squares = np.nansum((x - memory["center"]) ** 2, axis=0)
        spread = np.sqrt(squares / (np.isfinite(x).sum(axis=0) - 1))
        memory["scale"] = spread if scale is True else float(scale) or 1.0
    if not np.all(memory["scale"] > 0):
        raise InputError(
            f"'{call.variable}' is constant, so its effect cannot be estimated. Remove it."
        )
    return (x - memory["center"]) / memory["scale"]


def _poly(call: Call, x: Any, degree: float = 1, raw: bool = False) -> Any:
    """Orthogonal polynomials, with R's signs and unit length."""
    memory, x = call.memory, x.reshape(len(x))
    if not memory:
        known = x[np.isfinite(x)]
        if not 1 <= degree <= min(len(np.unique(known)) - 1, HIGHEST_DEGREE):
            raise InputError(
                f"'{call.variable}' needs a degree below its number of distinct values."
            )
        memory["center"] = known.mean()
        powers = np.vander(known - known.mean(), int(degree) + 1, increasing=True)
        triangle = np.linalg.qr(powers, "r")
        memory["basis"] = np.linalg.inv(triangle * np.sign(np.diag(triangle))[:, None])
    powers = np.vander(x - (0 if raw else memory["center"]), int(degree) + 1, increasing=True)
    return (powers if raw else powers @ memory["basis"])[:, 1:]


def _statistic(function: Callable[..., Any], call: Call, x: Any, na_rm: bool = True) -> Any:
    if not call.memory:
        call.memory["value"] = function(x[np.isfinite(x)])
    return call.memory["value"]


def _spline(
    natural: bool,
    call: Call,
    x: Any,
    df: float | None = None,
    knots: Any = (),
    degree: float = 3,
    boundary_knots: Any = None,
) -> Any:
    """Without `knots`, they stand at evenly spaced quantiles."""
    x = x.reshape(len(x))
    if not call.memory:
        known, least = x[np.isfinite(x)], 1 if natural else degree
        ends = np.sort(boundary_knots or (known.min(), known.max())).astype(float)
        inner, count = np.ravel(knots).astype(float), (df or least) - least
        if degree not in ((3,) if natural else range(1, 6)) or not 0 <= count < LONGEST_LIST:
            raise InputError(
                f"'{call.variable}' needs a df of {least:g} or more, and a usual degree."
            )
        if len(inner) == 0:
            shares = np.linspace(0, 1, int(count) + 2)[1:-1]
            inner = np.quantile(known[(ends[0] <= known) & (known <= ends[1])], shares)
        if len(ends) != 2 or (np.diff([ends[0], *np.sort(inner), ends[1]]) <= 0).any():
            raise InputError(
                f"The knots of '{call.variable}' have to differ, and to lie inside its range. "
                "Lower its df, or give its knots."
            )
        call.memory["basis"] = Basis(inner, ends, int(degree), natural)
    return call.memory["basis"](x)


def _list(call: Call, *values: Any) -> tuple:
    if not all(map(np.isscalar, values)):
        raise InputError(f"c() in '{call.variable}' lists numbers or quoted text, and no columns.")
    return values


def _sequence(call: Call, first: float, last: float) -> tuple:
    if abs(last - first) > LONGEST_LIST:
        raise InputError(f"A range in '{call.variable}' may have {LONGEST_LIST:,} numbers.")
    step = 1 if last >= first else -1
    return tuple(np.arange(first, last + step / 2, step))


def _factor(
    call: Call, values: Value, levels: Any = None, labels: Any = None, ordered: Any = None
) -> Factor:
    factor = as_factor(values if isinstance(values, Factor) else values.ravel()).without_unused()
    listed = factor.levels if levels is None else tuple(map(level_name, levels))
    known = call.memory.setdefault("levels", listed)
    factor = factor.among(known, factor.ordered if ordered is None else bool(ordered))
    if (levels or labels) and (strangers := factor.levels[len(known) :]):
        # R would make these rows missing, and so a misspelt level would vanish.
        raise InputError(f"'{call.variable}' does not list {some(strangers)}. List every level.")
    if len(set(known)) < len(known) or labels and len(labels) != len(known):
        raise InputError(f"'{call.variable}' needs each level once, and any labels one a level.")
    if not labels:
        return factor
    names = list(map(level_name, labels))
    merged = tuple(dict.fromkeys(names))
    return factor.recoded([merged.index(name) for name in names], merged)


def _dummy(call: Call, values: Value, level: Any = None) -> Any:
    """1 at the level and 0 elsewhere. Of two levels, the second needs no naming."""
    factor = _factor(call, values)
    known = call.memory["levels"]
    if level is None and len(known) != 2:
        raise InputError(f"'{call.variable}' needs one of its levels named: {some(known)}.")
    name = known[1] if level is None else choose(level_name(level), known, "level")
    return np.where(factor.codes < 0, np.nan, factor.codes == known.index(name))


def _relevel(call: Call, values: Value, ref: Any) -> Factor:
    factor = _factor(call, values)
    first = choose(level_name(ref), factor.levels, "reference level")
    return factor.among((first, *(level for level in factor.levels if level != first)))


def _as_numeric(call: Call, values: Value) -> Any:
    if not isinstance(values, Factor):
        return values
    if values.logical:
        return np.array([*(level == "TRUE" for level in values.levels), np.nan])[values.codes]
    known = call.memory.setdefault("levels", values.levels)
    for level in values.without_unused().levels:
        choose(level, known, f"level in '{call.variable}':")
    return np.where(values.codes < 0, np.nan, values.codes + 1)


# These take numbers, and the rest take a factor as well.
OF_NUMBERS: dict[str, Callable[..., Any]] = {
    **{
        name: partial(_maths, getattr(np, name))
        for name in ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")
    },
    "scale": _scale,
    "poly": _poly,
    **{name: partial(_statistic, getattr(np, name)) for name in ("mean", "median", "min", "max")},
    "sd": partial(_statistic, partial(np.std, ddof=1)),
    **dict.fromkeys(("ns", "splines::ns"), partial(_spline, True)),
    **dict.fromkeys(("bs", "splines::bs"), partial(_spline, False)),
    "offset": lambda call, value: value,
    "cbind": lambda call, *columns: np.column_stack(columns),
    "seq": _sequence,
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **OF_NUMBERS,
    "I": lambda call, value: value,
    "factor": _factor,
    "as.factor": _factor,
    "ordered": partial(_factor, ordered=True),
    "as.ordered": partial(_factor, ordered=True),
    "dummy": _dummy,
    "c": _list,
    "as.numeric": _as_numeric,
    "relevel": _relevel,
}
