"""Slips in a predictor that R would quietly fit."""

import unicodedata

import numpy as np
import pandas as pd

from gardenpath.errors import InputError
from gardenpath.stats.factors import Factor, Value
from gardenpath.stats.variables import bare_column, find_column
from gardenpath.tables import TEXT, origin, refuse

RARE = 0.2  # a level with this share of a like level's rows may be a slip
MOST_NUMBERED_LEVELS = 10


def check_predictor(variable: str, value: Value, data: pd.DataFrame) -> None:
    if len(value.levels) < 2 if isinstance(value, Factor) else np.ptp(value) == 0:
        raise InputError(
            f"{origin(data)}: '{variable}' is constant in the rows used, so its effect "
            "cannot be estimated. Remove it from the formula."
        )
    if isinstance(value, Factor) and (name := bare_column(variable)):
        column = find_column(data, name)
        if column not in TEXT and isinstance(data[column].dtype, pd.StringDtype):
            _refuse_stray_words(column, value, data)
            _refuse_stray_spellings(column, value, data)


def _refuse_stray_words(column: str, factor: Factor, data: pd.DataFrame) -> None:
    """A stray word among numbers must not turn them into a factor."""
    levels, counts = np.array(factor.levels, object), factor.counts
    numeric = np.isfinite(pd.to_numeric(levels, errors="coerce"))
    if numeric.all() or numeric.sum() <= (~numeric).sum():
        return
    many = numeric.sum() > MOST_NUMBERED_LEVELS and (~numeric).mean() <= RARE
    if many or counts[~numeric].sum() < RARE * counts[numeric].min():
        fix = f"Mend the cell, or write factor({column}) if these are levels."
        refuse(data, data[column].isin(levels[~numeric]), column, f"which is not a number. {fix}")


def _refuse_stray_spellings(column: str, factor: Factor, data: pd.DataFrame) -> None:
    """A few rows of "Reduced" among many of "reduced" are a slip, not a level."""
    rows = dict(zip(factor.levels, factor.counts, strict=True))
    commonest: dict[str, str] = {}
    for level in sorted(rows, key=lambda level: -rows[level]):
        usual = commonest.setdefault(
            unicodedata.normalize("NFKC", level).casefold().rstrip(". "), level
        )
        if rows[level] < RARE * rows[usual]:
            fix = "Spell it one way, or rename it if it is a level of its own."
            refuse(data, data[column] == level, column, f"but mostly '{usual}'. {fix}")
