import json
import sys

import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.stats.bayes import diagnostics

SHORT = {"bayes": True, "chains": 2, "draws": 20}


def test_with_weak_priors_the_posterior_is_close_to_the_reml_fit(times, trials):
    classical = gp.fit(trials, times.formula)
    assert ((times.params - classical.params).abs() < 0.25 * classical.bse).all()
    assert times.bse.to_numpy() == pytest.approx(classical.bse.to_numpy(), rel=0.15)
    for name, effects in classical.random_effects.items():
        pd.testing.assert_frame_equal(times.random_effects[name], effects, atol=0.02)
    assert times.converged and times.summary().startswith("Bayesian linear")


def test_intervals_in_ms_are_those_of_the_draws_taken_back_one_by_one(times, trials):
    draws, levels = times.draws, times.design.description.variables["a"].levels
    first = draws["b_Intercept"] + draws["b_x"] * trials["x"].mean()
    gap = np.exp(first) - np.exp(first + draws[f"b_a{levels[1]}"])
    pair = times.pairwise("a", type="response").iloc[0]
    assert pair["contrast"] == f"{levels[0]} - {levels[1]}"
    assert list(pair[["lower", "upper", "estimate"]]) == pytest.approx(
        [*gap.quantile([0.025, 0.975]), gap.mean()]
    )
    in_ms = times.marginal_means("a", type="response")
    assert in_ms["estimate"][0] == pytest.approx(np.exp(first).mean())
    slope = times.fixed.set_index("term").loc["x"]
    typical = np.exp(np.log(trials["rt"]).mean())
    assert slope["ms"] == pytest.approx(typical * slope["estimate"], rel=0.03)


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("marginal_means", {"factors": ["a", "x"], "at": {"x": [-1, 2]}, "type": "response"}),
        ("trends", {"covariate": "x", "by": "a", "type": "response"}),
        ("pairwise", {"factors": "a", "by": "x", "at": {"x": [0, 1]}, "type": "ratio"}),
        ("pairwise", {"factors": "x"}),
        ("contrast", {"factors": "a", "weights": "(Low + high)/2 - mid"}),
    ],
)
def test_means_and_contrasts_are_near_those_of_the_reml_fit(times, trials, method, arguments):
    fits = times, gp.fit(trials, times.formula)
    ours, theirs = (getattr(fit, method)(**arguments) for fit in fits)
    assert ours.loc[:, :"estimate"].iloc[:, :-1].equals(theirs.loc[:, :"estimate"].iloc[:, :-1])
    assert ((ours["estimate"] - theirs["estimate"]).abs() < 0.3 * theirs["se"]).all()
    assert list(ours["se"]) == pytest.approx(list(theirs["se"]), rel=0.15)


def test_the_summary_states_every_prior_and_marks_the_defaults(times):
    lines = [" ".join(line.split()) for line in times.summary().splitlines()]
    assert {"b normal(0, 0.1)", "sd_item exponential(5)", "cor_subject lkj(2) (default)"} < set(
        lines
    )


def test_arviz_reads_the_fit_and_finds_the_same_diagnostics(times):
    import arviz

    table = arviz.summary(times.inference_data, ["b_x", "r_item"], round_to="none")
    ours = times.table.loc["b_x", ["estimate", "ess", "rhat"]]
    assert list(table.loc["b_x", ["mean", "ess_bulk", "r_hat"]]) == pytest.approx(list(ours))
    assert len(table) == 25 and times.inference_data.sample_stats["diverging"].shape == (2, 800)


def test_replicates_follow_the_posterior_or_the_priors(times, trials):
    observed, posterior = np.log(trials["rt"]), times.replicates("posterior", 50)
    assert posterior.std(axis=1).mean() == pytest.approx(observed.std(), rel=0.03)
    assert np.corrcoef(posterior.mean(axis=0), observed)[0, 1] > 0.6
    assert times.replicates("prior", 50).mean(axis=1).std() > observed.std()


def test_a_fit_that_has_not_mixed_says_so_first(trials):
    fit = gp.fit(trials, "hit ~ x + (1 | item)", family="binomial", **SHORT)
    assert not fit.converged
    for text in fit.summary(), fit.notes[0], fit.to_dict()["problems"][0]:
        assert text.startswith("The chains have not mixed, so do not rely on this fit")


def test_chains_that_sit_apart_or_diverge_have_not_mixed():
    draws = np.random.default_rng(0).normal(size=(4000, 2))
    assert diagnostics.problems(diagnostics.mixing(draws, 4), 0) == []
    assert "3 of the draws diverged" in diagnostics.problems(diagnostics.mixing(draws, 4), 3)[0]
    draws[:1000, 1] += 0.5
    assert "R-hat is above 1.01" in diagnostics.problems(diagnostics.mixing(draws, 4), 0)[0]


def test_a_seed_gives_the_same_draws_again(trials):
    first, again, other = (gp.fit(trials, "y ~ x", **SHORT, seed=s).draws for s in (1, 1, 2))
    assert first.equals(again) and not first.equals(other)


def test_a_prior_holds_an_effect_that_separates_the_outcomes(trials):
    rows = trials.head(60).assign(hit=lambda table: table["b"] == "yes")
    fit = gp.fit(rows, "hit ~ b", family="binomial", bayes=True)
    assert fit.converged and 4 < fit.params["byes"] < 15


def test_without_the_extra_the_message_says_how_to_get_it(trials, monkeypatch):
    monkeypatch.setitem(sys.modules, "arviz", None)
    with pytest.raises(gp.InputError, match=r'pip install "\.\[bayes\]"'):
        gp.fit(trials, "y ~ x", **SHORT)


def test_the_command_prints_the_posterior_as_json(trials, command, tmp_path):
    trials.to_csv(tmp_path / "trials.csv", index=False)
    options = ["--bayes", "--prior", "b=normal(0, 0.01)", "--family", "binomial", "--json"]
    extras = ["--means", "b", "--bayes-factor", "b", "--plot", "checks.png", "--draws", 100]
    done = command("fit", "trials.csv", "hit ~ b + (1 | item)", *options, *extras)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert {"lower", "upper", "ess", "rhat"} < set(found["fixed"][1]) & set(found["random"][0])
    assert found["fixed"][1]["se"] == pytest.approx(0.01, rel=0.25)
    assert found["bayes_factors"][2]["bf10"] == pytest.approx(1, abs=0.02)
    assert len(found["pairwise"]) == 1 and (tmp_path / "checks.png").stat().st_size > 10_000


def test_priors_for_log_times_on_raw_times_are_pointed_out(trials, times):
    priors = {"Intercept": "normal(6, 1)", "sigma": "normal(0, 1)"}
    fit = gp.fit(trials, "rt ~ x", priors=priors, **SHORT)
    assert "at odds with the priors on Intercept, sigma" in fit.notes[-1]
    assert fit.notes[-1] in fit.summary() and times.notes == []
