"""Bayes factors for fixed effects, and how they move with the prior's width.

Given the spreads, the ratio of the two models' marginal likelihoods has a closed form. It is
averaged over draws from both models by Meng & Wong's (1996) optimal bridge, which stays accurate
where the posterior has no draw near 0. The same draws, reweighted, serve every other width.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, logsumexp

from gardenpath.errors import InputError, suggestion
from gardenpath.stats.bayes import diagnostics
from gardenpath.stats.bayes.priors import Model
from gardenpath.stats.bayes.sampling import Chains, one_thread, sample
from gardenpath.stats.kernels import Floats

WIDTHS = (0.25, 0.5, 1.0, 2.0, 4.0)
BATCHES = 10  # of consecutive draws, whose spread gives the Monte Carlo error
FEWEST_DRAWS = 100


def coefficients_of(model: Model, term: str) -> list[int]:
    """A term's coefficients, with its variables in any order, or a single coefficient."""
    columns, asked = model.design.fixed, sorted(term.replace(" ", "").split(":"))
    terms = [":".join(own) for own in columns.terms]
    for names in terms, columns.names:
        spelt = [sorted(name.replace(" ", "").split(":")) for name in names]
        if tested := [at for at, own in enumerate(spelt) if own == asked and terms[at]]:
            break
    else:
        known = [
            name for names in zip(terms, columns.names, strict=True) if names[0] for name in names
        ]
        raise InputError(f"There is no fixed effect '{term}' to test. {suggestion(term, known)}")
    if not all(model.fixed[at].stated for at in tested):
        raise InputError(
            f"A Bayes factor weighs 0 against your prior on {term}, and the default is so wide "
            'that it would favour 0. State the effects that you expect, as in "b=normal(0, 0.1)".'
        )
    return tested


def bayes_factors(full: Chains, term: str, widths: Sequence[float]) -> tuple[pd.DataFrame, bool]:
    """A row for each width, and whether the null model's chains mixed."""
    model, sampling = full.density.model, full.sampling
    tested = coefficients_of(model, term)
    if not (len(widths) and all(0 < width < np.inf for width in widths)):
        raise InputError("The widths of a Bayes factor's prior have to be numbers above 0.")
    if len(full.positions) < FEWEST_DRAWS:
        raise InputError(f"A Bayes factor needs {FEWEST_DRAWS} draws or more.")
    null = sample(model.without(tested), replace(sampling, seed=sampling.seed + 1))
    rng = np.random.default_rng(sampling.seed)
    with one_thread():
        ratios = [_log_ratios(full, own, tested, [1, *widths], rng) for own in (full, null)]
    logs = _bridge(*ratios) / np.log(10)
    batches = zip(*(np.array_split(own, BATCHES) for own in ratios), strict=True)
    spread = np.std([_bridge(*pair) for pair in batches], axis=0, ddof=1) / np.log(10)
    priors = [
        "; ".join(dict.fromkeys(str(model.fixed[at].prior.widened(width)) for at in tested))
        for width in widths
    ]
    with np.errstate(over="ignore"):
        columns = {"bf10": 10**logs, "log10_bf10": logs, "log10_error": spread / BATCHES**0.5}
    rhat = diagnostics.mixing(ratios[1][:, :1], sampling.chains)["rhat"].item()
    mixed = not (null.divergences or rhat > diagnostics.HIGHEST_RHAT)
    return pd.DataFrame({"term": term, "width": widths, "prior": priors, **columns}), mixed


def _log_ratios(
    full: Chains, source: Chains, tested: list[int], widths: list[float], rng: np.random.Generator
) -> Floats:
    """Draws by widths: the log Bayes factor given each draw's spreads."""
    means, covariances, zeros = [], [], []
    for position in source.positions:
        mean, covariance, scales = full.density.conditional(source.density, position, rng)
        means.append(mean[tested])
        covariances.append(covariance[np.ix_(tested, tested)])
        zeros.append(-full.density.model.students[1, tested] / scales[tested])
    # Without its prior N(0, I), the posterior leaves the likelihood exp(pull'u − u'·precision·u/2).
    identity, zero = np.eye(len(tested)), np.array(zeros)[..., None]
    precision = np.linalg.inv(covariances)
    pull, precision = precision @ np.array(means)[..., None], precision - identity
    at_zero = (zero * (pull - precision @ zero / 2)).sum(axis=(1, 2))
    ratios = []
    for width in widths:
        system = identity + width**2 * precision
        gain = width**2 * (pull * np.linalg.solve(system, pull)).sum(axis=(1, 2))
        ratios.append((gain - np.linalg.slogdet(system)[1]) / 2 - at_zero)
    return np.column_stack(ratios)


def _bridge(full: Floats, null: Floats) -> Floats:
    """Log Bayes factors at the widths after the first, which is the one that was sampled."""
    pooled = np.vstack([full, null])
    sampled = pooled[:, 0]
    log_factor = brentq(
        lambda guess: expit(sampled - guess).mean() - 0.5, sampled.min() - 1, sampled.max() + 1
    )
    weights = -np.logaddexp(0, sampled - log_factor)  # these make the pool the null's posterior
    return logsumexp(weights[:, None] + pooled[:, 1:], axis=0) - logsumexp(weights)
