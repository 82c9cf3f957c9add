"""How far the posterior moves, and how undecided it is."""

import numpy as np
from scipy.special import entr

from gardenpath.constants import LEAST_BELIEF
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


@measure(ACROSS)
def renyi(support: Support, options: Options) -> Floats:
    """Belief update of order α (Zhou, Stanojević & Hale 2026). At α = 1 it is `kl`."""
    if options.alpha == 1:
        return kl(support, options)
    after, order = support.after, options.alpha - 1
    growth = np.log(np.maximum(after, LEAST_BELIEF) / np.maximum(support.before, LEAST_BELIEF))
    powers = np.where(after > 0, order * growth, -np.inf)
    top = powers.max(axis=1)  # taken out, so that no power overflows
    nats = top + np.log((after * np.exp(powers - top[:, None])).sum(axis=1))
    return (nats / order / np.log(2)).clip(min=0)


@measure("last")
def entropy(support: Support, _: Options) -> Floats:
    return entr(support.posterior).sum(axis=1) / np.log(2)
