"""Which interpretation leads, by how much, and when that changes."""

import numpy as np

from gardenpath.predictors.columns import measure
from gardenpath.predictors.options import Options
from gardenpath.support.focus import Support
from gardenpath.syntax.links import Floats, Ints


@measure("max")
def flip(support: Support, _: Options) -> Ints:
    """N&J eq. 63."""
    return support.demoted.astype(np.int64)


@measure("max")
def pruned(support: Support, options: Options) -> Ints:
    """Jurafsky (1996): the interpretation that now takes the lead had left the beam."""
    lowest = support.lowest[np.arange(len(support.row)), support.preferred]
    return (support.demoted & (lowest < 1 / options.beam)).astype(np.int64)


@measure("last")
def preference(support: Support, _: Options) -> Floats:
    """PKC's margin of the best interpretation under the combined score."""
    ranked = np.sort(np.column_stack([support.posterior, np.zeros(len(support.row))]), axis=1)
    return ranked[:, -1] - ranked[:, -2]


@measure("last")
def p_preferred(support: Support, _: Options) -> Floats:
    return support.posterior.max(axis=1)
