import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import approx_fprime
from statsmodels.base.model import LikelihoodModelResults

import gardenpath as gp
from gardenpath.stats import blocks, gaussian
from gardenpath.stats.gaussian import Gaussian
from gardenpath.stats.model import MixedModel
from gardenpath.stats.warm import Near

MAXIMAL = "y ~ x + (x | subject) + (x | item)"


def test_a_fit_is_a_statsmodels_result_with_satterthwaites_tests(trials):
    fit = gp.fit(trials, MAXIMAL)
    assert isinstance(fit, LikelihoodModelResults)
    assert fit.t_test("x = 0").pvalue == pytest.approx(fit.pvalues["x"])
    assert fit.wald_test("x = 0").pvalue == pytest.approx(fit.pvalues["x"])
    assert fit.t_test("x = 0").conf_int()[0] == pytest.approx(fit.conf_int().loc["x"].to_numpy())
    assert fit.model.loglike([*fit.params, *fit.theta]) == pytest.approx(fit.llf)
    assert "REML criterion at convergence" in fit.summary()
    assert fit.predict(trials.assign(subject=99, item=99)).to_numpy() == pytest.approx(
        fit.predict(random=False).to_numpy()
    )
    assert 0 < fit.r_squared["marginal"] < fit.r_squared["conditional"] < 1


@pytest.mark.parametrize(("response", "family"), [("y", "gaussian"), ("hit", "binomial")])
@pytest.mark.parametrize("dense", [False, True])
def test_the_gradient_is_the_deviances(trials, response, family, dense):
    likelihood = gp.fit(
        trials, f"{response} ~ x + (x | subject) + (x || item) + (1 | list)", family=family
    ).model.likelihood()
    likelihood.layout.dense = dense
    point = np.random.default_rng(0).uniform(0.2, 0.8, 6 + 2 * (family == "binomial"))
    numeric = approx_fprime(point, lambda p: likelihood.deviance(p)[0], 1e-6)
    assert likelihood.deviance(point)[1] == pytest.approx(numeric, rel=1e-3, abs=1e-3)


def test_a_large_fits_own_start_leads_to_the_same_estimates(trials, monkeypatch):
    formula = "y ~ x + (x | subject) + (x || item) + (1 | list)"
    usual = gp.fit(trials, formula)
    monkeypatch.setattr(gaussian, "SWEEPS_PAY_FROM", 0)
    swept = gp.fit(trials, formula)
    assert swept.llf == pytest.approx(usual.llf, abs=1e-6)
    assert swept.df.tolist() == pytest.approx(usual.df.tolist(), rel=1e-3)


def test_units_do_not_change_a_test(trials):
    huge = trials.assign(x=1e6 * trials["x"] + 1e7, y=1e-4 * trials["y"] + 50)
    assert gp.fit(huge, MAXIMAL).tvalues["x"] == pytest.approx(
        gp.fit(trials, MAXIMAL).tvalues["x"], 1e-3
    )


def test_half_contrasts_give_the_difference_and_custom_ones_their_own(trials):
    means = trials.groupby("b")["y"].mean()
    assert gp.fit(trials, "y ~ b", contrasts={"b": "half"}).params.tolist() == pytest.approx(
        [means.mean(), means["yes"] - means["no"]]
    )
    custom = gp.fit(trials, "y ~ b", contrasts={"b": {"Gap": {"no": 2}}})
    assert custom.params["bGap"] == pytest.approx((means["no"] - means["yes"]) / 2)


def test_missing_rows_and_aliased_columns_are_counted_and_named(trials):
    table = trials.assign(twice=2 * trials["x"], y=trials["y"].mask(trials.index < 3))
    summary = gp.fit(table, "y ~ x + twice + (1 | subject)").summary()
    assert "3 of 648 rows are left out for missing values in y (3)" in summary
    assert "determine them: twice" in summary


def test_a_comparison_uses_the_same_rows(trials):
    table = trials.assign(x=trials["x"].mask(trials.index < 9))
    assert gp.compare(gp.fit(table, "y ~ 1 + (1 | item)"), gp.fit(table, "y ~ x + (1 | item)"))[
        "n"
    ].tolist() == [639, 639]


def test_a_singular_slope_is_blamed_and_can_be_dropped():
    s, x = np.divmod(np.arange(80), 4)
    table = pd.DataFrame(
        {"s": s, "x": x % 2, "y": s % 7 + x % 2 + np.array([1, 1, -1, -1])[x] * (1 + s % 3)}
    )
    assert "random effect x of s has no variance" in gp.fit(table, "y ~ x + (x | s)").summary()
    simpler = gp.fit(table, "y ~ x + (x | s)", simplify=True)
    assert (simpler.formula, simpler.singular) == ("y ~ x + (1 | s)", False)
    assert "Dropped the slope x of s" in simpler.summary()


