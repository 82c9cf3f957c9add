"""Minimise a deviance that has an exact gradient, and check that the result is a minimum."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from gardenpath.stats.kernels import Floats

Objective = Callable[[Floats], tuple[float, Floats]]
STEP = 1e-5
FLAT = 1e-7  # curvature below this share of the greatest is no curvature
TOLERANCE = 2e-3  # the deviance that a converged fit may still have to gain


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


def minimise(objective: Objective, start: Floats, units: Floats, check: bool = True) -> Optimum:
    """`units` are rough standard errors. θ is unbounded: its signs do not matter, so a variance of
    zero is an ordinary minimum and no boundary can trap the search."""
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

    options = {"maxcor": 40, "ftol": 1e-14, "gtol": 2e-4, "maxiter": 1000}
    for _ in range(4):
        found = minimize(scaled, x / units, jac=True, method="L-BFGS-B", options=options)
        x = found.x * units
        if not check:
            return Optimum(x, found.fun, np.zeros((n, n)), np.zeros(n), x[:0])
        steps = STEP * (1 + np.abs(found.x))
        probes = found.x + np.diag(steps)
        hessian = np.array([scaled(u)[1] - found.jac for u in probes]).T / steps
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
