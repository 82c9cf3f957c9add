"""What a fit expects of any rows, and new responses drawn from it."""

import numpy as np
import pandas as pd
from scipy.special import expit

from gardenpath.stats.description import side_by_side
from gardenpath.stats.design import Design, random_blocks
from gardenpath.stats.formula import Formula, variables_in
from gardenpath.stats.kernels import Floats
from gardenpath.stats.solver import Estimates


def needed(formula: Formula, random: bool) -> list[str]:
    return [*formula.predictors, *formula.grouping] if random else variables_in(formula.fixed)


def linear_predictor(
    fit: Estimates, data: pd.DataFrame, random: bool = True
) -> tuple[Floats, Floats]:
    """Its mean, missing where the data do not determine it, and the variance that levels unknown
    to the fit add."""
    design, rows = fit.design, len(data)
    formula, description = design.formula, design.description
    values = description.values(formula.predictors if random else variables_in(formula.fixed), data)
    fixed = description.columns(formula.fixed, values, rows).values
    mean, variance = fixed[:, design.aliasing.kept] @ fit.solution.beta, np.zeros(rows)
    mean[~design.aliasing.estimable(fixed)] = np.nan
    if not random:
        return mean, variance
    parts = zip(design.groups, fit.solution.effects, fit.solution.roots, strict=True)
    for group, effects, root in parts:
        blocks = random_blocks(formula, group.variables, description, values, rows)
        columns = side_by_side(blocks, rows).values
        level = group.locate([description.evaluator.labels(v, data) for v in group.variables])
        mean += np.where(level < 0, 0, (columns * effects[level]).sum(axis=1))
        variance += np.where(level < 0, ((columns @ root) ** 2).sum(axis=1) * fit.scale, 0)
    return mean, variance


def expected(fit: Estimates, data: pd.DataFrame, random: bool) -> Floats:
    if len(data) == 0:
        return np.empty(0)
    mean = linear_predictor(fit, data, random)[0]
    return mean if fit.gaussian else expit(mean)


def _fitted_predictor(fit: Estimates, random: bool = True) -> Floats:
    mean = fit.design.fixed.values @ fit.solution.beta
    if random:
        for group, effects in zip(fit.design.groups, fit.solution.effects, strict=True):
            mean += (group.columns.values * effects[group.codes]).sum(axis=1)
    return mean


def fitted(fit: Estimates, random: bool = True) -> Floats:
    mean = _fitted_predictor(fit, random)
    return mean if fit.gaussian else expit(mean)


def residuals(fit: Estimates) -> Floats:
    """Deviance residuals, which in a Gaussian model are the plain ones."""
    mean, response = _fitted_predictor(fit), fit.design.response
    if fit.gaussian:
        return response - mean
    sign = 2 * response - 1
    return sign * np.sqrt(2 * np.logaddexp(0, -sign * mean))


def simulate(
    design: Design,
    mean: Floats,
    roots: dict[str, Floats],
    sd: float | None,
    rng: np.random.Generator,
) -> Floats:
    """A response with new random effects. With no residual `sd` it is binary."""
    for group in design.groups:
        root = roots[group.name]
        effects = rng.standard_normal((group.size, len(root))) @ root.T
        mean = mean + (group.columns.values * effects[group.codes]).sum(axis=1)
    return rng.normal(mean, sd) if sd else (rng.random(len(mean)) < expit(mean)).astype(float)


def spreads(fit: Estimates) -> tuple[dict[str, Floats], float | None]:
    """A fit's `roots` and `sd` for `simulate`."""
    sd = float(np.sqrt(fit.scale))
    pairs = zip(fit.design.groups, fit.solution.roots, strict=True)
    return {group.name: root * sd for group, root in pairs}, sd if fit.gaussian else None
