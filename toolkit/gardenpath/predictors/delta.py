"""The change in probability mass, and the difficulty that N&J predict from it."""

import numpy as np
from numpy.typing import NDArray

from gardenpath.constants import ALIVE, POSSIBLE
from gardenpath.predictors.columns import ACROSS, measure
from gardenpath.predictors.options import Options
from gardenpath.support.focus import Support
from gardenpath.syntax.links import Floats, Ints


def _counted(support: Support) -> NDArray[np.bool_]:
    """Of the parser's many interpretations, only those that a reader would entertain."""
    return support.before > (POSSIBLE if support.as_printed else ALIVE)


@measure(ACROSS)
def delta(support: Support, _: Options) -> Floats:
    """N&J eq. 76. An interpretation that this word brings to life rises from ALIVE."""
    counted = _counted(support)
    revived = ~counted & (support.after > ALIVE) & (not support.as_printed)
    before = np.where(counted, support.before, ALIVE)
    return (support.after / before * (counted | revived)).sum(axis=1)


@measure(ACROSS)
def n_interpretations(support: Support, _: Options) -> Ints:
    return _counted(support).sum(axis=1)


@measure(ACROSS)
def difficulty(support: Support, options: Options) -> Floats:
    """N&J eq. 77, without its minus sign."""
    return delta(support, options) * np.where(support.demoted, options.w_flip, 1)
