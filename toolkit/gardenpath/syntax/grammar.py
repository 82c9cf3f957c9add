"""A PCFG in the form that the chart reads.

Each nonterminal's right-hand sides are one weighted automaton, so rules that begin alike share
their work and a Markovised treebank grammar needs no binarising.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gardenpath.english.relations import EXPORTED, Symbol
from gardenpath.english.tags import ANY_WORD
from gardenpath.errors import InputError
from gardenpath.syntax.actions import KEEP_ALL, KEEP_NONE, START, Action, ActionTable, Arc, marked
from gardenpath.syntax.compiled import view
from gardenpath.syntax.debts import debts

_NUMBERS = [(name, "u4") for name in ("child", "source", "target", "action")]
# `debt` is the weight times what the rules on the way owe once they have their child.
ARC = np.dtype([*_NUMBERS, ("weight", "f8"), ("debt", "f8")])
(
    # A wait is all the steps with one child, one target and one action. Its source is its number,
    # and its target is a state or, if the rule ends there, the parent.
    WAITS_BY_CHILD,
    WAITS_BY_TARGET,
    FEEDS_BY_SOURCE,  # from a state into a wait
    FEEDS_BY_TARGET,
    STEPS_BY_SOURCE,  # from state to state
    STEPS_BY_CHILD,
    FIRST_BY_CHILD,  # from a parent to the state after its first child
    FIRST_BY_TARGET,
    UNARY_BY_CHILD,  # all the unary chains from a source down to a child
    UNARY_BY_SOURCE,
    CORNERS_BY_CHILD,  # all the ways down the left edge
) = np.arange(11, dtype=np.uint32)


class Tables(NamedTuple):
    """The tags are numbered first, then the nonterminals, and then the states."""

    arcs: NDArray[np.void]
    starts: NDArray[np.uint32]  # [table, key]: the first of its arcs
    owner: NDArray[np.uint32]  # [state]: the nonterminal
    takes: NDArray[np.bool_]  # [tag]: the symbols that can begin with it, the states that go on
    actions: NDArray[np.void]
    moves: NDArray[np.void]
    links: NDArray[np.void]
    symbols: int
    root: int
    fallback: int  # the tag that takes any word, or -1


@view
def arcs_of(g: Tables, table: int, key: int) -> NDArray[np.void]:
    return g.arcs[g.starts[table, key] : g.starts[table, key + 1]]


@dataclass(frozen=True, eq=False)
class Grammar:
    tags: tuple[str, ...]
    symbols: tuple[str, ...]  # the tags, then the nonterminals
    tables: Tables


def compile_grammar(
    rows: Iterable[Arc], root: str, names: Mapping[str, str] | None = None
) -> Grammar:
    """Sum left recursion and unary cycles in closed form (Stolcke 1995, section 4.5).

    `names` gives the name that a symbol's marks go by, where that is not its own.
    """
    plain = list(rows)
    parents = sorted({arc.parent for arc in plain})
    tags = sorted({arc.child for arc in plain} - {""} - set(parents))
    symbol = {name: i for i, name in enumerate(tags + parents)}
    meanings = {n: Symbol((names or {}).get(n, n), i < len(tags)) for n, i in symbol.items()}
    arcs, table = list(marked(plain, meanings)), ActionTable()
    reached = dict.fromkeys(arc[:2] for arc, _ in arcs)
    state = {key: i for i, key in enumerate(reached, len(symbol))}
    owner = np.array([*symbol.values(), *(symbol[parent] for parent, _ in state)], np.uint32)
    stops, starting, going_on = np.zeros(len(owner)), [], []
    for (parent, source, child, to, p), action in arcs:
        if child:
            rest = state[parent, to], table.number(action), p, 0.0
            if source == START:
                starting.append((symbol[child], symbol[parent], *rest))
            else:
                going_on.append((symbol[child], state[parent, source], *rest))
        else:
            stops[state[parent, source]] = p
    first, steps = np.array(starting, ARC), np.array(going_on, ARC)
    owed = debts(steps, list(meanings.values()), stops)
    for some in (first, steps):
        some["debt"] = some["weight"] * owed[some["target"]]

    corners = _chains(first, first["weight"], len(symbol), table)
    unary = _chains(first, first["weight"] * stops[first["target"]], len(symbol), table)
    waits, feeds = _waits(steps, stops, owner, table)
    takes = np.zeros((len(tags), len(owner)), bool)
    of_tags = corners[corners["child"] < len(tags)]
    takes[of_tags["child"], of_tags["source"]] = True
    tag, arc = np.nonzero(takes[:, steps["child"]])
    takes[tag, steps["source"][arc]] = True
    ordered = [
        *((waits, key) for key in ("child", "target")),
        *((feeds, key) for key in ("source", "target")),
        *((steps, key) for key in ("source", "child")),
        *((first, key) for key in ("child", "target")),
        *((unary, key) for key in ("child", "source")),
        (corners, "child"),
    ]
    tables = Tables(
        *_indexed(ordered, max(len(owner), len(waits))),
        owner,
        takes,
        *table.arrays(),
        len(symbol),
        symbol[root],
        symbol.get(ANY_WORD, -1),
    )
    return Grammar(tuple(tags), tuple(symbol), tables)


def _waits(
    steps: NDArray[np.void],
    stops: NDArray[np.float64],
    owner: NDArray[np.uint32],
    table: ActionTable,
) -> tuple[NDArray[np.void], NDArray[np.void]]:
    """A step feeds one wait if its rule can go on, and another if it can end."""
    last = steps[stops[steps["target"]] > 0]
    last["weight"] *= stops[last["target"]]
    last["target"] = owner[last["target"]]
    last["action"] = np.array([table.number(a.at_the_end()) for a in table.listed()])[
        last["action"]
    ]
    feeds = np.concatenate([steps[np.isin(steps["target"], steps["source"])], last])
    _, one, each = np.unique(feeds[["child", "target", "action"]], True, True)
    waits = feeds[one]
    waits["source"] = np.arange(len(waits))
    feeds["target"], feeds["action"] = each, KEEP_ALL
    return waits, feeds


def _chains(
    first: NDArray[np.void], weights: NDArray[np.float64], size: int, table: ActionTable
) -> NDArray[np.void]:
    """All chains of first children from each symbol to each other, and what they do on average."""
    place: dict[tuple[int, int], int] = {}
    (one, owing), moved, known = np.zeros((2, size, size)), [], table.listed()
    for (child, parent, _, action, _, debt), p in zip(first.tolist(), weights, strict=True):
        one[parent, child] += p
        owing[parent, child] += debt
        for source, target, _ in known[action].moves:
            if target < EXPORTED:
                ends = (parent, target), (child, source)
                above, below = (place.setdefault(end, len(place)) for end in ends)
                moved.append((above, below, p))
    by_slot = np.zeros((len(place), len(place)))
    for above, below, p in moved:
        by_slot[above, below] += p
    weight, carried, keys = _closure(one), _closure(by_slot), list(place)
    # The empty chain moves every slot as it is.
    totals = {(s, s): {(slot, slot): 1.0 for slot in range(EXPORTED)} for s in range(size)}
    for above, below in np.argwhere(carried).tolist():
        (parent, target), (child, source) = keys[above], keys[below]
        totals.setdefault((parent, child), {})[source, target] = carried[above, below]
    actions = np.full((size, size), KEEP_NONE, np.uint32)
    for pair, found in totals.items():
        moves = tuple((*move, round(float(p / weight[pair]), 14)) for move, p in found.items())
        actions[pair] = table.number(Action(moves=moves))
    pairs = np.nonzero(weight)
    chains = np.zeros(len(pairs[0]), ARC)
    chains["source"], chains["child"] = pairs
    chains["action"], chains["weight"] = actions[pairs], weight[pairs]
    chains["debt"] = (weight @ owing @ weight)[pairs]
    return chains


def _closure(step: NDArray[np.float64]) -> NDArray[np.float64]:
    """I + P + P² + …, by repeated squaring, which keeps structural zeros exact."""
    rows = np.flatnonzero(step.any(axis=1))
    power, total = step[np.ix_(rows, rows)], np.eye(len(rows))
    for _ in range(40):
        grown = total + power @ total
        if np.array_equal(grown, total):
            closure = np.eye(len(step))
            closure[rows] += total @ step[rows]
            return closure
        total, power = grown, power @ power
    raise InputError("The grammar has a left-recursive cycle that never reaches a word.")


def _indexed(
    tables: list[tuple[NDArray[np.void], str]], keys: int
) -> tuple[NDArray[np.void], NDArray[np.uint32]]:
    """The tables end to end, each in the order of its field, and where each value of it begins."""
    parts = [arcs[np.argsort(arcs[field], kind="stable")] for arcs, field in tables]
    starts = np.cumsum([0, *map(len, parts)])
    index = [
        start + np.searchsorted(part[field], np.arange(keys + 1))
        for start, part, (_, field) in zip(starts, parts, tables, strict=False)
    ]
    return np.concatenate(parts), np.array(index, np.uint32)
