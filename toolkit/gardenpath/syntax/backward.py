"""The backward pass over a forest: each recent word's tags and links, given a prefix.

The prefix's probability flows from its last word up through the phrases that are still open, and
from each of those down into the finished ones. A link's posterior is the flow through the edges
that make it, times the probability of its two words in their slots. Given an edge those two are
independent, so the sum is exact, less the flows that are too small to follow.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros
from numpy.typing import NDArray

from gardenpath.constants import WINDOW
from gardenpath.english.relations import EXPORTED
from gardenpath.syntax.actions import Actions
from gardenpath.syntax.flow import FOUND, HORIZON, Flow, terms_of
from gardenpath.syntax.forest import (
    OLDEST,
    ONWARD,
    PREDICTION,
    WANT,
    Forest,
    ForestFull,
    edge_at,
    kernel,
    step,
)
from gardenpath.syntax.slots import HEAD, added, kept, moved, words_of

HELD = 2**16 - 1  # in place of a word: whatever the rule holds in that slot
OUTSIDE = int(EXPORTED)


class Beliefs(NamedTuple):
    classes: NDArray[np.int64]  # of each tag
    tags: NDArray[np.float64]  # [word, words later, class]


@kernel
def add_beliefs(table: Actions, f: Forest, flow: Flow, now: int, back: bool, out: Beliefs) -> None:
    """The newest word's tags, and if asked to go `back`, all the rest."""
    for tag in range(f.scanned.shape[1]):
        if f.scanned[now, tag]:
            above = f.predicted[now, tag]
            p = f.nodes[f.scanned[now, tag]]["value"] * f.nodes[above]["value"]
            out.tags[now, 0, out.classes[tag]] += p
            if back and p > flow.cutoff:
                _send_up(f, flow, above, p)
                flow.nodes[above]["open"] = added(flow, 0, HEAD, now, p)
    # A node's last edge comes after all its children's, so each is visited once, parents first.
    blocks = len(flow.pending)
    for block in range(f.column[now + 1, 1] // 64, f.used[OLDEST] // 64 - 1, -1):
        place = np.uint64(block & (blocks - 1))
        while flow.pending[place]:
            bit = 63 - np.int64(leading_zeros(flow.pending[place]))  # type: ignore[call-arg]
            flow.pending[place] ^= np.uint64(1) << np.uint64(bit)
            _visit(table, f, flow, edge_at(f, 64 * block + bit)["head"], now, out)
    _collect(flow, now)


@step
def _visit(table: Actions, f: Forest, flow: Flow, number: int, now: int, out: Beliefs) -> None:
    node = flow.nodes[number]
    share, below, kind = node["share"], node["open"], node["action"]
    node["share"], node["open"] = 0.0, 0
    at = terms_of(f, flow, number)
    while share * flow.terms[at]["part"] > flow.cutoff:
        term = flow.terms[at]
        at += np.uint64(1)
        left, right, through = term["left"], term["right"], share * term["part"]
        # Above 1, this flow is too small for its words to matter.
        error = flow.link_cutoff / through
        if kind in (PREDICTION, WANT):
            if _send_up(f, flow, left, through) and error < 1:
                _hand_up(table, f, flow, term, below, through * (kind == WANT), error, now)
        elif kind == ONWARD:
            # The rule that took an unfinished phrase is an unfinished phrase in its turn.
            _send_down(f, flow, left, through, now, out)
            if _send_up(f, flow, right, through) and below and error < 1:
                held, above = words_of(table, f, flow, left, error), flow.nodes[right]
                above["open"] = _unfinished(flow, below, held, above["open"], term["part"])
        else:
            _send_down(f, flow, left, through, now, out)
            _send_down(f, flow, right, through, now, out)
            if left and error < 1 and _has_links(table, term["action"]):
                held = words_of(table, f, flow, left, error)
                given = words_of(table, f, flow, right, error) if held else held
                _link(table, flow, term["action"], held, given, through, now)


@step
def _has_links(table: Actions, action: int) -> bool:
    return table.actions[action]["links"][0] < table.actions[action]["links"][1]


@step
def _hand_up(
    table: Actions,
    f: Forest,
    flow: Flow,
    term: Any,
    below: int,
    held: float,
    error: float,
    now: int,
) -> None:
    """An unfinished phrase gives its words to what wants it, which keeps `held` of its own."""
    above, action, part = flow.nodes[term["left"]], term["action"], term["part"]
    into = moved(table, flow, action, below, above["open"], part, flow.link_cutoff)
    for slot in range(OUTSIDE):
        if held and table.actions[action]["keeps"] >> slot & 1:
            into = added(flow, into, slot, HELD, held)
    above["open"] = into
    if below and _has_links(table, action):
        _link(table, flow, action, words_of(table, f, flow, term["left"], error), below, part, now)


@step
def _unfinished(flow: Flow, below: int, held: int, into: int, part: float) -> int:
    cutoff = flow.link_cutoff
    while below:
        entry = flow.entries[below]
        p = part * entry["p"]
        if entry["word"] == HELD:
            into = kept(flow, 1 << entry["slot"], held, into, p, cutoff)
        elif entry["slot"] < OUTSIDE and p > cutoff:
            into = added(flow, into, entry["slot"], entry["word"], p)
        below = entry["next"]
    return into


@step
def _send_up(f: Forest, flow: Flow, node: int, share: float) -> bool:
    last = flow.nodes[node]["last"]
    if last < f.used[OLDEST]:
        return False
    flow.nodes[node]["share"] += share
    block = np.uint64(last // 64) & np.uint64(len(flow.pending) - 1)
    flow.pending[block] |= np.uint64(1) << np.uint64(last % 64)
    return True


@step
def _send_down(f: Forest, flow: Flow, node: int, share: float, now: int, out: Beliefs) -> None:
    last = flow.nodes[node]["last"]
    if last:
        if now < WINDOW or last >= f.column[now - WINDOW + 2, 1]:
            _send_up(f, flow, node, share)
    elif node and now - f.nodes[node]["start"] < WINDOW:
        child = f.nodes[node]
        out.tags[child["start"], now - child["start"], out.classes[~child["next"]]] += share


@step
def _link(
    table: Actions, flow: Flow, action: int, held: int, given: int, share: float, now: int
) -> None:
    for at in range(table.actions[action]["links"][0], table.actions[action]["links"][1]):
        link, theirs = table.links[at], given
        while theirs:
            child, ours = flow.entries[theirs], held
            theirs = child["next"]
            while ours and child["slot"] == link["given"]:
                parent = flow.entries[ours]
                ours = parent["next"]
                if parent["slot"] == link["held"]:
                    pivot, other = now - parent["word"], now - child["word"]
                    if link["child_is_pivot"]:
                        pivot, other = other, pivot
                    if pivot < WINDOW and abs(pivot - other) < WINDOW:
                        p = share * parent["p"] * child["p"]
                        flow.links[pivot, link["relation"], other] += p


@step
def _collect(flow: Flow, now: int) -> None:
    for pivot in range(min(now + 1, WINDOW)):
        for relation in range(flow.links.shape[1]):
            for other in range(min(now + 1, HORIZON)):
                p = flow.links[pivot, relation, other]
                if p > 0:
                    flow.links[pivot, relation, other] = 0
                if p > flow.link_cutoff:
                    if flow.used[FOUND] == len(flow.found):
                        raise ForestFull
                    link = flow.found[flow.used[FOUND]]
                    link["now"], link["relation"], link["p"] = now, relation, p
                    link["pivot"], link["other"] = now - pivot, now - other
                    flow.used[FOUND] += 1
