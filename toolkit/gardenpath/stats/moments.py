"""A start for a large Gaussian model, from sweeps that cost far less than one factorisation.

It is EM with each factor's effects taken as independent of the others'. That is nearly the answer
when levels have many rows, which is when a factorisation is dear.
"""

import numpy as np

from gardenpath.stats import kernels
from gardenpath.stats.blocks import Layout
from gardenpath.stats.kernels import Floats

SWEEPS = 15


def moment_roots(layout: Layout, response: Floats, weights: Floats) -> list[Floats]:
    """`response` has the fixed effects taken out."""
    factors = list(zip(layout.z, layout.codes, layout.levels, strict=True))
    grams = [
        np.stack([kernels.scatter(*factor, weights * column) for column in factor[0].T], axis=1)
        for factor in factors
    ]
    residual, variance = response.copy(), weights @ response**2 / len(response)
    covariances = [np.eye(len(free)) * variance / weights.mean() / 4 for free in layout.free]
    effects = [np.zeros(gram.shape[:2]) for gram in grams]
    for _ in range(SWEEPS):
        uncertain = 0.0
        # The smallest factor goes first, or one nested in it would take all its variance.
        for at in reversed(range(len(factors))):
            (z, codes, levels), gram = factors[at], grams[at]
            spread = np.linalg.inv(gram / variance + np.linalg.inv(covariances[at]))
            sums = kernels.scatter(z, codes, levels, weights * residual)
            sums += np.einsum("lij,lj->li", gram, effects[at])
            modes = np.einsum("lij,lj->li", spread, sums) / variance
            kernels.gather(z, codes, effects[at] - modes, residual)
            moments = modes.T @ modes / levels + spread.mean(axis=0)
            effects[at], covariances[at] = modes, moments * (layout.free[at] | layout.free[at].T)
            uncertain += np.vdot(gram, spread)
        variance = (weights @ residual**2 + uncertain) / len(response)
    return [np.linalg.cholesky(covariance / variance) for covariance in covariances]
