import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.reading.cleaning import Cleaning, clean, with_transforms
from gardenpath.reading.design import design_findings
from gardenpath.reading.sentences import as_stimuli
from gardenpath.reading.spillover import with_lags

STIMULI = pd.DataFrame(
    {
        "item": ["01"],
        "condition": ["a"],
        "sentence": ["The dog / didn't bark."],
        "regions": ["np / vp"],
    }
)
BITS = gp.predict(STIMULI, predictors="surprisal")["surprisal"].to_numpy()


def times(words=("The", "dog", "didn\u2019t", "bark"), **columns):
    rows = {
        "subject": "s",
        "item": 1,
        "condition": "a",
        "position": range(1, len(words) + 1),
        "word": words,
    }
    return pd.DataFrame(rows | {"rt": 100.0 * np.arange(1, len(words) + 1)} | columns)


def merge(table, **options):
    return gp.merge(table, STIMULI, predictors="surprisal", **options)


def test_every_row_is_kept_in_its_order(caplog):
    merged = merge(pd.concat([times()[::-1], times(item="filler")]))
    assert merged["surprisal"][:4].tolist() == BITS[::-1].tolist()
    assert merged["surprisal"][4:].isna().sum() == 4
    assert "lack item filler" in caplog.text


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (times(["The", "cat"]), r"row 2: word 2 of item 1 \(a\) is 'cat', but 'dog'"),
        (times(position=[1, 2, 3, 9]), "no position 9"),
        (times(condition="b"), r"item 1 \(b\) is not in"),
        (times(["The cat", "didn't bark."]), "'The cat' is not the next part"),
        (times(rt=["1", "2", "slow", "4"]), "row 3: rt is 'slow'"),
    ],
)
def test_the_first_disagreement_is_named(table, message):
    with pytest.raises(gp.InputError, match=message):
        merge(table)


def test_a_regions_time_is_its_words_sum_and_missing_if_one_is():
    merged = merge(pd.concat([times(), times(subject="t")[:3]]), by="region")
    assert merged["region"].tolist() == ["np", "vp"] * 2
    assert merged["rt"].fillna(0).tolist() == [300, 700, 300, 0]


def test_a_phrase_gets_its_words_predictors():
    merged = merge(times(["The", "dog didn't", "bark."]))
    assert merged["surprisal"].tolist() == pytest.approx([BITS[0], BITS[1:3].sum(), BITS[3]])


def test_eye_movements_by_region_merge_on_its_name():
    table = pd.DataFrame({"item": [1], "region": ["vp"], "first_pass": [250], "total": [400]})
    merged = merge(table, columns={"rt": "first_pass"})
    assert merged[["rt", "total", "surprisal"]].iloc[0].tolist() == pytest.approx(
        [250, 400, BITS[2:].sum()]
    )


def test_a_users_column_of_the_same_name_is_not_lost():
    assert merge(times(surprisal=1.5))["surprisal_original"].tolist() == [1.5] * 4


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
    findings = " ".join(design_findings(table, stimuli))
    assert "do not line up" in findings
    assert "s saw 1" in findings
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
