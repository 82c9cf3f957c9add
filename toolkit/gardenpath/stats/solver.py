"""From a design to its estimates, which everything after the fit reads."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from gardenpath.stats.design import Design
from gardenpath.stats.families import Family, Normal
from gardenpath.stats.gaussian import Gaussian
from gardenpath.stats.kernels import Floats
from gardenpath.stats.laplace import Laplace
from gardenpath.stats.optimise import Start
from gardenpath.stats.solution import Solution

THREADS_PAY_FROM = 1500  # crossed effects; with fewer, BLAS's threads cost more than they save
Likelihood = Gaussian | Laplace
_blas = cache(ThreadpoolController)


@dataclass(frozen=True)
class Estimates:
    design: Design
    ml: bool
    solution: Solution

    @property
    def family(self) -> Family:
        return self.design.family

    @property
    def gaussian(self) -> bool:
        return isinstance(self.family, Normal)

    @property
    def dispersion(self) -> float:
        return float(self.solution.shape[0]) if self.family.dispersed else 1.0

    @property
    def unit(self) -> float:
        """A large value of θ: for a Gaussian model, the residual SD of a row of mean weight."""
        design = self.design
        return design.prior.mean() ** -0.5 if self.gaussian else self.family.unit(design.response)

    @property
    def nobs(self) -> int:
        return len(self.design.response)

    @property
    def scale(self) -> float:
        return self.solution.scale

    @property
    def n_parameters(self) -> int:
        return len(self.solution.beta) + len(self.solution.theta) + len(self.solution.shape)

    @property
    def llf(self) -> float:
        return -self.solution.deviance / 2

    @property
    def aic(self) -> float:
        return self.solution.deviance + 2 * self.n_parameters

    @property
    def bic(self) -> float:
        return self.solution.deviance + np.log(self.nobs) * self.n_parameters

    def variances(self, contrasts: Floats) -> Floats:
        """Of each row's sum of the fixed effects."""
        return ((contrasts @ self.solution.covariance) * contrasts).sum(axis=1)


def likelihood_of(design: Design, ml: bool) -> Likelihood:
    return Gaussian(design, reml=not ml) if isinstance(design.family, Normal) else Laplace(design)


def solve(
    design: Design,
    ml: bool = False,
    start: Start | Floats | None = None,
    inference: bool = True,
) -> Estimates:
    """Without `inference` the fit skips the Hessian, and so has no tests."""
    start = start if start is None or isinstance(start, Start) else Start(start)
    crossed = sum(group.size * len(group.columns.names) for group in design.groups[1:])
    with _blas().limit(limits=1 if crossed < THREADS_PAY_FROM else None):
        solution = likelihood_of(design, ml).solve(start, inference)
    return Estimates(design, ml or not isinstance(design.family, Normal), solution)
