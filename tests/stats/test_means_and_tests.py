"""What users of emmeans and lmerTest ask of a fit, against those packages."""

import json

import numpy as np
import pandas as pd
import pytest

import gardenpath as gp

RANDOM = "(1 | subject) + (1 | item)"
MODEL = f"log(rt) ~ a * b + a * x + I(x^2) + {RANDOM}"
MEANS, PAIRS = (
    ["estimate", "se", "df", "lower", "upper"],
    ["estimate", "se", "df", "lower", "upper", "t", "p"],
)
TESTS = ["num_df", "den_df", "F", "p"]
SETUP = f"""library(splines); m <- L({MODEL})
own <- list(u = c(.5, .5, -1), v = c(1, -1, 0))
numbers <- function(e, n) unname(as.matrix(tail(as.list(as.data.frame(e)), n) |> as.data.frame()))
means <- function(e) numbers(summary(e, infer = c(TRUE, FALSE)), 5)
tested <- function(e, ...) numbers(summary(e, infer = TRUE, ...), 7)
fixed <- function(m) list(terms = names(fixef(m)), table = unname(coef(summary(m))[, 1:3]))"""
ASKED = {
    "ms": (
        lambda m: m.marginal_means("a", type="response")[MEANS],
        'means(emmeans(m, ~ a, type = "response"))',
    ),
    "at": (
        lambda m: m.marginal_means(["x", "a"], at={"x": [-1, 2], "a": ["mid", "high"], "b": "no"})[
            MEANS
        ],
        'means(emmeans(m, ~ x * a, at = list(x = c(-1, 2), a = c("high", "mid"), b = "no")))',
    ),
    "pairs": (lambda m: m.pairwise("a", "b")[PAIRS], "tested(pairs(emmeans(m, ~ a | b)))"),
    "pairs in ms": (
        lambda m: m.pairwise("a", adjust="holm", level=0.9, type="response")[PAIRS],
        'tested(pairs(regrid(emmeans(m, ~ a)), adjust = "holm"), level = 0.9)',
    ),
    "ratios": (
        lambda m: m.pairwise("b", type="ratio")[MEANS],
        'means(pairs(emmeans(m, ~ b, type = "response")))',
    ),
    "trends": (
        lambda m: m.trends("x", "a", at={"x": 1})[PAIRS],
        'tested(emtrends(m, ~ a, "x", at = list(x = 1), delta.var = 1e-5))',
    ),
    "pairs of trends": (
        lambda m: m.pairwise("a", trend="x")[PAIRS],
        'tested(pairs(emtrends(m, ~ a, "x")))',
    ),
    "own contrasts": (
        lambda m: m.contrast("a", "(high + Low)/2 - mid; high - Low", "b", "bonferroni")[PAIRS],
        'tested(contrast(emmeans(m, ~ a | b), own, adjust = "bonferroni"))',
    ),
    "type 1": (lambda m: m.anova(1)[TESTS], "numbers(anova(m, type = 1), 4)"),
    "type 2": (lambda m: m.anova("II")[TESTS], "numbers(anova(m, type = 2), 4)"),
    "drop1": (lambda m: m.drop1()[TESTS], "numbers(drop1(m), 4)"),
    "drop1 by ML": (
        lambda m: m.drop1("Chisq")[["num_df", "aic", "chisq", "p"]],
        f'numbers(drop1(lme4::lmer({MODEL}, d, REML = FALSE), test = "Chisq")[-1, ], 4)',
    ),
}
TERMS = [
    "ns(x, 3) + splines::bs(`trial no`, df = 5)",
    "ns(x, knots = c(-1, 0.5), Boundary.knots = c(-2, 2)) + bs(word.length, degree = 2)",
    'factor(a, levels = c("mid", "high", "Low"), labels = c("m", "h", "l"))',
    "ordered(list, levels = 4:0)",
    'scale(x, scale = F) + I((word.length - mean(word.length))/sd(word.length)) + dummy(a, "mid")',
]
SLOPES = "y ~ x + (x | subject)"


