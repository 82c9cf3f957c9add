"""Derive the phrases that owe something, such as a gap or a reflexive, from those that do not.

This is a metarule in the sense of GPSG. The treebank has too few such phrases to count their rules.
A derived phrase is the plain one, conditioned on paying the debt once. Until then it takes only the
few children that it may cross, so it soon drops out of a chart that has no use for it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from gardenpath.syntax.actions import START
from gardenpath.training.automata import Automata, Steps, category

HEAD_WORD = r"V\S*:\w+|(BE|HAVE|DO)\.\w+|MD|TO|IN(\.of|\.by)?"
OWING = "owing "
ROUNDS = 30  # of the fixed point; each reaches one phrase deeper


@dataclass(frozen=True)
class Debt:
    """Labels are regular expressions. A weight multiplies the plain step's probability."""

    mark: str
    carriers: tuple[tuple[str, str, float], ...]  # a parent, and a child that it hands the debt to
    crossed: str = ""  # children that may come first
    paid: Mapping[str, tuple[str, float]] = field(default_factory=dict)  # a tag, and its stand-in
    left_out: Mapping[str, float] = field(default_factory=dict)  # pays by its absence after a head
    resumed: Mapping[str, str] = field(default_factory=dict)  # other states to go on from then
    islands: str = "$^"  # a state and a child that is not handed the debt there
    rarest_owing: float = 0.01  # of the steps that are kept before the debt is paid
    rarest: float = 0.03  # and after

    def label(self, plain: str) -> str:
        name, slash, gap = plain.partition("/")
        return f"{name}{self.mark}{slash}{gap}"

    def handed(self, parent: str, state: str, child: str) -> float:
        """A first conjunct cannot pay for the others."""
        if state == START and category(child) == category(parent):
            return 0
        if re.search(self.islands, f"{state} {child}"):
            return 0
        ways = (
            w for a, b, w in self.carriers if re.fullmatch(a, parent) and re.fullmatch(b, child)
        )
        return next(ways, 0)


@dataclass(frozen=True)
class _Way:
    child: str
    target: str
    weight: float
    still_owed: tuple[str, str] | None = None  # the plain parent and state that have yet to pay


def derive(automata: Automata, debt: Debt) -> tuple[Automata, dict[str, float]]:
    """From a normalised grammar, the owing phrases, and each plain phrase's chance of paying."""
    ways: dict[tuple[str, str], list[_Way]] = {}
    tops = "|".join(parent for parent, _, _ in debt.carriers)
    agenda = [key for key in automata if key[1] == START and re.fullmatch(tops, key[0])]
    while agenda:
        if (key := agenda.pop()) not in ways and key in automata:
            ways[key] = list(_ways(automata, debt, *key))
            agenda += [way.still_owed for way in ways[key] if way.still_owed]
    chance: dict[tuple[str, str] | None, float] = {None: 1}
    for _ in range(ROUNDS):
        for key, found in ways.items():
            chance[key] = sum(way.weight * chance.get(way.still_owed, 0) for way in found)
    derived: Automata = defaultdict(Counter)
    for (parent, state), found in ways.items():
        name = debt.label(parent)
        for way in found:
            weight = way.weight * chance.get(way.still_owed, 0)
            if weight > debt.rarest_owing * chance[parent, state]:
                owing = state if state == START else OWING + state
                derived[name, owing][way.child, way.target] += weight
    paying = {key[0]: p for key, p in chance.items() if key and key[1] == START and p}
    for (parent, state), steps in automata.items():
        if parent in paying and state != START:
            derived[debt.label(parent), state] = _common(steps, debt.rarest)
    return dict(derived), paying


def _ways(automata: Automata, debt: Debt, parent: str, state: str) -> Iterator[_Way]:
    def resumed(plain: str) -> str:
        return debt.resumed[plain] if (parent, debt.resumed.get(plain)) in automata else plain

    for (child, target), p in automata[parent, state].items():
        if child in debt.paid and not target.startswith(OWING):
            stand_in, weight = debt.paid[child]
            yield _Way(stand_in, target, p * weight)
        if weight := debt.handed(parent, state, child):
            yield _Way(debt.label(child), resumed(target), p * weight, (child, START))
        # An adverb can begin with almost any word, which would keep the phrase in every chart.
        if child and re.fullmatch(debt.crossed, child) and (state, child) != (START, "ADVP"):
            yield _Way(child, OWING + target, p, (parent, target))
        if re.fullmatch(HEAD_WORD, child):
            for (absent, after), share in automata[parent, target].items():
                if absent in debt.left_out:
                    yield _Way(child, resumed(after), p * share * debt.left_out[absent])


def _common(steps: Steps, rarest: float) -> Steps:
    return Counter({step: p for step, p in steps.items() if p >= rarest or not step[0]})


def offer(steps: Steps, debt: Debt, chance: Mapping[str, float], weight: float = 1) -> Steps:
    """For each step whose child could pay, the step with the child that does."""
    return Counter(
        {
            (debt.label(child), target): p * chance[child] * weight
            for (child, target), p in steps.items()
            if child in chance and category(child) in ("VP", "ADVP")
        }
    )
