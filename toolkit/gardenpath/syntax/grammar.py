"""A PCFG in the form that the chart reads.

Each nonterminal's right-hand sides are one weighted automaton, so rules that begin alike share
their work and a Markovised treebank grammar needs no binarising.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gardenpath.errors import InputError

START = "start"
STOP = "end"

ARC = np.dtype([("source", "u4"), ("target", "u4"), ("weight", "f8")])
STATE = np.dtype([("owner", "u4"), ("stop", "f8")], align=True)


class Arc(NamedTuple):
    """From `state`, `parent` takes `child` and goes to `target`; an empty child ends the rule."""

    parent: str
    state: str
    child: str
    target: str
    probability: float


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
    begins: NDArray[np.bool_]  # [b, a]: whether there is any
    root: int


@dataclass(frozen=True, eq=False)
class Grammar:
    tags: tuple[str, ...]
    symbols: tuple[str, ...]  # the tags, then the nonterminals
    tables: Tables


def compile_grammar(rows: Iterable[Arc], root: str) -> Grammar:
    """Sum left recursion and unary cycles in closed form (Stolcke 1995, section 4.5)."""
    arcs = list(rows)
    parents = sorted({arc.parent for arc in arcs})
    tags = sorted({arc.child for arc in arcs} - {""} - set(parents))
    symbol = {name: i for i, name in enumerate(tags + parents)}
    state = {key: i for i, key in enumerate(dict.fromkeys(arc[:2] for arc in arcs))}
    states = np.array([(symbol[parent], 0.0) for parent, _ in state], STATE)
    for arc in arcs:
        if not arc.child:
            states["stop"][state[arc[:2]]] = arc.probability

    left, unit = np.zeros((2, len(symbol), len(symbol)))
    first, later = [], []
    for parent, source, child, to, p in arcs:
        if not child:
            continue
        target = state[parent, to]
        if source == START:
            first.append((symbol[child], symbol[parent], target, p))
            left[symbol[parent], symbol[child]] += p
            unit[symbol[parent], symbol[child]] += p * states["stop"][target]
        else:
            later.append((symbol[child], state[parent, source], target, p))
    corner, chains = _closure(left), _closure(unit)
    unary = [(b, a, 0, chains[a, b]) for a, b in zip(*np.nonzero(chains), strict=True)]
    tables = Tables(
        states,
        *_grouped(later, len(symbol)),
        *_grouped(first, len(symbol)),
        *_grouped(unary, len(symbol)),
        corner,
        np.ascontiguousarray(corner.T > 0),
        symbol[root],
    )
    return Grammar(tuple(tags), tuple(symbol), tables)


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
    rows = sorted(rows)
    index = np.searchsorted([row[0] for row in rows], np.arange(groups + 1))
    return np.array([row[1:] for row in rows], ARC), index.astype(np.int64)
