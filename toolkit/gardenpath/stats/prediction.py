"""What a fit expects of any rows, and new responses drawn from it."""

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, choose
from gardenpath.stats.description import side_by_side
from gardenpath.stats.design import Design, offset_of, random_blocks
from gardenpath.stats.families import Normal
from gardenpath.stats.formula import Formula, variables_in
from gardenpath.stats.kernels import Floats
from gardenpath.stats.solver import Estimates

RESIDUALS = ("response", "pearson", "deviance", "working")
MOST_DRAWS = 100


def needed(formula: Formula, random: bool) -> list[str]:
    return [*formula.predictors, *formula.grouping] if random else variables_in(formula.systematic)


def linear_predictor(
    fit: Estimates, data: pd.DataFrame, random: bool = True
) -> tuple[Floats, Floats]:
    """Its mean, missing where the data do not determine it, and the variance that levels unknown
    to the fit add."""
    design, rows = fit.design, len(data)
    formula, description = design.formula, design.description
    values = description.values(
        formula.predictors if random else variables_in(formula.systematic), data
    )
    fixed = description.columns(formula.fixed, values, rows).values
    mean, variance = fixed[:, design.aliasing.kept] @ fit.solution.beta, np.zeros(rows)
    mean += offset_of(formula, values, rows)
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


def fitted_predictor(fit: Estimates, random: bool = True) -> Floats:
    mean = fit.design.fixed.values @ fit.solution.beta + fit.design.offset
    if random:
        for group, effects in zip(fit.design.groups, fit.solution.effects, strict=True):
            mean += (group.columns.values * effects[group.codes]).sum(axis=1)
    return mean


def residuals(fit: Estimates, kind: str | None = None) -> Floats:
    """R's types. As there, the default is the response's if Gaussian, and else the deviance's."""
    kind = choose(kind or ("response" if fit.gaussian else "deviance"), RESIDUALS, "residual type")
    family, shape, design = fit.family, fit.solution.shape, fit.design
    eta = fitted_predictor(fit)
    plain = family.scores(design.response) - family.mean(eta, shape)
    if kind == "response":
        return plain
    if kind == "working":
        return plain / family.mean_slopes(eta, shape)[0]
    if kind == "pearson" or fit.gaussian:
        return plain * np.sqrt(design.prior / family.variance(eta, shape))
    reached = family.kernel(design.response, eta, shape).value * fit.dispersion
    short = np.maximum(family.saturated(design.response) - reached, 0)
    return np.sign(plain) * np.sqrt(2 * design.prior * short)


def check_simulable(design: Design) -> None:
    if design.weights is not None and not isinstance(design.family, Normal):
        raise InputError(
            f"A weight in the {design.family.name} family repeats a row, so new responses cannot "
            "be drawn for a bootstrap or for power. Give one row for each response, and no weights."
        )


def simulate(
    design: Design, mean: Floats, roots: dict[str, Floats], shape: Floats, rng: np.random.Generator
) -> Floats:
    """A response with new random effects. They are drawn again if they make a mean negative."""
    for _ in range(MOST_DRAWS):
        eta = mean
        for group in design.groups:
            root = roots[group.name]
            effects = rng.standard_normal((group.size, len(root))) @ root.T
            eta = eta + (group.columns.values * effects[group.codes]).sum(axis=1)
        if design.family.allows(eta).all():
            return design.family.draw(eta, shape, design.prior, rng)
    raise InputError(
        f"Under the {design.family.link.name} link, new random effects keep giving negative "
        "means, so responses cannot be drawn. Use the log link."
    )


def spreads(fit: Estimates) -> tuple[dict[str, Floats], Floats]:
    """A fit's `roots` and `shape` for `simulate`."""
    pairs = zip(fit.design.groups, fit.solution.roots, strict=True)
    return {group.name: root * np.sqrt(fit.scale) for group, root in pairs}, fit.solution.shape
