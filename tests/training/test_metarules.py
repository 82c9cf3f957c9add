from collections import Counter

import pytest

from gardenpath.training.automata import minimal, normalised
from gardenpath.training.metarules import Debt, derive

STOPS = Counter({("", "end"): 1.0})
GRAMMAR = {
    ("VP", "start"): Counter(
        {
            ("V:object", "verb"): 0.5,
            ("V:prepositional", "before"): 0.3,
            ("V:intransitive", "done"): 0.2,
        }
    ),
    ("VP", "verb"): Counter({("NP", "done"): 1.0}),
    ("VP", "before"): Counter({("PP", "done"): 1.0}),
    ("VP", "done"): STOPS,
    ("PP", "start"): Counter({("IN", "preposition"): 1.0}),
    ("PP", "preposition"): Counter({("NP", "done"): 0.8, ("S", "done"): 0.2}),
    ("PP", "done"): STOPS,
}


def test_a_phrase_with_a_gap_is_the_plain_one_given_that_it_has_a_noun_to_lose():
    gap = Debt("/NP", (("VP", "PP", 0.5),), crossed=r"V:\w+", left_out={"NP": 1})
    derived, chance = derive(GRAMMAR, gap)
    through_a_preposition = 0.3 * 0.5 * 0.8
    assert chance == pytest.approx({"PP": 0.8, "VP": 0.5 + through_a_preposition})
    assert normalised(derived)["VP/NP", "start"] == pytest.approx(
        {
            ("V:object", "done"): 0.5 / chance["VP"],
            ("V:prepositional", "owing before"): through_a_preposition / chance["VP"],
        }
    )
    assert list(derived["VP/NP", "owing before"]) == [("PP/NP", "done")]


def test_states_with_the_same_future_become_one():
    smaller = minimal(
        {
            ("NP", "start"): Counter({("DT", "a"): 1, ("DT", "b"): 2, ("JJ", "b"): 1}),
            ("NP", "a"): Counter({("NN", "c"): 5}),
            ("NP", "b"): Counter({("NN", "d"): 2}),
            ("NP", "c"): STOPS,
            ("NP", "d"): STOPS,
        }
    )
    assert smaller == {
        ("NP", "start"): {("DT", "a"): 0.75, ("JJ", "a"): 0.25},
        ("NP", "a"): {("NN", "c"): 1},
        ("NP", "c"): STOPS,
    }
