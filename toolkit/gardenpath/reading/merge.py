"""Reading times with their predictors. Every row is kept, and the words have to agree."""

import logging
from collections.abc import Callable

import numpy as np
import pandas as pd

from gardenpath.english.tokens import bare
from gardenpath.errors import InputError, choose, some
from gardenpath.passages import has_context
from gardenpath.reading.kinds import EYE
from gardenpath.reading.levels import group_numbers, trial_numbers
from gardenpath.reading.sentences import described, has_conditions, with_keys
from gardenpath.reading.wordings import by_wording
from gardenpath.stimuli import regions_of, word_table
from gardenpath.tables import kept_names, label_key, located, mapped, origin, read_table

# Predictors for some stimuli, by word or by region.
Predict = Callable[[pd.DataFrame, str], pd.DataFrame]
log = logging.getLogger("gardenpath")


def merge_times(
    times: pd.DataFrame, stimuli: pd.DataFrame, by: str, predict: Predict
) -> pd.DataFrame:
    """Times by phrase or by region are merged as they are. By region, words' times add up."""
    choose(by, ("word", "region"), "unit")
    by_condition = has_conditions(times, stimuli)
    keys = with_keys(times, by_condition)
    stimuli = stimuli.rename(columns=kept_names(stimuli.columns, ["key"])).assign(
        key=with_keys(stimuli, by_condition)
    )
    if has_context(stimuli):
        read = stimuli.drop_duplicates(["key", "sentence", "context"])
        _refuse_two("contexts", read, ["key", "sentence"], times)
    stimuli = stimuli.drop_duplicates(["key", "sentence"])
    known = _known(times, keys, stimuli)
    if {"word", "position"} <= set(times.columns) and times["word"].notna().any():
        keys, stimuli = by_wording(times, keys, stimuli)
    _refuse_two("sentences", stimuli, ["key"], times)
    stimuli = stimuli[stimuli["key"].isin(keys.unique())]
    if "position" not in times:
        times = read_table(times, ["region"])
        return _joined(times, keys, predict(stimuli, "region"), "region", known)
    if "word" in times and any(len(str(shown).split()) > 1 for shown in times["word"].unique()):
        stimuli, slots = _as_phrases(times[known], keys[known], stimuli)
        slot = pd.MultiIndex.from_arrays([keys, times["position"]]).map(slots.get)
        merged = _joined(
            times.assign(position=slot), keys, predict(stimuli, "region"), "position", known
        )
        return merged.assign(position=times["position"])
    words = word_table(stimuli, named=False)
    words["key"] = stimuli["key"].to_numpy()[words["sentence"]]
    at = _rows(times, keys, words, "position", known)
    if "word" in times:
        _check_words(times, keys, words["word"].to_numpy()[at], known)
    if by == "word":
        return _joined(times, keys, predict(stimuli, "word"), "position", known)
    region = words.groupby("sentence")["unit"].transform(lambda unit: unit - unit.min() + 1)
    number = np.where(known, region.to_numpy()[at], 1)
    summed, measures = _summed(times.assign(key=keys, known=known, region_number=number))
    merged = _joined(
        summed,
        summed.pop("key"),
        predict(stimuli, "region"),
        "position",
        summed.pop("known").to_numpy(),
    )
    whole = (merged.pop("words_timed") == merged["n_words"]) | merged["n_words"].isna()
    return merged.assign(**{name: merged[name].where(whole) for name in measures})


def word_rows(times: pd.DataFrame, words: pd.DataFrame) -> np.ndarray:
    """Each time's row in a table of words, or −1 for an item that the table lacks."""
    by_condition = has_conditions(times, words)
    keys = with_keys(times, by_condition)
    words = words.assign(key=with_keys(words, by_condition))
    starts = located(words[words["position"] == 1], "the stimuli", "sentence")
    _refuse_two("sentences", starts, ["key"], times)
    known = _known(times, keys, starts)
    at = _rows(times, keys, words, "position", known)
    if "word" in times:
        _check_words(times, keys, words["word"].to_numpy()[at], known)
    return at


def _refuse_two(what: str, stimuli: pd.DataFrame, same: list[str], times: pd.DataFrame) -> None:
    if (twice := stimuli.duplicated(same)).any():
        fix = (
            "Give each its own item or condition."
            if "condition" in times
            else f"{origin(times)} needs a column 'condition'."
        )
        raise InputError(
            f"{origin(stimuli, stimuli.index[twice][0])}: "
            f"{described(stimuli['key'][twice].iloc[0])} has two different {what}. {fix}"
        )


def _known(times: pd.DataFrame, keys: pd.Series, stimuli: pd.DataFrame) -> np.ndarray:
    """Items that the stimuli lack, such as fillers, keep their rows and get no predictors."""
    listed = set(stimuli["key"])
    items = {key.partition("\t")[0] for key in listed}
    absent = [key for key in keys.unique() if key not in listed]
    known = keys.isin(listed).to_numpy()
    if wrong := [key for key in absent if key.partition("\t")[0] in items or not known.any()]:
        raise InputError(
            f"{origin(times, times.index[(keys == wrong[0]).argmax()])}: {described(wrong[0])} is "
            "not in "
            f"{origin(stimuli)}, which has {some(map(described, stimuli['key']), 3)}. Use the "
            "same labels in both."
        )
    if absent:
        log.warning(
            "%d rows have no predictors, as the stimuli lack %s.",
            (~known).sum(),
            some(map(described, absent)),
        )
    return known


