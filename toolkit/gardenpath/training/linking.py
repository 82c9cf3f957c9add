"""Fit the linking function to reading times, and to garden-path effects if there are any."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import lsq_linear, nnls

from gardenpath.errors import InputError
from gardenpath.predictors.linking import COSTS, LAGS, OURS, REPAIRS, Linking, cost, lagged
from gardenpath.reading.cleaning import Cleaning, clean
from gardenpath.reading.effects import Effects
from gardenpath.reading.merge import word_rows
from gardenpath.syntax.links import Floats
from gardenpath.tables import origin, read_table
from gardenpath.training.store import save_manifest

FEWEST_WORDS = 50
ROUNDS = 8
RIDGE = 0.2  # keeps a cost that hardly varies in the data from taking on any size


def with_mean_times(words: pd.DataFrame, times: pd.DataFrame) -> pd.DataFrame:
    """Each word's mean time after the default cleaning, as `mean_rt`. The words have to agree."""
    if "rt" not in times:
        raise InputError(
            f"{origin(times)}: a linking function is fitted to one time for each word. Name its "
            'column, as --columns rt=first_pass, or in a study columns = { rt = "first_pass" }.'
        )
    times = clean(read_table(times, ["position"]), Cleaning())
    times = times[times["excluded"] == ""]
    means = times["rt"].groupby(word_rows(times, words)).mean()
    return words.assign(mean_rt=means.reindex(range(len(words))).to_numpy(float, na_value=np.nan))


def _fitted(x: Floats, y: Floats, names: Sequence[str]) -> Floats:
    """[cost, lag]. Ordinary costs spill over in the same shares, and so do repairs.

    Sizes and shares are fitted in turn. A repair cannot make reading faster.
    """
    repair = np.isin(names, list(REPAIRS))
    spills = np.array([COSTS[name].spills for name in names])
    shares = np.where(spills[:, None], 1 / LAGS, np.eye(LAGS)[0])
    bounds = np.where(repair, 0, -np.inf), np.inf
    for _ in range(ROUNDS):
        design = np.vstack([(x * shares).sum(axis=2), RIDGE * np.eye(len(names))])
        sizes = lsq_linear(design, np.append(y, np.zeros(len(names))), bounds, method="bvls").x
        weights = shares * sizes[:, None]
        for kind in (spills & repair, spills & ~repair):
            left = y - (x[:, ~kind] * weights[~kind]).sum(axis=(1, 2))
            if (found := nnls(sizes[kind] @ x[:, kind], left)[0]).any():
                weights[kind], shares[kind] = np.outer(sizes[kind], found), found / found.sum()
    return weights


def fit_to_times(words: pd.DataFrame, names: tuple[str, ...] = OURS) -> Linking:
    """Least squares on each word's `mean_rt`."""
    timed = words["mean_rt"].notna().to_numpy()
    if timed.sum() < FEWEST_WORDS:
        raise InputError(
            f"A linking function needs times for {FEWEST_WORDS} words, and has {timed.sum()}."
        )
    means = np.array([0 if name in REPAIRS else cost(words, name)[timed].mean() for name in names])
    x, y = lagged(words, names, means)[timed], words["mean_rt"].to_numpy()[timed]
    weights = _fitted(x - x.mean(axis=0), y - y.mean(), names)
    return Linking(y.mean() - (x.mean(axis=0) * weights).sum(), names, means, weights)


def fit_to_effects(
    linking: Linking, words: pd.DataFrame, effects: Effects, use: Any = slice(None)
) -> Linking:
    """Refit the cost of repairs to what the other costs leave of the effects.

    A function that has no repairs refits its last cost.
    """
    names = np.array(linking.names)
    refitted = np.isin(names, [*REPAIRS, names[-1]])
    x, weights = (
        effects.difference(lagged(words, linking.names, linking.means))[use],
        linking.weights.copy(),
    )
    left = effects.table["human_ms"].to_numpy()[use] - (x * weights)[:, ~refitted].sum(axis=(1, 2))
    weights[refitted] = _fitted(x[:, refitted], left, names[refitted].tolist())
    return replace(linking, weights=weights)


def cross_validated_effects(
    linking: Linking, words: pd.DataFrame, effects: Effects, by: str = "item"
) -> Floats:
    """Each effect as predicted by a function that was fitted without its item, or other group."""
    level, predicted = effects.table[by].to_numpy(), np.empty(len(effects.table))
    if len(pd.unique(level)) < 2:
        raise InputError(
            f"{origin(effects.table)}: each {by} is predicted from the others, but there is only "
            f"'{level[0]}'. Give effects for two or more."
        )
    for held in (level == one for one in pd.unique(level)):
        function = fit_to_effects(linking, words, effects, ~held)
        predicted[held] = effects.difference(function.predict(words))[held]
    return predicted


def save_linking(linking: Linking, folder: Path) -> None:
    save_manifest(
        folder,
        "linking",
        intercept=round(float(linking.intercept), 2),
        means=dict(zip(linking.names, linking.means.round(3).tolist(), strict=True)),
        ms_by_lag=dict(zip(linking.names, linking.weights.round(3).tolist(), strict=True)),
    )
