import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import approx_fprime

import gardenpath as gp

CROSSED = "x + b + (1 | subject) + (1 | item)"
SLOPES = "x + b + (x | subject) + (1 | item)"
EXPOSED = f"count ~ offset(log(exposure)) + {SLOPES}"
VERDICT = 'ordered(verdict, levels = c("awful", "poor", "fair", "good", "best"))'
TIGHT = 'control = glmerControl("bobyqa", tolPwrss = 1e-12)'
# The formula, our options, and R's call. glmmTMB needs times near 1, and a start, off the log link.
FITS = {
    "gamma": (f"rt ~ {SLOPES}", {"family": "gamma"}, 'glmmTMB(f, d, Gamma("log"))'),
    "gamma-identity": (
        f"I(rt/400) ~ {CROSSED}",
        {"family": "gamma", "link": "identity"},
        'glmmTMB(f, d, Gamma("identity"), start = list(beta = c(1, 0, 0), theta = c(-2, -2)))',
    ),
    "gamma-inverse": (
        f"I(rt/400) ~ {CROSSED}",
        {"family": "Gamma", "link": "inverse"},
        'glmmTMB(f, d, Gamma("inverse"), start = list(beta = c(1, 0, 0), theta = c(-2, -2)))',
    ),
    "gamma-weights": (
        f"rt ~ {CROSSED}",
        {"family": "gamma", "weights": "w"},
        'glmmTMB(f, d, Gamma("log"), weights = w)',
    ),
    "poisson": (EXPOSED, {"family": "poisson"}, "glmmTMB(f, d, poisson)"),
    "poisson-weights": (
        EXPOSED,
        {"family": "poisson", "weights": "w"},
        f"glmer(f, d, poisson, weights = w, {TIGHT})",
    ),
    "cbind": (
        f"cbind(hits, tries - hits) ~ {SLOPES}",
        {"family": "binomial"},
        f"glmer(f, d, binomial, {TIGHT})",
    ),
    "proportion": (
        f"share ~ {CROSSED}",
        {"family": "binomial", "weights": "tries"},
        f"glmer(f, d, binomial, weights = tries, {TIGHT})",
    ),
    "probit": (
        f"hit ~ {CROSSED}",
        {"family": "binomial", "link": "probit"},
        'glmmTMB(f, d, binomial("probit"))',
    ),
    "ordinal": (f"rating ~ {SLOPES}", {"family": "ordinal"}, "clmm(f, d)"),
    "ordinal-probit": (
        f"{VERDICT} ~ offset(exposure/9) + {CROSSED}",
        {"family": "ordinal", "link": "probit", "weights": "w"},
        'clmm(f, d, weights = w, link = "probit")',
    ),
}
MEANS = ("gamma", "poisson", "cbind", "probit", "ordinal")
DESCRIBE = """d$rating <- factor(d$rating)
describe <- function(m, with_means) {
  table <- coef(summary(m)); spread <- VarCorr(m)
  if (inherits(m, "glmmTMB")) { table <- table$cond; spread <- spread$cond }
  ordinal <- inherits(m, "clmm")
  means <- function(...) if (with_means) unname(as.data.frame(emmeans(m, ~ b, ...))[2:3])
  list(terms = rownames(table), table = unname(table[, 1:2]), loglik = as.numeric(logLik(m)),
    aic = AIC(m), sd = unname(c(attr(spread$subject, "stddev"), attr(spread$item, "stddev"))),
    sigma = if (ordinal) 1 else sigma(m), link = means(),
    means = if (ordinal) means(mode = "mean.class") else means(type = "response"),
    residuals = if (inherits(m, "glmerMod"))
      sapply(c("response", "pearson", "deviance", "working"), function(t) resid(m, t)[1:20]))
}"""


@pytest.fixture(scope="module")
def theirs(from_r):
    calls = {
        name: f"describe({call.replace('(f, ', f'({formula}, ')}, {int(name in MEANS)})"
        for name, (formula, _, call) in FITS.items()
    }
    return from_r(calls, ["glmmTMB", "ordinal"], DESCRIBE)


