"""Bayes factors beside marginal likelihoods found by quadrature."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logsumexp

import gardenpath as gp

QUICK = {"bayes": True, "chains": 2, "draws": 500}


def agree(table, expected):
    gaps = np.abs(table["log10_bf10"] - np.array(expected) / np.log(10))
    assert (gaps < 4 * table["log10_error"] + 0.005).all() and (table["log10_error"] < 0.15).all()


@pytest.mark.parametrize("term", ["a", "x"])
def test_a_gaussian_bayes_factor_is_the_ratio_of_marginal_likelihoods(trials, term):
    rows = trials.head(120).eval("y = y + x")  # so that no draw of x is near 0
    priors = {"Intercept": "normal(0, 2)", "b": "normal(0.1, 0.5)"}
    priors |= {"sd": "exponential(1)", "sigma": "exponential(1)"}
    fit = gp.fit(rows, "y ~ a + x + (1 | item)", priors=priors, **QUICK)
    x = fit.design.fixed.values[:, 1:] - fit.design.fixed.values[:, 1:].mean(axis=0)
    tested = fit.design.fixed.of((term,))[1:]
    same = np.equal.outer(*[rows["item"].to_numpy()] * 2)

    def evidence(width):
        scales, means = np.where(tested, 0.5 * width, 0.5), np.where(tested & (width == 0), 0, 0.1)
        sigma, logs = np.arange(0.6, 3.5, 0.03), []
        for sd in np.arange(0.025, 2.5, 0.05):
            values, vectors = np.linalg.eigh(4 + x * scales**2 @ x.T + sd**2 * same)
            turned = (rows["y"].to_numpy() - x @ means) @ vectors
            spread = np.sqrt(values + sigma[:, None] ** 2)
            logs.append(stats.norm.logpdf(turned, 0, spread).sum(axis=1) - sd - sigma)
        return logsumexp(logs)

    table = fit.bayes_factors(term, [0.5, 1, 4])
    agree(table, [evidence(width) - evidence(0) for width in table["width"]])
    assert list(table["prior"]) == ["normal(0.1, 0.25)", "normal(0.1, 0.5)", "normal(0.1, 2)"]


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_a_bayes_factor_under_a_cauchy_prior_is_the_ratio_too(trials, family):
    rows, gaussian = trials.head(150), family == "gaussian"
    priors = {"Intercept": "normal(0, 1)", "b": "cauchy(0, 0.4)"}
    priors |= {"sigma": "lognormal(0, 0.001)"} if gaussian else {}
    y, x = rows["y" if gaussian else "hit"], (rows["x"] - rows["x"].mean()).to_numpy()
    fit = gp.fit(rows, f"{y.name} ~ x", family=family, priors=priors, **QUICK)
    grid = np.linspace(-2, 2, 161)
    eta, y = grid[:, None, None] + grid[:, None] * x, y.to_numpy()
    each = stats.norm.logpdf(y, eta) if gaussian else stats.bernoulli.logpmf(y, expit(eta))
    by_slope = logsumexp(each.sum(axis=2) + stats.norm.logpdf(grid)[:, None], axis=0)
    table = fit.bayes_factors("x")
    weighed = (by_slope + stats.cauchy.logpdf(grid, 0, 0.4 * width) for width in table["width"])
    agree(table, [logsumexp(own) + np.log(0.025) - by_slope[80] for own in weighed])


def test_a_binomial_bayes_factor_with_random_effects_is_savage_and_dickeys(trials):
    formula, priors = "hit ~ b + (b | subject) + (1 | item)", {"b": "normal(0, 1)"}
    fit = gp.fit(trials, formula, family="binomial", priors=priors, **QUICK)
    at_zero = stats.gaussian_kde(fit.draws["b_byes"])(0)[0]
    found = fit.bayes_factors("byes", [1])["bf10"].item()
    assert found == pytest.approx(stats.norm.pdf(0) / at_zero, rel=0.25)


def test_a_bayes_factor_needs_a_term_and_a_prior_of_ones_own(times, trials):
    with pytest.raises(gp.InputError, match="no fixed effect 'amd' to test. Did you mean 'amid'"):
        times.bayes_factors(["a", "amd"])
    vague = gp.fit(trials, "hit ~ x", family="binomial", bayes=True, chains=2, draws=50)
    with pytest.raises(gp.InputError, match="the default is so wide that it would favour 0"):
        vague.bayes_factors("x")
