"""The cumulative-link family: P(rating ≤ k) = F(threshold k − η) (McCullagh 1980).

Inside the package the thresholds have a mean of 0 and η has an intercept, so that a design, its
tests and its means are like any other's. Users see `clmm`'s thresholds, which absorb the intercept.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from gardenpath.stats.families import Family, Shares
from gardenpath.stats.kernels import Floats
from gardenpath.stats.links import Expansion, LatentLink, Logit, Probit

FAR = 200.0  # stands for the infinite outer thresholds


@dataclass(frozen=True)
class Ordinal(Family):
    """The response is a rating's place among `levels`, from 0."""

    link: LatentLink
    levels: tuple[str, ...] = ()
    name = "ordinal"
    links = (Logit(), Probit())

    @property
    def from_gaps(self) -> Floats:
        """The thresholds are this matrix times the gaps between them."""
        sums = np.tri(len(self.levels) - 1, len(self.levels) - 2, -1)
        return sums - sums.mean(axis=0)

    @property
    def points(self) -> Floats:
        """What each level counts as in a mean: its number, or else its place from 1."""
        numbers = pd.to_numeric(np.array(self.levels, object), errors="coerce").astype(float)
        return numbers if np.isfinite(numbers).all() else np.arange(1.0, len(numbers) + 1)

    def _ends(self, y: Floats, eta: Floats, shape: Floats) -> tuple[Floats, list, list]:
        """A rating's probability p, and F′/p, F″/p and F‴/p at its upper and lower threshold."""
        cuts, place = np.concatenate([[-FAR], self.from_gaps @ shape, [FAR]]), y.astype(np.intp)
        upper, lower = cuts[1:][place] - eta, cuts[place] - eta
        # F is symmetric, and only its lower tail keeps its digits.
        side = np.copysign(1.0, -upper - lower)
        above, below = self.link.distribution(side * upper), self.link.distribution(side * lower)
        probability = np.abs(above.value - below.value)
        even = 1 / probability
        odd = side * even
        top, bottom = ([e.first * even, e.second * odd, e.third * even] for e in (above, below))
        return probability, top, bottom

    def kernel(self, y: Floats, eta: Floats, shape: Floats) -> Expansion:
        probability, top, bottom = self._ends(y, eta, shape)
        one, two, three = (upper - lower for upper, lower in zip(top, bottom, strict=True))
        second = two - one * one
        return Expansion(np.log(probability), -one, second, one * (two + 2 * second) - three)

    def shape_gradient(
        self, y: Floats, eta: Floats, shape: Floats, kernel: Expansion, shares: Shares
    ) -> Floats:
        _, top, bottom = self._ends(y, eta, shape)
        one, two, sums = -kernel.first, top[1] - bottom[1], []
        for density, slope, bend in (top, bottom):
            moved = slope - one * density
            bent = bend - two * density - 2 * one * moved
            total = shares[0] * density - shares[1] * moved + shares[2] * bent
            sums.append(np.bincount(y.astype(np.intp), total, len(self.levels)))
        return (sums[0][:-1] - sums[1][1:]) @ self.from_gaps * shape

    def start(self, y: Floats, weights: Floats) -> tuple[float, Floats, Floats]:
        counts = np.bincount(y.astype(np.intp), weights, len(self.levels)) + weights.mean() / 2
        cuts = self.link(np.cumsum(counts)[:-1] / counts.sum())
        return -cuts.mean(), np.diff(cuts), 1 / np.sqrt(counts[1:-1])

    def probabilities(self, eta: Floats, shape: Floats) -> Floats:
        below = self.link.inverse(self.from_gaps @ shape - eta[:, None])
        return np.diff(below, axis=1, prepend=0, append=1)

    def mean(self, eta: Floats, shape: Floats) -> Floats:
        return self.probabilities(eta, shape) @ self.points

    def mean_slopes(self, eta: Floats, shape: Floats) -> tuple[Floats, Floats]:
        steps = self.link.slope(self.from_gaps @ shape - eta[:, None]) * np.diff(self.points)
        return steps.sum(axis=1), -steps @ self.from_gaps

    def scores(self, y: Floats) -> Floats:
        return self.points[y.astype(np.intp)]

    def variance(self, eta: Floats, shape: Floats) -> Floats:
        return self.probabilities(eta, shape) @ self.points**2 - self.mean(eta, shape) ** 2

    def draw(self, eta: Floats, shape: Floats, size: Floats, rng: Generator) -> Floats:
        latent = eta + self.link(rng.random(len(eta)))
        return np.searchsorted(self.from_gaps @ shape, latent).astype(float)
