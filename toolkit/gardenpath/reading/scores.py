"""Columns of right and wrong as they are read: 1, 0, or missing."""

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from gardenpath.reading.answers import (
    choice_column,
    correctness,
    has_distractors,
    with_unnamed_choices,
)
from gardenpath.tables import MISSING, mapped, refuse

# Not yes and no: a program's own column `correct` with those may hold the answer that was expected.
_SCORES = {
    **dict.fromkeys(("1", "1.0", "true", "correct"), 1.0),
    **dict.fromkeys(("0", "0.0", "false", "incorrect", "wrong"), 0.0),
}


def scores(values: pd.Series) -> pd.Series:
    """1, 0, or missing for whatever is not plainly a score."""
    return mapped(values, lambda value: _SCORES.get(str(value).lower(), np.nan)).astype(float)


def checked_scores(table: pd.DataFrame, name: str) -> pd.Series:
    """A column that has to say right or wrong, as 1 and 0."""
    blank = mapped(table[name], lambda value: str(value).lower() in MISSING).astype(bool)
    found = correctness(table.assign(**{name: table[name].mask(blank)}), name)
    refuse(table, found % 1 > 0, name, "but it has to be 1 or 0.")
    return found


def with_scores(table: pd.DataFrame) -> pd.DataFrame:
    """A tidy table's `correct` as 1 and 0. In a Maze table it is each choice's."""
    in_maze = has_distractors(table)
    table = with_unnamed_choices(table, in_maze)
    if in_maze and (name := choice_column(table)):
        table = table.assign(maze_correct=table[name])
        table = table.drop(columns=name) if name == "correct" else table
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
