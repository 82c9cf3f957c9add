"""The distributions that a prior may have, in brms's spelling."""

import math
import re
from dataclasses import dataclass

import numpy as np
from scipy import stats

from gardenpath.errors import InputError, suggestion
from gardenpath.stats.kernels import Floats, kernel

ARGUMENTS = {
    "normal": ("location", "scale"),
    "student_t": ("df", "location", "scale"),
    "cauchy": ("location", "scale"),
    "exponential": ("rate",),
    "gamma": ("shape", "rate"),
    "inv_gamma": ("shape", "scale"),
    "lognormal": ("location", "scale"),
    "lkj": ("shape",),
}
COEFFICIENTS = ("normal", "student_t", "cauchy")  # normal, given a scale of their own
SPREADS = tuple(name for name in ARGUMENTS if name != "lkj")
SYNONYMS = {"lkj_corr": "lkj", "lkj_corr_cholesky": "lkj"}
IMPROPER = ("", "flat", "(flat)", "flat()", "none")
STUDENT, GAMMA, INVERSE_GAMMA, LOGNORMAL = range(4)


@dataclass(frozen=True)
class Prior:
    name: str
    arguments: tuple[float, ...]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(f'{value:.12g}' for value in self.arguments)})"

    @property
    def student(self) -> tuple[float, ...]:
        """The df, location and scale of a prior on a coefficient."""
        df = {"normal": (math.inf,), "cauchy": (1.0,)}.get(self.name, ())
        return (*df, *self.arguments)

    @property
    def coded(self) -> tuple[float, ...]:
        """As `log_density` takes it."""
        if self.name in COEFFICIENTS:
            return (STUDENT, *self.student)
        if self.name == "exponential":
            return (GAMMA, 0, 1, *self.arguments)
        kind = {"gamma": GAMMA, "inv_gamma": INVERSE_GAMMA, "lognormal": LOGNORMAL}[self.name]
        return (kind, 0, *self.arguments)

    def widened(self, factor: float) -> "Prior":
        return Prior(self.name, (*self.arguments[:-1], self.arguments[-1] * factor))

    def draw(self, rng: np.random.Generator, positive: bool = False) -> float:
        kind, df, first, second = self.coded
        if kind == STUDENT:
            above = stats.t.sf(0, df, first, second) if positive else 1.0
            return stats.t.isf(above * rng.random(), df, first, second)
        if kind == LOGNORMAL:
            return rng.lognormal(first, second)
        gamma = max(rng.gamma(first), 1e-100)  # a tiny shape underflows
        return gamma / second if kind == GAMMA else second / gamma


@kernel
def log_density(coded: Floats, value: float) -> tuple[float, float]:
    """Up to a constant, with its derivative."""
    kind, df, first, second = coded[0], coded[1], coded[2], coded[3]
    if kind == GAMMA:
        return (first - 1) * np.log(value) - second * value, (first - 1) / value - second
    if kind == INVERSE_GAMMA:
        slope = (second / value - first - 1) / value
        return -(first + 1) * np.log(value) - second / value, slope
    if kind == LOGNORMAL:
        away = (np.log(value) - first) / second
        return -(away**2) / 2 - np.log(value), -(away / second + 1) / value
    away = (value - first) / second
    if np.isinf(df):
        return -(away**2) / 2, -away / second
    return -(df + 1) / 2 * np.log1p(away**2 / df), -(df + 1) * away / (df + away**2) / second


def parse_prior(text: object, target: str, allowed: tuple[str, ...], example: Prior) -> Prior:
    problem, fix = f"The prior on {target}, '{text}',", f"Write it as in {target}={example}."
    written = re.sub(r"^std_normal\(\s*\)$", "normal(0, 1)", str(text).strip())
    if written.lower() in IMPROPER or re.fullmatch(r"uniform\(.*inf.*\)", written, re.IGNORECASE):
        raise InputError(f"{problem} is improper: a flat prior has no total of 1. {fix}")
    if not (call := re.fullmatch(r"([\w-]+)\s*\((.*)\)", written)):
        raise InputError(f"{problem} is not a distribution with its arguments. {fix}")
    name = SYNONYMS.get(call[1], call[1])
    if name not in allowed:
        hint = f"The choices are: {', '.join(allowed)}."
        hint = hint if name in ARGUMENTS else suggestion(name, allowed)
        raise InputError(f"{problem} names no distribution that {target} can have. {hint}")
    roles = ARGUMENTS[name]
    try:
        arguments = dict(zip(roles, map(float, call[2].split(",")), strict=True))
    except ValueError:
        raise InputError(
            f"{problem} needs plain numbers, as {name}({', '.join(roles)}). {fix}"
        ) from None
    for role, value in arguments.items():
        if not math.isfinite(value) or (role != "location" and value <= 0):
            bound = "finite" if role == "location" else "finite and above 0"
            raise InputError(f"{problem} is improper: its {role} has to be {bound}. {fix}")
    return Prior(name, tuple(arguments.values()))
