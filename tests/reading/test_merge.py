import numpy as np
import pandas as pd
import pytest

import gardenpath as gp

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
