"""Links between a response's mean μ and the linear predictor η."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from gardenpath.stats.kernels import Floats


class Expansion(NamedTuple):
    """Each row's value of a function of η, and its first three derivatives."""

    value: Floats
    first: Floats
    second: Floats
    third: Floats


@dataclass(frozen=True)
class PowerLink:
    """μ = η^power, or exp(η) if the power is 0."""

    name: str
    power: int
    separated = 12.0  # beyond this, a log count has no limit

    def __call__(self, mean: Floats) -> Floats:
        return mean**self.power if self.power else np.log(mean)

    def inverse(self, eta: Floats) -> Floats:
        return eta**self.power if self.power else np.exp(eta)

    def slope(self, eta: Floats) -> Floats:
        return self.power * eta ** (self.power - 1) if self.power else np.exp(eta)

    def log_mean(self, eta: Floats) -> Floats:
        return self.power * np.log(eta) if self.power else eta

    def chain(self, in_log_mean: Expansion, eta: Floats) -> Expansion:
        """Derivatives in log μ as derivatives in η."""
        if not self.power:
            return in_log_mean
        value, first, second, third = in_log_mean
        power, rate = self.power, self.power / eta
        square = rate * rate
        return Expansion(
            value,
            first * rate,
            (second - power * first) * square,
            (third - 3 * power * second + 2 * first) * (square * rate),
        )


@dataclass(frozen=True)
class Logit:
    name = "logit"
    variance = np.pi**2 / 3  # of the latent noise
    separated = 12.0

    def __call__(self, mean: Floats) -> Floats:
        return special.logit(mean)

    def inverse(self, eta: Floats) -> Floats:
        return 1 / (1 + np.exp(np.minimum(-eta, 700)))

    def slope(self, eta: Floats) -> Floats:
        return self.inverse(eta) * self.inverse(-eta)

    def distribution(self, eta: Floats) -> Expansion:
        below = self.inverse(eta)
        density = below * (1 - below)
        return Expansion(below, density, density * (1 - 2 * below), density * (1 - 6 * density))

    def bernoulli(self, share: Floats, eta: Floats) -> Expansion:
        mean, density, bend, _ = self.distribution(eta)
        softplus = np.maximum(eta, 0) + np.log1p(np.exp(-np.abs(eta)))
        return Expansion(share * eta - softplus, share - mean, -density, -bend)


@dataclass(frozen=True)
class Probit:
    name = "probit"
    variance = 1.0
    separated = 4.5

    def __call__(self, mean: Floats) -> Floats:
        return special.ndtri(mean)

    def inverse(self, eta: Floats) -> Floats:
        return special.ndtr(eta)

    def slope(self, eta: Floats) -> Floats:
        return np.exp(-eta * eta / 2) / np.sqrt(2 * np.pi)

    def distribution(self, eta: Floats) -> Expansion:
        density = self.slope(eta)
        return Expansion(self.inverse(eta), density, -eta * density, (eta * eta - 1) * density)

    def bernoulli(self, share: Floats, eta: Floats) -> Expansion:
        sides = zip(self._log_tail(eta), self._log_tail(-eta), (1, -1, 1, -1), strict=True)
        return Expansion(*(share * hit + sign * (1 - share) * miss for hit, miss, sign in sides))

    def _log_tail(self, eta: Floats) -> Expansion:
        value = special.log_ndtr(eta)
        mills = np.exp(-eta * eta / 2 - value) / np.sqrt(2 * np.pi)
        excess = eta + mills
        return Expansion(value, mills, -mills * excess, mills * (excess * (excess + mills) - 1))


LatentLink = Logit | Probit
Link = PowerLink | LatentLink
LOG, IDENTITY, INVERSE = PowerLink("log", 0), PowerLink("identity", 1), PowerLink("inverse", -1)
