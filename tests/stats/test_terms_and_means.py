import numpy as np
import pandas as pd
import pytest

import gardenpath as gp


@pytest.fixture(scope="module")
def gapped(trials):
    return gp.fit(trials[(trials["a"] != "high") | (trials["b"] != "no")], "y ~ a * b + (1 | item)")


def test_f_is_t_squared_beside_a_huge_predictor(trials):
    fit = gp.fit(trials.assign(n=trials["rt"] * 1e6), "x ~ b + n + I(n^2) + (1 | subject)")
    assert fit.anova()["F"].tolist() == pytest.approx((fit.tvalues[1:] ** 2).tolist())


def test_an_empty_cell_is_named(gapped):
    assert gapped.anova()["note"].tolist() == ["", "", "No row has a = high with b = no."]
    assert "no row has a = high with b = no" in gapped.summary()
    assert gapped.to_dict()["empty_cells"] == ["a = high with b = no"]


def test_an_empty_cell_has_no_mean_and_no_prediction(gapped):
    assert gapped.marginal_means("a")["estimate"].isna().tolist() == [True, False, False]
    new = pd.DataFrame({"a": "high", "b": ["no", "yes"]})
    assert gapped.predict(new, random=False).isna().tolist() == [True, False]


def test_a_term_that_another_determines_is_not_tested(trials):
    tests = gp.fit(trials.assign(kind=trials["a"] == "mid"), "y ~ kind + a").anova()
    assert tests["num_df"].tolist() == [0, 1]
    assert "Other terms determine" in tests["note"][0]


def test_a_term_with_another_nested_in_it_is_a_main_effect_and_says_so(trials):
    nested, crossed = gp.fit(trials, "y ~ a / b").anova(), gp.fit(trials, "y ~ a * b").anova()
    assert nested["F"][0] == pytest.approx(crossed["F"][0])
    assert nested["note"][0] == "Averaged over b; lmerTest tests it at one level."


def test_means_say_what_they_average_over_and_hold_fixed(trials):
    table = trials.assign(late=(trials["list"] > 3) * 1)
    fit = gp.fit(table, "y ~ b * late + I(word.length > 6)")
    assert fit.reference("b") == (
        "Averaged over late, with equal weights. "
        f"word.length is held at its mean, {table['word.length'].mean():.6g}."
    )
    grid = pd.DataFrame({"b": "no", "late": [0, 1], "word.length": 5})
    assert fit.marginal_means("b")["estimate"][0] == pytest.approx(fit.predict(grid).mean())


def test_the_grid_of_many_factors_and_cuts_is_never_built():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(list("pqr"), (3000, 30))).add_prefix("f")
    formula = f"y ~ {' + '.join(table)} + factor(u > 0) * factor(v > 0)"
    fit = gp.fit(table.assign(**dict(zip("yuv", rng.normal(size=(3, 3000)), strict=True))), formula)
    assert fit.pairwise("f0")["estimate"][0] == pytest.approx(-fit.params["f0q"])


def test_a_factor_named_like_a_statistic_keeps_its_column(trials):
    pairs = gp.fit(trials.assign(t=trials["a"]), "y ~ b * t").pairwise("b", by="t")
    assert pairs["t_original"].tolist() == ["high", "Low", "mid"]
    assert pairs["t"].tolist() == pytest.approx((pairs["estimate"] / pairs["se"]).tolist())


def test_a_covariates_contrast_is_its_slope(trials):
    fit = gp.fit(trials, "y ~ x + b")
    assert fit.pairwise("x")["estimate"].tolist() == pytest.approx([fit.params["x"]])
    with pytest.raises(gp.InputError, match="x is held at its mean"):
        fit.contrast("x", [1])


def test_a_held_out_loss_is_not_significant(trials):
    found = gp.held_out(trials.eval("y = y + x"), "y ~ x + (1 | item)", {"less": "y ~ (1 | item)"})
    assert found["gain"][0] < 0
    assert found["p"][0] > 0.99


def test_a_level_that_one_item_has_is_left_out_of_a_held_out_test(trials):
    table = trials.assign(b=trials["b"].mask(trials["item"] == 0, "rare"))
    models = {"b": "y ~ x + b + (1 | item)"}
    found = gp.held_out(table, "y ~ x + (1 | item)", models, contrasts={"b": "sum"}).iloc[0]
    assert found["left_out"] == (table["item"] == 0).sum() == len(table) - found["n"]
    assert np.isfinite(found["gain"])


def test_a_held_out_gain_from_one_reader_fails_the_test_over_readers(trials):
    table = trials.assign(x=trials["x"] * (trials["subject"] == 0)).eval("y = y + 20 * x")
    arguments = table, "y ~ (1 | item)", {"x": "y ~ x + (1 | item)"}
    assert gp.held_out(*arguments)["p"][0] < 0.001
    few = gp.held_out(table.assign(half=table["subject"] % 2), *arguments[1:], also=["half"])
    assert few["p"][0] > 0.2
