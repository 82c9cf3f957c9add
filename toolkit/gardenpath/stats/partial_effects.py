"""A fit's mean response along one covariate, with the others at their means."""

import numpy as np
import pandas as pd

from gardenpath.errors import choose
from gardenpath.stats.design import Design
from gardenpath.stats.model import MixedResults
from gardenpath.stats.variables import columns_of, find_column

POINTS = 25


def covariate_means(design: Design) -> dict[str, float]:
    """Even of a column of 0 and 1, which a reference grid would weigh equally."""
    variables = list(dict.fromkeys(name for term in design.formula.fixed for name in term))
    factors = {c for name in design.description.factors(variables) for c in columns_of(name)}
    names = (c for name in variables for c in columns_of(name) if c not in factors)
    values = {name: design.data[find_column(design.data, name)][design.used] for name in names}
    return {name: x.mean() for name, x in values.items() if pd.api.types.is_numeric_dtype(x)}


def partial_effect(fit: MixedResults, covariate: str, kind: str = "response") -> pd.DataFrame:
    """Over the middle 98% of its values."""
    design = fit.design
    at = covariate_means(design)
    column = find_column(design.data, choose(covariate, at, "covariate"))
    own = design.data[column][design.used].astype(float)
    low, high = own.quantile([0.01, 0.99])
    few = own.nunique() <= 2 or low == high
    points = np.array([own.min(), own.max()]) if few else np.linspace(low, high, POINTS)
    means = fit.marginal_means(covariate, type=kind, at={**at, covariate: points.tolist()})
    return means[[column, "estimate", "lower", "upper"]]
