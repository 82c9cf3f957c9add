"""Simulated reading times, for trying a study before it has any readers."""

import numpy as np
import pandas as pd

READER_SD, TRIAL_SD, WORD_SD = 0.25, 0.1, 0.28  # of log times


def simulate_times(words: pd.DataFrame, subjects: int, seed: int) -> pd.DataFrame:
    """A Latin square, with log-normal noise around each word's `predicted_ms`."""
    rng = np.random.default_rng(seed)
    item, items = pd.factorize(words["item"])
    version = (
        words.groupby("item")["condition"]
        .transform(lambda c: pd.factorize(c.fillna(""))[0])
        .astype(int)
    )
    versions = version.groupby(item).transform("max") + 1
    readers = []
    for subject in range(subjects):
        seen = (version == (item + subject) % versions).to_numpy()
        noise = rng.normal(0, READER_SD) + rng.normal(0, TRIAL_SD, len(items))[item[seen]]
        noise += rng.normal(0, WORD_SD, seen.sum())
        times = words.loc[seen, ["item", "condition", "position", "word"]].assign(
            subject=f"simulated{subject + 1:03}",
            trial=rng.permutation(len(items))[item[seen]] + 1,
            rt=(words["predicted_ms"][seen] * np.exp(noise)).round(),
        )
        readers.append(times.sort_values("trial", kind="stable"))
    return pd.concat(readers, ignore_index=True)
