"""Competition-integration (Spivey-Knowlton 1996; McRae et al. 1998)."""

from collections.abc import Mapping

import numpy as np

from gardenpath.predictors.conflict import CONTENDER
from gardenpath.predictors.support import TIE, Ints, Support, shares


def cycles(support: Support, weights: Mapping[str, float], fall: float) -> Ints:
    """Iterations of N&J eqs. 12–14 until an activation reaches 1 − `fall` × cycle."""
    syntax = shares(support.sources["syntax"])
    # A sum, unlike a product, would let one source revive what syntax has ruled out.
    contending = syntax >= np.minimum(CONTENDER, syntax.max(axis=1, keepdims=True))
    order = np.argsort(~contending, axis=1, kind="stable")[:, : contending.sum(axis=1).max()]
    active = {name: s for name, s in support.sources.items() if weights.get(name, 1) > 0}
    count, undecided = np.ones(len(syntax), np.int64), np.arange(len(syntax))
    if not active:
        return count
    constraints = np.stack(
        [np.take_along_axis(s * contending, order, 1) for s in active.values()], 1
    )
    weight = shares(np.array([weights.get(name, 1.0) for name in active], float))[:, None]
    while len(undecided):
        constraints = shares(constraints)
        activation = (weight * constraints).sum(axis=1, keepdims=True)
        constraints += activation * weight * constraints
        going = activation.max(axis=(1, 2)) < 1 - fall * count[undecided] - TIE
        constraints, undecided = constraints[going], undecided[going]
        count[undecided] += 1
    return count
