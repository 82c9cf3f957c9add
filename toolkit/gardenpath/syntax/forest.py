"""The chart as a forest: a sum is a node, and has its terms in order of size.

Few of the chart's sums carry any flow, so a node and its terms are looked up when first needed.
"""

import numpy as np

from gardenpath.syntax.actions import KEEP_ALL
from gardenpath.syntax.chart import (
    CHANCE,
    CLOSED,
    FINISHED,
    FORWARD,
    ITEM,
    KINDS,
    PREDICTED,
    WAITING,
    WANTED,
    Sums,
    value,
)
from gardenpath.syntax.compiled import routine, step
from gardenpath.syntax.flow import NODES, OLDEST, TERMS, Flow, claim, remember
from gardenpath.syntax.grammar import (
    CORNERS_BY_CHILD,
    FEEDS_BY_TARGET,
    FIRST_BY_TARGET,
    STEPS_BY_CHILD,
    UNARY_BY_SOURCE,
    WAITS_BY_TARGET,
    Tables,
    arcs_of,
)


@step
def turn(kind: int, start: int, end: int) -> int:
    """Sums are made by their end, then from the shortest, then by kind."""
    return (end * (end + 1) // 2 + end - start) * KINDS + kind


@step
def node_of(g: Tables, flow: Flow, end: int, kind: int, key: int, start: int) -> np.uint32:
    number = flow.newest[end, kind, key]
    while number and flow.nodes[number].start != start:
        number = flow.nodes[number].beside
    if not number:
        number = claim(flow, NODES, flow.nodes)
        node = flow.nodes[number]
        node.share, node.terms, node.words, node.error, node.open = 0.0, 0, 0, np.inf, 0
        node.end, node.kind, node.key, node.start = end, kind, key, start
        node.turn, node.word = turn(kind, start, end), kind <= CLOSED and key < len(g.takes)
        node.beside, flow.newest[end, kind, key] = flow.newest[end, kind, key], number
    return number


@step
def terms_of(g: Tables, s: Sums, flow: Flow, number: int) -> np.uint64:
    """The first of a node's terms, each with its part of the sum. A part of 0 ends the run."""
    node = flow.nodes[number]
    if not node.terms and not node.word and node.end >= flow.used[OLDEST]:
        _rank(g, s, flow, number)
    return np.uint64(node.terms)


@step
def _term(flow: Flow, part: float, left: int, right: int, action: int) -> None:
    """By insertion, since few terms pass the cutoff."""
    place = np.uint64(claim(flow, TERMS, flow.terms))
    while 0 < flow.terms[place - np.uint64(1)].part < part:
        flow.terms[place] = flow.terms[place - np.uint64(1)]
        place -= np.uint64(1)
    term = flow.terms[place]
    term.part, term.left, term.right, term.action = part, left, right, action


@routine
def _rank(g: Tables, s: Sums, flow: Flow, number: int) -> None:
    remember(flow, number)
    node = flow.nodes[number]
    node.terms, kind, key, i, k = flow.used[TERMS], node.kind, node.key, node.start, node.end
    total = s.predicted[k, key, CHANCE] if kind == PREDICTED else value(s, k, kind, key, i)
    if kind in (FINISHED, ITEM):
        _splits(g, s, flow, key, i, k, total)
    if kind == FORWARD:
        _starts(g, s, flow, key, k, total)
    elif kind != FINISHED:
        table, below = _MADE_OF[kind]
        for arc in arcs_of(g, table, key):
            child = below <= CLOSED
            other = arc.child if child else arc.source
            term = value(s, k, below, other, i) * arc.weight
            if term > flow.cutoff * total:
                found = node_of(g, flow, k, below, other, i)
                _term(flow, term / total, 0 if child else found, found if child else 0, arc.action)
    _term(flow, 0.0, 0, 0, KEEP_ALL)


# The arcs whose weights make a sum out of others of the same span, and those others' kind.
_MADE_OF = np.zeros((KINDS, 2), np.uint32)
_MADE_OF[CLOSED] = UNARY_BY_SOURCE, FINISHED
_MADE_OF[ITEM] = FIRST_BY_TARGET, CLOSED
_MADE_OF[WAITING] = FEEDS_BY_TARGET, ITEM
_MADE_OF[WANTED] = STEPS_BY_CHILD, FORWARD
_MADE_OF[PREDICTED] = CORNERS_BY_CHILD, WANTED


@step
def _splits(g: Tables, s: Sums, flow: Flow, target: int, i: int, k: int, total: float) -> None:
    """The terms in which a last child starts after i."""
    for wait in arcs_of(g, WAITS_BY_TARGET, target):
        if not s.rows[k, CLOSED, wait.child]:
            continue
        for j in range(i + 1, k):
            inside = value(s, k, CLOSED, wait.child, j)
            term = inside and inside * value(s, j, WAITING, wait.source, i)
            if term > flow.cutoff * total:
                left = node_of(g, flow, j, WAITING, wait.source, i)
                right = node_of(g, flow, k, CLOSED, wait.child, j)
                _term(flow, term / total, left, right, wait.action)


@step
def _starts(g: Tables, s: Sums, flow: Flow, state: int, k: int, total: float) -> None:
    owner = g.owner[state]
    for i in range(k):
        term = value(s, k, ITEM, state, i) * s.predicted[i, owner, CHANCE]
        if term > flow.cutoff * total:
            item = node_of(g, flow, k, ITEM, state, i)
            _term(flow, term / total, item, node_of(g, flow, i, PREDICTED, owner, 0), KEEP_ALL)
