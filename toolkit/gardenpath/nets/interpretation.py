"""The interpretation net (N&J Fig. 15): an interpretation is the NOISY-AND of its sources."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from gardenpath.nets.batch import Floats, Node, last_marginals

TRUTH = ("false", "true")
FEW_CASES = 300  # for fewer, one query of the largest net is quicker than one of each size


def interpretation_nodes(supports: Mapping[str, Floats]) -> list[Node]:
    """Each source holds with its support for the case. Eq. 46, with every p_s = 1."""
    sources = [Node(name, TRUTH, np.column_stack([1 - p, p])) for name, p in supports.items()]
    holds = np.zeros((1, *[2] * len(sources)))
    holds[(0, *[1] * len(sources))] = 1
    return [*sources, Node("Interpretation", TRUTH, np.stack([1 - holds, holds], -1), [*supports])]


def weighted(support: Floats, weight: float, row: NDArray[np.int64]) -> Floats:
    """Each option's, as a share of the best in its row. A weight is
    an exponent: eq. 47's factor would cancel."""
    top = np.zeros(row[-1] + 1)
    np.maximum.at(top, row, support)
    return (support / np.where(top > 0, top, 1)[row]) ** weight


def combined_support(sources: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    """Eq. 48, for sources by rows and interpretations. Eq. 50 is this normalised by row."""
    # What syntax rules out does not exist, whatever the weights.
    cases = np.nonzero(sources["syntax"] > 0)
    held = [weighted(s[cases], weights.get(name, 1), cases[0]) for name, s in sources.items()]
    # A source that is sure of an option changes nothing, and is left out of that option's net.
    doubts = np.sort(np.column_stack(held), axis=1)
    count, holds = (doubts < 1).sum(axis=1), doubts[:, 0].copy()
    if len(count) < FEW_CASES:
        count[count > 1] = count.max()
    for size in range(2, count.max() + 1):
        if len(at := np.flatnonzero(count == size)):
            parents = {f"source {n + 1}": doubts[at, n] for n in range(size)}
            holds[at] = last_marginals(interpretation_nodes(parents))[0][:, 1]
    support = np.zeros(sources["syntax"].shape)
    support[cases] = holds
    return support
