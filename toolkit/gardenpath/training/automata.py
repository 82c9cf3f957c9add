"""A grammar in training: each nonterminal's automaton, with weights on its steps."""

from collections import Counter, defaultdict
from typing import Any, TypeAlias

from gardenpath.syntax.actions import START, STOP

Steps: TypeAlias = Any  # a Counter of (child, next state), with fractional counts
Automata = dict[tuple[str, str], Steps]  # by parent and state
ROOT = "ROOT"


def category(label: str) -> str:
    return label.partition("/")[0].partition(".")[0]


def normalised(automata: Automata) -> Automata:
    return {
        key: Counter({step: weight / total for step, weight in steps.items()})
        for key, steps in automata.items()
        if (total := steps.total())
    }


def useful(automata: Automata, phrases: set[str]) -> Automata:
    """Keep what can be reached from the root and can end, so no probability is lost."""
    phrases = phrases | {parent for parent, _ in automata}
    ends: set[tuple[str, str]] = {(parent, STOP) for parent in phrases}

    def usable(parent: str, step: tuple[str, str]) -> bool:
        return (parent, step[1]) in ends and (step[0] not in phrases or (step[0], START) in ends)

    while new := [
        key
        for key, steps in automata.items()
        if key not in ends and any(usable(key[0], step) for step in steps)
    ]:
        ends.update(new)
    kept: Automata = {}
    agenda = [(ROOT, START)]
    while agenda:
        key = agenda.pop()
        if key not in kept and key in automata:
            kept[key] = Counter({s: n for s, n in automata[key].items() if usable(key[0], s)})
            for child, target in kept[key]:
                agenda += [(key[0], target), (child, START)]
    return kept


def minimal(automata: Automata) -> Automata:
    """Merge the states that have the same steps, since each costs the chart an item."""
    automata = normalised(automata)
    while True:
        first: dict[tuple, str] = {}
        merged: dict[tuple[str, str], str] = {}
        for (parent, state), steps in sorted(automata.items()):
            future = frozenset((step, round(p, 9)) for step, p in steps.items())
            merged[parent, state] = first.setdefault((parent, state == START, future), state)
        if len(first) == len(automata):
            return automata
        smaller: Automata = defaultdict(Counter)
        for (parent, _, _), state in first.items():
            for (child, target), p in automata[parent, state].items():
                smaller[parent, state][child, merged.get((parent, target), target)] += p
        automata = dict(smaller)
