"""Which rows a model gets."""

import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.errors import InputError
from gardenpath.study import dataset


def model(formula, family="gaussian", more=""):
    return f"[[models]]\nname = 'm'\nformula = '{formula}'\nfamily = '{family}'\n{more}\n"


@pytest.mark.parametrize("name", ["correct", "accuracy", "got_it"])
def test_an_answer_counts_once_a_trial_whatever_its_name_or_times(run_study, simulated, name):
    times = simulated.assign(**{name: simulated["correct"]})
    times.loc[times["trial"] == 1, "rt"] = 20
    formula = f"{name} ~ condition + (1 | subject)"
    results = run_study("[cleaning]\ncorrect_only = true\n" + model(formula, "binomial"), times)
    right = gp.fit(times.drop_duplicates(["subject", "item"]), formula, family="binomial")
    assert results.fits["model m"].nobs == 48
    assert results.fits["model m"].bse.tolist() == pytest.approx(right.bse.tolist(), rel=1e-3)
    assert f"the chance that {name} is 1" in " ".join(results.findings)


def test_an_answer_is_not_regressed_on_an_arbitrary_word(run_study):
    with pytest.raises(gp.InputError, match="one value for each trial, but 'length' varies"):
        run_study(model("correct ~ length", "binomial"))
    one_word = model("correct ~ length", "binomial", "where = { position = 3 }")
    assert run_study(one_word).fits["model m"].nobs == 48


def test_skipped_words_stay_in_a_model_of_skipping_and_have_no_duration(run_study, simulated):
    looked = np.random.default_rng(0).random(len(simulated)) < 0.7
    times = simulated.assign(looked=1 * looked, rt=simulated["rt"] * looked)
    times["second_look"] = times["rt"] / 2
    durations = "[[models]]\nname = 'd'\nformula = 'second_look ~ length'"
    fits = run_study(model("looked ~ length", "binomial") + durations, times).fits
    assert (fits["model m"].nobs, fits["model d"].nobs) == (len(times), looked.sum())


def test_a_mazes_errors_stay_in_a_model_of_errors(run_study, simulated):
    times = simulated.assign(maze_correct=1.0)
    failed = times["correct"] == 0
    times.loc[failed & (times["position"] >= 4), "maze_correct"] = 0
    times.loc[unseen := failed & (times["position"] > 4), "rt"] = np.nan
    results = run_study(model("maze_correct ~ length", "binomial"), times)
    assert results.fits["model m"].nobs == (~unseen).sum()
    errors = results.tables["error-rates"].groupby("position")["errors"].sum()
    assert errors[4] == errors.sum() == (failed & (times["position"] == 4)).sum()


def test_one_empty_cell_loses_its_row_and_not_its_term(run_study, simulated):
    times = simulated.assign(cloze=np.random.default_rng(0).random(len(simulated)))
    times.loc[5, "cloze"] = np.nan
    text = "[analysis]\nbaseline = ['length', 'cloze']\npredictors = ['cloze', 'flip']\nfolds = 0"
    results = run_study(text, times)
    assert "cloze" in results.fits["flip"].params
    assert results.tables["analysed"].set_index("step")["count"]["no value of cloze"] == 1
    assert "cloze is determined by the baseline, so it is not tested." in results.findings


def test_words_with_no_analysis_are_counted_and_kept_out_with_their_lags(run_study, monkeypatch):
    def predict(*arguments, **options):
        words = gp.predict(*arguments, **options)
        lost = (words["item"] == "nz1") & (words["position"] == 5)
        return words.assign(no_analysis=1 * lost, surprisal=words["surprisal"].mask(lost, 88))

    monkeypatch.setattr(dataset, "predict", predict)
    own = model("rt ~ surprisal_lag1") + "[[models]]\nname = 'all'\nformula = 'rt ~ length'"
    results = run_study(f"[analysis]\npredictors = ['surprisal']\nfolds = 0\n{own}")
    for name in ("surprisal", "model m"):
        assert results.fits[name].design.data.filter(like="surprisal").max(axis=None) < 88
    assert results.fits["model all"].nobs == (results.data["excluded"] == "").sum()
    assert any("the grammar has no analysis (24)" in finding for finding in results.findings)


