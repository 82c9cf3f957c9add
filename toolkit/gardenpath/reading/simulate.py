"""Simulated reading times, for trying a study before it has any readers."""

import numpy as np
import pandas as pd

READER_SD, TRIAL_SD, WORD_SD = 0.25, 0.1, 0.28  # of log times


def simulate_times(
    words: pd.DataFrame, subjects: int, seed: int, between: str | None = None
) -> pd.DataFrame:
    """A Latin square, with log-normal noise around each word's `predicted_ms`. A reader gets one
    level of the column `between`, and the rows that have none."""
    rng = np.random.default_rng(seed)
    item, items = pd.factorize(words["item"])
    group = pd.factorize(words[between])[0] if between else np.zeros(len(words), int)
    groups = max(group.max() + 1, 1)
    version = (
        words.groupby([item, group])["condition"]
        .transform(lambda c: pd.factorize(c.fillna(""))[0])
        .astype(int)
    )
    versions = version.groupby([item, group]).transform("max") + 1
    readers = []
    for subject in range(subjects):
        turn, own = divmod(subject, groups)
        seen = (version == (item + turn) % versions).to_numpy() & np.isin(group, (own, -1))
        noise = rng.normal(0, READER_SD) + rng.normal(0, TRIAL_SD, len(items))[item[seen]]
        noise += rng.normal(0, WORD_SD, seen.sum())
        times = words.loc[seen, ["item", "condition", "position", "word"]].assign(
            subject=f"simulated{subject + 1:03}",
            trial=rng.permutation(len(items))[item[seen]] + 1,
            rt=(words["predicted_ms"][seen] * np.exp(noise)).round(),
        )
        readers.append(times.sort_values("trial", kind="stable"))
    return pd.concat(readers, ignore_index=True)


def simulate_fixations(
    words: pd.DataFrame, subjects: int, seed: int, between: str | None = None
) -> pd.DataFrame:
    """The measures of eye-tracking, in the same design. Short words are often skipped, and hard
    ones are read for longer and more often left by a regression."""
    times = simulate_times(words, subjects, seed, between)
    rng, count = np.random.default_rng([seed, 1]), len(times)
    pace = times.pop("rt").to_numpy() / words["predicted_ms"].median()
    reader = pd.factorize(times["subject"])[0]
    skips, returns = rng.normal(0, 0.4, (2, subjects))[:, reader]

    def happens(log_odds: np.ndarray) -> np.ndarray:
        return rng.logistic(size=count) < log_odds

    def duration(ms: float) -> np.ndarray:
        return (ms * np.sqrt(pace) * rng.lognormal(0, WORD_SD, count)).round()

    skipped = happens(0.8 - 0.45 * times["word"].str.len().to_numpy() + skips)
    regression = happens(np.log(pace) - 1.8 + returns)
    first = np.where(skipped, np.nan, duration(215))
    first_pass = first + np.where(happens(np.log(pace) - 1.5), duration(170), 0)
    total = np.nan_to_num(first_pass) + np.where(happens(np.log(pace) - 1.2), duration(230), 0)
    return times.assign(
        first_fixation=first,
        first_pass=first_pass,
        go_past=first_pass + np.where(regression, duration(400), 0),
        total=np.where(total > 0, total, np.nan),
        skipped=skipped.astype(int),
        regression=np.where(skipped, np.nan, regression),
    )
