"""Fit the linking function to reading times, and to garden-path effects if there are any."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import lsq_linear, nnls

from gardenpath.errors import InputError
from gardenpath.predictors.linking import COSTS, LAGS, ORDINARY, Linking, costs
from gardenpath.reading.cleaning import Cleaning, clean
from gardenpath.reading.effects import Effects
from gardenpath.reading.sentences import has_conditions, with_keys
from gardenpath.tables import read_table
from gardenpath.training.store import save_manifest

FEWEST_WORDS = 50


def with_mean_times(words: pd.DataFrame, times: pd.DataFrame) -> pd.DataFrame:
    """Each word's mean time after the default cleaning, as `mean_rt`."""
    times = clean(read_table(times, ["position"]), Cleaning())
    times = times[times["excluded"] == ""]
    by_condition = has_conditions(times, words)
    means = times["rt"].groupby([with_keys(times, by_condition), times["position"]]).mean()
    at = pd.MultiIndex.from_arrays([with_keys(words, by_condition), words["position"]])
    return words.assign(mean_rt=means.reindex(at).to_numpy())


def fit_to_times(words: pd.DataFrame) -> Linking:
    """Least squares on each word's `mean_rt`. A repair cannot make reading faster."""
    timed = words["mean_rt"].notna().to_numpy()
    if timed.sum() < FEWEST_WORDS:
        raise InputError(
            f"A linking function needs times for {FEWEST_WORDS} words, and has {timed.sum()}."
        )
    means = words.loc[timed, list(ORDINARY)].mean().to_numpy()
    x = np.column_stack([np.ones(len(words)), costs(words, means).reshape(len(words), -1)])
    lower = np.where(np.arange(x.shape[1]) > len(ORDINARY) * LAGS, 0, -np.inf)
    found = lsq_linear(x[timed], words["mean_rt"][timed], (lower, np.inf), method="bvls").x
    return Linking(found[0], means, found[1:].reshape(len(COSTS), LAGS))


def fit_to_effects(
    linking: Linking, words: pd.DataFrame, effects: Effects, use: np.ndarray | None = None
) -> Linking:
    """Keep the ordinary costs, and refit the cost of repairs to what those leave of the effects."""
    x, k = effects.difference(costs(words, linking.means)), len(ORDINARY)
    left = effects.table["human_ms"].to_numpy() - (x[:, :k] * linking.weights[:k]).sum(axis=(1, 2))
    rows = slice(None) if use is None else use
    repairs = nnls(x[rows, k:].reshape(len(left[rows]), -1), left[rows])[0]
    return replace(linking, weights=np.vstack([linking.weights[:k], repairs.reshape(-1, LAGS)]))


def cross_validated_effects(linking: Linking, words: pd.DataFrame, effects: Effects) -> np.ndarray:
    """Each effect as predicted by a function fitted without its item."""
    item, predicted = effects.table["item"].to_numpy(), np.empty(len(effects.table))
    for held in (item == one for one in pd.unique(item)):
        predicted[held] = effects.difference(
            fit_to_effects(linking, words, effects, ~held).predict(words)
        )[held]
    return predicted


def save_linking(linking: Linking, folder: Path) -> None:
    save_manifest(
        folder,
        "linking",
        intercept=round(float(linking.intercept), 2),
        means=dict(zip(ORDINARY, linking.means.round(3).tolist(), strict=True)),
        ms_by_lag=dict(zip(COSTS, linking.weights.round(3).tolist(), strict=True)),
    )
