"""From a table and a formula to a fit, with opt-in simplification of the random effects."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gardenpath.errors import choose
from gardenpath.stats.contrasts import Contrast
from gardenpath.stats.design import build_design
from gardenpath.stats.formula import Formula, parse_formula
from gardenpath.stats.model import FAMILIES, MixedModel, MixedResults
from gardenpath.stats.varcorr import Problem
from gardenpath.tables import Source, read_table

Contrasts = Mapping[str, Contrast] | None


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
    "poly" or named columns of weights. `simplify` drops random slopes one at a time while the fit
    is singular or unconverged, and records each step in the summary.
    """
    parsed = parse_formula(formula)
    steps: list[str] = []
    frame = data if isinstance(data, pd.DataFrame) and data.columns.is_unique else read_table(data)
    while True:
        result = model_of(parsed, frame, ml, family, contrasts).fit()
        simpler = next(filter(None, (_without(parsed, p) for p in result.problems)), None)
        if not simplify or simpler is None:
            result.simplification = steps
            return result
        parsed, step = simpler
        steps.append(step)


def model_of(
    formula: Formula,
    data: pd.DataFrame,
    ml: bool,
    family: str,
    contrasts: Contrasts,
    rows: NDArray[np.bool_] | None = None,
) -> MixedModel:
    binary = choose(family, FAMILIES, "family") == "binomial"
    return MixedModel(build_design(formula, data, contrasts, binary, rows), ml, family)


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
