"""The distributions of a response, given its linear predictor η.

A row's log-density is `kernel` + `constant`, and only the kernel depends on η. `shape` holds a
family's own positive parameters: a dispersion, the gaps between thresholds, or nothing.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.random import Generator
from scipy import special

from gardenpath.stats.kernels import Floats
from gardenpath.stats.links import (
    IDENTITY,
    INVERSE,
    LOG,
    Expansion,
    LatentLink,
    Link,
    Logit,
    PowerLink,
    Probit,
)

Shares = tuple[Floats, Floats, Floats]  # of each row's kernel, and of its first two derivatives


@dataclass(frozen=True)
class Family:
    link: Any
    name: ClassVar[str]
    links: ClassVar[tuple[Link, ...]]  # the default first
    dispersed: ClassVar[bool] = False

    def kernel(self, y: Floats, eta: Floats, shape: Floats) -> Expansion:
        raise NotImplementedError

    def constant(self, y: Floats, shape: Floats) -> Floats:
        return np.zeros(len(y))

    def saturated(self, y: Floats) -> Floats:
        """The most that the kernel can be, at a dispersion of 1."""
        return np.zeros(len(y))

    def shape_gradient(
        self, y: Floats, eta: Floats, shape: Floats, kernel: Expansion, shares: Shares
    ) -> Floats:
        """In log `shape`, of the log-density and its derivatives in η, summed in these shares."""
        return np.empty(0)

    def start(self, y: Floats, weights: Floats) -> tuple[float, Floats, Floats]:
        """A common η, a shape, and the rough standard errors of its logarithm."""
        return self.link(np.average(y, weights=weights)), np.empty(0), np.empty(0)

    def nearer_shape(self, y: Floats, weights: Floats, kernel: Expansion, shape: Floats) -> Floats:
        """The mean deviance, for a dispersion."""
        if not self.dispersed:
            return shape
        return np.array([np.average(2 * (self.saturated(y) - kernel.value * shape), None, weights)])

    def unit(self, y: Floats) -> float:
        """A large effect on the scale of η."""
        return 1.0

    def allows(self, eta: Floats) -> Any:
        return np.full(np.shape(eta), True)

    def mean(self, eta: Floats, shape: Floats) -> Floats:
        return self.link.inverse(eta)

    def mean_slopes(self, eta: Floats, shape: Floats) -> tuple[Floats, Floats]:
        """In η, and in each part of the shape."""
        return self.link.slope(eta), np.zeros((len(eta), len(shape)))

    def scores(self, y: Floats) -> Floats:
        """The response on the scale of `mean`."""
        return y

    def variance(self, eta: Floats, shape: Floats) -> Floats:
        """At a dispersion of 1."""
        raise NotImplementedError

    def latent_variance(self, y: Floats, shape: Floats) -> float:
        """The residual variance on the scale of η (Nakagawa et al. 2017)."""
        return self.link.variance

    def draw(self, eta: Floats, shape: Floats, size: Floats, rng: Generator) -> Floats:
        """Each row is the mean of `size` observations."""
        raise NotImplementedError


class Normal(Family):
    """Its likelihood has a closed form, so it needs no kernel."""

    name, links, dispersed = "gaussian", (IDENTITY,), True

    def variance(self, eta: Floats, shape: Floats) -> Floats:
        return np.ones(len(eta))

    def latent_variance(self, y: Floats, shape: Floats) -> float:
        return shape[0]

    def draw(self, eta: Floats, shape: Floats, size: Floats, rng: Generator) -> Floats:
        return rng.normal(eta, np.sqrt(shape[0] / size))


class Binomial(Family):
    """The response is the share of a row's trials that succeed."""

    link: LatentLink
    name, links = "binomial", (Logit(), Probit())

    def kernel(self, y: Floats, eta: Floats, shape: Floats) -> Expansion:
        return self.link.bernoulli(y, eta)

    def saturated(self, y: Floats) -> Floats:
        return special.xlogy(y, y) + special.xlogy(1 - y, 1 - y)

    def variance(self, eta: Floats, shape: Floats) -> Floats:
        return self.link.inverse(eta) * self.link.inverse(-eta)

    def draw(self, eta: Floats, shape: Floats, size: Floats, rng: Generator) -> Floats:
        if (size == 1).all():
            return (rng.random(len(eta)) < self.link.inverse(eta)).astype(float)
        return rng.binomial(size.astype(int), self.link.inverse(eta)) / size


