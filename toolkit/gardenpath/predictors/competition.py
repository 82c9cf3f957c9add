"""Competition-integration (Spivey-Knowlton 1996; McRae et al. 1998)."""

import numpy as np

from gardenpath.constants import ALIVE
from gardenpath.predictors.columns import measure
from gardenpath.predictors.options import Options
from gardenpath.support.contests import TIE, shares
from gardenpath.support.focus import Support
from gardenpath.syntax.links import Ints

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
    count, undecided = np.ones(len(syntax), np.int64), np.arange(len(syntax))
    if not active:
        return count
    constraints = np.stack(
        [np.take_along_axis(s * contending, order, 1) for s in active.values()], 1
    )
    offered = np.take_along_axis(contending, order, 1)[:, None]
    silent = ((constraints == constraints[:, :, :1]) | ~offered).all(axis=2)
    given = np.array([weights.get(name, 1.0) for name in active], float)
    weight = shares(given * ~(silent & np.isin(list(active), OCCASIONAL)))[:, :, None]
    while len(undecided):
        constraints = shares(constraints)
        activation = (weight * constraints).sum(axis=1, keepdims=True)
        constraints += activation * weight * constraints
        going = activation.max(axis=(1, 2)) < 1 - fall * count[undecided] - TIE
        constraints, weight, undecided = constraints[going], weight[going], undecided[going]
        count[undecided] += 1
    return count