def test_complete_separation_is_not_called_converged(trials):
    fit = gp.fit(
        trials.assign(hit=trials["hit"] | (trials["b"] == "yes")),
        "hit ~ b + (1 | item)",
        family="binomial",
    )
    assert not fit.converged
    assert "byes predicts some outcomes perfectly" in fit.summary()


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x + (1 | one)", "'one' has only one level"),
        ("log(y) ~ x + (1 | item)", r"log\(y\) is not a finite number, since y is -"),
        ("y ~ one + (1 | item)", "'one' is constant"),
        ("y ~ x + (1 | subjcet)", "Did you mean 'subject'"),
        ("y ~ stray + (1 | item)", "stray is 'oops'"),
        ("y ~ x + (1 | item", "do not balance"),
        ("y ~ x + 1 | item", "own brackets"),
        ("y x", "response ~ terms"),
        ("y ~ x + (1 | rt)", "cannot be told from the residuals"),
        ("y ~ slip", "slip is 'No', but mostly 'no'"),
        ("y ~ I(2)", "names no column"),
        ("a ~ x", "not a number"),
    ],
)
def test_a_fault_in_a_model_is_named(trials, formula, message):
    with pytest.raises(gp.InputError, match=message):
        gp.fit(
            trials.assign(
                one=1,
                slip=["No", *trials["b"][1:]],
                stray=[*map(str, range(len(trials) - 1)), "oops"],
            ),
            formula,
        )


@pytest.mark.parametrize(
    "term",
    [
        "__import__('os').mkdir('ran')",
        "I(open('ran', 'w'))",
        "x.__class__",
        "I([x for x in y])",
        "{open('ran', 'w')}",
        "I((lambda: 1)())",
        "I(x[0])",
    ],
)
def test_a_formula_cannot_run_code(trials, term, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(gp.InputError):
        gp.fit(trials, f"y ~ {term} + (1 | item)")
    assert not list(tmp_path.iterdir())


def test_rs_order_of_arguments_is_named(trials):
    with pytest.raises(gp.InputError, match="The data come first"):
        gp.fit(MAXIMAL, trials)


def test_too_many_crossed_effects_are_refused(trials, monkeypatch):
    monkeypatch.setattr(blocks, "MOST_CROSSED_EFFECTS", 10)
    with pytest.raises(gp.InputError, match="the limit is 10"):
        gp.fit(trials, MAXIMAL)


def test_held_out_gain_finds_a_real_predictor_and_not_a_null_one(trials):
    models = {name: f"y ~ {name} + (1 | subject) + (1 | item)" for name in ("x", "word.length")}
    found = gp.held_out(
        trials.eval("y = y + x"), "y ~ (1 | subject) + (1 | item)", models
    ).set_index("model")
    assert found.loc["x", "gain"] > 0.01
    assert found.loc["x", "p"] < 0.05
    assert found.loc["word.length", "gain"] < found.loc["x", "gain"] / 20


def test_the_bootstrap_is_seeded_and_near_the_wald_interval(trials):
    fit = gp.fit(trials, MAXIMAL)
    found = fit.bootstrap(200, seed=1).set_index("term")
    assert found.loc["x", ["lower", "upper"]].tolist() == pytest.approx(
        fit.conf_int().loc["x"].tolist(), abs=0.6 * fit.bse["x"]
    )
    pd.testing.assert_frame_equal(fit.bootstrap(30, seed=1), fit.bootstrap(30, seed=1, jobs=2))


def test_under_the_null_about_five_percent_reject(trials):
    found = gp.power(trials, MAXIMAL, [24], [16], effect=0, simulations=600, seed=1)
    assert 0.03 < found["power"][0] < 0.07


def test_power_equals_the_paired_t_tests():
    rng, s = np.random.default_rng(0), np.repeat(np.arange(20), 2)
    fit = gp.fit(
        pd.DataFrame(
            {"subject": s, "x": [0, 1] * 20, "y": 3 * rng.normal(size=20)[s] + rng.normal(size=40)}
        ),
        "y ~ x + (1 | subject)",
    )
    found = gp.power(fit, subjects=[16], effect=np.sqrt(2 * fit.scale) * 0.6, simulations=400).iloc[
        0
    ]
    assert found["lower"] < stats.nct.sf(stats.t.isf(0.025, 15), 15, 0.6 * 4) < found["upper"]


def test_power_for_new_stimuli_rises_with_readers(root):
    found = gp.power(root / "stimuli/np-s.csv", subjects=[6, 60], simulations=30)
    assert found["power"][0] < 0.6 < found["power"][1]


def test_a_fit_from_a_near_one_reaches_the_same_optimum_in_fewer_steps(trials, monkeypatch):
    near = Near.of(gp.fit(trials, "y ~ (1 | subject) + (1 | item)", ml=True).estimates)
    model = MixedModel.from_formula("y ~ x + (1 | subject) + (1 | item)", trials, ml=True)
    steps, deviance = [], Gaussian.deviance
    monkeypatch.setattr(Gaussian, "deviance", lambda *given: steps.append(1) or deviance(*given))
    cold, cold_steps = model.fit(), len(steps)
    warm = model.fit(near.start(model.design))
    assert warm.llf == pytest.approx(cold.llf, abs=1e-6)
    assert warm.bse.tolist() == pytest.approx(cold.bse.tolist(), rel=1e-4)
    assert len(steps) - cold_steps < cold_steps
