"""The deviance as a function of every parameter, away from the estimates too."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gardenpath.stats.coefficients import Coefficients, coefficients_of
from gardenpath.stats.kernels import Floats
from gardenpath.stats.solution import starting_point
from gardenpath.stats.solver import Estimates, Likelihood, likelihood_of

STEP = 1e-3  # standard errors


@dataclass(frozen=True)
class Surface:
    """A point is the coefficients, then θ, then the log of any dispersion. A point that ends
    early takes the rest from the estimates, except that a Gaussian variance is profiled out."""

    fit: Estimates

    @cached_property
    def likelihood(self) -> Likelihood:
        return likelihood_of(self.fit.design, self.fit.ml)

    @cached_property
    def coefficients(self) -> Coefficients:
        return coefficients_of(self.fit.design)

    @cached_property
    def estimates(self) -> Floats:
        solution = self.fit.solution
        dispersion = np.log(solution.shape) if self.fit.family.dispersed else np.empty(0)
        return np.concatenate([self.coefficients.values(solution), solution.theta, dispersion])

    @cached_property
    def errors(self) -> Floats:
        """Rough standard errors."""
        fit = self.fit
        fixed = np.sqrt(self.coefficients.covariance(fit.solution).diagonal())
        theta = starting_point(self.likelihood.layout)[1] * fit.unit
        return np.concatenate([fixed, theta, [np.sqrt(2 / fit.nobs)]])[: len(self.estimates)]

    def deviance(self, point: Floats) -> tuple[float, Floats]:
        solution, matrix = self.fit.solution, self.coefficients.matrix
        whole = np.concatenate([point, self.estimates[len(point) :]])
        if self.fit.gaussian and len(point) < len(whole):
            whole = whole[:-1]
        shown, theta, dispersion = np.split(whole, np.cumsum([len(matrix), len(solution.theta)]))
        beta, gaps = np.split(np.linalg.solve(matrix, shown), [len(solution.beta)])
        if (gaps <= 0).any():
            raise np.linalg.LinAlgError("The thresholds are out of order.")
        value, slopes = self.likelihood.at(beta, theta, np.append(np.log(gaps), dispersion))
        ends = np.cumsum([len(beta), len(theta), len(gaps)])
        in_beta, in_theta, in_gaps, in_dispersion = np.split(slopes, ends)
        in_shown: np.ndarray = np.linalg.solve(matrix.T, np.append(in_beta, in_gaps / gaps))
        return value, np.concatenate([in_shown, in_theta, in_dispersion])[: len(point)]

    def hessian(self, point: Floats) -> Floats:
        """By central differences of the exact gradient."""
        steps = STEP * self.errors[: len(point)]
        rows = [self.deviance(point + d)[1] - self.deviance(point - d)[1] for d in np.diag(steps)]
        half = np.array(rows) / (4 * steps[:, None])
        return half + half.T
