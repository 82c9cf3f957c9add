"""Right and wrong: answers to questions, which belong to a trial, and a maze's choices."""

import re

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, some
from gardenpath.reading.levels import group_numbers, is_constant, trial_numbers
from gardenpath.reading.names import OURS, SESSION, simplified
from gardenpath.tables import mapped, origin, refuse

_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "correct", "right"), 1.0),
    **dict.fromkeys(("false", "f", "no", "n", "incorrect", "wrong", "error"), 0.0),
}
_CHOICE = re.compile(
    r"(?i)(.*[._ ]|is|was|word|maze|choice|resp|response)?(correct|corr|acc|accuracy)"
    r"([._ ]?(word|choice))?"
)
_DISTRACTOR = re.compile(r"(distract[oe]r|alternative|foil)s?(word)?")
_MOSTLY_RIGHT = 0.7  # unlike the side that was pressed


def _scores(values: pd.Series) -> pd.Series:
    """1 for right and 0 for wrong, or a share between. Missing where the coding is unknown."""
    if not pd.api.types.is_numeric_dtype(values):
        worded = mapped(values, lambda value: _WORDS.get(str(value).strip().lower(), value))
        values = pd.to_numeric(worded, errors="coerce")
    scores = values.astype(float)
    if set(scores.dropna().unique()) == {-1, 1}:
        return scores.clip(lower=0)
    return scores.where(scores.between(0, 1))


def correctness(times: pd.DataFrame, column: str) -> pd.Series:
    scores = _scores(times[column])
    refuse(
        times,
        scores.isna() & times[column].notna(),
        column,
        "so it is not clear what is right and what is wrong. Code them as 1 and 0.",
    )
    return scores


def choice_column(times: pd.DataFrame) -> str | None:
    """A maze scores every word, so its column is the one whose scores change within a trial."""
    if "maze_correct" in times:
        return "maze_correct"
    for name in filter(_CHOICE.fullmatch, times.columns):
        scores = _scores(times[name])
        is_binary = scores[times[name].notna()].isin((0, 1)).all()
        if is_binary and not is_constant(scores, trial_numbers(times)):
            return name
    return None


def has_distractors(times: pd.DataFrame) -> bool:
    return any(_DISTRACTOR.fullmatch(simplified(str(name))) for name in times.columns)


def with_unnamed_choices(times: pd.DataFrame, in_maze: bool) -> pd.DataFrame:
    """Adds `maze_correct` from a column of any name and coding that behaves as choices do.

    It has two values, the rarer of them for errors, and differs between readers of one word.
    Unless the table is known to be of a maze, each error also has to cut its trial short.
    """
    if not {"rt", "item", "position"} <= set(times.columns):
        return times
    timed = (times["rt"].astype(float) > 0).to_numpy()
    others = [n for n in times.columns if n not in (*OURS, SESSION) and times[n].nunique() == 2]
    if not others or not timed.any() or choice_column(times):
        return times
    trial, word = trial_numbers(times), group_numbers(times, "item", "condition", "position")
    place = times["position"].where(timed)
    is_last = (place == place.groupby(trial).transform("max")).to_numpy()
    sentence = group_numbers(times, "item", "condition")
    is_early = (place < place.groupby(sentence).transform("max")).to_numpy()
    found = {}
    for name in others:
        values = times[name].where(timed)
        shares = values.value_counts(normalize=True)
        if not _MOSTLY_RIGHT <= shares.max() < 1 or is_constant(values, word):
            continue
        right = (times[name] == shares.idxmax()).astype(float).where(times[name].notna())
        wrong = timed & (right == 0).to_numpy()
        stops = is_last[wrong].all() and is_early[wrong].any()
        if (in_maze or stops) and not is_constant(values, trial):
            found[name] = right
    if len({right[timed].to_numpy().tobytes() for right in found.values()}) > 1:
        raise InputError(
            f"{origin(times)}: any of {some(found)} may hold the maze's choices. Name the one "
            "that is 1 for a right choice with --columns maze_correct=NAME."
        )
    return times.assign(maze_correct=next(iter(found.values()))) if found else times


def choices(times: pd.DataFrame, column: str) -> pd.Series:
    """Missing for words that were never shown, which some programs log as wrong."""
    scores = correctness(times, column)
    trial, place = trial_numbers(times), times.get("position", np.arange(len(times)))
    first_error = pd.Series(place, times.index).where(scores == 0).groupby(trial).transform("min")
    untimed = ~(times["rt"].astype(float) > 0)
    return scores.mask(untimed & (place > first_error))


def error_rates(times: pd.DataFrame, column: str) -> pd.DataFrame:
    """Wrong choices among the words that were shown, by condition and position."""
    keys = [name for name in ("condition", "position") if name in times]
    wrong = (1 - choices(times, column)).groupby([times[key] for key in keys], dropna=False)
    table = pd.DataFrame({"shown": wrong.count(), "errors": wrong.sum().astype(int)})
    return table[table["shown"] > 0].eval("error_rate = errors / shown").reset_index()
