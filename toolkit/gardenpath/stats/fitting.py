"""From a table and a formula to a fit, with opt-in simplification of the random effects."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from gardenpath.errors import InputError
from gardenpath.stats.bayes.posterior import fit_posterior
from gardenpath.stats.bayes.sampling import Sampling
from gardenpath.stats.contrasts import Contrasts
from gardenpath.stats.design import build_design
from gardenpath.stats.formula import Formula
from gardenpath.stats.model import MixedModel
from gardenpath.stats.preparation import Weights, design_of, with_hypotheses
from gardenpath.stats.varcorr import Problem
from gardenpath.tables import Source


def fit(
    data: Source,
    formula: str,
    ml: bool = False,
    family: str = "gaussian",
    contrasts: Contrasts = None,
    simplify: bool = False,
    *,
    link: str | None = None,
    weights: Weights = None,
    hypotheses: Contrasts = None,
    split_factors: bool = False,
    bayes: bool = False,
    priors: Mapping[str, str] | None = None,
    draws: int = Sampling.draws,
    chains: int = Sampling.chains,
    seed: int = Sampling.seed,
) -> Any:
    """Fit an lme4 formula: by REML or ML if Gaussian, and otherwise by Laplace approximation.

    `family` is "gaussian", "binomial", "gamma", "inverse-gaussian", "poisson" or "ordinal".
    `contrasts` maps a factor to "treatment", "treatment:LEVEL", "sum", "half" (±0.5), "helmert",
    "poly", "sdif" or your own columns; `hypotheses` maps one to the comparisons that its
    coefficients should be. `split_factors` makes || part a factor's columns too. `simplify` drops
    random slopes one at a time while the fit is singular or unconverged, and records each step.

    The result is a `MixedResults`, or with `bayes` a `Posterior` under `priors` in brms's spelling,
    as {"b": "normal(0, 0.1)"}, from `chains` of so many `draws`.

    >>> list(fit(times, "log(rt) ~ condition + (1 | subject)").params.index)
    ['(Intercept)', 'conditionunambiguous']
    """
    sampling = Sampling(draws, chains, seed)
    if not bayes and (priors or (draws, chains) != (Sampling.draws, Sampling.chains)):
        raise InputError(
            "Priors, draws and chains are for a Bayesian fit. Add --bayes (bayes=True)."
        )
    if bayes and (ml or simplify):
        raise InputError("A Bayesian fit has no --ml and needs no --simplify. Leave them out.")
    design = design_of(data, formula, family, link, contrasts, weights, hypotheses, split_factors)
    if bayes:
        return fit_posterior(design, priors, sampling)
    steps: list[str] = []
    while True:
        result = MixedModel(design, ml).fit()
        problems = result.problems if simplify else []
        simpler = next(filter(None, (_without(design.formula, p) for p in problems)), None)
        if simpler is None:
            result.simplification = steps
            return result
        codings = with_hypotheses(contrasts, hypotheses)
        design = build_design(simpler[0], design.data, codings, design.family)
        steps.append(simpler[1])


def _without(formula: Formula, problem: Problem) -> tuple[Formula, str] | None:
    """Drop the highest-order slope that contains the term to blame. Intercepts stay."""
    slopes = [
        (random, term)
        for random in formula.random
        for term in random.terms
        if random.group == problem.group and term and set(problem.term) <= set(term)
    ]
    if not slopes:
        return None
    owner, slope = max(reversed(slopes), key=lambda pair: len(pair[1]))
    kept = [
        replace(r, terms=tuple(t for t in r.terms if t != slope)) if r is owner else r
        for r in formula.random
    ]
    step = f"Dropped the slope {':'.join(slope)} of {':'.join(owner.group)}, as {problem.message}."
    return replace(formula, random=tuple(r for r in kept if r.terms)), step