@pytest.mark.parametrize("name", FITS)
def test_each_family_gives_rs_fit(responses, theirs, name):
    (formula, options, _), expected = FITS[name], theirs[name]
    fit = gp.fit(responses, formula, **options)
    estimate, se = np.transpose(expected["table"])
    assert fit.converged
    assert fit.params.index.tolist() == expected["terms"]
    assert (fit.llf, fit.aic) == pytest.approx((expected["loglik"], expected["aic"]), abs=0.01)
    assert (np.abs(fit.params - estimate) < 0.01 * se).all()
    assert fit.bse.to_numpy() == pytest.approx(se, rel=0.01)
    spreads = [row for row in fit.to_dict()["random"] if "term" in row and "with" not in row]
    assert [row["sd_or_correlation"] for row in spreads] == pytest.approx(expected["sd"], rel=0.01)
    assert np.sqrt(fit.scale) == pytest.approx(expected["sigma"], rel=1e-3)
    if expected["residuals"]:
        kinds = ("response", "pearson", "deviance", "working")
        ours = np.transpose([fit.residuals(kind)[:20] for kind in kinds])
        assert ours == pytest.approx(np.array(expected["residuals"]), abs=5e-3)


@pytest.mark.parametrize("name", MEANS)
def test_each_family_gives_emmeanss_means(responses, theirs, name):
    fit = gp.fit(responses, FITS[name][0], **FITS[name][1])
    for kind, key in [("link", "link"), ("response", "means")]:
        ours = fit.marginal_means("b", type=kind)[["estimate", "se"]].to_numpy()
        assert ours == pytest.approx(np.array(theirs[name][key]), rel=0.01, abs=1e-3)


EVERY = [
    *(
        ("rt", family, link)
        for family in ("gamma", "inverse-gaussian")
        for link in ("log", "identity", "inverse")
    ),
    ("count", "poisson", "log"),
    ("I(count + 3)", "poisson", "identity"),
    ("cbind(hits, tries - hits)", "binomial", "probit"),
    ("rating", "ordinal", "logit"),
    ("rating", "ordinal", "probit"),
    ("y", "gaussian", "identity"),
]


@pytest.mark.parametrize(("response", "family", "link"), EVERY)
def test_the_score_is_the_likelihoods_slope_and_0_at_the_fit(responses, response, family, link):
    fit = gp.fit(responses, f"{response} ~ {SLOPES}", True, family, link=link, weights="w")
    model, dispersion = fit.model, [np.log(fit.scale)] if fit.scale != 1 else []
    best = np.concatenate([fit.params, fit.theta, dispersion])
    errors = np.sqrt(np.linalg.inv(-model.hessian(best)).diagonal())
    assert fit.converged
    assert model.loglike(fit.params) == pytest.approx(fit.llf)
    assert model.score(best) * errors == pytest.approx(0, abs=0.01)
    assert errors[: len(fit.params)] == pytest.approx(fit.bse.to_numpy(), rel=0.02)
    away = np.random.default_rng(0).uniform(-0.5, 0.5, len(best))
    numeric = approx_fprime(away, lambda step: model.loglike(best + errors * step), 1e-4)
    assert model.score(best + errors * away) * errors == pytest.approx(numeric, abs=0.01, rel=1e-3)


@pytest.mark.parametrize(
    ("link", "truth", "inverse"),
    [
        ("log", [6, 0.1, 0.2, 0.1], np.exp),
        ("identity", [450, 30, 60, 25], np.positive),
        ("inverse", [2.5e-3, -2e-4, 3e-4, 1.5e-4], np.reciprocal),
    ],
)
def test_the_inverse_gaussian_recovers_simulated_parameters(link, truth, inverse):
    rng, (subject, item) = np.random.default_rng(1), np.divmod(np.arange(100 * 60), 60)
    x, readers, items = (subject + item) % 2 - 0.5, rng.normal(size=100), rng.normal(size=60)
    readers, items = stats.zscore(readers), stats.zscore(items)
    eta = truth @ np.array([np.ones(len(x)), x, readers[subject], items[item]])
    table = pd.DataFrame({"s": subject, "i": item, "x": x, "rt": rng.wald(inverse(eta), 5000)})
    fit = gp.fit(table, "rt ~ x + (1 | s) + (1 | i)", family="inverse-gaussian", link=link)
    assert fit.converged and not fit.singular
    assert (np.abs(fit.params - truth[:2]) < 3 * fit.bse).all()
    assert fit.random["sd_or_correlation"][:2].tolist() == pytest.approx(truth[2:], rel=0.12)
    assert fit.scale == pytest.approx(1 / 5000, rel=0.05)


