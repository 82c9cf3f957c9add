from collections import Counter

import numpy as np
import pytest

from gardenpath.syntax.parser import Sentence, load_parser, parse

RULES = {
    "ROOT": {("S", "'.'"): 1.0},
    "S": {("NP", "VP"): 0.8, ("S", "'and'", "S"): 0.2},
    "NP": {("'the'", "'dog'"): 0.5, ("'dog'",): 0.2, ("NP", "RC"): 0.3},
    "RC": {("'that'", "VP"): 0.6, ("'that'", "S/NP"): 0.3, ("S/NP",): 0.1},
    "S/NP": {("NP", "VP/NP"): 1.0},
    "VP": {("'saw'", "NP"): 0.5, ("'saw'",): 0.1, ("'ran'",): 0.4},
    "VP/NP": {("'saw'",): 1.0},
}


def debt(parent, taken):
    """From the rules that begin with these children."""
    rests = {s[len(taken) :]: p for s, p in RULES[parent].items() if s[: len(taken)] == taken}
    child = sum(p for rest, p in rests.items() if set(rest) - {"'.'"})
    gap = sum(p for rest, p in rests.items() if "/" in "".join(rest))
    return sum(p / sum(rests.values()) >= 0.9 for p in (child, gap))


def enumerated(words):
    """Expand every stack of (parent, rule, children taken) until it has read each word."""
    stacks, found = {(("ROOT", ("S", "'.'"), 0),): 1.0}, []
    for word in words:
        read = Counter()
        while stacks:
            following = Counter()
            for (*above, (parent, side, at)), p in stacks.items():
                if at == len(side):
                    following[tuple(above)] += p
                    continue
                advanced = (*above, (parent, side, at + 1))
                if side[at] == f"'{word}'":
                    read[advanced] += p
                for below, q in RULES.get(side[at], {}).items():
                    following[*advanced, (side[at], below, 0)] += p * q
            stacks = {stack: p for stack, p in following.items() if stack and p > 1e-7}
        stacks = {stack: p / read.total() for stack, p in read.items()}
        owed = [sum(debt(parent, side[:at]) for parent, side, at in stack) for stack in stacks]
        found.append(np.dot(owed, list(stacks.values())))
    return found


def storage(sentence, grammar=None):
    return parse(load_parser(grammar), [Sentence(tuple(sentence.split()), "")], True).storage


def test_storage_equals_enumeration(write):
    lines = [f"{a} -> {' '.join(side)} [{p}]" for a in RULES for side, p in RULES[a].items()]
    sentence = "the dog that dog saw ran and dog"
    found = storage(sentence, write("g.pcfg", "\n".join(lines)))
    assert found == pytest.approx(enumerated(sentence.split()), abs=2e-3)


def test_storage_grows_from_a_subject_relative_to_an_object_relative_to_two():
    subject = storage("The baker who thanked the tailor left .")
    single = storage("The baker who the tailor thanked left .")
    double = storage("The baker who the tailor who the farmer met thanked left .")
    assert subject[3:6].max() + 0.5 < single[3:6].max() < double.max() - 1
    assert single[-1] == pytest.approx(0, abs=0.1)
