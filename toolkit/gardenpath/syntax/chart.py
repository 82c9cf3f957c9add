"""The exact incremental prefix parser (Stolcke 1995).

The forward pass takes cubic time in the sentence's length. It looks one word ahead, only to skip
items that the word would kill, so no value depends on a later word. Each word's emissions are
divided by its conditional probability, which keeps every prefix probability at 1.

Every sum can be recorded in a forest, for the backward pass.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gardenpath.syntax.backward import LANES, add_posteriors, empty_shares
from gardenpath.syntax.forest import EDGE, EDGES, NODE, NODES, RECORD, Forest, kernel, step
from gardenpath.syntax.grammar import Grammar, Tables

MANY_EDGES = 1 << 20


class Emissions(NamedTuple):
    """P(word | tag), sparse by word."""

    index_of: NDArray[np.int64]
    tags: NDArray[np.uint32]
    probabilities: NDArray[np.float64]


class Sums(NamedTuple):
    """Sparse sums, one set a row: the node of each key, and after their count the keys in use."""

    node: NDArray[np.uint32]
    keys: NDArray[np.uint32]


class Agenda(NamedTuple):
    waiting: NDArray[np.uint32]  # [k, symbol]: the run of nodes that want it at k
    items: Sums  # by start, then state
    sums: Sums  # rows named below
    ending: NDArray[np.uint32]  # [state]: list of this column's items
    viable: NDArray[np.bool_]  # [symbol]: can begin with the next word
    continues: NDArray[np.bool_]  # [state]: can take the next word


STOPPED, CLOSED, FORWARD, WANTED = range(4)


class ForestFull(Exception):
    pass


@step
def _node(f: Forest, value: float, start: int) -> int:
    n = f.used[NODES]
    if n == len(f.nodes):
        raise ForestFull
    f.used[NODES] = n + 1
    f.nodes[n]["value"], f.nodes[n]["start"], f.nodes[n]["next"] = value, start, 0
    return n


@step
def _edge(f: Forest, head: int, left: int, right: int, value: float) -> None:
    f.nodes[head]["value"] += value
    if f.used[RECORD]:
        n = f.used[EDGES]
        if n == len(f.edges):
            raise ForestFull
        f.used[EDGES] = n + 1
        edge = f.edges[n]
        edge["head"], edge["left"], edge["right"], edge["value"] = head, left, right, value


@step
def _sum(f: Forest, sums: Sums, row: int, key: int, start: int) -> int:
    """The node that holds a sum, made on first use."""
    if sums.node[row, key] == 0:
        sums.node[row, key] = _node(f, 0.0, start)
        sums.keys[row, 0] += 1
        sums.keys[row, sums.keys[row, 0]] = key
    return sums.node[row, key]


@njit(inline="always")
def _keys(sums: Sums, row: int) -> NDArray[np.uint32]:
    return sums.keys[row, 1 : sums.keys[row, 0] + 1]


@step
def _clear(sums: Sums, row: int) -> None:
    for key in _keys(sums, row):
        sums.node[row, key] = 0
    sums.keys[row, 0] = 0


@step
def _look_ahead(g: Tables, a: Agenda, tags: NDArray[np.uint32]) -> None:
    a.viable[:] = False
    a.continues[:] = False
    for tag in tags:
        for symbol in range(len(a.viable)):
            a.viable[symbol] |= g.begins[tag, symbol]
    for symbol in range(len(a.viable)):
        if a.viable[symbol]:
            for r in range(g.arcs_index[symbol], g.arcs_index[symbol + 1]):
                a.continues[g.arcs[r]["source"]] = True


@step
def _close(g: Tables, f: Forest, a: Agenda, i: int, symbol: int, node: int) -> None:
    """Carry a finished symbol up every unary chain."""
    for r in range(g.unary_index[symbol], g.unary_index[symbol + 1]):
        above = g.unary[r]
        if f.predicted[i, above["source"]]:
            head = _sum(f, a.sums, CLOSED, above["source"], i)
            f.nodes[head]["next"] = ~above["source"]
            _edge(f, head, node, 0, f.nodes[node]["value"] * above["weight"])


@step
def _stop(g: Tables, f: Forest, a: Agenda, i: int) -> None:
    """End the rules that started at i and have two or more children."""
    for state in _keys(a.items, i):
        if g.states[state]["stop"] > 0:
            item = a.items.node[i, state]
            head = _sum(f, a.sums, STOPPED, g.states[state]["owner"], i)
            _edge(f, head, item, 0, f.nodes[item]["value"] * g.states[state]["stop"])
    for symbol in _keys(a.sums, STOPPED):
        f.nodes[a.sums.node[STOPPED, symbol]]["next"] = ~symbol
        _close(g, f, a, i, symbol, a.sums.node[STOPPED, symbol])
    _clear(a.sums, STOPPED)


@step
def _attach(f: Forest, a: Agenda, i: int, symbol: int, child: int) -> None:
    """Advance every item that was waiting at i for this symbol."""
    value = f.nodes[child]["value"]
    for item in range(a.waiting[i, symbol, 0], a.waiting[i, symbol, 1]):
        start = f.nodes[item]["start"]
        head = _sum(f, a.items, start, f.nodes[item]["next"], start)
        _edge(f, head, item, child, f.nodes[item]["value"] * value)


@step
def _begin(g: Tables, f: Forest, a: Agenda, i: int, symbol: int, child: int, fresh: int) -> None:
    """Start the predicted rules that have this symbol as their first child."""
    for r in range(g.first_index[symbol], g.first_index[symbol + 1]):
        arc = g.first[r]
        if a.continues[arc["target"]] and f.predicted[i, arc["source"]]:
            head = _sum(f, a.items, i, arc["target"], i)
            if head < fresh:
                # The older sum has been stopped already, and must keep the value it had then.
                older, head = head, _node(f, 0.0, i)
                _edge(f, head, older, 0, f.nodes[older]["value"])
                a.items.node[i, arc["target"]] = head
            _edge(f, head, child, 0, f.nodes[child]["value"] * arc["weight"])


@step
def _span(g: Tables, f: Forest, a: Agenda, i: int) -> None:
    """Finish the span from i to the current word, and file the items that can go on."""
    _stop(g, f, a, i)
    fresh = f.used[NODES]
    for symbol in _keys(a.sums, CLOSED):
        child = a.sums.node[CLOSED, symbol]
        if i == 0:
            f.complete[symbol] = child
        _attach(f, a, i, symbol, child)
        _begin(g, f, a, i, symbol, child, fresh)
    _clear(a.sums, CLOSED)
    for state in _keys(a.items, i):
        if a.continues[state]:
            item, above = a.items.node[i, state], f.predicted[i, g.states[state]["owner"]]
            f.nodes[item]["next"], a.ending[state] = a.ending[state], item
            value = f.nodes[item]["value"] * f.nodes[above]["value"]
            _edge(f, _sum(f, a.sums, FORWARD, state, i), item, above, value)
    _clear(a.items, i)


@step
def _wait(g: Tables, f: Forest, a: Agenda, k: int, symbol: int) -> None:
    """Sum the items that this symbol leads to one state, so that a split point costs less."""
    wanted = 0
    for r in range(g.arcs_index[symbol], g.arcs_index[symbol + 1]):
        arc = g.arcs[r]
        forward = a.sums.node[FORWARD, arc["source"]]
        if forward:
            wanted = _sum(f, a.sums, WANTED, symbol, k)
            _edge(f, wanted, forward, 0, f.nodes[forward]["value"] * arc["weight"])
    if wanted:
        a.waiting[k, symbol, 0] = f.used[NODES]
        for r in range(g.arcs_index[symbol], g.arcs_index[symbol + 1]):
            arc = g.arcs[r]
            item = a.ending[arc["source"]]
            while item:
                start = f.nodes[item]["start"]
                head = _sum(f, a.items, start, arc["target"], start)
                f.nodes[head]["next"] = arc["target"]
                _edge(f, head, item, 0, f.nodes[item]["value"] * arc["weight"])
                item = f.nodes[item]["next"]
        a.waiting[k, symbol, 1] = f.used[NODES]
        for start in range(k):
            _clear(a.items, start)


@step
def _predict(g: Tables, f: Forest, a: Agenda, k: int) -> None:
    """The forward probability of every symbol that can begin with word k."""
    a.waiting[k, :, :] = 0
    for symbol in range(len(a.viable)):
        if a.viable[symbol]:
            _wait(g, f, a, k, symbol)
    a.ending[:] = 0
    _clear(a.sums, FORWARD)
    for symbol in range(len(a.viable)):
        head = 0
        if a.viable[symbol]:
            for above in _keys(a.sums, WANTED):
                if g.begins[symbol, above]:
                    head = head or _node(f, 0.0, k)
                    wanted = a.sums.node[WANTED, above]
                    _edge(f, head, wanted, 0, f.nodes[wanted]["value"] * g.corner[above, symbol])
        f.predicted[k, symbol] = head
    _clear(a.sums, WANTED)


@kernel
def _forward(
    g: Tables,
    lexicon: Emissions,
    f: Forest,
    a: Agenda,
    words: NDArray[np.int64],
    out: NDArray[np.float64],
    first: int,
    last: int,
) -> int:
    """Fill out[k] with P(word k | prefix) and P(one of its tags | prefix), for k in a range.

    Returns how far it got. A range that goes one past the words completes the sentence.
    """
    if first == 0:
        _clear(a.sums, CLOSED)
        f.used[NODES], f.used[EDGES] = 1, 0
        f.nodes[_sum(f, a.sums, WANTED, g.root, 0)]["value"] = 1.0
    for k in range(first, last):
        ahead = lexicon.tags[:0]
        if k < len(words):
            ahead = lexicon.tags[lexicon.index_of[words[k]] : lexicon.index_of[words[k] + 1]]
        _look_ahead(g, a, ahead)
        f.complete[:] = 0
        for i in range(k - 1, -1, -1):
            _span(g, f, a, i)
        _predict(g, f, a, k)
        f.column[k + 1, 0], f.column[k + 1, 1] = f.used[NODES], f.used[EDGES]
        if k == len(words):
            break
        emissions = lexicon.probabilities[lexicon.index_of[words[k]] :]
        out[k, :] = 0.0
        for r in range(len(ahead)):
            expected = f.nodes[f.predicted[k, ahead[r]]]["value"]
            out[k, 0] += expected * emissions[r]
            out[k, 1] += expected
        if out[k, 0] == 0:
            return k
        f.scanned[k, :] = 0
        for r in range(len(ahead)):
            if f.predicted[k, ahead[r]]:
                f.scanned[k, ahead[r]] = node = _node(f, emissions[r] / out[k, 0], k)
                f.nodes[node]["next"] = ~ahead[r]
                _close(g, f, a, k, ahead[r], node)
    return last


@kernel
def _forget_edges(f: Forest, count: int) -> None:
    """Reuse the room of edges that no later pass reaches, once they take up much of it."""
    if count > MANY_EDGES:
        for e in range(count, f.used[EDGES]):
            f.edges[e - count] = f.edges[e]
        f.used[EDGES] -= count
        for k in range(len(f.column)):
            f.column[k, 1] -= count


@dataclass
class Chart:
    """Working memory for one grammar, reused from sentence to sentence. Not for two threads."""

    grammar: Grammar
    emissions: Emissions
    longest: int = 0
    capacity: int = 1 << 20  # untouched memory costs nothing

    def _allocate(self) -> None:
        columns, states = self.longest + 2, len(self.grammar.tables.states)
        symbols = len(self.grammar.symbols)

        def zeros(*shape: int) -> NDArray[np.uint32]:
            return np.zeros(shape, np.uint32)

        self.forest = Forest(
            np.zeros(self.capacity, NODE),
            np.empty(self.capacity * 4, EDGE),
            np.zeros(3, np.uint32),
            np.zeros((columns, 2), np.int64),
            zeros(columns, symbols),
            zeros(columns, len(self.grammar.tags)),
            zeros(symbols),
        )
        widest = max(symbols, states)
        self._agenda = Agenda(
            zeros(columns, symbols, 2),
            Sums(zeros(columns, states), zeros(columns, states + 1)),
            Sums(zeros(4, widest), zeros(4, widest + 1)),
            zeros(states),
            np.zeros(symbols, np.bool_),
            np.zeros(states, np.bool_),
        )
        self._share = empty_shares(0)

    def _run(self, work: Callable[[], int], length: int, record: bool) -> int:
        if length > self.longest:
            self.longest = max(2 * length, 32)
            self._allocate()
        while True:
            self.forest.used[RECORD], self.forest.column[:] = record, 0
            try:
                return work()
            except ForestFull:
                self.capacity *= 4
                self._allocate()

    def _forward(
        self, words: NDArray[np.int64], out: NDArray[np.float64], first: int, last: int
    ) -> int:
        return _forward(
            self.grammar.tables, self.emissions, self.forest, self._agenda, words, out, first, last
        )

    def parse(self, words: NDArray[np.int64], whole: bool = False) -> NDArray[np.float64]:
        """For each word, P(word | prefix) and P(one of its tags | prefix).

        The result stops short at a word that no analysis allows. With `whole`, the sentence is
        also completed, and its forest is kept.
        """
        out, last = np.empty((len(words), 2)), len(words) + whole
        read = self._run(lambda: self._forward(words, out, 0, last), len(words), record=whole)
        return out[:read]

    def interpret(
        self, words: NDArray[np.int64], classes: NDArray[np.int64], posteriors: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """As `parse`, and posteriors[k, d, c] gets P(word k's tag has class c | words to k + d)."""
        out, window = np.empty((len(words), 2)), posteriors.shape[1]

        def work() -> int:
            forest, column = self.forest, self.forest.column
            posteriors[:] = 0
            # The short block comes first, where columns are cheap to pass over twice.
            for last in reversed(range(len(words), 0, -LANES)):
                first = max(last - LANES, 0)
                earliest = max(first - window + 1, 0)
                if first > window:
                    _forget_edges(forest, column[earliest + 1, 1])
                if (read := self._forward(words, out, first, last)) < last:
                    return read
                nodes = column[last, 0] - column[earliest + 1, 0] + 1
                if nodes > len(self._share):
                    self._share = empty_shares(2 * nodes)
                live = np.zeros(nodes, np.bool_)
                add_posteriors(forest, classes, first, last, self._share, live, posteriors)
            return len(words)

        return out[: self._run(work, len(words), record=True)]