def test_a_regions_measures_come_from_its_fixated_words(run_study, stimuli):
    words = gp.predict(stimuli[:2], predictors="length")[["item", "condition", "position", "word"]]
    times = words.assign(subject=words["condition"], first_fixation=200.0 + words["position"])
    times.loc[times["position"].isin([1, 4]), "first_fixation"] = 0
    times = times.assign(
        total=2 * times["first_fixation"], skipped=1 * (times["first_fixation"] == 0)
    )
    text = "[measures]\nfirst_fixation = {}\ntotal = {}\nskipped = {}\n"
    regions = run_study(text + "[analysis]\nby = 'region'\npredictors = []", times).data[:2]
    assert regions["text"].tolist() == ["While the cook", "stirred"]
    assert regions["first_fixation"].fillna(0).tolist() == [202, 0]
    assert regions["total"].fillna(0).tolist() == [404 + 406, 0]
    assert regions["skipped"].tolist() == [0, 1]
    assert regions["excluded_total"].tolist() == ["", "skipped"]


def test_a_notebook_gets_the_studys_numbers(run_study, simulated, stimuli):
    times = simulated.assign(rt=simulated["rt"].mask(simulated.index % 19 == 0, 9000))
    merged = gp.merge(times, stimuli)
    assert gp.profile(merged)["rt"].tolist() == pytest.approx(
        run_study(times=times).tables["means"]["rt"].tolist()
    )
    formula = "residual_rt ~ surprisal + surprisal_lag2 + (1 | subject)"
    study = run_study("[cleaning]\nsd = 2\n" + model(formula), times).fits["model m"]
    own = gp.fit(gp.spillover(gp.clean(merged, "s.toml"), "surprisal"), formula)
    pd.testing.assert_series_equal(own.params, study.params, atol=1e-6)


@pytest.mark.parametrize("between", ["'load'", "{ load = ['low', 'high'] }"])
def test_simulated_readers_have_one_level_of_a_factor_between_them(run_study, stimuli, between):
    if between == "'load'":
        stimuli = stimuli.merge(pd.DataFrame({"load": ["low", "high"]}), "cross")
        stimuli["condition"] += "_" + stimuli["load"]
    study = run_study(f"simulate = 8\nbetween = {between}\nreading_times = []", sentences=stimuli)
    assert (study.data.groupby("subject")["load"].nunique() == 1).all()
    readers = study.data.groupby(["item", "condition", "load"])["subject"].nunique()
    assert readers.tolist() == [2] * 24
    assert not any("unusual numbers" in finding for finding in study.findings)


def test_an_unknown_factor_is_answered_with_the_users_own_columns(run_study, stimuli):
    model = "[[models]]\nname = 'm'\nformula = '~ zzz + (1 | subject)'"
    with pytest.raises(gp.InputError, match="model 'm': the formula names 'zzz'.* attractor, "):
        run_study(model, sentences=stimuli.assign(attractor="plural"))


def test_a_restricted_study_does_not_list_its_contexts(run_study, stimuli):
    model = "restricted = true\n[[models]]\nname = 'm'\nformula = '~ context'"
    contexts = ["It had rained all day.", "The sun was out."] * 6
    with pytest.raises(gp.InputError, match="values of 'context'"):
        run_study(model, sentences=stimuli.assign(context=contexts))


def test_fillers_numbered_from_one_are_not_taken_for_the_items(write, tmp_path):
    write("items.csv", "item,condition,sentence\n1,a,The dog barked.\n1,b,The dogs barked.\n")
    write("fillers.txt", "It rained all day.\n")
    study = write("s.toml", "[data]\nstimuli = ['items.csv', 'fillers.txt']\nsimulate = 4")
    with pytest.raises(InputError, match=r"fillers\.txt: item 1 is also in another file"):
        gp.run(study, output=tmp_path / "out")


def test_a_factor_called_interference_is_not_replaced_by_the_predictor(
    run_study, stimuli, simulated
):
    mine = stimuli.rename(columns={"ambiguity": "interference"})
    assert gp.predict(mine.head(2))["interference"].iloc[0] == "ambiguous"
    assert gp.predict(mine.head(2), predictors="interference")["interference"].iloc[0] == 0
    times = simulated.head(20).assign(storage="high")
    assert set(gp.merge(times, stimuli)["storage"]) == {"high"}
    text = model("log(rt) ~ interference + (1 | subject)")
    (fit,) = run_study(text, sentences=mine).fits.values()
    assert fit.params.index[1] == "interferenceunambiguous"


def test_a_formula_that_could_mean_a_factor_or_a_predictor_is_refused(run_study, stimuli):
    mine = stimuli.rename(columns={"ambiguity": "difficulty"})
    with pytest.raises(InputError, match="write difficulty_original"):
        run_study(model("log(rt) ~ difficulty + (1 | subject)"), sentences=mine)
    fits = run_study(model("log(rt) ~ difficulty_original + (1 | subject)"), sentences=mine).fits
    assert [len(fit.params) for fit in fits.values()] == [2]
