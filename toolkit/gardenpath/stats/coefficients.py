"""The fixed parameters as users see them: β, or an ordinal model's thresholds and slopes."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from gardenpath.stats.design import Design
from gardenpath.stats.formula import Term
from gardenpath.stats.kernels import Floats
from gardenpath.stats.ordinal import Ordinal
from gardenpath.stats.solution import Solution


@dataclass(frozen=True)
class Coefficients:
    names: list[str]
    terms: list[Term]  # a threshold has the intercept's
    matrix: Floats  # square, over β and then as much of the shape as the thresholds take in

    def values(self, solution: Solution) -> Floats:
        return self.matrix @ np.concatenate([solution.beta, solution.shape])[: len(self.names)]

    def covariance(self, solution: Solution) -> Floats:
        count = len(self.names)
        return self.matrix @ solution.joint_covariance[:count, :count] @ self.matrix.T


def coefficients_of(design: Design) -> Coefficients:
    fixed, family = design.fixed, design.family
    if not isinstance(family, Ordinal):
        return Coefficients(fixed.names, fixed.terms, np.eye(len(fixed.names)))
    cuts, count = [f"{low}|{high}" for low, high in pairwise(family.levels)], len(fixed.names)
    matrix = np.zeros((len(cuts) + count - 1,) * 2)
    matrix[: len(cuts), 0], matrix[: len(cuts), count:] = -1, family.from_gaps
    matrix[len(cuts) :, 1:count] = np.eye(count - 1)
    return Coefficients([*cuts, *fixed.names[1:]], [*(() for _ in cuts), *fixed.terms[1:]], matrix)
