"""The items are model-written."""

import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.constants import REMEMBERED
from gardenpath.passages import Passage
from gardenpath.support.referents import candidates, discourses


@pytest.mark.parametrize(
    ("context", "phrase", "count"),
    [
        ("Two actresses were waiting.", "actress", 2),
        ("An actress came in. Then another actress did.", "actress", 2),
        ("An actress and a second actress came in.", "actress", 2),
        ("A young actress sat down. A very old actress stood.", "actress", 2),
        ("One actress sang, but the other did not.", "actress", 2),
        ("The tall actress met the short actress.", "actress", 2),
        ("He liked one of the actresses.", "actress", 2),
        ("Actresses filled the hall.", "actress", 2),
        ("A pair of well-dressed women left.", "woman", 2),
        ("There were 3 sheep in the pen.", "sheep", 2),
        ("He saw a safe with a new lock and a safe with an old lock.", "safe", 2),
        ("He saw a safe with a new lock and another with an old lock.", "safe", 2),
        ("Two young actresses came in.", "young actress", 2),
        ("Some horses ran, and other horses stood.", "horses", 2),
        ("An actress and a singer were waiting.", "actress", 1),
        ("An actress came in. The actress sat down. She was a fine actress.", "actress", 1),
        ("He meant to crack a safe. There was a safe and a strongbox.", "safe", 1),
        ("A cook and a maid saw each other.", "cook", 1),
        ("A guard watches a watch.", "watch", 1),
        ("A sheep stood in the pen.", "sheep", 1),
        ("A tall actress met a short actress.", "tall actress", 1),
        ("Two actresses came in.", "other actress", 1),
        ("Two actresses came in.", "actresses", 1),
        ("Two singers were waiting.", "actress", 0),
        ("No actresses came.", "actress", 0),
        ("She bought two horse blankets.", "horse", 0),
        ("Two actresses came." + " It rained." * REMEMBERED, "actress", 0),
    ],
)
def test_the_candidates_for_a_definite_noun_are_counted(context, phrase, count):
    (discourse,) = discourses([Passage(tuple(context.split()), ("The",), "")])
    *modifiers, noun = phrase.split()
    assert candidates(discourse, noun, modifiers) == count


def posterior(prefix, interpretation, context):
    rows = gp.explain(prefix, shown=0, context=context)
    last = rows[rows["pivot_position"] == len(prefix.split())]
    return last.loc[last["interpretation"].str.startswith(interpretation), "posterior"].sum()


@pytest.mark.parametrize(
    ("prefix", "modifier"),
    [
        ("The boy pushed", "passive"),
        ("The boy quickly pushed", "passive"),
        ("The guard hit the boy with", "attaches to 'boy'"),
        ("The teacher told the boy that", "attaches to 'boy'"),
    ],
)
def test_two_referents_favour_a_modifier_and_one_does_not(prefix, modifier):
    two, unrelated, none, one = (
        posterior(prefix, modifier, context)
        for context in ("Two boys came.", "Two girls came.", None, "A boy came.")
    )
    assert two > unrelated == none >= one
    assert two / (1 - two) > 3 * one / (1 - one)


@pytest.mark.parametrize("sentence", ["A boy pushed into it fell.", "I met the boy, who fell."])
def test_an_indefinite_or_a_comma_leaves_nothing_to_narrow_down(sentence):
    stimuli = pd.DataFrame({"context": ["Two boys came.", ""], "sentence": sentence})
    after, alone = (rows["p_preferred"].tolist() for _, rows in gp.predict(stimuli).groupby("item"))
    assert after == alone


def test_candidates_count_for_a_noun_that_is_mostly_an_adjective():
    two, none = (
        posterior("He opened the safe with", "attaches to 'safe'", context)
        for context in ("He found two safes.", None)
    )
    assert two > none


def test_two_referents_weaken_a_garden_path():
    stimuli = pd.DataFrame(
        {
            "context": ["A nurse and a porter were on duty.", "Two nurses were on duty."],
            "sentence": "The nurse called / by the surgeon hurried / down the hall.",
        }
    )
    regions = gp.predict(stimuli).query("region == 2").groupby("item")
    one, two = regions[["flip", "kl", "predicted_ms"]].sum().to_numpy()
    assert (two < one).all()
    found = gp.check(stimuli.assign(condition=["ambiguous", "control"]), region="2")
    assert not found["check"].isin(["no garden path", "ambiguous control"]).any()
