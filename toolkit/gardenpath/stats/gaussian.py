"""The linear mixed model's profiled deviance (Bates et al. 2015, eqs. 34 and 41)."""

import numpy as np
from scipy.linalg import block_diag, lapack

from gardenpath.errors import InputError
from gardenpath.stats.blocks import Factorisation, Layout
from gardenpath.stats.design import Design
from gardenpath.stats.kernels import Floats
from gardenpath.stats.moments import moment_roots
from gardenpath.stats.optimise import Optimum, Start, minimise
from gardenpath.stats.solution import (
    Solution,
    in_design_units,
    orthonormal,
    rough_errors,
    starting_point,
)

SWEEPS_PAY_FROM = 200  # crossed effects


class Gaussian:
    def __init__(self, design: Design, reml: bool) -> None:
        self.reml = reml
        x, self.r = orthonormal(design.fixed.values)
        self.n, self.p = x.shape
        self.df = self.n - self.p * reml
        # Cross-products of the least-squares residuals lose no digits to a large mean.
        response = design.response - design.offset
        self.offset = x.T @ response / self.n
        y = response - x @ self.offset
        if not y @ y > 1e-20 * (design.response @ design.response):
            raise InputError(f"The fixed effects fit '{design.formula.response}' exactly.")
        self.layout = Layout(design.groups, np.column_stack([x, y]))
        self.prior = design.prior
        self.products = self.layout.cross_products(self.prior)
        self.unit = np.linalg.inv(self.r)
        self.constant = 2 * np.log(np.abs(self.r.diagonal())).sum() * reml
        self.constant -= np.log(design.prior).sum()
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

    def at(self, beta: Floats, theta: Floats, log_shape: Floats) -> tuple[float, Floats]:
        """The deviance at any β, and its gradient in the order of the arguments. If `log_shape`
        is empty, the residual variance is profiled out."""
        factor = Factorisation(self.products, self.layout.roots(theta))
        corner = factor.lower[-self.p - 1 :, -self.p - 1 :]
        away = corner.T @ np.append(self.offset - self.r @ beta, 1)
        rss = away @ away
        variance = np.exp(log_shape[0]) if len(log_shape) else rss / self.df
        right = np.concatenate([np.zeros(self.layout.random), away])
        solved = lapack.dtrtrs(factor.lower, right, lower=1, trans=1)[0]
        size = self.layout.random + self.p * self.reml
        in_theta = factor.derivative(factor.inverse(size) + np.outer(solved, solved / variance))
        in_beta = -2 * self.r.T @ (corner @ away)[:-1] / variance
        in_shape = np.full(len(log_shape), self.df - rss / variance)
        value = factor.log_determinant(size) + self.df * np.log(2 * np.pi * variance)
        gradient = np.concatenate([in_beta, in_theta.gradient, in_shape])
        return value + rss / variance + self.constant, gradient

    def _start(self, given: Floats | None) -> tuple[Floats, Floats]:
        """θ, and its rough standard errors."""
        layout, weight = self.layout, self.prior.mean()
        if given is not None:
            return given, rough_errors(layout, layout.roots(given), weight)
        if layout.random < SWEEPS_PAY_FROM:
            # θ is relative to the SD of a row of weight 1, however far the weights are from that.
            theta, errors = starting_point(layout)
            return theta / np.sqrt(weight), errors / np.sqrt(weight)
        roots = moment_roots(layout, layout.rest[:, -1], self.prior)
        return layout.pack(roots), rough_errors(layout, roots, weight)

    def solve(self, start: Start | None = None, inference: bool = True) -> Solution:
        theta, guide = (start.x, start.inverse_hessian) if start else (None, None)
        optimum = minimise(self.deviance, *self._start(theta), inference, guide)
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
            np.array([rss / self.df]),
            block_diag(covariance, 2 * (rss / self.df) ** 2 / self.df),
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
