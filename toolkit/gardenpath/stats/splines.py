"""Spline bases with the columns of R's `bs` and `ns`."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline

from gardenpath.stats.kernels import Floats


@dataclass(frozen=True)
class Basis:
    inner: Floats
    boundary: Floats
    degree: int
    natural: bool

    def __call__(self, x: Floats) -> Floats:
        knots = np.sort(np.concatenate([self.inner, np.repeat(self.boundary, self.degree + 1)]))
        # The first column goes, since the model has an intercept.
        curves = BSpline(knots, np.eye(len(knots) - self.degree - 1)[:, 1:], self.degree)
        if not self.natural:
            return curves(x)
        # A natural spline has no curvature at the boundary, and is straight beyond it.
        inside = np.clip(x, *self.boundary)
        straight = np.linalg.qr(curves(self.boundary, 2).T + 0.0, "complete")[0][:, 2:]
        return (curves(inside) + (x - inside)[:, None] * curves(inside, 1)) @ straight
