"""Start a fit from one that is near it: on other rows, or with a few terms more."""

from dataclasses import dataclass

import numpy as np

from gardenpath.stats.design import Design
from gardenpath.stats.kernels import Floats
from gardenpath.stats.optimise import Start
from gardenpath.stats.solver import Estimates

OFF_ZERO = 0.02  # the gradient vanishes at a variance of 0, so no search starts there


@dataclass(frozen=True)
class Near:
    """What a fit leaves for the next, without its rows."""

    places: list[tuple[str, int]]  # of each θ: its grouping factor, and its number there
    theta: Floats
    inverse_hessian: Floats
    unit: float

    @classmethod
    def of(cls, fit: Estimates) -> "Near":
        theta, inverse = fit.solution.theta, fit.solution.optimum.inverse_hessian
        return cls(_places(fit.design), theta, inverse[: len(theta), : len(theta)], fit.unit)

    def start(self, design: Design) -> Start:
        """Any slope that is new has to come last in its factor."""
        known = {place: at for at, place in enumerate(self.places)}
        source = np.array([known.get(place, -1) for place in _places(design)], int)
        theta, least = np.append(self.theta, 0)[source], OFF_ZERO * self.unit
        return Start(
            np.where(np.abs(theta) < least, least, theta),
            np.pad(self.inverse_hessian, (0, 1))[np.ix_(source, source)],
        )


def _places(design: Design) -> list[tuple[str, int]]:
    return [
        (group.name, at)
        for group in design.groups
        for at in range(sum(size * (size + 1) // 2 for size in group.blocks))
    ]
