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
from gardenpath.syntax.actions import KEEP_NONE, START, Action, Actions, ActionTable, Arc, marked
from gardenpath.syntax.debts import debts

ARC = np.dtype([("source", "u4"), ("target", "u4"), ("action", "u4"), ("weight", "f8")], align=True)
STATE = np.dtype([("owner", "u4"), ("stop", "f8"), ("debt", "f8")], align=True)
Descent = tuple[int, int, float, Action]  # a parent, its first child, and the step between


class Tables(NamedTuple):
    """`x[x_index[i] : x_index[i + 1]]` is the part of `x` whose child is symbol `i`."""

    states: NDArray[np.void]
    arcs: NDArray[np.void]  # from state to state
    arcs_index: NDArray[np.int64]
    first: NDArray[np.void]  # arcs that begin a rule, with the parent as their source
    first_index: NDArray[np.int64]
    unary: NDArray[np.void]  # all unary chains, with the symbol at the top as their source
    unary_index: NDArray[np.int64]
    corner: NDArray[np.float64]  # [a, b]: all the ways down the left edge from a to b
    corner_action: NDArray[np.uint32]
    corner_debt: NDArray[np.float64]  # their weights times what the rules on the way owe
    begins: NDArray[np.bool_]  # [b, a]: whether there is any
    root: int
    fallback: int  # the tag that takes any word, or -1


@dataclass(frozen=True, eq=False)
class Grammar:
    tags: tuple[str, ...]
    symbols: tuple[str, ...]  # the tags, then the nonterminals
    tables: Tables
    actions: Actions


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
    state = {key: i for i, key in enumerate(dict.fromkeys(arc[:2] for arc, _ in arcs))}
    states = np.array([(symbol[parent], 0.0, 0.0) for parent, _ in state], STATE)
    for arc, _ in arcs:
        if not arc.child:
            states["stop"][state[arc[:2]]] = arc.probability

    first, later, left, unit = [], [], [], []
    for (parent, source, child, to, p), action in arcs:
        if not child:
            continue
        target, number = state[parent, to], table.number(action)
        if source == START:
            first.append((symbol[child], symbol[parent], target, number, p))
            left.append((symbol[parent], symbol[child], p, action))
            unit.append((symbol[parent], symbol[child], p * states["stop"][target], action))
        else:
            later.append((symbol[child], state[parent, source], target, number, p))
    corner, corner_action = _chains(left, len(symbol), table)
    by_number = list(meanings.values())
    children = [by_number[row[0]] for row in later]
    states["debt"] = debts(np.array([row[1:] for row in later], ARC), children, states["stop"])
    owing = np.zeros_like(corner)
    for below, above, target, _, p in first:
        owing[above, below] += p * states["debt"][target]
    chains, chain_action = _chains(unit, len(symbol), table)
    unary = [(b, a, 0, chain_action[a, b], chains[a, b]) for a, b in np.argwhere(chains)]
    tables = Tables(
        states,
        *_grouped(later, len(symbol)),
        *_grouped(first, len(symbol)),
        *_grouped(unary, len(symbol)),
        corner,
        corner_action,
        corner @ owing @ corner,
        np.ascontiguousarray(corner.T > 0),
        symbol[root],
        symbol.get(ANY_WORD, -1),
    )
    return Grammar(tuple(tags), tuple(symbol), tables, table.arrays())


def _chains(
    steps: list[Descent], size: int, table: ActionTable
) -> tuple[NDArray[np.float64], NDArray[np.uint32]]:
    """The weight of all chains from each symbol to each other, and what they do on average."""
    place: dict[tuple[int, int], int] = {}
    one, moved = np.zeros((size, size)), []
    for parent, child, p, action in steps:
        one[parent, child] += p
        for source, target, _ in action.moves:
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
    return weight, actions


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


def _grouped(rows: list, groups: int) -> tuple[NDArray[np.void], NDArray[np.int64]]:
    """By child, and then by action, since only arcs with one action can share a sum."""
    rows = sorted(rows, key=lambda row: (row[0], row[3]))
    index = np.searchsorted([row[0] for row in rows], np.arange(groups + 1))
    return np.array([row[1:] for row in rows], ARC), index.astype(np.int64)
