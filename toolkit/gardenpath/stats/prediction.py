"""What a fit expects of any rows, and new responses drawn from it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from gardenpath.stats.design import Design, grouping, random_columns
from gardenpath.stats.kernels import Floats

if TYPE_CHECKING:
    from gardenpath.stats.model import MixedResults


def fixed_columns(design: Design, data: pd.DataFrame) -> tuple[Floats, NDArray[np.bool_]]:
    """X for new rows, aliased columns included, and which columns the fit kept."""
    variables = list(dict.fromkeys(v for term in design.formula.fixed for v in term))
    values = design.coder.values(variables, data)
    columns = design.coder.columns(design.formula.fixed, values, len(data))
    return columns.values, ~np.isin(columns.names, design.aliased)


def _random_parts(design: Design, data: pd.DataFrame) -> Iterator[tuple[Floats, NDArray[np.intp]]]:
    """For each grouping factor, Z and each row's level in the fit, or -1."""
    variables = [v for r in design.formula.random for term in (*r.terms, r.group) for v in term]
    values = design.coder.values(list(dict.fromkeys(variables)), data)
    for group in design.groups:
        blocks = random_columns(design.formula, group.variables, design.coder, values, len(data))
        factor = grouping(group.variables, values)
        known = np.append(pd.Index(group.factor.levels).get_indexer(pd.Index(factor.levels)), -1)
        yield np.hstack([block.values for block in blocks]), known[factor.codes]


def linear_predictor(
    fit: "MixedResults", data: pd.DataFrame, random: bool = True
) -> tuple[Floats, Floats]:
    """Its mean, and the variance that levels unknown to the fit add."""
    x, kept = fixed_columns(fit.design, data)
    mean, variance = x[:, kept] @ fit.solution.beta, np.zeros(len(data))
    parts = _random_parts(fit.design, data) if random else []
    for (z, level), effects, root in zip(
        parts, fit.solution.effects, fit.solution.roots, strict=False
    ):
        mean += np.where(level < 0, 0, (z * effects[level]).sum(axis=1))
        variance += (level < 0) * ((z @ root) ** 2).sum(axis=1) * fit.scale
    return mean, variance


def expected(fit: "MixedResults", data: pd.DataFrame, random: bool) -> Floats:
    mean = linear_predictor(fit, data, random)[0]
    return mean if fit.gaussian else expit(mean)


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
        effects = rng.standard_normal((len(group.factor.levels), len(root))) @ root.T
        mean = mean + (group.columns.values * effects[group.factor.codes]).sum(axis=1)
    return rng.normal(mean, sd) if sd else (rng.random(len(mean)) < expit(mean)).astype(float)


def spreads(fit: "MixedResults") -> tuple[dict[str, Floats], float | None]:
    """A fit's `roots` and `sd` for `simulate`."""
    sd = float(np.sqrt(fit.scale))
    pairs = zip(fit.design.groups, fit.solution.roots, strict=True)
    return {group.name: root * sd for group, root in pairs}, sd if fit.gaussian else None
