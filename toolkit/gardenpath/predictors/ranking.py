"""Which interpretation leads, by how much, and when that changes."""

import numpy as np

from gardenpath.predictors.support import Floats, Ints, Support


def flip(support: Support) -> Ints:
    """N&J eq. 63."""
    return support.demoted.astype(np.int64)


def pruned(support: Support, beam: float) -> Ints:
    """Jurafsky (1996): the interpretation that now takes the lead had left the beam."""
    lowest = support.lowest[np.arange(len(support.row)), support.preferred]
    return (support.demoted & (lowest < 1 / beam)).astype(np.int64)


def p_preferred(support: Support) -> Floats:
    return support.posterior.max(axis=1)


def preference(support: Support) -> Floats:
    """PKC's margin of the best interpretation under the combined score."""
    ranked = np.sort(np.pad(support.posterior, ((0, 0), (1, 0))), axis=1)
    return ranked[:, -1] - ranked[:, -2]