@pytest.fixture(scope="module")
def theirs(from_r):
    calls = {name: code for name, (_, code) in ASKED.items()}
    calls |= {terms: f"fixed(L(y ~ {terms} + {RANDOM}))" for terms in TERMS}
    calls["weights"] = f"""{{w <- lmer(y ~ a + {RANDOM}, d, weights = w); c(fixed(w),
        list(loglik = as.numeric(logLik(w)),
        pearson = unname(resid(w, "pearson", scaled = TRUE))))}}"""
    calls["split"] = """fixed(L(y ~ a + (1 | subject) + (0 + dummy(a, "Low") | subject)
        + (0 + dummy(a, "mid") | subject)))"""
    calls["profile"] = f"unname(confint(lmer({SLOPES}, d), quiet = TRUE))"
    return from_r(calls, setup=SETUP)


@pytest.fixture(scope="module")
def fit(responses):
    return gp.fit(responses, MODEL)


def close(expected):
    return pytest.approx(np.array(expected), rel=5e-3, abs=1e-4)


@pytest.mark.parametrize("name", ASKED)
def test_means_contrasts_and_tests_are_rs(fit, theirs, name):
    assert ASKED[name][0](fit).to_numpy() == close(theirs[name])


@pytest.mark.parametrize("terms", TERMS)
def test_a_formulas_functions_are_rs_and_keep_what_they_learned(responses, theirs, terms):
    fit = gp.fit(responses, f"y ~ {terms} + {RANDOM}")
    assert fit.params.index.tolist() == theirs[terms]["terms"]
    assert fit.fixed[MEANS[:3]].to_numpy() == close(theirs[terms]["table"])
    assert fit.predict(responses[:3]).to_numpy() == pytest.approx(fit.fittedvalues[:3].to_numpy())


def test_weights_are_lmers(responses, theirs):
    fit = gp.fit(responses, f"y ~ a + {RANDOM}", weights=responses["w"].tolist())
    assert fit.fixed[MEANS[:3]].to_numpy() == close(theirs["weights"]["table"])
    assert fit.llf == pytest.approx(theirs["weights"]["loglik"], abs=1e-3)
    assert fit.residuals("pearson", scaled=True).to_numpy() == close(theirs["weights"]["pearson"])


def test_the_unit_of_the_weights_changes_nothing(responses):
    usual, tiny = (gp.fit(responses, f"y ~ a + {RANDOM}", weights=w) for w in ("w", "w/1e8"))
    assert tiny.pvalues.tolist() == pytest.approx(usual.pvalues.tolist(), rel=1e-3)
    assert tiny.r_squared == pytest.approx(usual.r_squared, rel=1e-3)


def test_a_double_bar_can_split_a_factor(responses, theirs):
    fit = gp.fit(responses, "y ~ a + (a || subject)", split_factors=True)
    assert fit.formula == "y ~ a + diag(a | subject)"
    assert "with" not in fit.random
    assert fit.fixed[MEANS[:3]].to_numpy() == close(theirs["split"]["table"])
    assert gp.fit(responses, fit.formula).llf == pytest.approx(fit.llf)


def test_profile_intervals_are_lme4s(responses, theirs):
    ends = gp.fit(responses, SLOPES).conf_int(method="profile")
    assert ends.index[4] == "cor((Intercept), x | subject)"
    in_their_order = ends.iloc[[2, 4, 3, 5, 0, 1]].to_numpy()
    assert in_their_order == pytest.approx(np.array(theirs["profile"]), abs=2e-3)


def test_at_a_profile_intervals_end_the_likelihood_ratio_test_is_at_its_level(responses):
    fit = gp.fit(responses, "rating ~ x + (1 | subject)", family="ordinal")
    for end in fit.profile().set_index("term").loc["x", ["lower", "upper"]]:
        held = gp.fit(responses, f"rating ~ offset({end} * x) + (1 | subject)", family="ordinal")
        assert 2 * (fit.llf - held.llf) == pytest.approx(3.8415, abs=0.01)


def test_a_wald_type_2_test_of_a_main_effect_is_near_that_of_the_additive_model(responses):
    full, additive = (
        gp.fit(responses, f"hit ~ a {op} x + {RANDOM}", family="binomial") for op in "*+"
    )
    assert full.anova(2)["chisq"][:2].tolist() == pytest.approx(additive.anova()["chisq"], rel=0.1)
    assert full.anova(2)["chisq"][2] == pytest.approx(full.anova()["chisq"][2])


