"""The interpretations of each prefix, with their exact syntactic support.

Any word that can be a verb or a conjunction is a pivot. Its readings divide all analyses of the
prefix into classes, and a class's support is the sum over its analyses. At the pivot itself only
its form is told apart; its frame refines that from the next token on.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gardenpath.syntax.parser import WINDOW, Parser, Parses, undetailed

ALIVE = 1e-6


@dataclass(frozen=True)
class Interpretations:
    """One row for each pivot at each word while it is open, by pivot and then word.

    A word at which none is open has one row of its own, with the pivot -1.
    """

    pivot: NDArray[np.int64]  # a token
    word: NDArray[np.int64]
    fresh: NDArray[np.bool_]  # nothing has been read after the pivot
    syntax: NDArray[np.float64]  # [row, reading]
    parent: NDArray[np.int64]  # [reading]: the same without its detail


def interpret(parser: Parser, parses: Parses) -> Interpretations:
    readings = parser.readings
    parent = np.array([readings.index(undetailed(r)) for r in readings])
    to_reading = np.eye(len(readings))[parser.class_reading]
    at_once = parses.posteriors[:, 0] @ to_reading
    contested = at_once[:, [r.contested for r in readings]].sum(axis=1) > ALIVE
    verb = at_once[:, [r.verb for r in readings]].any(axis=1)
    pivots = np.flatnonzero(contested & (verb | ((at_once > 0).sum(axis=1) > 1)))

    # A word sees the pivots from WINDOW tokens back, within its own sentence.
    ends = parses.ends
    earliest = np.maximum(ends - WINDOW + 1, np.append(parses.first, 0)[ends])
    low, high = np.searchsorted(pivots, earliest), np.searchsorted(pivots, ends, "right")
    counts = np.maximum(high - low, 0)
    word = np.repeat(np.arange(len(ends)), counts)
    pivot = pivots[np.arange(len(word)) - np.repeat(np.cumsum(counts) - counts - low, counts)]
    order = np.lexsort((word, pivot))
    word, pivot = word[order], pivot[order]
    later = ends[word] - pivot
    syntax = parses.posteriors[pivot, later] @ to_reading
    syntax[later == 0] = syntax[later == 0] @ np.eye(len(readings))[parent]
    syntax /= syntax.sum(axis=1, keepdims=True)

    idle = np.flatnonzero(counts == 0)
    return Interpretations(
        np.append(pivot, np.full(len(idle), -1)),
        np.append(word, idle),
        np.append(later == 0, np.zeros(len(idle), bool)),
        np.vstack([syntax, np.eye(len(readings))[[0] * len(idle)]]),
        parent,
    )
