import numpy as np
import pandas as pd
import pytest

from benchmarks import false_positives as worlds
from gardenpath.stats.model import MixedModel
from gardenpath.study.spec import Analysis

SURPRISAL = Analysis(predictors=["surprisal"], folds=0)


@pytest.fixture(scope="module")
def design(tmp_path_factory):
    return worlds.design(tmp_path_factory.mktemp("worlds"), readers=12)


@pytest.mark.parametrize("cause", ["last_word", "punctuation", "word_types", "slopes"])
def test_the_defaults_do_not_mistake_a_nuisance_for_surprisal(design, cause):
    """Each nuisance is five times its usual size, and a test that ignores it is fooled."""
    strong = [lambda rows, rng: 5 * getattr(worlds, cause)(rows, rng)]
    naive = SURPRISAL.model_copy(update={"baseline": ["length"], "random": "(1 | subject)"})
    ours, theirs = (
        [worlds.p_values(design, strong, n, tests)[0]["surprisal"] for n in range(3)]
        for tests in (SURPRISAL, naive)
    )
    assert min(theirs) < 0.001 < 0.05 < np.median(ours)


def test_the_defaults_find_an_effect_of_two_percent_a_bit(design):
    real = [lambda rows, _: 0.02 * rows["surprisal"]]
    assert worlds.p_values(design, real, 1, SURPRISAL)[0]["surprisal"] < 0.01


def test_readers_slopes_are_on_the_part_that_the_baseline_leaves(run_study):
    fit = run_study("[analysis]\npredictors = ['surprisal']\nfolds = 0").fits["surprisal"]
    with_slope = fit.design.data.corrwith(
        fit.design.data["unexplained_surprisal"], numeric_only=True
    )
    assert with_slope["log_frequency"] == pytest.approx(0, abs=1e-8)
    assert with_slope["surprisal"] > 0.1


def test_a_blank_condition_does_not_pool_the_other_items_words(run_study, stimuli, simulated):
    def blanked(table):
        table = table[(table["item"] != "nz1") | (table["condition"] == "ambiguous")]
        return table.assign(condition=table["condition"].mask(table["item"] == "nz1"))

    text = "[analysis]\npredictors = ['flip']\nfolds = 0"
    results = run_study(text, blanked(simulated), blanked(stimuli))
    used = results.data.loc[results.fits["baseline"].design.data.index]
    words = len(used.drop_duplicates(["item", "condition", "position"]))
    assert len(results.fits["baseline"].random_effects["word_token"]) == words


def test_delta_is_tested_on_a_log_scale_over_the_number_of_interpretations(run_study):
    fits = run_study("[analysis]\npredictors = ['delta']\nfolds = 0").fits
    terms = pd.Series(fits["log1p(delta)"].params.index)
    assert terms.str.fullmatch(r"log1p\((delta|n_interpretations)(_lag\d)?\)").sum() == 6


def test_a_level_that_one_item_has_does_not_stop_the_held_out_test(run_study, stimuli):
    kinds = stimuli["item"].map({"nz1": "rare", "nz2": "a", "nz3": "a"}).fillna("b")
    text = "[analysis]\nbaseline = ['length', 'kind']\npredictors = ['flip']\nfolds = 3"
    table = run_study(text, sentences=stimuli.assign(kind=kinds)).tables["held-out-predictors"]
    assert table["gain"].notna().all()


def test_a_fit_that_starts_from_the_baseline_reaches_the_same_likelihood(run_study):
    warm = run_study("[analysis]\npredictors = ['surprisal']\nfolds = 0").fits["surprisal"]
    assert warm.llf == pytest.approx(MixedModel(warm.design, ml=True).fit().llf, abs=0.01)


def test_the_rare_words_of_a_large_vocabulary_share_one_random_effect(run_study, monkeypatch):
    monkeypatch.setattr("gardenpath.reading.landmarks.MOST_FORMS", 10)
    results = run_study("[analysis]\npredictors = ['flip']\nfolds = 0")
    effects, rows = results.fits["baseline"].random_effects, results.data
    assert "word_form" not in effects
    assert len(effects["common_form"]) <= 11 and len(effects["previous_form"]) <= 11
    assert (rows["common_form"] == rows["word_form"])[rows["word"] == "the"].all()
