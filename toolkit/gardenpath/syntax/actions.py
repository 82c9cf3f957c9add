"""What each step of a rule does with the words in its slots, as tables for the chart."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gardenpath.english.relations import EXPORTED, Slot, Step, Symbol, mark

START = "start"
STOP = "end"
ACTION = np.dtype([("keeps", "u4"), ("moves", "u4", 2), ("links", "u4", 2)])  # ranges of rows
MOVE = np.dtype([("source", "u4"), ("target", "u4"), ("share", "f8")])
LINK = np.dtype([("relation", "u4"), ("held", "u4"), ("given", "u4"), ("child_is_pivot", "u4")])
KEEP_ALL, KEEP_NONE = range(2)  # the first rows of every table of actions


class Arc(NamedTuple):
    """From `state`, `parent` takes `child` and goes to `target`; an empty child ends the rule."""

    parent: str
    state: str
    child: str
    target: str
    probability: float


@dataclass(frozen=True)
class Action:
    keeps: int = 0  # a bit for each of the parent's slots
    moves: tuple[tuple[int, int, float], ...] = ()
    links: tuple[tuple[int, int, int, bool], ...] = ()

    def at_the_end(self) -> "Action":
        """A finished phrase has only the slots that it exports."""
        moves = tuple(move for move in self.moves if move[1] < EXPORTED)
        return Action(self.keeps % 2**EXPORTED, moves, self.links)


class ActionTable:
    def __init__(self) -> None:
        first = [Action(2 ** len(Slot) - 1), Action()]
        self._numbers = {action: at for at, action in enumerate(first)}

    def number(self, action: Action) -> int:
        return self._numbers.setdefault(action, len(self._numbers))

    def listed(self) -> list[Action]:
        return list(self._numbers)

    def arrays(self) -> tuple[NDArray[np.void], NDArray[np.void], NDArray[np.void]]:
        """The actions, and the moves and links that they name."""
        rows = np.zeros(len(self._numbers), ACTION)
        rows["keeps"] = [action.keeps for action in self._numbers]
        parts = []
        for name, dtype in (("moves", MOVE), ("links", LINK)):
            lists = [getattr(action, name) for action in self._numbers]
            bounds = np.cumsum([0, *map(len, lists)])
            rows[name] = np.column_stack([bounds[:-1], bounds[1:]])
            parts.append(np.array([row for rows in lists for row in rows], dtype))
        return rows, parts[0], parts[1]


def marked(arcs: Sequence[Arc], symbols: Mapping[str, Symbol]) -> Iterator[tuple[Arc, Action]]:
    """The same grammar, with a state split wherever its marks have to remember more than it."""
    leaving = defaultdict(list)
    for arc in arcs:
        leaving[arc.parent, arc.state].append(arc)
    ends = {(arc.parent, arc.state) for arc in arcs if not arc.child}
    gaps = _before_a_gap(arcs, symbols)
    known: dict[tuple, tuple[tuple[str, ...], Action]] = {}
    agenda: list[tuple[str, str, tuple[str, ...]]]
    agenda = [(parent, START, ()) for parent, state in leaving if state == START]
    reached = set(agenda)
    for parent, state, seen in agenda:
        name = " +".join([state, *seen])
        for _, _, child, target, p in leaving[parent, state]:
            if not child:
                yield Arc(parent, name, "", STOP, p), Action()
                continue
            key = parent, child, seen, (parent, target) in ends, (parent, target) in gaps
            if key not in known:
                step = mark(Step(symbols[parent], symbols[child], set(seen), *key[3:]))
                known[key] = tuple(sorted(step.seen)), _action(step)
            flags, action = known[key]
            yield Arc(parent, name, child, " +".join([target, *flags]), p), action
            if (following := (parent, target, flags)) not in reached:
                reached.add(following)
                agenda.append(following)


def _action(step: Step) -> Action:
    return Action(
        sum(1 << slot for slot in Slot if slot not in step.drops),
        tuple((source, target, 1.0) for source, target in sorted(step.moves)),
        tuple(sorted(step.links)),
    )


def _before_a_gap(arcs: Sequence[Arc], symbols: Mapping[str, Symbol]) -> set[tuple[str, str]]:
    """The states from which a child with a gap can still come."""
    slashed = {name for name, symbol in symbols.items() if symbol.has("/")}
    arcs = [arc for arc in arcs if arc.parent in slashed]
    found = {arc[:2] for arc in arcs if arc.child in slashed}
    while new := {arc[:2] for arc in arcs if (arc.parent, arc.target) in found} - found:
        found |= new
    return found
