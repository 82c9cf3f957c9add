"""Minimise a deviance that has an exact gradient, and check that the result is a minimum."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from gardenpath.stats.kernels import Floats

Objective = Callable[[Floats], tuple[float, Floats]]
STEP = 1e-5
LEVEL = 2e-4  # the gradient, in units, at which a search stops
FLAT = 1e-7  # curvature below this share of the greatest is no curvature
TOLERANCE = 2e-3  # the deviance that a converged fit may still have to gain
WIDEST = 50  # the most that a guide's inverse curvature is believed, in squared units


@dataclass(frozen=True)
class Start:
    x: Floats
    inverse_hessian: Floats | None = None  # of a fit near this one, with zeros for what it lacks


@dataclass(frozen=True)
class Optimum:
    x: Floats
    deviance: float
    inverse_hessian: Floats
    still_to_gain: Floats  # by parameter
    probes: Floats  # the points that gave the Hessian, a small step along each parameter

    @property
    def converged(self) -> bool:
        return bool(abs(self.still_to_gain.sum()) < TOLERANCE)


def minimise(
    objective: Objective,
    start: Floats,
    units: Floats,
    check: bool = True,
    guide: Floats | None = None,
) -> Optimum:
    """`units` are rough standard errors. θ is unbounded: its signs do not matter, so a variance of
    zero is an ordinary minimum and no boundary can trap the search. A `guide` is a guess at the
    inverse Hessian, with which the first steps are nearly Newton's."""
    x, n = start, len(start)
    if n == 0:
        return Optimum(x, objective(x)[0], np.empty((0, 0)), x, x)

    highest = -np.inf

    def scaled(u: Floats) -> tuple[float, Floats]:
        nonlocal highest
        try:
            value, gradient = objective(u * units)
        except np.linalg.LinAlgError:
            if highest == -np.inf:
                raise
            # After an infinite value the line search would not back off, but stop.
            return highest + 1, np.zeros(n)
        highest = max(highest, value)
        return value, gradient * units

    options = {"maxcor": 40, "ftol": 1e-14, "gtol": LEVEL, "maxiter": 1000}
    for attempt in range(4):
        found = None
        if attempt == 0 and guide is not None:
            found = _guided(scaled, x / units, guide / np.outer(units, units))
        if found is None or not found.success:
            first = x / units if found is None else found.x
            found = minimize(scaled, first, jac=True, method="L-BFGS-B", options=options)
        x = found.x * units
        if not check:
            return Optimum(x, found.fun, np.zeros((n, n)), np.zeros(n), x[:0])
        steps = STEP * (1 + np.abs(found.x))
        probes = found.x + np.diag(steps)
        # The last parameters go first: a step in them can reuse part of the optimum's work.
        hessian = np.array([scaled(u)[1] - found.jac for u in probes[::-1]])[::-1].T / steps
        curvature, axes = np.linalg.eigh(hessian + hessian.T)
        curved = curvature > FLAT * curvature[-1]
        inverse = 2 * (axes[:, curved] / curvature[curved]) @ axes[:, curved].T
        gain = found.jac * (inverse @ found.jac) / 2
        optimum = Optimum(x, found.fun, inverse * np.outer(units, units), gain, probes * units)
        saddle = curvature[0] < -1e-2
        if optimum.converged and not saddle:
            break
        x = x + units * (axes[:, 0] if saddle else -inverse @ found.jac / 2)
    return optimum


def _guided(objective: Objective, start: Floats, guide: Floats) -> OptimizeResult:
    """Where the guide knows no curvature, a unit is taken for a standard error."""
    spread, axes = np.linalg.eigh(guide)
    inverse = axes * np.where(spread > FLAT, spread.clip(max=WIDEST), 0.5) @ axes.T
    options = {"hess_inv0": (inverse + inverse.T) / 2, "gtol": LEVEL}
    return minimize(objective, start, jac=True, method="BFGS", options=options)
