"""The exact incremental prefix parser (Stolcke 1995).

The forward pass takes cubic time in the sentence's length. It looks one word ahead, only to skip
items that the word would kill, so no value depends on a later word. Each word's emissions are
divided by its conditional probability, which keeps every prefix probability at 1.

Column k holds the sums that end after k words. Those that differ only in where they start are one
row, so that a step of a rule is taken for all starts at once.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gardenpath.syntax.compiled import OutOfRoom, step, view
from gardenpath.syntax.grammar import (
    CORNERS_BY_CHILD,
    FEEDS_BY_SOURCE,
    FIRST_BY_CHILD,
    STEPS_BY_SOURCE,
    UNARY_BY_CHILD,
    WAITS_BY_CHILD,
    Tables,
    arcs_of,
)

# The kinds of sum. Within one span, each is made of earlier kinds only.
KINDS = 7
(
    FINISHED,  # by symbol: a word, or a rule of two or more children
    CLOSED,  # by symbol: with the unary chains above those
    ITEM,  # by state: a rule that can go on
    WAITING,  # by wait: the items that one child would lead to one place
    FORWARD,  # by state: the items, each times the prediction of its rule
    WANTED,  # by symbol: as the next child of an item
    PREDICTED,  # by symbol: as that or a left corner of it
) = np.arange(KINDS, dtype=np.uint32)
# The last three have no start. Beside its probability, a wanted or predicted symbol has the same
# sum with each stack of open rules weighed by what it owes.
CHANCE, DEBT = np.arange(2, dtype=np.uint32)


class Emissions(NamedTuple):
    """P(word | tag), sparse by word."""

    index_of: NDArray[np.int64]
    tags: NDArray[np.uint32]
    probabilities: NDArray[np.float64]


class Sums(NamedTuple):
    values: NDArray[np.float64]  # the rows end to end, after a row of zeros
    free: NDArray[np.uint32]  # [k + 1]: the end of column k's rows
    rows: NDArray[np.uint32]  # [k, kind, key]: where a row is, or 0
    keys: NDArray[np.uint32]  # [k, kind]: a count, and then the keys that have a row
    waiting: NDArray[np.void]  # [k]: for each symbol from its first wait on, those with a row
    waits: NDArray[np.uint32]  # [k, symbol]: how many those are
    predicted: NDArray[np.float64]  # [k, symbol, CHANCE or DEBT]
    scanned: NDArray[np.float64]  # [k, tag]: P(word k | tag) / P(word k | prefix)
    viable: NDArray[np.bool_]  # a symbol can begin with the next word, or a state take it


def empty_sums(g: Tables, columns: int, size: int) -> Sums:
    keys, symbols = g.starts.shape[1], g.symbols
    return Sums(
        np.zeros(size, np.float64),
        np.full(columns + 1, columns, np.uint32),
        np.zeros((columns, KINDS, keys), np.uint32),
        np.zeros((columns, KINDS, keys + 1), np.uint32),
        np.zeros((columns, keys), [("target", "u4"), ("row", "u4")]),
        np.zeros((columns, symbols), np.uint32),
        np.zeros((columns, symbols, 2)),
        np.zeros((columns, len(g.takes))),
        np.zeros(len(g.owner), np.bool_),
    )


@step
def value(s: Sums, k: int, kind: int, key: int, start: int) -> float:
    return s.values[np.uint64(s.rows[k, kind, key] + start)]


@view
def _keys(s: Sums, k: int, kind: int) -> NDArray[np.uint32]:
    return s.keys[k, kind][1 : s.keys[k, kind, 0] + 1]


@step
def _row(s: Sums, k: int, kind: int, key: int) -> np.uint64:
    """Where a row is, which is made on first use."""
    if not s.rows[k, kind, key]:
        first, end = s.free[k + 1], np.uint64(s.free[k + 1] + (k if kind < FORWARD else 2))
        if end > len(s.values):
            raise OutOfRoom
        for at in range(np.uint64(first), end):
            s.values[at] = 0.0
        s.rows[k, kind, key], s.free[k + 1] = first, end
        s.keys[k, kind, 0] += 1
        s.keys[k, kind, s.keys[k, kind, 0]] = key
    return np.uint64(s.rows[k, kind, key])


@step
def _add(s: Sums, k: int, kind: int, key: int, start: int, term: float) -> None:
    s.values[_row(s, k, kind, key) + np.uint64(start)] += term


@step
def _add_row(s: Sums, into: int, row: int, length: int, factor: float) -> None:
    for start in range(np.uint64(length)):
        s.values[into + start] += factor * s.values[row + start]


@step
def _close(g: Tables, s: Sums, k: int, i: int) -> None:
    """Carry what is finished from i up every unary chain."""
    for symbol in _keys(s, k, FINISHED):
        inside = value(s, k, FINISHED, symbol, i)
        if inside:
            for chain in arcs_of(g, UNARY_BY_CHILD, symbol):
                if s.predicted[i, chain.source, CHANCE]:
                    _add(s, k, CLOSED, chain.source, i, inside * chain.weight)


@step
def _attach(g: Tables, s: Sums, k: int, i: int, symbol: int, inside: float) -> None:
    """Advance every item that was waiting at i for this symbol."""
    first = g.starts[WAITS_BY_CHILD, symbol]
    for wait in s.waiting[i][first : first + s.waits[i, symbol]]:
        if wait.target < g.symbols or s.viable[wait.target]:
            into = _row(s, k, FINISHED if wait.target < g.symbols else ITEM, wait.target)
            _add_row(s, into, wait.row, i, inside)


@step
def _begin(g: Tables, s: Sums, k: int, i: int, symbol: int, inside: float) -> None:
    """Start the predicted rules that have this symbol as their first child."""
    for arc in arcs_of(g, FIRST_BY_CHILD, symbol):
        if s.viable[arc.target] and s.predicted[i, arc.source, CHANCE]:
            _add(s, k, ITEM, arc.target, i, inside * arc.weight)


@step
def _want(g: Tables, s: Sums, k: int, state: int) -> None:
    """Sum a state's items over their starts, and hand that on to each child that they can take."""
    chance, debt, owner = 0.0, 0.0, g.owner[state]
    for i in range(k):
        chance += value(s, k, ITEM, state, i) * s.predicted[i, owner, CHANCE]
        debt += value(s, k, ITEM, state, i) * s.predicted[i, owner, DEBT]
    _add(s, k, FORWARD, state, CHANCE, chance)
    for arc in arcs_of(g, STEPS_BY_SOURCE, state):
        if s.viable[arc.child]:
            row = _row(s, k, WANTED, arc.child)
            s.values[row + CHANCE] += arc.weight * chance
            s.values[row + DEBT] += arc.weight * debt + arc.debt * chance


