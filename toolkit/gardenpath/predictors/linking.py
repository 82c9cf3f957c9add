"""The linking function: from predictors to milliseconds, with spillover over three words.

A word costs its length, its frequency, its surprisal and its misfit. Each bit of surprisal costs
more as far as the word forces a revision, and more again for a reanalysis. A flip costs by how far
it moves belief.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from gardenpath.constants import MOST_BITS, MOST_OVERTURNED
from gardenpath.files import NORMS, read_manifest
from gardenpath.predictors.columns import Words, column
from gardenpath.syntax.links import Floats

LAGS = 3
ORDINARY = ("length", "log_frequency", "surprisal", "misfit")
REPAIRS = ("revision", "reanalysis")
COSTS = (*ORDINARY, *REPAIRS, "flip")
NEEDS = (*COSTS, "kl")


def costs(words: pd.DataFrame, means: Floats) -> Floats:
    """[word, cost, lag]. The ordinary costs are centred, so no word before the first costs 0."""
    ordinary = words[list(ORDINARY)].to_numpy(float) - means
    bits = words[["surprisal"]].to_numpy().clip(max=MOST_BITS)
    overturned = (words["flip"] * words["kl"].clip(upper=MOST_OVERTURNED)).to_numpy()
    now = np.column_stack([ordinary, words[list(REPAIRS)].to_numpy(float) * bits, overturned])
    position = words[["position"]].to_numpy()
    return np.stack([np.roll(now, lag, axis=0) * (position > lag) for lag in range(LAGS)], axis=2)


@dataclass(frozen=True)
class Linking:
    intercept: float
    means: Floats  # of the ordinary costs
    weights: Floats  # [cost, lag]

    def predict(self, words: pd.DataFrame) -> Floats:
        return self.intercept + (costs(words, self.means) * self.weights).sum(axis=(1, 2))


def load_linking(folder: str | Path | None) -> Linking:
    stored = read_manifest(Path(folder or NORMS / "linking"), "linking")
    # A function that was fitted without some cost charges nothing for it.
    means = [stored["means"].get(name, 0) for name in ORDINARY]
    weights = [stored["ms_by_lag"].get(name, [0] * LAGS) for name in COSTS]
    return Linking(stored["intercept"], np.array(means), np.array(weights))


@column("sum")
def predicted_ms(words: Words) -> Floats:
    table = pd.DataFrame({name: words[name] for name in NEEDS})
    position = words.analysis.words["position"]
    return load_linking(words.options.linking).predict(table.assign(position=position))
