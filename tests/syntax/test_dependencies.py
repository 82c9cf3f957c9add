"""What one word of the bundled grammar requires of a distant one."""

import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.english.relations import Relation
from gardenpath.syntax.parser import Sentence, load_parser, parse


def last_word(sentence):
    return gp.predict([sentence], predictors="surprisal")["surprisal"].iloc[-1]


def test_surprisal_prefers_the_grammatical_member_of_each_kind_of_pair(root):
    words = gp.predict(root / "stimuli/minimal-pairs.csv", predictors="surprisal")
    critical = words[words["region"] == "critical"]
    bits = critical.groupby(["condition", "kind", "item"])["surprisal"].sum()
    right = (bits["ungrammatical"] - bits["grammatical"] > 0.01).groupby("kind").sum()
    assert len(right) == 10
    assert right.min() >= 10


@pytest.mark.parametrize(
    ("licensed", "unlicensed"),
    [
        ("The boys near the girl hurt themselves", "The boy near the girls hurt themselves"),
        ("The boy that the girls met hurt himself", "The boys that the girl met hurt himself"),
        ("They said that he had hurt himself", "He said that they had hurt himself"),
        ("I met the boys who hurt themselves", "I met the boy who hurt themselves"),
        ("No boy that the girls met has ever", "The boy that no girls met has ever"),
        ("She did not buy any", "She did buy any"),
        ("What she did was destroy", "What she bought was destroy"),
        ("I know who she thought had", "I know that she thought had"),
    ],
)
def test_a_word_is_expected_only_where_its_licenser_commands_it(licensed, unlicensed):
    assert last_word(unlicensed) > last_word(licensed) + 2


@pytest.mark.parametrize(
    ("sentence", "site", "filler"),
    [
        ("I know what she said that the boy destroyed .", "destroyed", "what"),
        ("I met the man that she gave the book to .", "to", "man"),
        ("I met the man that she took a picture of .", "of", "man"),
        ("What she did was leave .", "did", "What"),
    ],
)
def test_a_filler_is_linked_to_its_gap_and_to_nothing_else(sentence, site, filler):
    words = sentence.split()
    found = pd.DataFrame(parse(load_parser(), [Sentence(tuple(words), "")], True).found)
    found = found[(found["relation"] == Relation.FILLER) & (found["now"] == len(words) - 1)]
    links = found.groupby(["pivot", "other"])["p"].sum()
    assert [(words[a], words[b]) for a, b in links[links > 0.5].index] == [(site, filler)]


def test_a_verb_of_the_wrong_number_is_a_surprise_but_changes_no_reading():
    start = "When the bell rings, the"
    agreeing, clashing = (
        gp.predict([f"{start} {noun} leaves the room."]) for noun in ("pupil", "pupils")
    )
    assert clashing["surprisal"].iloc[6] > agreeing["surprisal"].iloc[6] + 3
    assert not clashing["flip"].any()
