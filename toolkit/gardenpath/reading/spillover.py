"""Lagged predictors. They come from the stimuli, so no exclusion can shift them."""

from collections.abc import Iterable

import pandas as pd


def lag_names(name: str, lags: int) -> list[str]:
    return [name, *(f"{name}_lag{lag}" for lag in range(1, lags + 1))]


def with_lags(predictors: pd.DataFrame, names: Iterable[str], lags: int) -> pd.DataFrame:
    """Missing where the sentence has no word or region that far back."""
    lagged = {
        column: predictors[name].shift(lag).where(predictors["position"] > lag)
        for name in names
        for lag, column in enumerate(lag_names(name, lags))
        if lag
    }
    return pd.concat([predictors, pd.DataFrame(lagged, predictors.index)], axis=1)
