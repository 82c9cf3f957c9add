"""Right and wrong: answers to questions, which belong to a trial, and a maze's choices."""

import re

import numpy as np
import pandas as pd

from gardenpath.reading.levels import is_constant, trial_numbers
from gardenpath.tables import mapped, refuse

_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "correct", "right"), 1.0),
    **dict.fromkeys(("false", "f", "no", "n", "incorrect", "wrong", "error"), 0.0),
}
_CHOICE = re.compile(r"(?i)(.*[._ ]|is|word|maze)?(correct|corr|acc|accuracy)([._ ](word|choice))?")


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