def test_the_inverse_gaussians_likelihood_is_scipys(responses):
    fit = gp.fit(responses, "rt ~ x", family="inverse.gaussian")
    density = stats.invgauss(fit.fittedvalues * fit.scale, scale=1 / fit.scale)
    assert fit.llf == pytest.approx(density.logpdf(responses["rt"]).sum())


@pytest.mark.parametrize("link", ["log", "identity", "inverse"])
def test_the_unit_of_time_changes_no_test(responses, link):
    ms, seconds = (
        gp.fit(responses, f"{time} ~ {SLOPES}", family="gamma", link=link)
        for time in ("rt", "I(rt/1000)")
    )
    assert ms.tvalues["x"] == pytest.approx(seconds.tvalues["x"], rel=1e-3)
    assert ms.r_squared == pytest.approx(seconds.r_squared, rel=1e-3)
    assert (ms.singular, seconds.singular) == (False, False)


@pytest.mark.parametrize(("response", "family"), [("rt", "gamma"), ("rating", "ordinal")])
def test_a_weight_repeats_a_row(responses, response, family):
    formula, weights = f"{response} ~ {CROSSED}", responses["w"] - 1
    weighted = gp.fit(responses, formula, family=family, weights=weights[::-1])
    repeated = gp.fit(responses.loc[responses.index.repeat(weights)], formula, family=family)
    assert weighted.llf == pytest.approx(repeated.llf)
    assert "left out for having no weight" in weighted.summary()
    with pytest.raises(gp.InputError, match="repeats a row"):
        weighted.bootstrap(10)


def test_two_ratings_are_a_binomial_model(responses):
    ordinal, binary = (
        gp.fit(responses, f"hit ~ {SLOPES}", family=f) for f in ("ordinal", "binomial")
    )
    assert ordinal.params.index[0] == "0|1"
    assert ordinal.params.to_numpy() == pytest.approx(binary.params * [-1, 1, 1], abs=1e-3)
    assert ordinal.anova()["chisq"].tolist() == pytest.approx(binary.anova()["chisq"], rel=1e-3)


def test_ratings_are_predicted_as_probabilities_and_as_their_mean(responses):
    fit = gp.fit(responses.eval("rating = 10 * rating"), f"rating ~ {CROSSED}", family="ordinal")
    shares = fit.predict(responses, type="probability")
    assert shares.columns.tolist() == ["10", "20", "30", "40", "50"]
    observed = responses["rating"].value_counts(normalize=True).sort_index()
    assert shares.mean().to_numpy() == pytest.approx(observed.to_numpy(), abs=0.02)
    assert fit.fittedvalues.to_numpy() == pytest.approx(shares @ [10, 20, 30, 40, 50])


