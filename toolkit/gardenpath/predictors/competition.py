"""Competition-integration (Spivey-Knowlton 1996; McRae et al. 1998)."""

import numpy as np

from gardenpath.caches import compiled
from gardenpath.constants import ALIVE
from gardenpath.predictors.columns import measure
from gardenpath.predictors.options import Options
from gardenpath.support.contests import TIE
from gardenpath.support.focus import Support
from gardenpath.syntax.choices import shares
from gardenpath.syntax.links import Floats, Ints

# These speak of few choices, and elsewhere would only slow the competition down.
OCCASIONAL = ("prepositions", "reference", "concord")


@measure("sum")
def cycles(support: Support, options: Options) -> Ints:
    """Iterations of N&J eqs. 12–14 until an activation reaches 1 − `criterion` × cycle."""
    weights, fall = options.weights, options.criterion
    syntax = shares(support.sources["syntax"])
    # A sum, unlike a product, would let one source revive what syntax has ruled out.
    contending = syntax >= np.minimum(ALIVE, syntax.max(axis=1, keepdims=True))
    order = np.argsort(~contending, axis=1, kind="stable")[:, : contending.sum(axis=1).max()]
    active = {name: s for name, s in support.sources.items() if weights.get(name, 1) > 0}
    if not active:
        return np.ones(len(syntax), np.int64)
    cells = np.arange(len(order))[:, None], order
    offered = contending[cells][:, None]
    constraints = np.stack([s[cells] for s in active.values()], 1) * offered
    silent = ((constraints == constraints[:, :, :1]) | ~offered).all(axis=2)
    given = np.array([weights.get(name, 1.0) for name in active], float)
    occasional = np.array([name in OCCASIONAL for name in active])
    return _compete(constraints, shares(given * ~(silent & occasional)), float(fall))


@compiled(error_model="numpy")
def _compete(constraints: Floats, weights: Floats, fall: float) -> Ints:
    """[row, source, option]"""
    count, activation = np.zeros(len(weights), np.int64), np.zeros(constraints.shape[2])
    for row in range(len(weights)):
        while True:
            count[row] += 1
            activation[:] = 0
            for support, weight in zip(constraints[row], weights[row]):  # noqa: B905
                total = support.sum() or 1.0
                for option in range(len(support)):
                    support[option] /= total
                    activation[option] += weight * support[option]
            if not activation.max() < 1 - fall * count[row] - TIE:
                break
            for support, weight in zip(constraints[row], weights[row]):  # noqa: B905
                for option in range(len(support)):
                    support[option] += activation[option] * weight * support[option]
    return count
