"""Lagged predictors. They come from the stimuli, so no exclusion can shift them."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from gardenpath.errors import InputError
from gardenpath.reading.levels import group_numbers, is_constant, trial_numbers
from gardenpath.tables import Source, plain, read_table


def lag_names(name: str, lags: int) -> list[str]:
    return [name, *(f"{name}_lag{lag}" for lag in range(1, lags + 1))]


def with_lags(predictors: pd.DataFrame, names: Iterable[str], lags: int) -> pd.DataFrame:
    """For whole sentences in order. Missing where a sentence has no word that far back."""
    lagged = {
        column: predictors[name].shift(lag).where(predictors["position"] > lag)
        for name in names
        for lag, column in enumerate(lag_names(name, lags))
        if lag
    }
    return pd.concat([predictors, pd.DataFrame(lagged, predictors.index)], axis=1)


def spillover(data: Source, columns: str | Sequence[str], lags: int = 2) -> pd.DataFrame:
    """Adds `NAME_lag1`, …: each column's value that many words or regions earlier.

    The rows may be in any order, and some may have been removed: a lag is found by `position`. A
    column that describes the stimuli is taken from any reader's row for the earlier word, and any
    other, such as `rt`, from the same trial.

    >>> list(spillover(times, "rt", lags=2))[-2:]
    ['rt_lag1', 'rt_lag2']
    """
    names = [columns] if isinstance(columns, str) else list(columns)
    if lags < 0:
        raise InputError(f"lags is {lags}. It has to be 0 or more.")
    table = plain(read_table(data, ["item", "position", *names]))
    position = table["position"].to_numpy()
    sentence = group_numbers(table, "item", "condition")
    word = group_numbers(table, pd.Series(sentence), "position")
    for name in names:
        owner = sentence if is_constant(table[name], word) else trial_numbers(table)
        known = table[name].groupby([owner, position]).first()
        for lag, column in enumerate(lag_names(name, lags)[1:], 1):
            earlier = pd.MultiIndex.from_arrays([owner, np.subtract(position, lag)])
            table[column] = known.reindex(earlier).set_axis(table.index)
    return table
