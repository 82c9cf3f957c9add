"""Right and wrong: answers to questions, and choices in the maze."""

import re
from typing import Any

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from gardenpath.reading.names import SESSION, simplified
from gardenpath.tables import MISSING, mapped, refuse

SCORES = {
    **dict.fromkeys(("1", "1.0", "true", "correct"), 1),
    **dict.fromkeys(("0", "0.0", "false", "incorrect", "wrong"), 0),
}
# A program's own column `correct` with these may well hold the answer that was expected.
_ALSO = {"yes": 1, "y": 1, "t": 1, "right": 1, "no": 0, "n": 0, "f": 0, "error": 0}
_DISTRACTOR = re.compile(r"(distract[oe]r|alternative|foil)s?(word)?")
_CHOICE = re.compile(
    r"(is|was|maze|word|choice|response|resp)?(correct|corr|acc|accuracy|accurate)"
)


def scores(values: pd.Series, known: dict[str, int] = SCORES | _ALSO) -> pd.Series:
    """1, 0, or missing for whatever is neither."""

    def score(value: Any) -> float:
        return known.get(str(value).strip().lower(), float("nan"))

    return mapped(values, score).astype(float)


def checked_scores(table: pd.DataFrame, name: str) -> pd.Series:
    """A column that has to say right or wrong, as 1 and 0."""
    values = table[name]
    if {str(value).removesuffix(".0") for value in values.dropna().unique()} == {"-1", "1"}:
        return (values.astype(float) + 1) / 2
    found = scores(values)
    blank = mapped(values, lambda value: pd.isna(value) or str(value).lower() in MISSING)
    refuse(table, found.isna() & ~blank.astype(bool), name, "but it has to be 1 or 0.")
    return found


def with_scores(table: pd.DataFrame) -> pd.DataFrame:
    """A tidy table's `correct` as 1 and 0. In a Maze table it is each choice's."""
    names = {name: simplified(name) for name in table.columns}
    if "maze_correct" not in table and any(map(_DISTRACTOR.fullmatch, names.values())):
        trial = [table[name] for name in (SESSION, "trial", "item", "condition") if name in table]
        for name in (name for name in names if _CHOICE.fullmatch(names[name])):
            if (table[name].groupby(trial, dropna=False).nunique() > 1).any():
                table = table.assign(maze_correct=table[name])
                table = table.drop(columns=[name]) if name == "correct" else table
                break
    if "correct" in table:
        values = table["correct"]
        # Other numbers, such as a count of right answers, stand as they are.
        is_number = is_numeric_dtype(values) and not is_bool_dtype(values)
        if not is_number or set(values.dropna().unique()) == {-1, 1}:
            table["correct"] = checked_scores(table, "correct").astype("Int64")
    return table


def with_choices(table: pd.DataFrame) -> pd.DataFrame:
    """A wrong choice may end a maze. Programs log the words after it as wrong too, with no time."""
    if "maze_correct" not in table:
        return table
    if table["maze_correct"].isna().all():
        return table.drop(columns="maze_correct")
    choice = checked_scores(table, "maze_correct")
    if "rt" not in table:
        return table.assign(maze_correct=choice.astype("Int64"))
    unseen = choice.notna() & ~(table["rt"].astype(float) > 0)
    return table.assign(
        rt=table["rt"].mask(unseen), maze_correct=choice.mask(unseen).astype("Int64")
    )
