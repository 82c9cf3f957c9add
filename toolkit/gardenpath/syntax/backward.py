"""The backward pass over a forest: each recent word's tags and links, given a prefix.

The prefix's probability flows from its last word up through the phrases that are still open, and
from each of those down into the finished ones. A link's posterior is the flow through the edges
that make it, times the probability of its two words in their slots. Given an edge those two are
independent, so the sum is exact, less the flows that are too small to follow.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gardenpath.constants import WINDOW
from gardenpath.english.relations import EXPORTED
from gardenpath.syntax.chart import CHANCE, FINISHED, FORWARD, PREDICTED, WANTED, Sums
from gardenpath.syntax.compiled import step
from gardenpath.syntax.flow import FOUND, HORIZON, OLDEST, Flow, claim
from gardenpath.syntax.forest import node_of, terms_of, turn
from gardenpath.syntax.grammar import Tables
from gardenpath.syntax.slots import HEAD, added, kept, moved, words_of

HELD = 2**16 - 1  # in place of a word: whatever the rule holds in that slot
OUTSIDE = int(EXPORTED)


class Beliefs(NamedTuple):
    classes: NDArray[np.int64]  # of each tag
    tags: NDArray[np.float64]  # [words back, class]


@step
def add_beliefs(g: Tables, s: Sums, flow: Flow, now: int, back: bool, out: Beliefs) -> None:
    """The newest word's tags, and if asked to go `back`, all the rest."""
    for tag in range(s.scanned.shape[1]):
        if s.scanned[now, tag]:
            p = s.scanned[now, tag] * s.predicted[now, tag, CHANCE]
            out.tags[0, out.classes[tag]] += p
            if back and p > flow.cutoff:
                above = node_of(g, flow, now, PREDICTED, tag, 0)
                _send_up(flow, above, p)
                flow.nodes[above].open = added(flow, 0, HEAD, now, p)
    # Each node is visited once, after all those above it.
    oldest = np.int64(flow.used[OLDEST])
    for at in range(turn(PREDICTED, 0, now), turn(FINISHED, oldest, oldest) - 1, -1):
        while flow.pending[at]:
            number = flow.pending[at]
            flow.pending[at] = flow.nodes[number].queued
            _visit(g, s, flow, number, now, out)
    _collect(flow, now)


@step
def _visit(g: Tables, s: Sums, flow: Flow, number: int, now: int, out: Beliefs) -> None:
    node = flow.nodes[number]
    share, below, kind = node.share, node.open, node.kind
    node.share, node.open = 0.0, 0
    at = terms_of(g, s, flow, number)
    while share * flow.terms[at].part > flow.cutoff:
        term = flow.terms[at]
        at += np.uint64(1)
        left, right, through = term.left, term.right, share * term.part
        # Above 1, this flow is too small for its words to matter.
        error = flow.link_cutoff / through
        if kind in (PREDICTED, WANTED):
            if _send_up(flow, left, through) and error < 1:
                _hand_up(g, s, flow, term, below, through * (kind == WANTED), error, now)
        elif kind == FORWARD:
            # The rule that took an unfinished phrase is an unfinished phrase in its turn.
            _send_down(flow, left, through, now, out)
            if _send_up(flow, right, through) and below and error < 1:
                held, above = words_of(g, s, flow, left, error), flow.nodes[right]
                above.open = _unfinished(flow, below, held, above.open, term.part)
        else:
            _send_down(flow, left, through, now, out)
            _send_down(flow, right, through, now, out)
            if left and error < 1 and _has_links(g, term.action):
                held = words_of(g, s, flow, left, error)
                given = words_of(g, s, flow, right, error) if held else held
                _link(g, flow, term.action, held, given, through, now)


@step
def _has_links(g: Tables, action: int) -> bool:
    return g.actions[action].links[0] < g.actions[action].links[1]


@step
def _hand_up(
    g: Tables,
    s: Sums,
    flow: Flow,
    term: Any,
    below: int,
    held: float,
    error: float,
    now: int,
) -> None:
    """An unfinished phrase gives its words to what wants it, which keeps `held` of its own."""
    above, action, part = flow.nodes[term.left], term.action, term.part
    into = moved(g, flow, action, below, above.open, part, flow.link_cutoff)
    for slot in range(OUTSIDE):
        if held and g.actions[action].keeps >> slot & 1:
            into = added(flow, into, slot, HELD, held)
    above.open = into
    if below and _has_links(g, action):
        _link(g, flow, action, words_of(g, s, flow, term.left, error), below, part, now)


@step
def _unfinished(flow: Flow, below: int, held: int, into: int, part: float) -> int:
    cutoff = flow.link_cutoff
    while below:
        entry = flow.entries[below]
        p = part * entry.p
        if entry.word == HELD:
            into = kept(flow, 1 << entry.slot, held, into, p, cutoff)
        elif entry.slot < OUTSIDE and p > cutoff:
            into = added(flow, into, entry.slot, entry.word, p)
        below = entry.next
    return into


@step
def _send_up(flow: Flow, number: int, share: float) -> bool:
    node = flow.nodes[number]
    if node.end < flow.used[OLDEST]:
        return False
    if not node.share:
        node.queued, flow.pending[node.turn] = flow.pending[node.turn], number
    node.share += share
    return True


@step
def _send_down(flow: Flow, number: int, share: float, now: int, out: Beliefs) -> None:
    node = flow.nodes[number]
    if number and now - node.end < WINDOW - 1:
        if node.word:
            out.tags[now - node.start, out.classes[node.key]] += share
        else:
            _send_up(flow, number, share)


@step
def _link(
    g: Tables, flow: Flow, action: int, held: int, given: int, share: float, now: int
) -> None:
    for at in range(g.actions[action].links[0], g.actions[action].links[1]):
        link, theirs = g.links[at], given
        while theirs:
            child, ours = flow.entries[theirs], held
            theirs = child.next
            while ours and child.slot == link.given:
                parent = flow.entries[ours]
                ours = parent.next
                if parent.slot == link.held:
                    pivot, other = now - parent.word, now - child.word
                    if link.child_is_pivot:
                        pivot, other = other, pivot
                    if pivot < WINDOW and abs(pivot - other) < WINDOW:
                        p = share * parent.p * child.p
                        flow.links[pivot, link.relation, other] += p


@step
def _collect(flow: Flow, now: int) -> None:
    for pivot in range(min(now + 1, WINDOW)):
        for relation in range(flow.links.shape[1]):
            for other in range(min(now + 1, HORIZON)):
                p = flow.links[pivot, relation, other]
                if p > 0:
                    flow.links[pivot, relation, other] = 0
                if p > flow.link_cutoff:
                    link = flow.found[claim(flow, FOUND, flow.found)]
                    link.now, link.relation, link.p = now, relation, p
                    link.pivot, link.other = now - pivot, now - other