@step
def _wait(g: Tables, s: Sums, k: int, state: int) -> None:
    """Sum the items that one child leads to one place, so that a split point costs less."""
    for arc in arcs_of(g, FEEDS_BY_SOURCE, state):
        if not s.viable[arc.child]:
            continue
        if not s.rows[k, WAITING, arc.target]:
            wait = s.waiting[k, g.starts[WAITS_BY_CHILD, arc.child] + s.waits[k, arc.child]]
            wait.target, wait.row = g.arcs[arc.target].target, _row(s, k, WAITING, arc.target)
            s.waits[k, arc.child] += 1
        _add_row(s, s.rows[k, WAITING, arc.target], s.rows[k, ITEM, state], k, arc.weight)


@step
def _predict(g: Tables, s: Sums, k: int, symbol: int) -> None:
    chance, debt = 0.0, 0.0
    for corner in arcs_of(g, CORNERS_BY_CHILD, symbol):
        wanted = value(s, k, WANTED, corner.source, CHANCE)
        chance += corner.weight * wanted
        debt += corner.weight * value(s, k, WANTED, corner.source, DEBT) + corner.debt * wanted
    s.predicted[k, symbol, CHANCE], s.predicted[k, symbol, DEBT] = chance, debt


@step
def _open_column(g: Tables, s: Sums, k: int, tags: NDArray[np.uint32]) -> None:
    """Clear what another sentence left there, look ahead, and take in the word before."""
    for kind in range(KINDS):
        for key in _keys(s, k, kind):
            s.rows[k, kind, key] = 0
        s.keys[k, kind, 0] = 0
    s.free[k + 1] = s.free[k]
    s.viable[:] = False
    for tag in tags:
        for at in range(len(s.viable)):
            s.viable[at] |= g.takes[tag, at]
    if k == 0:
        _add(s, k, WANTED, g.root, CHANCE, 1.0)
        return
    for tag in range(len(g.takes)):
        if s.scanned[k - 1, tag]:
            _add(s, k, FINISHED, tag, k - 1, s.scanned[k - 1, tag])


@step
def fill_column(g: Tables, s: Sums, k: int, tags: NDArray[np.uint32]) -> None:
    """Given the columns before it, and the tags that word k can have."""
    _open_column(g, s, k, tags)
    for i in range(k - 1, -1, -1):
        _close(g, s, k, i)
        for symbol in _keys(s, k, CLOSED):
            inside = value(s, k, CLOSED, symbol, i)
            if inside:
                _attach(g, s, k, i, symbol, inside)
                _begin(g, s, k, i, symbol, inside)
    s.waits[k] = 0
    for state in _keys(s, k, ITEM):
        _want(g, s, k, state)
        _wait(g, s, k, state)
    s.predicted[k] = 0.0
    for symbol in range(g.symbols):
        if s.viable[symbol]:
            _predict(g, s, k, symbol)


@step
def forward(
    g: Tables, lexicon: Emissions, s: Sums, k: int, word: int, out: NDArray[np.float64]
) -> None:
    """Read word k. `out` gets P(word | prefix), P(one of its tags | prefix), the fallback's share
    of the first, and what the open rules are then expected to owe."""
    entries = range(lexicon.index_of[word], lexicon.index_of[word + 1])
    fill_column(g, s, k, lexicon.tags[entries.start : entries.stop])
    total, reached, fallback, debt = 0.0, 0.0, 0.0, 0.0
    for at in entries:
        tag, emission = lexicon.tags[at], lexicon.probabilities[at]
        total += s.predicted[k, tag, CHANCE] * emission
        reached += s.predicted[k, tag, CHANCE]
        debt += s.predicted[k, tag, DEBT] * emission
        if tag == g.fallback:
            fallback = s.predicted[k, tag, CHANCE] * emission
    out[0], out[1], out[2], out[3] = total, reached, fallback / total, debt / total
    s.scanned[k] = 0.0
    for at in entries:
        if s.predicted[k, lexicon.tags[at], CHANCE]:
            s.scanned[k, lexicon.tags[at]] = lexicon.probabilities[at] / total
