"""What the likelihood of every family starts from, and what it returns."""

from dataclasses import dataclass

import numpy as np

from gardenpath.stats.blocks import Layout
from gardenpath.stats.kernels import Floats
from gardenpath.stats.optimise import Optimum


@dataclass(frozen=True)
class Solution:
    """A fitted model of any family, in the units of its design."""

    optimum: Optimum
    theta: Floats
    deviance: float
    beta: Floats
    shape: Floats  # the family's own parameters
    joint_covariance: Floats  # of β, and then of the shape
    scale: float
    roots: list[Floats]  # of each factor's covariance, relative to `scale`
    effects: list[Floats]
    covariance_slopes: Floats | None = None  # in θ, for Satterthwaite's df

    @property
    def covariance(self) -> Floats:
        return self.joint_covariance[: len(self.beta), : len(self.beta)]


def orthonormal(x: Floats) -> tuple[Floats, Floats]:
    """X as QR, with Q's columns of mean square 1, so that units cannot spoil the arithmetic."""
    q, r = np.linalg.qr(x)
    return q * np.sqrt(len(x)), r / np.sqrt(len(x))


def in_design_units(
    layout: Layout, roots: list[Floats], effects: list[Floats]
) -> tuple[list, list]:
    return (
        [w @ root for w, root in zip(layout.whiteners, roots, strict=False)],
        [b @ w.T for w, b in zip(layout.whiteners, effects, strict=False)],
    )


def starting_point(layout: Layout, weight: float = 1.0) -> tuple[Floats, Floats]:
    """A start for θ, and its rough standard errors there."""
    n, start, units = len(layout.rest), [], []
    for free, levels in zip(layout.free, layout.levels, strict=True):
        sd = np.where(np.arange(len(free)) == 0, 0.5, 0.2)
        error = np.sqrt((sd**2 + levels / (n * weight)) / levels)
        start.append(np.diag(sd))
        units.append(np.broadcast_to(error[:, None], free.shape))
    return layout.pack(start), layout.pack(units)
