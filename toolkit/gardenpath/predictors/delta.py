"""The change in probability mass, and the difficulty that N&J predict from it."""

import numpy as np

from gardenpath.predictors.support import Floats, Ints, Support
from gardenpath.syntax.interpretations import ALIVE


def delta(support: Support) -> Floats:
    """N&J eq. 76."""
    alive = support.before > ALIVE
    return np.divide(support.after, support.before, out=np.zeros(alive.shape), where=alive).sum(
        axis=1
    )


def n_interpretations(support: Support) -> Ints:
    return (support.before > ALIVE).sum(axis=1)


def difficulty(change: Floats, flip: Ints, w_flip: float) -> Floats:
    """N&J eq. 77, without its minus sign."""
    return change * np.where(flip, w_flip, 1)
