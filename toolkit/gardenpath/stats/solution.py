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
    roots = [np.diag(np.where(np.arange(len(free)) == 0, 0.5, 0.2)) for free in layout.free]
    return layout.pack(roots), rough_errors(layout, roots, weight)


def rough_errors(layout: Layout, roots: list[Floats], weight: float) -> Floats:
    """Of θ, if a row has about this weight."""
    errors = []
    for root, levels in zip(roots, layout.levels, strict=True):
        variance = (root**2).sum(axis=1) + levels / (len(layout.rest) * weight)
        errors.append(np.broadcast_to(np.sqrt(variance / levels)[:, None], root.shape))
    return layout.pack(errors)


def nearer_roots(
    layout: Layout, roots: list[Floats], effects: list[Floats], weight: float
) -> list[Floats]:
    """A step of EM for the variances, as if every level had the same number of rows."""
    nearer = []
    for root, own in zip(roots, effects, strict=True):
        precision = len(layout.rest) * weight / len(own) + 1 / root.diagonal() ** 2
        nearer.append(np.diag(np.sqrt((own**2).mean(axis=0) + 1 / precision)))
    return nearer
