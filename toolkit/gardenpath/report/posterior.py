"""The section on a study's Bayesian model."""

from dataclasses import dataclass
from functools import partial

import pandas as pd

from gardenpath.report.content import Plot, Section, Table
from gardenpath.report.predictive import predictive_checks, prior_sensitivity
from gardenpath.stats.bayes.posterior import Posterior
from gardenpath.stats.bayes.sampling import WARMUP

SAMPLER = (
    "Bayesian models were sampled with the No-U-Turn sampler (Hoffman & Gelman, 2014) in nutpie, "
    "with priors defined as in brms (Bürkner, 2017): those on standard deviations are cut off at "
    "0, and the intercept's holds at the predictors' means. We report posterior means, central 95% "
    "credible intervals, and R-hat and effective sizes (Vehtari et al., 2021) from ArviZ."
)
BRIDGE = (
    "Bayes factors compare a model with the same one without the fixed effect, by bridge sampling "
    "(Meng & Wong, 1996), with the scale of that effect's prior from a quarter to four "
    "times its own."
)
ANECDOTAL = 3.0  # a Bayes factor nearer to 1 than this decides nothing


@dataclass(frozen=True)
class PosteriorResults:
    fit: Posterior
    predictive: pd.DataFrame
    bayes_factors: pd.DataFrame | None


def add_posterior(section: Section, name: str, title: str, results: PosteriorResults) -> None:
    """What a Bayesian fit has and no other: priors, checks, Bayes factors and their methods."""
    fit, factors = results.fit, results.bayes_factors
    checks = "The data beside data simulated from the priors and from the posterior."
    section.parts += [
        Table(f"{name}-priors", "Priors.", fit.priors),
        Plot(f"{name}-predictive", checks, partial(predictive_checks, results.predictive)),
    ]
    priors = "; ".join(f"{row.parameter} ~ {row.prior}" for row in fit.priors.itertuples())
    sampling, table = fit.sampling, fit.table
    section.methods += [
        f"The priors of the model '{title}' were {priors}. Its {sampling.chains} chains had "
        f"{sampling.draws:,} draws each, after {WARMUP} of warm-up. The largest R-hat was "
        f"{table['rhat'].max():.3f}, the smallest bulk effective size {table['ess'].min():,.0f}, "
        f"and {fit.divergences or 'no'} transitions diverged"
        f"{'' if fit.converged else ', so that the chains had not mixed'}."
    ]
    if factors is not None:
        caption = "Bayes factors for each effect against none, by the width of its prior"
        section.parts += [
            Table(f"{name}-bayes-factors", f"{caption}.", factors),
            Plot(
                f"{name}-sensitivity",
                f"{caption}, with two Monte Carlo errors either side.",
                partial(prior_sensitivity, factors),
            ),
        ]
        terms = factors.groupby("term", sort=False)
        section.findings += [f"In the model '{title}', {_evidence(rows)}" for _, rows in terms]
        section.methods.append(BRIDGE)


def _verdict(factor: float) -> str:
    if 1 / ANECDOTAL < factor < ANECDOTAL:
        return "do not decide on an effect"
    return "favour an effect" if factor > 1 else "favour no effect"


def _figure(factor: float) -> str:
    """Two digits are all that the Monte Carlo error leaves."""
    rounded = f"{factor:.2g}"
    return f"{float(rounded):,.0f}" if 10 <= factor < 1e6 else rounded


def _evidence(rows: pd.DataFrame) -> str:
    own, factors = rows[rows["width"] == 1].iloc[0], rows["bf10"]
    holds = "holds" if len(set(map(_verdict, factors))) == 1 else "changes"
    doubt = "" if own["mixed"] else "the chains have not mixed, so it is uncertain whether "
    return (
        f"{doubt}the data {_verdict(own['bf10'])} of {own['term']} "
        f"(BF10 = {_figure(own['bf10'])} under {own['prior']}). "
        f"That {holds} as the prior's scale goes from ×{rows['width'].min():g} to "
        f"×{rows['width'].max():g} "
        f"(BF10 from {_figure(factors.min())} to {_figure(factors.max())})."
    )
