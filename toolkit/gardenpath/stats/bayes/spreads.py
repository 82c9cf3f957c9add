"""Standard deviations and correlations from the unbounded numbers that the sampler moves.

A covariance root is filled row by row. A row's position holds the atanh of its partial
correlations with the rows before it in its block, then the log of its SD. Under an LKJ prior those
correlations are independent, each a stretched Beta (Lewandowski, Kurowicka & Joe 2009).
A lone scale, such as σ, is a row with no correlations.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gardenpath.stats.bayes.distributions import Prior, log_density
from gardenpath.stats.bayes.priors import Model
from gardenpath.stats.kernels import Floats, Ints, kernel


class Spreads(NamedTuple):
    starts: Ints  # row r has the positions starts[r] : starts[r + 1]
    priors: Floats  # each row's SD's, coded
    shapes: Floats  # of each partial correlation's Beta; 0 at an SD


def spreads_of(model: Model, lone: Sequence[Prior] = ()) -> Spreads:
    """Every grouping factor's rows, then the lone scales."""
    rows: list[tuple[Prior, list[float]]] = []
    for group, sds, cor in zip(model.design.groups, model.sds, model.correlations, strict=True):
        lkj = cor.prior.arguments[0] if cor else 1.0
        for block in group.slices:
            width = block.stop - block.start
            for at, sd in enumerate(sds[block]):
                rows.append((sd.prior, [lkj + (width - 2 - before) / 2 for before in range(at)]))
    rows += [(prior, []) for prior in lone]
    return Spreads(
        np.cumsum([0, *(len(shapes) + 1 for _, shapes in rows)]),
        np.array([prior.coded for prior, _ in rows], float).reshape(-1, 4),
        np.array([shape for _, shapes in rows for shape in (*shapes, 0)], float),
    )


def patterns(model: Model) -> list[np.ndarray]:
    """Where each grouping factor's root has entries."""
    blocks = (np.repeat(np.arange(len(g.blocks)), g.blocks) for g in model.design.groups)
    return [np.tril(block[:, None] == block) for block in blocks]


def roots_of(entries: Floats, free: list[np.ndarray]) -> list[Floats]:
    """For one draw's entries, or a stack of them."""
    roots, at = [], 0
    for pattern in free:
        roots.append(root := np.zeros(entries.shape[:-1] + pattern.shape))
        root[..., pattern] = entries[..., at : (at := at + int(pattern.sum()))]
    return roots


def positions_at(spreads: Spreads, sds: Sequence[float], partial: Floats) -> Floats:
    position = np.arctanh(partial)
    position[spreads.starts[1:] - 1] = np.log(sds)
    return position


def dispersed(
    model: Model, spreads: Spreads, sd: float, lone: Sequence[float], rng: np.random.Generator
) -> Floats:
    """A chain's start, about where each random effect adds `sd` to the response."""
    columns = (column for group in model.design.groups for column in group.columns.values.T)
    sds = [sd / (np.sqrt(np.mean(column**2)) or 1) for column in columns]
    size = len(spreads.shapes)
    return positions_at(spreads, [*sds, *lone], np.zeros(size)) + rng.uniform(-1, 1, size)


@kernel
def entries_of(position: Floats, starts: Ints) -> Floats:
    entries = np.empty(starts[-1])
    for row in range(len(starts) - 1):
        last = starts[row + 1] - 1
        left = np.exp(position[last])
        for at in range(starts[row], last):
            entries[at] = left * np.tanh(position[at])
            left /= np.cosh(position[at])
        entries[last] = left
    return entries


@kernel
def pull_back(
    position: Floats, entries: Floats, slopes: Floats, starts: Ints, priors: Floats, shapes: Floats
) -> tuple[float, Floats]:
    """The position's log prior; and its gradient, plus `slopes` taken back from the entries."""
    total, gradient = 0.0, np.empty(starts[-1])
    for row in range(len(starts) - 1):
        last = starts[row + 1] - 1
        later, left = slopes[last] * entries[last], entries[last]
        for at in range(last - 1, starts[row] - 1, -1):
            partial, cosh = np.tanh(position[at]), np.cosh(position[at])
            total -= 2 * shapes[at] * np.log(cosh)
            gradient[at] = slopes[at] * left / cosh - partial * (later + 2 * shapes[at])
            later += slopes[at] * entries[at]
            left *= cosh
        sd = np.exp(position[last])
        value, slope = log_density(priors[row], sd)
        total += value + position[last]
        gradient[last] = later + slope * sd + 1
    return total, gradient
