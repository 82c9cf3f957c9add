import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.predictors.controls import is_control
from gardenpath.predictors.lexical import zipf

HUNTED = [
    "While the man hunted the deer / ran / off.",
    "While the man hunted, the deer / ran / off.",
]


def pair(*conditions):
    return pd.DataFrame({"item": 1, "condition": conditions, "sentence": HUNTED})


@pytest.mark.parametrize(
    ("names", "control"),
    [
        ("no_comma NoComma nocomma -comma comma_absent without-that NPZ_AMB agent_reduced", False),
        ("comma +comma that NPZ_UAMB Unambiguous agent_unreduced control", True),
        ("ungrammatical unexpected a hard not_ambiguous command", None),
    ],
)
def test_a_conditions_name_says_whether_it_is_a_control_or_says_nothing(names, control):
    assert {is_control(name) for name in names.split()} == {control}


def test_no_comma_is_the_ambiguous_condition():
    assert gp.check(pair("no_comma", "comma"), region="2").empty
    swapped = gp.check(pair("comma", "no_comma"), region="2")
    assert swapped["check"].tolist() == ["ambiguous control", "no garden path"]


def test_names_that_settle_nothing_get_one_question():
    (row,) = gp.check(pair("a", "b"), region="2").itertuples()
    assert row.check == "controls unknown" and "1 of 1 in a, 0 of 1 in b" in row.finding
    assert gp.check(pair("a", "b"), region="2", controls=["b"]).empty


def test_a_word_is_named_once_however_many_sentences_have_it():
    found = gp.check([f"{who} ate the zorblax." for who in ("She", "He", "The boy")])
    assert found.query("check == 'back-off'")[["item", "word"]].values.tolist() == [
        ["1, 2, 3", "zorblax"]
    ]


def test_a_suggested_word_is_matched_and_makes_a_garden_path(root):
    stimuli = pd.read_csv(root / "stimuli/reduced-relatives.csv").query("ambiguity == 'ambiguous'")
    row = next(gp.check(stimuli).query("suggestion != ''").itertuples())
    old, _, new = row.suggestion.split()[:3]
    assert abs(len(old) - len(new)) <= 1 and abs(zipf(old) - zipf(new)) <= 0.4
    weak = stimuli[(stimuli["item"] == row.item) & (stimuli["condition"] == row.condition)]
    mended = weak.assign(sentence=weak["sentence"].str.replace(old, new))
    assert "no garden path" not in gp.check(mended)["check"].tolist()
