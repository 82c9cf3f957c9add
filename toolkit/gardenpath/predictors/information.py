"""How far the posterior moves, and how undecided it is."""

import numpy as np
from scipy.special import entr

from gardenpath.predictors.support import Floats, Support, divergence


def shift(support: Support) -> Floats:
    return np.abs(support.after - support.before).sum(axis=1) / 2


def kl(support: Support) -> Floats:
    return divergence(support.after, support.before)


def entropy(support: Support) -> Floats:
    return entr(support.posterior).sum(axis=1) / np.log(2)