@pytest.mark.parametrize(("response", "family", "link"), [EVERY[at] for at in (1, 3, 6, 8, 9)])
def test_every_family_has_a_bootstrap_power_and_a_held_out_gain(responses, response, family, link):
    noise = np.random.default_rng(0).normal(size=len(responses))
    formula, responses = f"{response} ~ {CROSSED}", responses.assign(x=responses["y"] + noise)
    fit = gp.fit(responses, formula, family=family, link=link)
    found = fit.bootstrap(25).set_index("term").loc[fit.params.index]
    width = (found["upper"] - found["lower"]) / (3.92 * fit.bse)
    assert width.between(0.5, 1.5).all()
    assert ((found["lower"] < fit.params) & (fit.params < found["upper"])).all()
    effects = (8 * fit.bse["x"], 0)
    sure, null = (gp.power(fit, subjects=[20], effect=e, simulations=6) for e in effects)
    assert null["power"][0] <= 0.2 < 0.8 <= sure["power"][0]
    baseline = formula.replace("x + ", "")
    gain = gp.held_out(responses, baseline, {"x": formula}, family=family, link=link)["gain"][0]
    in_sample = fit.drop1()["chisq"][0] / 2 / fit.nobs
    assert 0.6 * in_sample < gain < 1.8 * in_sample


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("I(rt * hit) ~ x", {"family": "gamma"}, r"row \d+: I\(rt \* hit\) is 0 .* above 0"),
        ("y ~ x", {"family": "inverse-gaussian"}, "needs values above 0"),
        ("verdict ~ x", {"family": "ordinal"}, "has no order.*lowest to highest"),
        ("ordered(verdict) ~ x", {"family": "ordinal"}, "has no order"),
        ("factor(verdict, ordered = TRUE) ~ x", {"family": "ordinal"}, "has no order"),
        ('relevel(factor(verdict), "poor") ~ x', {"family": "ordinal"}, "has no order"),
        ('ordered(verdict, c("poor", "good")) ~ x', {"family": "ordinal"}, "does not list awful"),
        ("rt ~ x", {"family": "ordinal"}, "the limit is 101"),
        ("rating ~ 0 + b", {"family": "ordinal"}, "Remove the 0"),
        ("rt ~ x", {"family": "poisson"}, "needs counts"),
        ("share ~ x", {"family": "binomial"}, "give its trials as weights"),
        ("share ~ x", {"family": "binomial", "weights": "w"}, "no whole number of successes"),
        ("cbind(hits, hits - tries) ~ x", {"family": "binomial"}, "are counts"),
        ("cbind(hits, tries) ~ x", {}, "Only the binomial family"),
        ("rt ~ 0 + x", {"family": "gamma", "link": "identity"}, "with an intercept"),
        ("rt ~ x", {"family": "gamma", "link": "logit"}, "Use log or identity or inverse"),
        ("rt ~ x", {"family": "gama"}, "Did you mean 'gamma'"),
        ("rt ~ x", {"weights": "y"}, "cannot be negative"),
        ("rt ~ x", {"weights": "a"}, "not a number"),
        ("rt ~ x", {"weights": [1, 2]}, "each of the 648 rows"),
        ("rt ~ x:offset(w)", {}, "stand alone"),
    ],
)
def test_a_response_that_its_family_cannot_have_is_named(responses, formula, options, message):
    with pytest.raises(gp.InputError, match=message):
        gp.fit(responses, f"{formula} + (1 | subject)", **options)


def test_a_gammas_held_out_gain_is_near_that_of_log_times(responses):
    table = responses.assign(
        x=responses["y"] + np.random.default_rng(0).normal(size=len(responses))
    )
    gains = [
        gp.held_out(table, f"{y} ~ (1 | item)", {"x": f"{y} ~ x + (1 | item)"}, family=family)[
            "gain"
        ][0]
        for y, family in [("rt", "gamma"), ("log(rt)", "gaussian")]
    ]
    assert gains[0] == pytest.approx(gains[1], rel=0.05)


def test_a_cell_with_no_counts_is_not_called_converged(responses):
    table = responses.assign(count=responses["count"].where(responses["b"] == "no", 0))
    assert "byes predicts" in gp.fit(table, f"count ~ {CROSSED}", family="poisson").summary()


def test_a_rating_has_one_order_however_it_is_given(responses):
    words = ["awful", "poor", "fair", "good", "best"]
    table = responses.assign(
        kept=pd.Categorical(responses["verdict"], ["unused", *words], ordered=True),
        spelt=(responses["rating"] * 5).astype(str),
    )
    ways = ["rating", "kept", "spelt", 'factor(rating, labels = c("z", "y", "x", "w", "v"))']
    first, *others = (gp.fit(table, f"{way} ~ x", family="ordinal").params.tolist() for way in ways)
    assert others == [pytest.approx(first)] * 3