def _rows(
    times: pd.DataFrame, keys: pd.Series, table: pd.DataFrame, on: str, known: np.ndarray
) -> np.ndarray:
    """Each time's row in a table of words or regions."""
    ours, theirs = (t[on] if on == "position" else mapped(t[on], label_key) for t in (table, times))
    index = pd.MultiIndex.from_arrays([table["key"], ours])
    if not index.is_unique:
        raise InputError(
            f"{described(index[index.duplicated()][0][0])} has two regions of one name. Rename one."
        )
    at = index.get_indexer(pd.MultiIndex.from_arrays([keys, theirs]))
    if len(lost := np.flatnonzero(known & (at < 0))):
        raise InputError(
            f"{origin(times, times.index[lost[0]])}: {described(keys.iloc[lost[0]])} has no {on} "
            f"{times[on].iloc[lost[0]]} in the stimuli. Check that both tables hold the same "
            "sentence."
        )
    return at


def _check_words(
    times: pd.DataFrame, keys: pd.Series, expected: np.ndarray, known: np.ndarray
) -> None:
    """Case and the punctuation around a word may differ. A row without a word is taken on trust."""
    shown = mapped(times["word"].astype("str").fillna(""), bare).to_numpy()
    differs = (
        known
        & times["word"].notna().to_numpy()
        & (shown != mapped(pd.Series(expected), bare).to_numpy())
    )
    if len(rows := np.flatnonzero(differs)):
        first = rows[0]
        raise InputError(
            f"{origin(times, times.index[first])}: word {times['position'].iloc[first]} of "
            f"{described(keys.iloc[first])} "
            f"is '{times['word'].iloc[first]}', but '{expected[first]}' in the stimuli "
            f"({keys[differs].nunique()} sentences differ). Make the stimuli what the readers saw."
        )


def _joined(
    times: pd.DataFrame, keys: pd.Series, predictors: pd.DataFrame, on: str, known: np.ndarray
) -> pd.DataFrame:
    at = _rows(times, keys, predictors, on, known)
    added = predictors.drop(
        columns=["key", *(c for c in ("item", "condition", "position", "word", on) if c in times)],
        errors="ignore",
    )
    added = added.reset_index(drop=True).reindex(at).set_axis(times.index)
    # A column that both tables have is kept once if they agree on it.
    same = [
        c
        for c in added.columns
        if c in times and (times[c].astype("str") == added[c].astype("str"))[known].all()
    ]
    added = added.drop(columns=same)
    merged = pd.concat(
        [times.rename(columns=kept_names(times.columns, added.columns)), added], axis=1
    )
    merged.attrs = times.attrs
    return merged


def _summed(times: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """One row for each region of each trial, with the columns that are constant within it, and
    the names of the measures that were combined."""
    number = group_numbers(times, pd.Series(trial_numbers(times)), "region_number")
    first = np.unique(number, return_index=True)[1]
    rules = {"rt": "sum", "maze_correct": "min"}
    if "skipped" in times:
        rules |= {name: kind.over_region for name, kind in EYE.items()}
    rules = {name: rule for name, rule in rules.items() if name in times}
    varying = [
        c
        for c in times.columns
        if not times[c].iloc[first[number]].set_axis(times.index).equals(times[c])
    ]
    summed = times.iloc[first].drop(columns=[*varying, "word", "position"], errors="ignore")
    order = np.argsort(times["position"].to_numpy(), kind="stable")
    groups = times[list(rules)].iloc[order].groupby(number[order])
    combined = {
        name: groups[name].agg(rule).where(groups[name].count() > 0).array
        for name, rule in rules.items()
    }
    # A word that the eyes skip adds nothing, but a key press that is missing leaves a gap.
    present = groups.size()
    if same := [name for name in EYE if name in rules and times[name].equals(times.get("rt"))]:
        combined["rt"] = combined[same[0]]
    elif "rt" in rules:
        present = groups["rt"].count()
    summed = summed.assign(**combined, words_timed=present.to_numpy())
    return summed.rename(columns={"region_number": "position"}), list(rules)


def _as_phrases(
    times: pd.DataFrame, keys: pd.Series, stimuli: pd.DataFrame
) -> tuple[pd.DataFrame, dict]:
    """The stimuli divided as they were shown, and which part each sentence's position is."""
    shown = (
        times.assign(key=keys).drop_duplicates(["key", "position", "word"]).sort_values("position")
    )
    phrases = dict(iter(shown.groupby("key")))
    named = word_table(stimuli, named=True).groupby("sentence")["region"].agg(list)
    sentences, regions, slots = [], [], {}
    for (key, sentence), names in zip(stimuli[["key", "sentence"]].to_numpy(), named, strict=True):
        words = [word for region in regions_of(sentence) for word in region]
        plain, cuts, end = [bare(word) for word in words], [0], 0
        for line, position, text in phrases[key][["position", "word"]].itertuples():
            wanted = [bare(word) for word in str(text).split()]
            follows = position == 1 or (key, position - 1) in slots
            starts = [end] if follows else range(end, len(words))
            start = next((at for at in starts if plain[at : at + len(wanted)] == wanted), None)
            if start is None or (key, position) in slots:
                raise InputError(
                    f"{origin(times, line)}: '{text}' is not the next part of {described(key)}, "
                    f"'{sentence}'. Make the stimuli what the readers saw."
                )
            cuts += [start] * (start > cuts[-1])
            slots[key, position], end = len(cuts), start + len(wanted)
            cuts.append(end)
        cuts += [len(words)] * (end < len(words))
        sentences.append(
            " | ".join(" ".join(words[a:b]) for a, b in zip(cuts, cuts[1:], strict=False))
        )
        regions.append(" | ".join(names[cut] for cut in cuts[:-1]))
    return stimuli.assign(sentence=sentences, regions=regions), slots
