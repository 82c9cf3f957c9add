"""From what a user gives to a checked design."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gardenpath.errors import InputError
from gardenpath.stats.contrasts import Comparisons, Contrast, Contrasts
from gardenpath.stats.description import contrast_keys
from gardenpath.stats.design import Design, build_design, typed_columns
from gardenpath.stats.formula import parse_formula
from gardenpath.stats.responses import family_of
from gardenpath.tables import Source, read_table

# A column's name or an expression as in a formula, or a number for each row.
Weights: TypeAlias = str | Sequence[float] | NDArray | pd.Series | pd.DataFrame | None
GIVEN_WEIGHTS = "(weights)"


def design_of(
    data: Source,
    formula: str,
    family: str = "gaussian",
    link: str | None = None,
    contrasts: Contrasts = None,
    weights: Weights = None,
    hypotheses: Contrasts = None,
    split_factors: bool = False,
) -> Design:
    if isinstance(data, str) and "~" in data and not (isinstance(formula, str) and "~" in formula):
        raise InputError(
            "The data come first, and then the formula: fit(data, formula). Swap them."
        )
    parsed, chosen = parse_formula(formula, split_factors), family_of(family, link)
    frame, weighting = with_weights(table_of(data, parsed.variables), weights)
    codings = with_hypotheses(contrasts, hypotheses)
    design = build_design(replace(parsed, weights=weighting), frame, codings, chosen)
    check_contrasts(codings, [design])
    return design


def table_of(data: Source, variables: Sequence[str]) -> pd.DataFrame:
    """A data frame keeps its index, so that residuals line up with it."""
    return typed_columns(variables, data) if isinstance(data, pd.DataFrame) else read_table(data)


def with_weights(frame: pd.DataFrame, weights: Weights) -> tuple[pd.DataFrame, str | None]:
    """The table, and the variable in it that holds the weights."""
    if weights is None:
        return frame, None
    if isinstance(weights, str):
        plain = weights.isidentifier() or weights not in frame.columns
        return frame, weights if plain else f"`{weights}`"
    values = np.squeeze(np.asarray(weights))
    if values.shape != (len(frame),):
        raise InputError(f"The weights need one number for each of the {len(frame):,} rows.")
    labels = weights.index if isinstance(weights, pd.Series | pd.DataFrame) else frame.index
    if not labels.equals(frame.index) and labels.is_unique and frame.index.isin(labels).all():
        values = values[labels.get_indexer(frame.index)]
    return frame.assign(**{GIVEN_WEIGHTS: values}), f"`{GIVEN_WEIGHTS}`"


def with_hypotheses(contrasts: Contrasts, hypotheses: Contrasts) -> Mapping[str, Contrast]:
    codings = dict(contrasts or {})
    for name, weights in (hypotheses or {}).items():
        if name in codings:
            raise InputError(f"'{name}' has both contrasts and hypotheses. Give one of them.")
        codings[name] = Comparisons(weights)
    return codings


def check_contrasts(contrasts: Contrasts, designs: Sequence[Design]) -> None:
    factors = [name for d in designs for name in d.description.factors(d.formula.predictors)]
    for name in contrasts or ():
        if not any(name in contrast_keys(factor) for factor in factors):
            raise InputError(
                f"Contrasts are given for '{name}', which is not a factor in the formula. "
                f"Check the name, or write factor({name}) if it holds numbers."
            )
