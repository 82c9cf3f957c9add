"""Every family but the Gaussian, by Laplace approximation with an exact gradient.

The deviance is −2Σℓ(η) + |u|² + log|Λ'Z'WZΛ + I| at the modes u, where W = −ℓ″. That is the
observed curvature, as in glmmTMB and `clmm`; under a canonical link it is also `glmer`'s.
The random effects are kept as b = ΛΛ'a, since at the mode a is just Z'ℓ′.
"""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy import special
from scipy.linalg import solve_triangular

from gardenpath.errors import InputError
from gardenpath.stats.blocks import Factorisation, Layout
from gardenpath.stats.design import Design
from gardenpath.stats.kernels import Floats
from gardenpath.stats.links import Expansion
from gardenpath.stats.optimise import Start, minimise
from gardenpath.stats.solution import (
    Solution,
    in_design_units,
    nearer_roots,
    orthonormal,
    rough_errors,
    starting_point,
)

SETTLED = 1e-10  # an error in η, which Newton's method squares at each step
TRUSTED = 3.0  # the longest step in η that an old expansion may take
MOST_STEPS = 60
WARM_UP = 2


@dataclass(frozen=True)
class Point:
    scores: list[Floats]  # a, by grouping factor
    effects: list[Floats]  # b
    eta: Floats
    kernel: Expansion  # of each row, before its weight
    penalised: float  # −2Σℓ + |u|², without ℓ's constant


@dataclass(frozen=True)
class Quadratic:
    """The log-likelihood's expansion at a point, and its factorisation."""

    point: Point
    weights: Floats  # W
    factor: Factorisation


def log_binomials(design: Design) -> Floats:
    """Each row's number of ways to have its successes."""
    if design.trials is None:
        return np.zeros(len(design.response))
    trials, hits = design.trials, design.response * design.trials
    ways = -np.log1p(trials) - special.betaln(hits + 1, trials - hits + 1)
    return ways * design.prior / trials


