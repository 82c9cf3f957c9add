"""A chart's memory, and the forward and backward passes over a batch of sentences.

Sentences that begin alike share the columns of those words. They are taken in alphabetical order,
so each needs only the chart that the one before it has left.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gardenpath.constants import WINDOW
from gardenpath.syntax.backward import Beliefs, add_beliefs
from gardenpath.syntax.chart import Emissions, Sums, empty_sums, forward
from gardenpath.syntax.compiled import OutOfRoom, kernel
from gardenpath.syntax.flow import FOUND, Flow, empty_flow, mark, rewind
from gardenpath.syntax.grammar import Grammar, Tables

Token = tuple[int, bool]  # its row in the lexicon, and whether earlier words are asked about there


class Read(NamedTuple):
    """By token, with the sentences end to end."""

    values: NDArray[np.float64]  # as `forward` gives them, and 0 from a word that nothing allows
    tags: NDArray[np.float64]  # [k, d, c]: P(token k's tag has class c | the tokens to k + d)
    found: NDArray[np.void]  # the links that the prefix up to each token may have


@kernel
def _read(
    g: Tables,
    lexicon: Emissions,
    s: Sums,
    flow: Flow,
    prefixes: NDArray[np.int64],
    classes: NDArray[np.int64],
    values: NDArray[np.float64],
    tags: NDArray[np.float64],
    found: NDArray[np.int64],
) -> None:
    flow.used[FOUND] = 0
    for at, (k, word, back) in enumerate(prefixes):
        forward(g, lexicon, s, k, word, values[at])
        if len(classes):
            rewind(flow, k)
            add_beliefs(g, s, flow, k, back, Beliefs(classes, tags[at]))
            mark(flow, k + 1)
        found[at + 1] = flow.used[FOUND]


def _prefixes(sentences: Sequence[list[Token]]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The distinct ones, as the place and value of their last token, and which each token ends."""
    distinct: list[tuple[int, ...]] = []
    paths: list[list[int]] = [[] for _ in sentences]
    before = 0
    for at in sorted(range(len(sentences)), key=sentences.__getitem__):
        tokens = sentences[at]
        shared = len(commonprefix([sentences[before], tokens])) if distinct else 0
        new = [(k, *token) for k, token in enumerate(tokens[shared:], shared)]
        paths[at] = [*paths[before][:shared], *range(len(distinct), len(distinct) + len(new))]
        distinct += new
        before = at
    each = [prefix for path in paths for prefix in path]
    return np.array(distinct, np.int64).reshape(-1, 3), np.array(each, np.int64)


@dataclass
class Chart:
    """Working memory for one grammar, reused from batch to batch. Not for two threads."""

    grammar: Grammar
    emissions: Emissions
    cutoffs: tuple[float, float] = (1e-15, 1e-15)  # as `Flow` has them
    columns: int = 0
    capacity: int = 1 << 20  # untouched memory costs nothing

    def _allocate(self) -> None:
        self.sums = empty_sums(self.grammar.tables, self.columns, 16 * self.capacity)
        self.flow = empty_flow(self.sums, self.capacity, *self.cutoffs)

    def read(self, sentences: Sequence[list[Token]], classes: ArrayLike = ()) -> Read:
        """Without each tag's class, there is no backward pass."""
        prefixes, each = _prefixes(sentences)
        place, kinds = prefixes[each, 0], np.array(classes, np.int64)
        if (needed := place.max(initial=0) + 2) > self.columns:
            self.columns = max(2 * needed, 64)
            self._allocate()
        while True:
            values, bounds = np.empty((len(prefixes), 4)), np.zeros(len(prefixes) + 1, np.int64)
            # One more row, of zeros, for the tokens past the last.
            tags = np.zeros((len(prefixes) + 1, WINDOW, kinds.max(initial=-1) + 1))
            memory = self.grammar.tables, self.emissions, self.sums, self.flow
            try:
                _read(*memory, prefixes, kinds, values, tags, bounds)
                break
            except OutOfRoom:
                self.capacity *= 2
                self._allocate()
        later = np.arange(WINDOW)
        now = np.append(each, [-1] * WINDOW)[np.arange(len(each))[:, None] + later]
        return Read(values[each], tags[now, later], self._links(bounds, each, place))

    def _links(
        self, bounds: NDArray[np.int64], each: NDArray[np.int64], place: NDArray[np.int64]
    ) -> NDArray[np.void]:
        """Each token gets those of its prefix, counted from the batch's start."""
        counts = np.diff(bounds)[each]
        shift = np.repeat(bounds[each] - np.cumsum(counts) + counts, counts)
        found = self.flow.found.take(np.arange(len(shift)) + shift)
        first = np.repeat(np.arange(len(each)) - place, counts)
        for name in ("now", "pivot", "other"):
            found[name] += first
        return found
