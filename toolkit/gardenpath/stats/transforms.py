"""The functions that a formula may call.

Each gets a `Call`, whose memory is empty at the fit. What it stores there, it must use for all
later data: a centre, a basis, the levels of a factor.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gardenpath.errors import InputError, choose
from gardenpath.stats.factors import Factor, Value, as_factor, level_name

HIGHEST_DEGREE = 19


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


def _factor(call: Call, values: Value) -> Factor:
    factor = as_factor(values if isinstance(values, Factor) else values.ravel()).without_unused()
    return factor.among(call.memory.setdefault("levels", factor.levels), factor.ordered)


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
}
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **OF_NUMBERS,
    "I": lambda call, value: value,
    "factor": _factor,
    "as.factor": _factor,
    "as.numeric": _as_numeric,
    "relevel": _relevel,
}
