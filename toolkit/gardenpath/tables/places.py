"""Where a table and each of its rows came from, for messages."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.errors import InputError

_LINES = 10**10  # in a stack of files, a row's label is its file's number times this, plus its line


def stacked(parts: Mapping[int, pd.DataFrame], files: Sequence[str]) -> pd.DataFrame:
    """Tables by their place in `files`, as one whose rows still know their file and line."""
    frames = list(parts.values())
    table = pd.concat(frames) if frames[1:] else frames[0].copy(deep=False)
    table.index = pd.Index(
        np.concatenate([part.index.to_numpy(int) + at * _LINES for at, part in parts.items()])
    )
    table.attrs = {**frames[0].attrs, "files": tuple(files)}
    if frames[1:]:
        table.attrs["source"] = f"the {len(frames)} files"
    return table


def file_numbers(frame: pd.DataFrame) -> np.ndarray:
    """Which of the stacked files each row is from."""
    return frame.index.to_numpy() // _LINES


def located(frame: pd.DataFrame, source: object, unit: str = "row") -> pd.DataFrame:
    """The table with its rows numbered from 1, as the `unit`s of `source`."""
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    frame.attrs = {"source": str(source), "unit": unit}
    return frame


def plain(frame: pd.DataFrame) -> pd.DataFrame:
    """A table without its line numbers and origin, as it is handed to the user."""
    frame = frame.reset_index(drop=True)
    frame.attrs = {}
    return frame


def origin(frame: pd.DataFrame, row: object = None) -> str:
    """Where a table, or a row of it, came from."""
    name = frame.attrs.get("source", "the data")
    if "files" in frame.attrs and isinstance(row, int | np.integer):
        name, row = frame.attrs["files"][row // _LINES], row % _LINES
    return name if row is None else f"{name}, {frame.attrs.get('unit', 'row')} {row}"


def refuse(frame: pd.DataFrame, bad: Any, column: str, problem: str) -> None:
    """Stop at the first row that is `bad`."""
    if len(rows := np.flatnonzero(np.asarray(bad))):
        value = frame[column].iloc[rows[0]]
        shown = "empty" if pd.isna(value) or not str(value).strip() else f"'{str(value)[:60]}'"
        others = f" {len(rows) - 1} more rows are like it." if len(rows) > 1 else ""
        place = origin(frame, frame.index[rows[0]])
        raise InputError(f"{place}: {column} is {shown}, {problem}{others}")
