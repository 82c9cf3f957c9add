import numpy as np
import pandas as pd
import pytest

import gardenpath as gp


def regions(sentences, names=""):
    table = pd.DataFrame({"sentence": sentences, "regions": names})
    return gp.predict(table, by="region", predictors="length")["region"].tolist()


@pytest.mark.parametrize("gap", ["| |", "||", "/ /"])
def test_an_empty_region_keeps_the_later_ones_numbers(gap):
    assert regions(["A | b | c", f"A {gap} c", "| b | c"]) == [1, 2, 3, 1, 3, 2, 3]


@pytest.mark.parametrize("names", ["x | y | z", "x | | z", "x / z"])
def test_an_empty_region_may_be_named_or_not(names):
    assert regions(["A | | c"], names) == ["x", "z"]


def test_bars_around_every_sentence_are_no_regions():
    assert regions(["| A | b |", "| C | d |"]) == [1, 2, 1, 2]


def test_names_that_fit_neither_way_are_refused():
    with pytest.raises(gp.InputError, match="has 2 regions, but the column 'regions' names 4"):
        regions(["A | | c"], "w | x | y | z")


def test_detached_marks_cost_what_attached_ones_do():
    apart, together = (
        gp.predict([text])[["surprisal", "bigram_surprisal"]].to_numpy()
        for text in (
            "The girls ' aunt , who \u2019s old , did n't see the boy 's dog .",
            "The girls' aunt, who's old, didn't see the boy's dog.",
        )
    )
    assert np.add.reduceat(apart, [0, 1, 3, 5, 7, 9, 11, 12, 13, 15]) == pytest.approx(together)


@pytest.mark.parametrize(
    "title", ["The Horse Raced Past The Barn Fell.", "The Horse Raced past the Barn Fell."]
)
def test_title_case_keeps_the_garden_path(title):
    words, plain = gp.predict([title]), gp.predict([title.capitalize()])
    assert words["flip"].tolist() == plain["flip"].tolist()
    assert words["surprisal"].to_numpy() == pytest.approx(plain["surprisal"].to_numpy(), abs=0.5)


def test_a_string_with_no_analysis_is_marked_from_where_it_fails():
    words = gp.predict(["The dog saw the , the", "The dog barked."])
    assert words["no_analysis"].tolist() == [0, 0, 0, 0, 1, 1, 0, 0, 0]
