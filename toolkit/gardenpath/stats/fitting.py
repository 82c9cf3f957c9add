"""From a table and a formula to a fit, with opt-in simplification of the random effects."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from gardenpath.errors import InputError, choose
from gardenpath.stats.contrasts import Contrasts
from gardenpath.stats.description import contrast_keys
from gardenpath.stats.design import Design, build_design, typed_columns
from gardenpath.stats.formula import Formula, parse_formula
from gardenpath.stats.model import MixedModel, MixedResults
from gardenpath.stats.solver import FAMILIES
from gardenpath.stats.varcorr import Problem
from gardenpath.tables import Source, read_table


def fit(
    data: Source,
    formula: str,
    ml: bool = False,
    family: str = "gaussian",
    contrasts: Contrasts = None,
    simplify: bool = False,
) -> MixedResults:
    """Fit an lme4 formula by REML, by ML, or for `family="binomial"` by Laplace approximation.

    `contrasts` maps a factor to "treatment", "treatment:LEVEL", "sum", "half" (±0.5), "helmert",
    "poly" or your own weights. `simplify` drops random slopes one at a time while the fit
    is singular or unconverged, and records each step in the summary.
    """
    parsed = parse_formula(formula)
    steps: list[str] = []
    binary = choose(family, FAMILIES, "family") == "binomial"
    frame = table_of(data, parsed.variables)
    design = build_design(parsed, frame, contrasts, binary)
    check_contrasts(contrasts, [design])
    while True:
        result = MixedModel(design, ml, family).fit()
        problems = result.problems if simplify else []
        simpler = next(filter(None, (_without(design.formula, p) for p in problems)), None)
        if simpler is None:
            result.simplification = steps
            return result
        design = build_design(simpler[0], frame, contrasts, binary)
        steps.append(simpler[1])


def table_of(data: Source, variables: Sequence[str]) -> pd.DataFrame:
    """A data frame keeps its index, so that residuals line up with it."""
    return typed_columns(variables, data) if isinstance(data, pd.DataFrame) else read_table(data)


def check_contrasts(contrasts: Contrasts, designs: Sequence[Design]) -> None:
    factors = [name for d in designs for name in d.description.factors(d.formula.predictors)]
    for name in contrasts or ():
        if not any(name in contrast_keys(factor) for factor in factors):
            raise InputError(
                f"Contrasts are given for '{name}', which is not a factor in the formula. "
                f"Check the name, or write factor({name}) if it holds numbers."
            )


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