class PowerVariance(Family):
    """A positive mean, and a variance in proportion to its power."""

    link: PowerLink
    power: ClassVar[int]

    def _value(self, y: Floats, log_mean: Floats, observed: Floats, expected: Floats) -> Floats:
        raise NotImplementedError

    def kernel(self, y: Floats, eta: Floats, shape: Floats) -> Expansion:
        # The derivative in log μ is yμ^(1 − power) − μ^(2 − power).
        log_mean, low, high = self.link.log_mean(eta), 1 - self.power, 2 - self.power
        mean = self.link.inverse(eta)
        expected = mean**high
        observed = y * expected / mean
        precision = 1 / shape[0] if self.dispersed else 1.0
        value = self._value(y, log_mean, observed, expected) * precision
        slopes = (
            low**order * precision * observed - high**order * precision * expected
            for order in range(3)
        )
        return self.link.chain(Expansion(value, *slopes), eta)

    def _constant_slope(self, y: Floats, dispersion: float) -> Floats:
        """In the log of the dispersion."""
        raise NotImplementedError

    def shape_gradient(
        self, y: Floats, eta: Floats, shape: Floats, kernel: Expansion, shares: Shares
    ) -> Floats:
        if not self.dispersed:
            return np.empty(0)
        scaled = sum(share @ part for share, part in zip(shares, kernel, strict=False))
        return np.array([shares[0] @ self._constant_slope(y, shape[0]) - scaled])

    def start(self, y: Floats, weights: Floats) -> tuple[float, Floats, Floats]:
        if not self.dispersed:
            return super().start(y, weights)
        eta = self.link(np.full(len(y), np.average(y, weights=weights)))
        shape = self.nearer_shape(y, weights, self.kernel(y, eta, np.ones(1)), np.ones(1))
        return eta[0], shape, np.sqrt([2 / weights.sum()])

    def unit(self, y: Floats) -> float:
        return float(y.mean() ** self.link.power)

    def allows(self, eta: Floats) -> Any:
        return eta > 0 if self.link.power else super().allows(eta)

    def mean(self, eta: Floats, shape: Floats) -> Floats:
        return self.link.inverse(np.where(self.allows(eta), eta, np.nan))

    def variance(self, eta: Floats, shape: Floats) -> Floats:
        return self.link.inverse(eta) ** self.power

    def latent_variance(self, y: Floats, shape: Floats) -> float:
        relative = np.prod(shape) * y.mean() ** (self.power - 2)
        return relative * self.unit(y) ** 2 if self.link.power else np.log1p(relative)


class Poisson(PowerVariance):
    name, links, power = "poisson", (LOG, IDENTITY), 1

    def _value(self, y: Floats, log_mean: Floats, observed: Floats, expected: Floats) -> Floats:
        return y * log_mean - expected

    def constant(self, y: Floats, shape: Floats) -> Floats:
        return -special.gammaln(y + 1)

    def saturated(self, y: Floats) -> Floats:
        return special.xlogy(y, y) - y

    def draw(self, eta: Floats, shape: Floats, size: Floats, rng: Generator) -> Floats:
        return rng.poisson(self.link.inverse(eta)).astype(float)


class Gamma(PowerVariance):
    name, links, power, dispersed = "gamma", (LOG, IDENTITY, INVERSE), 2, True

    def _value(self, y: Floats, log_mean: Floats, observed: Floats, expected: Floats) -> Floats:
        return -observed - log_mean

    def constant(self, y: Floats, shape: Floats) -> Floats:
        precision = 1 / shape[0]
        fixed = precision * np.log(precision) - special.gammaln(precision)
        return fixed + (precision - 1) * np.log(y)

    def _constant_slope(self, y: Floats, dispersion: float) -> Floats:
        return (special.digamma(1 / dispersion) - 1 - np.log(y / dispersion)) / dispersion

    def saturated(self, y: Floats) -> Floats:
        return -1 - np.log(y)

    def draw(self, eta: Floats, shape: Floats, size: Floats, rng: Generator) -> Floats:
        return rng.gamma(1 / shape[0], self.link.inverse(eta) * shape[0])


class InverseGaussian(PowerVariance):
    name, links, power, dispersed = "inverse-gaussian", (LOG, IDENTITY, INVERSE), 3, True

    def _value(self, y: Floats, log_mean: Floats, observed: Floats, expected: Floats) -> Floats:
        return expected - observed / 2

    def constant(self, y: Floats, shape: Floats) -> Floats:
        return -(1 / (y * shape[0]) + np.log(2 * np.pi * shape[0]) + 3 * np.log(y)) / 2

    def _constant_slope(self, y: Floats, dispersion: float) -> Floats:
        return (1 / (y * dispersion) - 1) / 2

    def saturated(self, y: Floats) -> Floats:
        return 1 / (2 * y)

    def draw(self, eta: Floats, shape: Floats, size: Floats, rng: Generator) -> Floats:
        return rng.wald(self.link.inverse(eta), 1 / shape[0])
