"""Each density beside the textbook's dense form of it."""

import numpy as np
import pytest
from scipy import stats
from scipy.linalg import block_diag
from scipy.special import expit

from gardenpath.stats.bayes.binomial import BinomialDensity, polya_gamma
from gardenpath.stats.bayes.distributions import SPREADS, Prior, log_density, parse_prior
from gardenpath.stats.bayes.gaussian import GaussianDensity
from gardenpath.stats.bayes.predictive import from_prior
from gardenpath.stats.bayes.priors import with_priors
from gardenpath.stats.bayes.spreads import entries_of, patterns, pull_back, roots_of, spreads_of
from gardenpath.stats.preparation import design_of

TERMS = [
    "a + x + (x + b | subject) + (x || item) + offset(x / 2)",
    "x + (1 | subject) + (1 | item) + (1 | list)",
    "0 + a",
    "0 + (1 | subject)",
]
SCIPY = {
    "normal(1, 2)": stats.norm(1, 2),
    "student_t(3, 1, 2)": stats.t(3, 1, 2),
    "cauchy(0, 2)": stats.cauchy(0, 2),
    "exponential(3)": stats.expon(scale=1 / 3),
    "gamma(2, 3)": stats.gamma(2, scale=1 / 3),
    "inv_gamma(2, 3)": stats.invgamma(2, scale=3),
    "lognormal(1, 0.5)": stats.lognorm(0.5, scale=np.e),
}


def model_of(trials, formula, family="gaussian", **priors):
    return with_priors(design_of(trials.head(150), formula, family), priors)


def dense(model, roots):
    """Z, and the covariance of the random effects."""
    groups, rows = model.design.groups, len(model.x)
    z = [(np.eye(g.size)[g.codes][..., None] * g.columns.values[:, None]) for g in groups]
    blocks = [np.kron(np.eye(g.size), r @ r.T) for g, r in zip(groups, roots, strict=True)]
    z = np.hstack([np.empty((rows, 0)), *(own.reshape(rows, -1) for own in z)])
    return z, block_diag(np.empty((0, 0)), *blocks)


@pytest.mark.parametrize("text", SCIPY)
def test_a_prior_has_stans_density_and_draws_from_it(text):
    prior, theirs = parse_prior(text, "sd", SPREADS, Prior("normal", (0, 1))), SCIPY[text]
    (low, slope), (high, _) = (log_density(np.array(prior.coded, float), at) for at in (0.7, 2.0))
    assert high - low == pytest.approx(theirs.logpdf(2) - theirs.logpdf(0.7))
    assert slope == pytest.approx((theirs.logpdf(0.700001) - theirs.logpdf(0.699999)) / 2e-6)
    rng = np.random.default_rng(0)
    above = theirs.sf([prior.draw(rng, positive=True) for _ in range(300)]) / theirs.sf(0)
    assert stats.kstest(above, "uniform").pvalue > 0.001


