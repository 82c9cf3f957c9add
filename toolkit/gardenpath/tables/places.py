"""Where a table and each of its rows came from, for messages."""

from typing import Any

import numpy as np
import pandas as pd

from gardenpath.errors import InputError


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
    return name if row is None else f"{name}, {frame.attrs.get('unit', 'row')} {row}"


def refuse(frame: pd.DataFrame, bad: Any, column: str, problem: str) -> None:
    """Stop at the first row that is `bad`."""
    if len(rows := np.flatnonzero(np.asarray(bad))):
        value = frame[column].iloc[rows[0]]
        shown = "empty" if pd.isna(value) or not str(value).strip() else f"'{str(value)[:60]}'"
        others = f" {len(rows) - 1} more rows are like it." if len(rows) > 1 else ""
        place = origin(frame, frame.index[rows[0]])
        raise InputError(f"{place}: {column} is {shown}, {problem}{others}")
