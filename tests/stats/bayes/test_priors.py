import pytest

import gardenpath as gp
from gardenpath.stats.bayes.priors import stated, with_priors
from gardenpath.stats.preparation import design_of

FORMULA = "y ~ a + scale(x) + (x | subject) + (1 | item)"


def priors_of(trials, formula=FORMULA, **priors):
    model = with_priors(design_of(trials, formula), priors)
    return {own.name: own.prior for own in model.parameters}


def test_the_narrowest_prior_that_names_a_parameter_is_its_own(trials):
    given = {"sd_subject__x": "gamma(2, 1)", "sd_subject": "exponential(2)", "sd": "std_normal()"}
    given |= {"b_scale(x)": "cauchy(0,1e-1)", "b": "normal(0, 3)", "cor": "lkj_corr_cholesky(4)"}
    found = {name: str(prior) for name, prior in priors_of(trials, **given).items()}
    expected = {
        "b_amid": "normal(0, 3)",
        "b_scalex": "cauchy(0, 0.1)",
        "sd_subject__Intercept": "exponential(2)",
        "sd_subject__x": "gamma(2, 1)",
        "sd_item__Intercept": "normal(0, 1)",
        "cor_subject": "lkj(4)",
    }
    assert expected.items() <= found.items()


def test_default_priors_follow_the_units_of_the_data(trials):
    formula = "y ~ x + (x | subject)"
    before = priors_of(trials, formula)
    after = priors_of(trials.assign(y=1000 * trials["y"] + 5000, x=10 * trials["x"]), formula)
    for name, factor in {"Intercept": 1000, "b_x": 100, "sd_subject__x": 100, "sigma": 1e3}.items():
        assert after[name].arguments[-1] == pytest.approx(factor * before[name].arguments[-1])
    assert after["Intercept"].arguments[0] == pytest.approx(
        5000 + 1000 * trials["y"].mean(), abs=50
    )


@pytest.mark.parametrize(
    ("key", "prior", "message"),
    [
        ("b", "", "is improper: a flat prior"),
        ("b", "uniform(-Inf, Inf)", "is improper: a flat prior"),
        ("b", "normal(0, inf)", "improper: its scale has to be finite and above 0"),
        ("b", "normal(0, -1)", "improper: its scale has to be finite and above 0"),
        ("sigma", "inv_gamma(0, 0)", "improper: its shape"),
        ("cor", "lkj(0)", "improper: its shape"),
        ("b", "normal(nan, 1)", "its location has to be finite"),
        ("b", "nromal(0, 1)", "Did you mean 'normal'"),
        ("b", "Normal(0, 1)", "Did you mean 'normal'"),
        ("b", "lkj(2)", "The choices are: normal, student_t, cauchy"),
        ("cor", "normal(0, 1)", "The choices are: lkj"),
        ("sd", "student_t(0, 1)", r"as student_t\(df, location, scale\)"),
        ("b", "normal(0, sd(y))", "needs plain numbers"),
        ("b", "normal(0, 1", "not a distribution with its arguments. Write it as in b=normal"),
        ("intercept", "normal(0, 1)", "Did you mean 'Intercept'"),
        ("sd_subjet", "normal(0, 1)", "Did you mean 'sd_subject'"),
    ],
)
def test_an_improper_or_misspelt_prior_gets_one_clear_message(trials, key, prior, message):
    with pytest.raises(gp.InputError, match=message):
        gp.fit(trials, FORMULA, bayes=True, priors={key: prior})


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("hit ~ x", {"family": "binomial", "priors": {"sigma": "normal(0, 1)"}}, "no residual SD"),
        ("y ~ x + (1 | item)", {"priors": {"cor": "lkj(2)"}}, "no correlated random effects"),
        ("y ~ x", {"priors": ["b=normal(0, 1)"]}, "a dictionary"),
        ("y ~ x", {"priors": {"b": "normal(0, 1)"}, "bayes": False}, "Add --bayes"),
        ("rt ~ x", {"family": "gamma"}, "log-normal"),
        ("y ~ x", {"weights": "rt"}, "takes no weights"),
        ("I(2 * x) ~ x + (1 | item)", {}, "exactly"),
        ("list ~ x + (1 | subject)", {}, "one value for each subject"),
        ("y ~ x", {"priors": {"b": "normal(0, 1e200)"}}, "overflows"),
        ("y ~ x", {"ml": True}, "no --ml"),
        ("y ~ x", {"chains": 1}, "2 or more"),
        ("y ~ x", {"draws": 10**9}, "Ask for fewer draws"),
    ],
)
def test_what_a_bayesian_fit_cannot_do_is_refused(trials, formula, options, message):
    with pytest.raises(gp.InputError, match=message):
        gp.fit(trials, formula, **{"bayes": True} | options)


def test_priors_on_the_command_line_are_a_class_and_a_distribution():
    assert stated(["b = normal(0, 1)", "b_I(x == 1)TRUE=cauchy(0, 1)"]) == {
        "b": "normal(0, 1)",
        "b_I(x == 1)TRUE": "cauchy(0, 1)",
    }
    for options in ["normal(0, 1)"], ["b=normal(mu=0, sd=1)"], ["b=normal(0,1)", "b=normal(0,2)"]:
        with pytest.raises(gp.InputError):
            stated(options)
