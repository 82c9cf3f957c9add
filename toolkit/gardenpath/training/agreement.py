"""Make a relative clause's verb agree with the noun that the clause modifies.

The treebank is too small to split these rules by number and count them again. So each is copied
for either number, and its verb of the wrong number gives its probability to the right one.
"""

from collections import Counter

from gardenpath.syntax.actions import START
from gardenpath.training.automata import Automata, Steps
from gardenpath.training.noun_phrases import NUMBER

CARRIERS = ("SBAR.relative", "S.subjectless")
OTHER_NUMBER = {"sg": "pl", "pl": "sg"}


def with_agreement(automata: Automata) -> Automata:
    copies: Automata = {}
    for (parent, state), steps in automata.items():
        for number in OTHER_NUMBER:
            if parent in CARRIERS:
                copies[f"{parent}.{number}", state] = _agreeing(steps, number, "")
            elif _is_noun_phrase(parent) and state != START:
                copies[parent, f"{state} {number}"] = _agreeing(steps, number, f" {number}")
        if _is_noun_phrase(parent) and state == START:
            copies[parent, state] = Counter(
                {
                    (child, f"{target} {NUMBER[child]}" if child in NUMBER else target): count
                    for (child, target), count in steps.items()
                }
            )
    return automata | copies


def _is_noun_phrase(label: str) -> bool:
    return label.partition(".")[0] == "NP"


def _agreeing(steps: Steps, number: str, memory: str) -> Steps:
    """`memory` marks the states that go on knowing the number. A conjunction ends that."""
    found: Steps = Counter()
    for (child, target), count in steps.items():
        if child in CARRIERS:
            child = f"{child}.{number}"
        elif child == f"VP.{OTHER_NUMBER[number]}":
            child = f"VP.{number}"
        forgets = not child or child.startswith("CC")
        found[child, target if forgets else target + memory] += count
    return found
