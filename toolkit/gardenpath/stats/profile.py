"""Profile-likelihood intervals, as `confint(method = "profile")` gives them.

An end of a quantity's interval is its extreme among the points whose deviance is within χ²₁ of the
least. So each end is one constrained search, whether for a coefficient, an SD or a correlation.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from operator import itemgetter

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import minimize

from gardenpath.stats.kernels import Floats
from gardenpath.stats.multiplicity import critical
from gardenpath.stats.solver import Estimates, solve
from gardenpath.stats.surface import Surface
from gardenpath.stats.varcorr import component_name, components

LEAST_CURVATURE = 0.02  # in rough standard errors; a flat direction still needs a scale
VANISHED = 1e-5  # of a variance's upper end
ASIDE = 0.05  # a start on an axis of symmetry would stay on it


class Region:
    """The points within the limit, in coordinates where they form about a ball."""

    def __init__(self, fit: Estimates, level: float) -> None:
        self.fit = fit if fit.ml else solve(fit.design, ml=True)
        self.surface = surface = Surface(self.fit)
        self.radius = float(critical(level, np.array(np.inf)))
        self.limit = self.fit.solution.deviance + stats.chi2.ppf(level, 1)
        units, count = np.diag(surface.errors), len(surface.coefficients.names)
        units[:count, :count] = np.linalg.cholesky(
            surface.coefficients.covariance(self.fit.solution)
        )
        curvature, axes = np.linalg.eigh(units.T @ surface.hessian(surface.estimates) @ units / 2)
        self.axes = units @ axes / np.sqrt(np.maximum(curvature, LEAST_CURVATURE))
        self.slack = lru_cache(1)(self._slack)

    def point(self, place: Floats) -> Floats:
        return self.surface.estimates + self.axes @ place

    def _slack(self, place: tuple[float, ...]) -> tuple[float, Floats]:
        try:
            value, gradient = self.surface.deviance(self.point(np.array(place)))
        except np.linalg.LinAlgError:
            return -1e6, -np.array(place)
        return self.limit - value, -gradient @ self.axes

    def extreme(self, quantity: Callable[[Floats], float], sign: int) -> float:
        """Missing if the search finds no end."""

        def height(place: Floats) -> float:
            return sign * quantity(self.point(place))

        steps = np.eye(len(self.axes))
        rise = np.array([height(step / 2) - height(-step / 2) for step in steps])
        unit = max(abs(height(step) - height(0 * step)) for step in steps) or 1.0
        start = self.radius / 2 * rise / max(np.linalg.norm(rise), unit) + ASIDE
        inside = {
            "type": "ineq",
            "fun": lambda place: self.slack(tuple(place))[0],
            "jac": lambda place: self.slack(tuple(place))[1],
        }
        found = minimize(
            lambda place: (height(start) - height(place)) / unit,
            start,
            method="SLSQP",
            jac="3-point",
            constraints=inside,
            options={"ftol": 1e-8, "maxiter": 200},
        )
        reached = found.status in (0, 8) and self.slack(tuple(found.x))[0] > -1e-3
        return sign * height(found.x) if reached else np.nan

    def ends(self, quantity: Callable[[Floats], float]) -> list[float]:
        return [self.extreme(quantity, -1), self.extreme(quantity, 1)]

    def components(self, point: Floats) -> list[dict]:
        fit, layout = self.fit, self.surface.likelihood.layout
        theta = point[len(self.surface.coefficients.names) :][: len(fit.solution.theta)]
        roots = [w @ root for w, root in zip(layout.whiteners, layout.roots(theta), strict=False)]
        shape = np.exp(point[-1:]) if fit.family.dispersed else fit.solution.shape
        scale = shape[0] if fit.gaussian else 1.0
        solution = replace(fit.solution, roots=roots, shape=shape, scale=scale)
        return components(replace(fit, solution=solution))


def intervals(fit: Estimates, level: float) -> pd.DataFrame:
    """For the fixed effects, and then for the standard deviations and correlations."""
    region = Region(fit, level)
    coefficients = region.surface.coefficients
    rows = [
        (name, estimate, *region.ends(itemgetter(at)))
        for at, (name, estimate) in enumerate(
            zip(coefficients.names, coefficients.values(fit.solution), strict=True)
        )
    ]
    vanishing = set()
    for at, part in enumerate(components(fit)):
        key = "sd_or_correlation" if "with" in part else "variance"

        def quantity(point: Floats, at: int = at, key: str = key) -> float:
            return region.components(point)[at][key]

        if "with" not in part:
            lower, upper = region.ends(quantity)
            if lower < VANISHED * upper:
                lower = 0.0
                vanishing.add((part["group"], part.get("term")))
            ends = list(np.sqrt([lower, upper]))
        elif {(part["group"], part["term"]), (part["group"], part["with"])} & vanishing:
            ends = [-1.0, 1.0]  # an effect with no variance can have any correlation
        else:
            ends = region.ends(quantity)
        rows.append((component_name(part), part["sd_or_correlation"], *ends))
    return pd.DataFrame(rows, columns=["term", "estimate", "lower", "upper"])
