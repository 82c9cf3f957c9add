import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.reading.answers import error_rates
from gardenpath.reading.cleaning import Cleaning, clean, with_transforms
from gardenpath.reading.design import design_flaws
from gardenpath.reading.sentences import as_stimuli
from gardenpath.reading.spillover import with_lags


def times(words=("The", "dog", "will", "bark"), **columns):
    rows = {"subject": "s", "item": 1, "condition": "a", "position": range(1, len(words) + 1)}
    return pd.DataFrame(
        rows | {"word": words, "rt": 100.0 * np.arange(1, len(words) + 1)} | columns
    )


def kept(table, **rules):
    return (clean(table, Cleaning(**rules))["excluded"] == "").tolist()


def test_lags_do_not_cross_sentences():
    lagged = with_lags(pd.DataFrame({"position": [1, 2, 1, 2], "x": [5, 6, 7, 8]}), ["x"], 1)
    assert lagged["x_lag1"].fillna(0).tolist() == [0, 5, 0, 7]


def test_each_row_gets_the_first_rule_that_it_fails():
    table = pd.concat(
        [
            times(rt=[-5, 95_000, None, 300], correct=1),
            times(subject="t", correct=0)[:1],
            times(condition="Practice", correct=1)[:1],
        ]
    )
    assert clean(table, Cleaning(min_accuracy=0.5))["excluded"].tolist() == [
        "faster than 100 ms",
        "slower than 3000 ms",
        "no time recorded",
        "",
        "reader's accuracy below 50%",
        "removed as practice*",
    ]


def test_winsorising_moves_an_outlier_to_the_bound():
    table = times(list("abcdef"), rt=[200, 210, 190, 205, 195, 900])
    bound = table["rt"].mean() + 2 * table["rt"].std()
    assert clean(table, Cleaning(sd=2, sd_action="winsorise"))["rt"].iloc[-1] == pytest.approx(
        bound
    )
    assert (clean(table, Cleaning(sd=2))["excluded"] != "").tolist() == [False] * 5 + [True]


def test_residual_times_remove_each_readers_own_length_effect():
    table = pd.concat(
        [times(length=[1, 2, 3, 4]), times(subject="t", length=[4, 3, 2, 1])], ignore_index=True
    )
    assert with_transforms(table.assign(excluded=""))["residual_rt"].to_numpy() == pytest.approx(0)


def test_design_faults_are_found():
    stimuli = as_stimuli(
        pd.DataFrame({"item": 1, "condition": ["a", "b"], "sentence": ["x / y", "x y"]})
    )
    table = pd.concat([times(subject=s) for s in "pqrs"] + [times(condition="b")])
    flaws = {flaw.name: flaw for flaw in design_flaws(table, stimuli)}
    findings = " ".join(flaw.text for flaw in flaws.values())
    assert "do not line up" in findings
    assert "more than once in 1 case" in findings
    assert flaws["repeats"].cases["subject"].tolist() == ["s"]
    assert "unbalanced" in findings


def test_within_subject_intervals_ignore_differences_between_readers():
    table = pd.concat(
        [
            times(["w"], subject=s, condition=c, rt=base + gap * (c == "b"))
            for s, base, gap in [(1, 200, 10), (2, 900, 20), (3, 500, 30)]
            for c in "ab"
        ]
    )
    found = gp.profile(table)
    # With two conditions the interval is the paired difference's, over the square root of two.
    assert (found["upper"] - found["rt"]).to_numpy() == pytest.approx(
        4.302653 * 10 / np.sqrt(3) / np.sqrt(2)
    )


@pytest.mark.parametrize(
    ("label", "stays"),
    [("practiced", True), ("Practised_new", True), ("practice", False), ("Practice2", False)],
)
def test_practiced_is_not_practice(label, stays):
    assert kept(times(["w"], condition=label)) == [stays]
    assert kept(times(["w"], item=label), remove=["practice*"]) == [stays]


def test_a_condition_named_practice_stays_only_if_it_rotates_with_the_others():
    rotated = [times(["w"], condition="practice"), times(["w"], subject="t", condition="none")]
    assert kept(pd.concat(rotated)) == [True, True]
    assert kept(pd.concat([times(["w"], condition="practice"), times(["w"])])) == [False, True]


@pytest.mark.parametrize("codes", [(1, 0), (1, -1), (True, False), ("correct", "incorrect")])
def test_a_wrong_answer_excludes_its_trial_however_it_is_coded(codes):
    table = pd.concat([times(["a", "b"], item=n, correct=[None, c]) for n, c in enumerate(codes)])
    assert kept(table, correct_only=True) == [True, True, False, False]


def test_answers_coded_1_and_2_are_refused():
    table = pd.concat([times(["w"], item=code, correct=code) for code in (1, 2)])
    with pytest.raises(gp.InputError, match="Code them as 1 and 0"):
        kept(table, correct_only=True)


def test_a_phrase_may_take_longer_than_a_word():
    table = times(["one", "two words"], rt=[3500, 3500])
    assert kept(table) == [False, True]
    assert kept(table, max_rt=3000) == [False, False]


@pytest.mark.parametrize("column", ["maze_correct", "correct", "word_acc"])
def test_a_maze_loses_wrong_choices_and_unseen_words_are_no_errors(column):
    table = pd.concat(
        [
            times(rt=[4000, 700, None, None], **{column: [1, 0, 0, 0]}),
            times(subject="t", rt=[600, 700, 800, 6000], **{column: 1}),
        ],
        ignore_index=True,
    )
    assert clean(table, Cleaning())["excluded"].tolist() == [
        *["", "wrong choice in the maze", "never shown in the maze", "never shown in the maze"],
        *["", "", "", "slower than 5000 ms"],
    ]
    rates = error_rates(table, column)
    assert rates["shown"].tolist() == [2, 2, 1, 1]
    assert rates["error_rate"].tolist() == [0, 0.5, 0, 0]


def test_a_skipped_word_has_no_duration_and_each_measure_has_its_own_bounds():
    table = times(
        first_fixation=[0, 90, 1200, 200], total=[300, 90, 1200, 0], skipped=[1, 0, 0, 1]
    ).drop(columns="rt")
    cleaned = gp.clean(table)
    assert cleaned["excluded_first_fixation"].tolist() == [
        *["skipped", "", "slower than 1000 ms", "skipped"]
    ]
    assert cleaned["total"].fillna(-1).tolist() == [300, 90, 1200, -1]
    assert cleaned["skipped"].tolist() == [1, 0, 0, 1]


def test_cleaning_again_starts_from_the_raw_times():
    twice = gp.clean(gp.clean(times(), min_rt=250), min_rt=150)
    assert twice["rt"].fillna(0).tolist() == [0, 200, 300, 400]


def test_spillover_goes_by_position_whatever_rows_are_there():
    table = pd.concat([times(bits=[5, 6, 7, 8]), times(subject="t", rt=9.0, bits=[5, 6, 7, 8])])
    lagged = gp.spillover(table.iloc[[3, 2, 0, 5, 4]], ["bits", "rt"], 1).fillna(0)
    assert lagged["bits_lag1"].tolist() == [7, 6, 0, 5, 0]
    assert lagged["rt_lag1"].tolist() == [300, 0, 0, 9, 0]
