import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.reading.simulate import simulate_fixations


@pytest.fixture(scope="module")
def maze(root, stimuli):
    """Simulated times of 900 ms, with no noise or spillover. A predicted ms is worth 3 in the
    fillers, and 2 in the items."""
    sentences = (root / "stimuli/plain.txt").read_text().splitlines()[:8]
    fillers = pd.DataFrame({"item": range(101, 109), "condition": "filler", "sentence": sentences})
    everything = pd.concat([stimuli[list(fillers)], fillers])
    words = gp.predict(everything, predictors="immediate_ms")
    slope = 2 + (words["condition"] == "filler")
    words["rt"] = 900 + slope * (words["immediate_ms"] - 340)
    times = words[["item", "condition", "position", "word", "rt"]]
    return pd.concat([times.assign(subject=n) for n in (1, 2)]), everything


@pytest.mark.parametrize("listed", [True, False])
def test_fillers_set_the_scale_even_if_removed_or_not_among_the_stimuli(run_study, maze, listed):
    times, sentences = maze
    rules = "[cleaning]\ntask = 'maze'\n" + ("remove = ['filler*']" if listed else "")
    study = run_study(rules, times, sentences if listed else sentences.head(12))
    items = study.data[study.data["condition"] != "filler"]
    expected = 900 + 3 * (items["immediate_ms"] - 340)
    assert items["rescaled_ms"].tolist() == pytest.approx(expected.tolist())
    assert study.tables["means"]["predicted_ms"].min() > 700
    methods = (study.report.parent / "methods.txt").read_text()
    assert "rescaled on the 8 fillers" in methods and "became 3.00 ms" in methods


def test_a_study_may_keep_the_models_own_milliseconds(run_study, maze):
    study = run_study("[analysis]\npredictors = []\nrescale = false", *maze)
    assert "rescaled_ms" not in study.data
    assert study.tables["means"]["predicted_ms"].min() < 400
    assert "were not rescaled" in study.report.read_text()


def test_each_duration_of_a_region_has_its_own_scale(run_study, stimuli):
    times = simulate_fixations(gp.predict(stimuli, predictors="predicted_ms"), 8, seed=2)
    text = "[measures]\nfirst_fixation = {}\ntotal = {}\nskipped = {}\n"
    study = run_study(text + "[analysis]\npredictors = []\nby = 'region'", times)
    assert study.tables["rescaling"]["measure"].tolist() == ["first_fixation", "total"]
    means = study.tables["means"].groupby("measure")[["mean", "predicted_ms"]].mean()
    assert means["predicted_ms"].isna().tolist() == [False, True, False]
    assert (means["predicted_ms"] / means["mean"]).dropna().between(0.9, 1.1).all()


def test_without_spillover_a_garden_path_costs_as_much_but_all_at_its_word():
    sentence = "While the man hunted the deer ran into the dark woods near the old farm."
    words = gp.predict([sentence, sentence.replace("hunted", "hunted,")])
    harder, easier = (rows.set_index("position") for _, rows in words.groupby("item"))
    spread, at_once = (harder[name] - easier[name] for name in ("predicted_ms", "immediate_ms"))
    assert at_once.sum() == pytest.approx(spread.sum(), abs=1)
    assert at_once[7] > 1.5 * spread[7] and at_once[8] < spread[8] / 3