@pytest.mark.parametrize("terms", TERMS)
@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_the_gradient_is_that_of_the_density(trials, terms, family):
    priors = {} if terms.startswith("0 + (") else {"b": "student_t(4, 0.2, 0.5)"}
    gaussian = family == "gaussian"
    model = model_of(trials, f"{'y' if gaussian else 'hit'} ~ {terms}", family, **priors)
    density = GaussianDensity(model) if gaussian else BinomialDensity(model)
    at = density.start(np.random.default_rng(0))
    slopes = [(density(at + h)[0] - density(at - h)[0]) / 2e-5 for h in 1e-5 * np.eye(len(at))]
    assert density(at)[1] == pytest.approx(slopes, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("terms", TERMS)
def test_the_gaussian_density_is_the_normal_with_every_effect_integrated_out(trials, terms):
    model = model_of(trials, f"y ~ {terms}")
    density, rng, gaps = GaussianDensity(model), np.random.default_rng(0), []
    _, location, scale = model.students
    for position in (density.start(rng) for _ in range(3)):
        entries = entries_of(position, density.spreads.starts)
        z, random = dense(model, roots_of(entries, patterns(model)))
        total = z @ random @ z.T + model.x * scale**2 @ model.x.T + entries[-1] ** 2 * np.eye(150)
        normal = stats.multivariate_normal(model.x @ location + model.design.offset, total)
        prior = pull_back(position, entries, 0 * entries, *density.spreads)[0]
        gaps.append(density(position)[0] - prior - normal.logpdf(model.design.response))
    assert np.ptp(gaps) < 1e-7


def test_effects_drawn_afterwards_have_their_exact_conditional_distribution(trials):
    model = model_of(trials, "y ~ 0 + a + (x | subject) + (x | list)", b="normal(0.3, 0.5)")
    density, rng = GaussianDensity(model), np.random.default_rng(0)
    position = density.start(rng)
    draws = [density.draw(position, rng) for _ in range(1000)]
    values = np.array([np.concatenate([d.beta, *map(np.ravel, d.effects)]) for d in draws])
    z, random = dense(model, roots_of(draws[0].entries, patterns(model)))
    columns = np.hstack([model.x, z]) / draws[0].sigma
    precision = columns.T @ columns
    precision[:3, :3] += np.eye(3) / 0.25
    precision[3:, 3:] += np.linalg.inv(random)
    pull = columns.T @ model.design.response / draws[0].sigma
    pull[:3] += 0.3 / 0.25
    white = (values - np.linalg.solve(precision, pull)) @ np.linalg.cholesky(precision)
    assert np.abs(white.mean(axis=0)).max() < 0.13
    assert np.abs(np.cov(white.T) - np.eye(len(pull))).max() < 0.2


def test_counts_have_the_binomial_density(trials):
    counts = trials.assign(right=trials["list"], wrong=trials["word.length"] - 1)
    formula = "cbind(right, wrong) ~ 0 + x + (1 | item) + offset(y)"
    model = model_of(counts, formula, "binomial", b="normal(0.1, 2)")
    density, rng, rows, gaps = BinomialDensity(model), np.random.default_rng(0), counts[:150], []
    for position in (density.start(rng) for _ in range(3)):
        draw = density.draw(position, rng)
        eta = rows["x"] * draw.beta + draw.effects[0][model.design.groups[0].codes, 0] + rows["y"]
        total = stats.binom.logpmf(rows["right"], rows["right"] + rows["wrong"], expit(eta)).sum()
        total += stats.norm.logpdf(draw.beta[0], 0.1, 2) + position[0]
        total += (
            stats.t.logpdf(draw.entries[0], 3) - np.sum((draw.effects[0] / draw.entries) ** 2) / 2
        )
        gaps.append(density(position)[0] - total)
    assert np.ptp(gaps) < 1e-7


def test_under_lkj_every_correlation_has_the_same_beta_distribution(trials):
    model = model_of(trials, "y ~ 1 + (a + x | list)", cor="lkj(1.5)")
    entries = np.array([d.entries for d in from_prior(model, 500, np.random.default_rng(0))])
    root = roots_of(entries, patterns(model))[0]
    root /= np.linalg.norm(root, axis=2, keepdims=True)
    for correlations in (root @ root.swapaxes(1, 2))[:, *np.tril_indices(4, -1)].T:
        assert stats.kstest(correlations, stats.beta(2.5, 2.5, -1, 2).cdf).pvalue > 0.001
    assert list(spreads_of(model).shapes[-4:]) == [2.5, 2, 1.5, 0]


def test_the_prior_on_a_position_is_lkjs_density_times_the_jacobian(trials):
    model = model_of(trials, "y ~ 1 + (a + x | list)", cor="lkj(3)")
    spreads, rng, gaps = spreads_of(model), np.random.default_rng(0), []

    def correlations(position):
        root = roots_of(entries_of(position, spreads.starts), patterns(model))[0]
        return root @ root.T  # every SD is 1

    for position in rng.normal(0, 0.5, (3, 10)) * (spreads.shapes > 0):
        steps = 1e-6 * np.eye(10)[spreads.shapes > 0]
        slopes = [correlations(position + h) - correlations(position - h) for h in steps]
        jacobian = np.linalg.slogdet(np.array(slopes)[:, *np.tril_indices(4, -1)])[1]
        ours = pull_back(position, entries_of(position, spreads.starts), 0 * position, *spreads)[0]
        gaps.append(ours - jacobian - (3 - 1) * np.linalg.slogdet(correlations(position))[1])
    assert np.ptp(gaps) < 1e-6


def test_polya_gamma_draws_have_the_right_laplace_transform():
    weights = polya_gamma(np.full(50_000, 3.0), np.full(50_000, -2.0), np.random.default_rng(0))
    expected = (np.cosh(1) / np.cosh(np.sqrt(1 + 4 / 2))) ** 3
    assert np.exp(-4 * weights).mean() == pytest.approx(expected, rel=0.01)
