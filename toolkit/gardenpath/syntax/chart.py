"""The exact incremental prefix parser (Stolcke 1995).

The forward pass takes cubic time in the sentence's length. It looks one word ahead, only to skip
items that the word would kill, so no value depends on a later word. Each word's emissions are
divided by its conditional probability, which keeps every prefix probability at 1.

Every sum can be recorded in a forest, for the backward pass.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gardenpath.syntax.actions import KEEP_ALL, KEEP_EXPORTED
from gardenpath.syntax.forest import (
    EDGES,
    NODES,
    OLDEST,
    ONWARD,
    PREDICTION,
    RECORD,
    WANT,
    Forest,
    ForestFull,
    edge_at,
    kernel,
    step,
)
from gardenpath.syntax.grammar import Tables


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
    latest: NDArray[np.uint32]  # [start, state]: the newest such node that leads there
    items: Sums  # by start, then state
    sums: Sums  # rows named below
    ending: NDArray[np.uint32]  # [state]: list of this column's items
    viable: NDArray[np.bool_]  # [symbol]: can begin with the next word
    continues: NDArray[np.bool_]  # [state]: can take the next word
    # Forward probabilities, with each stack of open rules weighed by what it owes.
    forward_debt: NDArray[np.float64]  # [state]
    wanted_debt: NDArray[np.float64]  # [symbol]
    predicted_debt: NDArray[np.float64]  # [k, symbol]


STOPPED, CLOSED, FORWARD, WANTED = range(4)


@step
def _node(f: Forest, value: float, start: int) -> int:
    n = f.used[NODES]
    if n == len(f.nodes):
        raise ForestFull
    f.used[NODES] = n + 1
    node = f.nodes[n]
    node["value"], node["start"], node["next"], node["last"], node["action"] = value, start, 0, 0, 0
    return n


@step
def _edge(f: Forest, head: int, left: int, right: int, value: float, action: int) -> None:
    f.nodes[head]["value"] += value
    if f.used[RECORD]:
        n = f.used[EDGES]
        if n - f.used[OLDEST] == len(f.edges):
            raise ForestFull
        f.used[EDGES] = n + 1
        edge = edge_at(f, n)
        edge["head"], edge["left"], edge["right"], edge["value"] = head, left, right, value
        edge["earlier"], edge["action"] = f.nodes[head]["last"], action
        f.nodes[head]["last"] = n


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
            _edge(f, head, 0, node, f.nodes[node]["value"] * above["weight"], above["action"])


@step
def _stop(g: Tables, f: Forest, a: Agenda, i: int) -> None:
    """End the rules that started at i and have two or more children."""
    for state in _keys(a.items, i):
        if g.states[state]["stop"] > 0:
            item = a.items.node[i, state]
            head = _sum(f, a.sums, STOPPED, g.states[state]["owner"], i)
            value = f.nodes[item]["value"] * g.states[state]["stop"]
            _edge(f, head, item, 0, value, KEEP_EXPORTED)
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
        _edge(f, head, item, child, f.nodes[item]["value"] * value, f.nodes[item]["action"])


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
                _edge(f, head, older, 0, f.nodes[older]["value"], KEEP_ALL)
                a.items.node[i, arc["target"]] = head
            _edge(f, head, 0, child, f.nodes[child]["value"] * arc["weight"], arc["action"])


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
            head = _sum(f, a.sums, FORWARD, state, i)
            f.nodes[head]["action"] = ONWARD
            _edge(f, head, item, above, value, KEEP_ALL)
            debt = a.predicted_debt[i, g.states[state]["owner"]]
            a.forward_debt[state] += f.nodes[item]["value"] * debt
    _clear(a.items, i)


@step
def _wait(g: Tables, f: Forest, a: Agenda, k: int, symbol: int) -> None:
    """Sum the items that this symbol leads to one state, so that a split point costs less."""
    a.waiting[k, symbol, 0] = f.used[NODES] + 1  # after the sum that wants the symbol
    wanted = 0
    for r in range(g.arcs_index[symbol], g.arcs_index[symbol + 1]):
        arc = g.arcs[r]
        forward = a.sums.node[FORWARD, arc["source"]]
        if not forward:
            continue
        wanted = _sum(f, a.sums, WANTED, symbol, k)
        f.nodes[wanted]["action"] = WANT
        _edge(f, wanted, forward, 0, f.nodes[forward]["value"] * arc["weight"], arc["action"])
        debt = f.nodes[forward]["value"] * g.states[arc["target"]]["debt"]
        a.wanted_debt[symbol] += (a.forward_debt[arc["source"]] + debt) * arc["weight"]
        item = a.ending[arc["source"]]
        while item:
            start = f.nodes[item]["start"]
            head = a.latest[start, arc["target"]]
            if head <= wanted or f.nodes[head]["action"] != arc["action"]:
                a.latest[start, arc["target"]] = head = _node(f, 0.0, start)
                f.nodes[head]["next"], f.nodes[head]["action"] = arc["target"], arc["action"]
            _edge(f, head, item, 0, f.nodes[item]["value"] * arc["weight"], KEEP_ALL)
            item = f.nodes[item]["next"]
    a.waiting[k, symbol, 1] = f.used[NODES]


@step
def _predict(g: Tables, f: Forest, a: Agenda, k: int) -> None:
    """The forward probability of every symbol that can begin with word k."""
    a.waiting[k, :, :] = 0
    for symbol in range(len(a.viable)):
        if a.viable[symbol]:
            _wait(g, f, a, k, symbol)
    a.ending[:] = 0
    a.forward_debt[:] = 0
    _clear(a.sums, FORWARD)
    for symbol in range(len(a.viable)):
        head, debt = 0, 0.0
        if a.viable[symbol]:
            for above in _keys(a.sums, WANTED):
                if g.begins[symbol, above]:
                    head = head or _node(f, 0.0, k)
                    wanted = a.sums.node[WANTED, above]
                    f.nodes[head]["action"] = PREDICTION
                    value = f.nodes[wanted]["value"] * g.corner[above, symbol]
                    _edge(f, head, wanted, 0, value, g.corner_action[above, symbol])
                    debt += a.wanted_debt[above] * g.corner[above, symbol]
                    debt += f.nodes[wanted]["value"] * g.corner_debt[above, symbol]
        f.predicted[k, symbol], a.predicted_debt[k, symbol] = head, debt
    a.wanted_debt[:] = 0
    _clear(a.sums, WANTED)


@kernel
def forward(
    g: Tables,
    lexicon: Emissions,
    f: Forest,
    a: Agenda,
    words: NDArray[np.int64],
    out: NDArray[np.float64],
    first: int,
    last: int,
) -> int:
    """Fill out[k] as `Chart.parse` describes, for k in a range.

    Returns how far it got. A range that goes one past the words completes the sentence.
    """
    if first == 0:
        _clear(a.sums, CLOSED)
        f.used[NODES], f.used[EDGES], f.used[OLDEST] = 1, 1, 1
        a.latest[: len(words) + 1] = 0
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
            out[k, 2] += expected * emissions[r] * (ahead[r] == g.fallback)
            out[k, 3] += a.predicted_debt[k, ahead[r]] * emissions[r]
        if out[k, 0] == 0:
            return k
        out[k, 2] /= out[k, 0]
        out[k, 3] /= out[k, 0]
        f.scanned[k, :] = 0
        for r in range(len(ahead)):
            if f.predicted[k, ahead[r]]:
                f.scanned[k, ahead[r]] = node = _node(f, emissions[r] / out[k, 0], k)
                f.nodes[node]["next"] = ~ahead[r]
                _close(g, f, a, k, ahead[r], node)
    return last
