"""Matching labels, and adding columns beside the user's own."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import pandas as pd


def label_key(label: Any) -> str:
    """A label in the form it is matched in, so that item 01 meets 1 and 1.0."""
    return "" if pd.isna(label) else re.sub(r"^(-?)0*(\d+)(\.0)?$", r"\1\2", str(label).strip())


def mapped(values: pd.Series, function: Callable[[Any], Any]) -> pd.Series:
    """`values.map(function)`, with one call for each distinct value."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return pd.Series([function(value) for value in distinct]).take(codes).set_axis(values.index)


def with_columns(frame: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """Add columns. One of the user's that has the same name is kept as `NAME_original`."""
    return frame.rename(columns=kept_names(frame.columns, columns)).assign(**columns)


def kept_names(theirs: Collection[str], ours: Collection[str]) -> dict[str, str]:
    names = {}
    for name in set(theirs) & set(ours):
        names[name] = name
        while names[name] in theirs or names[name] in ours:
            names[name] += "_original"
    return names
