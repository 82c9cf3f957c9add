"""Trials of one item that differ in a word, as with a randomised name, are different sentences."""

import logging
import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from gardenpath.english.tokens import bare
from gardenpath.errors import counted
from gardenpath.stimuli import regions_of
from gardenpath.tables import mapped

# What a trial showed, as (position, text) in order. It may have gaps.
Wording = tuple[tuple[int, str], ...]
# A trial that differs from the stimulus in more of its words than this is a mistake, not a variant.
MOST_CHANGED = 1 / 3
log = logging.getLogger("gardenpath")


def varied_keys(times: pd.DataFrame, keys: pd.Series) -> set[str]:
    """The sentences whose trials do not all have the same words."""
    shown = times[["position", "word"]].assign(key=keys).dropna().drop_duplicates()
    shown = shown.assign(word=mapped(shown["word"].astype("str"), bare)).drop_duplicates()
    return set(shown["key"][shown.duplicated(["key", "position"]).to_numpy()])


def wordings(
    times: pd.DataFrame, keys: pd.Series, wanted: Collection[str]
) -> tuple[np.ndarray, list[tuple[str, Wording]]]:
    """The distinct wordings of the `wanted` sentences, and which each row has, or -1."""
    numbers = np.full(len(times), -1)
    rows = np.flatnonzero(keys.isin(wanted))
    labels = times.filter(["subject", "trial", "position"]).assign(key=keys).iloc[rows]
    trial = list(labels.columns.drop("position"))
    labels["repeat"] = labels.groupby(list(labels.columns), dropna=False).cumcount().to_numpy()
    position, word, key = (c.iloc[rows].tolist() for c in (times["position"], times["word"], keys))
    found: dict[tuple[str, Wording], int] = {}
    trials = labels.groupby([*trial, "repeat"], dropna=False, sort=False).ngroup().to_numpy()
    order = np.argsort(trials, kind="stable")
    for at in np.split(order, np.flatnonzero(np.diff(trials[order])) + 1) if len(rows) else ():
        shown = sorted((position[i], word[i]) for i in at.tolist() if isinstance(word[i], str))
        numbers[rows[at]] = found.setdefault((key[at[0]], tuple(shown)), len(found))
    return numbers, list(found)


def completed(wording: Wording, base: Sequence[str]) -> tuple[str, ...]:
    """A trial's own words, with those that it lacks taken from `base`."""
    own = tuple(text for _, text in wording)
    unbroken = own and wording[-1][0] == len(own)
    if unbroken and (bare(own[-1]) == bare(base[-1]) or re.search(r"[.?!]$", own[-1])):
        return own
    shown = dict(wording)
    return tuple(shown.get(position, text) for position, text in enumerate(base, 1))


def by_wording(
    times: pd.DataFrame, keys: pd.Series, stimuli: pd.DataFrame
) -> tuple[pd.Series, pd.DataFrame]:
    """New keys and stimuli, such that each trial has the sentence that it showed.

    That is the item's row with those words, or else its nearest row with the trial's words put in.
    A trial that fits neither keeps the nearest row, and the merge refuses it.
    """
    several = set(stimuli["key"][stimuli["key"].duplicated().to_numpy()])
    varied = varied_keys(times, keys) & set(stimuli["key"])
    if not several | varied:
        return keys, stimuli
    numbers, found = wordings(times, keys, several | varied)
    rows, sentences = stimuli.groupby("key").indices, stimuli["sentence"].tolist()
    versions: dict[tuple[int, str], str] = {}
    new_keys = []
    for key, wording in found:
        shown = _by_word(wording)
        row = min(rows[key], key=lambda at: _distance(shown, sentences[at]))
        sentence = _with_words(sentences[row], shown) if key in varied else sentences[row]
        new_keys.append(versions.setdefault((row, sentence), f"{key}\t{len(versions)}"))
    if changed := sum(sentence != sentences[row] for row, sentence in versions):
        log.warning("Added predictors for %s that the stimuli lack.", counted(changed, "wording"))
    added = stimuli.iloc[[row for row, _ in versions]].assign(
        sentence=[sentence for _, sentence in versions], key=list(versions.values())
    )
    keys = keys.where(numbers < 0, np.array([*new_keys, ""], object)[numbers])
    result = pd.concat([stimuli[~stimuli["key"].isin(several | varied)], added])
    result.attrs = stimuli.attrs
    return keys, result


def _by_word(wording: Wording) -> dict[int, str]:
    """By each word's place from 0. After a missing phrase, the places are not known."""
    if all(" " not in text for _, text in wording):
        return {position - 1: text for position, text in wording}
    leading = [text for at, (position, text) in enumerate(wording, 1) if position == at]
    return dict(enumerate(" ".join(leading).split()))


def _differing(shown: dict[int, str], words: Sequence[str]) -> list[int]:
    return [at for at, word in shown.items() if at >= len(words) or bare(word) != bare(words[at])]


def _distance(shown: dict[int, str], sentence: str) -> tuple[int, int]:
    words = [word for region in regions_of(sentence) for word in region]
    return len(_differing(shown, words)), len(words)


def _with_words(sentence: str, shown: dict[int, str]) -> str:
    words = [word for region in regions_of(sentence) for word in region]
    changed = _differing(shown, words)
    if not changed or changed[-1] >= len(words) or len(changed) > max(1, MOST_CHANGED * len(words)):
        return sentence
    # The region marks stay where they are, empty regions included.
    pieces, start = [], 0
    for at, word in enumerate(words):
        begins = sentence.index(word, start)
        pieces += [sentence[start:begins], shown[at] if at in changed else word]
        start = begins + len(word)
    return "".join([*pieces, sentence[start:]])