@pytest.mark.parametrize(
    "options",
    [
        {"contrasts": {"a": "sdif"}},
        {"hypotheses": {"a": "Low - high; mid - Low"}},
        {"hypotheses": {"a": {"u": {"Low": 1, "high": -1}, "v": {"mid": 1, "Low": -1}}}},
        {"hypotheses": {"a": np.array([[-1, 0], [1, -1], [0, 1]])}},
    ],
)
def test_hypotheses_make_each_coefficient_the_comparison_asked_for(trials, options):
    means = trials.groupby("a")["y"].mean()[["high", "Low", "mid"]]
    expected = [means.mean(), *np.diff(means)]
    assert gp.fit(trials, "y ~ a", **options).params.tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("response", "forward"),
    [
        ("I(-1000/rt)", lambda rt: -1000 / rt),
        ("I(1000/rt)", lambda rt: 1000 / rt),
        ("log(rt, 2)", np.log2),
        ("log10(rt + 1)", lambda rt: np.log10(rt + 1)),
        ("I(2 * sqrt(rt)^-1)", lambda rt: 2 / np.sqrt(rt)),
    ],
)
def test_means_come_back_in_ms_from_any_transformation(trials, response, forward):
    fit = gp.fit(trials, f"{response} ~ b + {RANDOM}")
    plain, ms = fit.marginal_means("b"), fit.marginal_means("b", type="response")
    assert forward(ms["estimate"]).tolist() == pytest.approx(plain["estimate"].tolist())
    assert ((ms["lower"] < ms["estimate"]) & (ms["estimate"] < ms["upper"])).all()
    assert ((ms["upper"] - ms["lower"]) / ms["se"]).between(3.9, 4.3).all()


def test_a_trend_in_ms_is_the_slope_of_the_means_in_ms(fit):
    low, high = fit.marginal_means("x", type="response", at={"x": [0.99, 1.01]})["estimate"]
    slope = fit.trends("x", type="response", at={"x": 1})["estimate"][0]
    assert slope == pytest.approx((high - low) / 0.02, rel=1e-3)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda m: m.marginal_means("a", at={"b": "maybe"}), "Unknown level of b"),
        (lambda m: m.marginal_means("a", at={"x": "high"}), "set it to numbers"),
        (lambda m: m.marginal_means("a", level=95), "between 0 and 1"),
        (lambda m: m.trends("a"), "no slope"),
        (lambda m: m.contrast("a", "high - lwo"), "Cannot read 'high - lwo'"),
        (lambda m: m.contrast("a", "high * mid"), "Cannot read"),
        (lambda m: m.contrast("a", [1, -1]), "a weight for each"),
        (lambda m: m.anova(4), "1, 2 or 3"),
        (lambda m: m.residuals("partial"), "residual type"),
        (lambda m: gp.fit(m.design.data, "rt ~ a").pairwise("a", type="ratio"), "Ratios need"),
        (
            lambda m: gp.fit(m.design.data, "abs(x) ~ a").pairwise("a", type="response"),
            "turned back",
        ),
        (lambda m: gp.fit(m.design.data, "rt ~ a", hypotheses={"a": "high + mid"}), "add up to 0"),
        (lambda m: gp.fit(m.design.data, "rt ~ ns(item, 90)"), "Lower its df"),
        (lambda m: gp.fit(m.design.data, "rt ~ I(x + c(1, 2))"), "not supported"),
    ],
)
def test_a_question_that_has_no_answer_is_refused(fit, ask, message):
    with pytest.raises(gp.InputError, match=message):
        ask(fit)


def test_the_command_gives_pythons_tables(responses, command, tmp_path):
    responses.to_csv(tmp_path / "d.csv", index=False)
    formula = f"rt ~ a * b + x + {RANDOM}"
    flags = "--family gamma --link inverse --weights w --means a --by b --at x=1 --scale response"
    more = ["--test", "mid - high", "--anova-type", "2", "--drop1", "--json"]
    done = command("fit", "d.csv", formula, *flags.split(), *more)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    fit = gp.fit(responses, formula, family="gamma", link="inverse", weights="w")
    expected = fit.contrast("a", {"mid": 1, "high": -1}, "b", type="response", at={"x": 1})
    assert pd.DataFrame(found["contrasts"])["upper"].tolist() == pytest.approx(expected["upper"])
    assert [row["term"] for row in found["drop1"]] == ["x", "a:b"]
    assert (found["link"], found["notes"]) == ("inverse", ["x is set to 1."])
