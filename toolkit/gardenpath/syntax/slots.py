"""The words in each node's slots, with their probabilities given that node.

They are short linked lists. A finished node's list does not depend on the words after it, so it is
worked out when a link first needs it, and again only if a later one needs it more precisely.
"""

import numpy as np

from gardenpath.english.relations import Slot
from gardenpath.syntax.chart import Sums
from gardenpath.syntax.compiled import OutOfRoom, routine, step
from gardenpath.syntax.flow import ENTRIES, Flow, claim, remember
from gardenpath.syntax.forest import terms_of
from gardenpath.syntax.grammar import Tables

AHEAD = 8  # times as precise as is asked, so that a list is seldom worked out again
HEAD = int(Slot.HEAD)


@step
def added(flow: Flow, first: int, slot: int, word: int, p: float) -> int:
    """The list, with p more for this word in this slot."""
    at = first
    while at:
        entry = flow.entries[at]
        if entry.word == word and entry.slot == slot:
            entry.p += p
            return first
        at = entry.next
    at = claim(flow, ENTRIES, flow.entries)
    entry = flow.entries[at]
    entry.slot, entry.word, entry.next, entry.p = slot, word, first, p
    return at


@step
def moved(
    g: Tables, flow: Flow, action: int, child: int, into: int, part: float, cutoff: float
) -> int:
    """The list `into`, with what the action moves there from the child's list."""
    first, last = g.actions[action].moves[0], g.actions[action].moves[1]
    while child and first < last:
        entry = flow.entries[child]
        for at in range(first, last):
            move = g.moves[at]
            if move.source == entry.slot:
                p = part * move.share * entry.p
                if p > cutoff:
                    into = added(flow, into, move.target, entry.word, p)
        child = entry.next
    return into


@step
def kept(flow: Flow, slots: int, held: int, into: int, part: float, cutoff: float) -> int:
    """The list `into`, with the words of the list `held` in these slots."""
    while held:
        entry = flow.entries[held]
        if slots >> entry.slot & 1 and part * entry.p > cutoff:
            into = added(flow, into, entry.slot, entry.word, part * entry.p)
        held = entry.next
    return into


@step
def words_of(g: Tables, s: Sums, flow: Flow, node: int, error: float) -> int:
    """A node's list, less the terms below `error`."""
    if flow.nodes[node].error > error:
        _work_out(g, s, flow, node, error / AHEAD)
    return flow.nodes[node].words


@routine
def _work_out(g: Tables, s: Sums, flow: Flow, top: int, error: float) -> None:
    """Depth first. A node is left on the stack until the lists that it needs are good enough."""
    flow.stack[0].node, flow.stack[0].error, depth = top, error, 1
    while depth:
        number, error = flow.stack[depth - 1].node, flow.stack[depth - 1].error
        state, before = flow.nodes[number], depth
        if state.error <= error:
            depth -= 1
            continue
        depth = _stack_children(g, s, flow, number, depth, error)
        if depth > before:
            continue
        at, words = np.uint64(state.terms), np.uint32(0)
        if state.word:
            words, error = np.uint32(added(flow, 0, HEAD, state.start, 1.0)), 0.0
        while flow.terms[at].part > error:
            term = flow.terms[at]
            at += np.uint64(1)
            part, action = term.part, term.action
            held, given = flow.nodes[term.left].words, flow.nodes[term.right].words
            into = kept(flow, g.actions[action].keeps, held, words, part, error)
            words = np.uint32(moved(g, flow, action, given, into, part, error))
        remember(flow, number)
        state.words, state.error = words, error


@step
def _stack_children(g: Tables, s: Sums, flow: Flow, node: int, depth: int, error: float) -> int:
    at = terms_of(g, s, flow, node)
    while flow.terms[at].part > error:
        term = flow.terms[at]
        at += np.uint64(1)
        moves, allowed = g.actions[term.action].moves, error / term.part
        for child in (term.left, term.right if moves[0] < moves[1] else np.uint32(0)):
            if flow.nodes[child].error > AHEAD * allowed:
                if depth == len(flow.stack):
                    raise OutOfRoom
                flow.stack[depth].node, flow.stack[depth].error = child, allowed
                depth += 1
    return depth
