"""The linear mixed model's profiled deviance (Bates et al. 2015, eqs. 34 and 41)."""

import numpy as np
from scipy.linalg import lapack

from gardenpath.errors import InputError
from gardenpath.stats.blocks import Factorisation, Layout
from gardenpath.stats.design import Design
from gardenpath.stats.kernels import Floats
from gardenpath.stats.optimise import Optimum, minimise
from gardenpath.stats.solution import Solution, in_design_units, orthonormal, starting_point


class Gaussian:
    def __init__(self, design: Design, reml: bool) -> None:
        self.reml = reml
        x, self.r = orthonormal(design.fixed.values)
        self.n, self.p = x.shape
        self.df = self.n - self.p * reml
        # Cross-products of the least-squares residuals lose no digits to a large mean.
        self.offset = x.T @ design.response / self.n
        y = design.response - x @ self.offset
        if not y @ y > 1e-20 * (design.response @ design.response):
            raise InputError(f"The fixed effects fit '{design.formula.response}' exactly.")
        self.layout = Layout(design.groups, np.column_stack([x, y]))
        self.products = self.layout.cross_products(np.ones(self.n))
        self.unit = np.linalg.inv(self.r)
        self.constant = 2 * np.log(np.abs(self.r.diagonal())).sum() * reml
        self._seen: dict[bytes, Floats] = {}

    def _factor(self, theta: Floats) -> tuple[Factorisation, float, Floats]:
        """The factor, the penalised residual sum of squares, and (−u, −β, 1)."""
        factor = Factorisation(self.products, self.layout.roots(theta))
        last = np.zeros(self.layout.width)
        last[-1] = factor.lower[-1, -1]
        return factor, last[-1] ** 2, lapack.dtrtrs(factor.lower, last, lower=1, trans=1)[0]

    def deviance(self, theta: Floats) -> tuple[float, Floats]:
        factor, rss, solved = self._factor(theta)
        size = self.layout.random + self.p * self.reml
        inverse = factor.inverse(size)
        inverse += np.outer(solved, solved * (self.df / rss))
        value = factor.log_determinant(size) + self.df * (1 + np.log(2 * np.pi * rss / self.df))
        self._seen[theta.tobytes()] = factor.lower[-self.p - 1 :, -self.p - 1 :].copy()
        return value + self.constant, factor.derivative(inverse).gradient

    def _covariance(self, corner: Floats) -> Floats:
        half = np.linalg.solve(corner[:-1, :-1], self.unit.T)
        return half.T @ half * corner[-1, -1] ** 2 / self.df

    def loglike(self, beta: Floats, theta: Floats) -> float:
        """At any β, with the residual variance profiled out."""
        factor, rss, solved = self._factor(theta)
        away = self.r @ beta - self.offset + solved[-self.p - 1 : -1]
        excess = np.sum((factor.lower[-self.p - 1 : -1, -self.p - 1 : -1].T @ away) ** 2)
        return -(self.deviance(theta)[0] + self.df * np.log1p(excess / rss)) / 2

    def solve(self, start: Floats | None = None, inference: bool = True) -> Solution:
        default, units = starting_point(self.layout)
        optimum = minimise(self.deviance, default if start is None else start, units, inference)
        factor, rss, solved = self._factor(optimum.x)
        covariance = self._covariance(factor.lower[-self.p - 1 :, -self.p - 1 :])
        rest = -self.layout.scale(factor.roots, solved)
        first = factor.first_effects(np.zeros(self.products.z1_z1.shape[:2]), rest)
        roots, effects = in_design_units(
            self.layout, factor.roots, self.layout.by_level(first, rest)
        )
        beta = self.unit @ (self.offset + rest[self.layout.random : -1])
        slopes = self._slopes(optimum, covariance) if inference else None
        self._seen.clear()
        return Solution(
            optimum,
            optimum.x,
            optimum.deviance,
            beta,
            covariance,
            rss / self.df,
            roots,
            effects,
            slopes,
        )

    def _slopes(self, optimum: Optimum, covariance: Floats) -> Floats:
        slopes = [
            (self._covariance(self._seen[probe.tobytes()]) - covariance) / (probe - optimum.x)[i]
            for i, probe in enumerate(optimum.probes)
        ]
        return np.array(slopes).reshape(len(optimum.x), self.p, self.p)
