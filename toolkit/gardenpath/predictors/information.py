"""How far the posterior moves, and how undecided it is."""

import numpy as np
from scipy.special import entr

from gardenpath.predictors.columns import ACROSS, measure
from gardenpath.predictors.options import Options
from gardenpath.support.focus import Support, divergence
from gardenpath.syntax.links import Floats


@measure(ACROSS)
def shift(support: Support, _: Options) -> Floats:
    return np.abs(support.after - support.before).sum(axis=1) / 2


@measure(ACROSS)
def kl(support: Support, _: Options) -> Floats:
    return divergence(support.after, support.before)


@measure("last")
def entropy(support: Support, _: Options) -> Floats:
    return entr(support.posterior).sum(axis=1) / np.log(2)