class Laplace:
    """Its parameters are θ, then β in the basis `x`, then the log of the family's shape."""

    def __init__(self, design: Design) -> None:
        self.design, self.family = design, design.family
        self.y, self.prior = design.response, design.prior
        self.x, self.r = orthonormal(design.fixed.values)
        self.layout = Layout(design.groups, np.empty((len(self.y), 0)))
        self.size = len(starting_point(self.layout)[0])
        self.unit = self.family.unit(self.y)
        self.ways = log_binomials(design).sum()
        self._last: Quadratic | None = None

    def _point(self, roots: list[Floats], fixed: Floats, shape: Floats, scores: list) -> Point:
        effects = [part @ (root @ root.T) for part, root in zip(scores, roots, strict=True)]
        eta = fixed + self.layout.gather(effects)
        with np.errstate(all="ignore"):
            kernel = self.family.kernel(self.y, eta, shape)
            value = sum(map(np.vdot, scores, effects)) - 2 * self.prior @ kernel.value
        possible = np.isfinite(value) and self.family.allows(eta.min())
        return Point(scores, effects, eta, kernel, float(value) if possible else np.inf)

    def _factor(self, roots: list[Floats], weights: Floats) -> Factorisation:
        return Factorisation(self.layout.cross_products(weights), roots)

    def _smooth(self, factor: Factorisation, values: Floats) -> Floats:
        """ZΛ(Λ'Z'WZΛ + I)⁻¹Λ'Z' times a value for each row."""
        return self.layout.gather(factor.solve(self.layout.scatter(values)))

    def _newton(self, at: Quadratic, fixed: Floats) -> tuple[list[Floats], float]:
        """The scores at the quadratic's maximum, and how far that moves η."""
        eta = at.point.eta
        working = at.weights * (eta - fixed) + self.prior * at.point.kernel.first
        random = self._smooth(at.factor, working)
        step = np.abs(fixed + random - eta).max() / self.unit
        return self.layout.scatter(working - at.weights * random), step

    def _climb(self, roots: list[Floats], fixed: Floats, shape: Floats, point: Point) -> Quadratic:
        """Newton's method with step halving."""
        step = np.inf
        for _ in range(MOST_STEPS):
            if point.penalised == np.inf:
                break
            weights, concave = -self.prior * point.kernel.second, True
            try:
                factor = self._factor(roots, weights)
            except np.linalg.LinAlgError:  # far from the modes, not every likelihood is concave
                factor, concave = self._factor(roots, weights := np.abs(weights)), False
            quadratic = Quadratic(point, weights, factor)
            if concave and step**2 < SETTLED:
                return quadratic
            scores, step = self._newton(quadratic, fixed)
            if concave and step < SETTLED:
                return quadratic
            for _ in range(30):
                tried = self._point(roots, fixed, shape, scores)
                if tried.penalised <= point.penalised + 1e-8 + 1e-12 * abs(point.penalised):
                    break
                scores = [(old + new) / 2 for old, new in zip(point.scores, scores, strict=True)]
            point = tried
        raise np.linalg.LinAlgError

    def _modes(self, roots: list[Floats], fixed: Floats, shape: Floats) -> Quadratic:
        """The last expansion gives a first step with no new cross-products. If that leads
        nowhere, the search starts again from no random effects."""
        if self._last is not None:
            with suppress(np.linalg.LinAlgError):
                factor = Factorisation(self._last.factor.products, roots)
                scores, step = self._newton(replace(self._last, factor=factor), fixed)
                if step < TRUSTED:
                    start = self._point(roots, fixed, shape, scores)
                    self._last = self._climb(roots, fixed, shape, start)
                    return self._last
        start = self._point(roots, fixed, shape, self.layout.scatter(np.zeros(len(fixed))))
        self._last = self._climb(roots, fixed, shape, start)
        return self._last

    def _parts(self, parameters: Floats) -> tuple[list[Floats], Floats, Floats]:
        theta, beta, log_shape = np.split(parameters, [self.size, self.size + len(self.r)])
        return self.layout.roots(theta), self.design.offset + self.x @ beta, np.exp(log_shape)

    def deviance(self, parameters: Floats) -> tuple[float, Floats]:
        layout, prior = self.layout, self.prior
        roots, fixed, shape = self._parts(parameters)
        modes = self._modes(roots, fixed, shape)
        point, weights, factor = modes.point, modes.weights, modes.factor
        score = prior * point.kernel.first
        direct = factor.derivative(factor.inverse(layout.width), for_leverage=True)
        # The determinant also moves with the weights, and they with the modes.
        leverage = prior * factor.leverage(direct)
        push = -leverage * point.kernel.third
        response = self._smooth(factor, push)
        push -= weights * response
        parts = zip(layout.scatter(score), layout.scatter(push), roots, strict=True)
        indirect = [(c.T @ a + a.T @ c - 2 * a.T @ a) @ root for a, c, root in parts]
        shares = (-2 * prior, prior * response, -leverage)
        gradient = [
            direct.gradient + layout.pack(indirect),
            self.x.T @ (push - 2 * score),
            self.family.shape_gradient(self.y, point.eta, shape, point.kernel, shares),
        ]
        constant = prior @ self.family.constant(self.y, shape) + self.ways
        value = point.penalised - 2 * constant + factor.log_determinant(layout.width)
        return value, np.concatenate(gradient)

    def at(self, beta: Floats, theta: Floats, log_shape: Floats) -> tuple[float, Floats]:
        """The deviance and its gradient, in the order of the arguments."""
        value, gradient = self.deviance(np.concatenate([theta, self.r @ beta, log_shape]))
        in_theta, in_beta, in_shape = np.split(gradient, [self.size, self.size + len(beta)])
        return value, np.concatenate([self.r.T @ in_beta, in_theta, in_shape])

    def _information(self, roots: list[Floats], point: Point) -> Floats:
        """About β, with the random effects integrated out."""
        weights = np.abs(self.prior * point.kernel.second)
        factor = self._factor(roots, weights)
        rows = [column - weights * self._smooth(factor, column) for column in self.x.T * weights]
        return np.reshape(rows, self.x.T.shape) @ self.x

    def _start(self, theta: Floats | None) -> tuple[Floats, Floats]:
        """Parameters and their rough standard errors, after a few cheap steps in each. Also turns
        `x` into a basis in which β's estimates are about independent, to spare the optimiser."""
        family, layout, offset = self.family, self.layout, self.design.offset
        common, shape, shape_errors = family.start(self.y, self.prior)
        roots = layout.roots(starting_point(layout)[0] * self.unit if theta is None else theta)
        beta = self.x.T @ (common - offset) / len(self.y)
        point = self._modes(roots, offset + self.x @ beta, shape).point
        for _ in range(WARM_UP):
            score = self.x.T @ (self.prior * point.kernel.first)
            step = np.linalg.solve(self._information(roots, point), score)
            with suppress(np.linalg.LinAlgError):
                tried = self._modes(roots, offset + self.x @ (beta + step), shape).point
                if tried.penalised < point.penalised:
                    beta, point = beta + step, tried
            if theta is None:
                roots = nearer_roots(layout, roots, point.effects, self._weight(point))
            shape = family.nearer_shape(self.y, self.prior, point.kernel, shape)
            point = self._modes(roots, offset + self.x @ beta, shape).point
        basis = np.linalg.cholesky(self._information(roots, point)).T
        self.x, self.r = solve_triangular(basis, self.x.T, trans="T").T, basis @ self.r
        errors = [
            rough_errors(layout, roots, self._weight(point)),
            np.ones(len(beta)),
            shape_errors,
        ]
        return np.concatenate([layout.pack(roots), basis @ beta, np.log(shape)]), np.concatenate(
            errors
        )

    def _weight(self, point: Point) -> float:
        return float(np.abs(self.prior * point.kernel.second).mean())

    def solve(self, start: Start | None = None, inference: bool = True) -> Solution:
        try:
            optimum = minimise(self.deviance, *self._start(start.x if start else None), inference)
            roots, fixed, shape = self._parts(optimum.x)
            modes = self._modes(roots, fixed, shape)
        except np.linalg.LinAlgError:
            raise InputError(
                f"The {self.family.link.name} link takes some means of "
                f"'{self.design.formula.response}' to the edge of what the {self.family.name} "
                "family allows. Use the default link, with an intercept, and check any offset."
            ) from None
        roots, effects = in_design_units(self.layout, roots, modes.point.effects)
        count = len(self.r)
        natural = np.diag(np.concatenate([np.ones(count), shape]))
        natural[:count, :count] = np.linalg.inv(self.r)
        joint = 2 * natural @ optimum.inverse_hessian[self.size :, self.size :] @ natural.T
        beta = natural[:count, :count] @ optimum.x[self.size : self.size + count]
        theta = optimum.x[: self.size]
        return Solution(optimum, theta, optimum.deviance, beta, shape, joint, 1.0, roots, effects)
