"""Eye-tracking measures under our names. A word that was not fixated has no duration."""

from collections.abc import Mapping

import pandas as pd

from gardenpath.reading.names import DURATIONS, MEASURES, named
from gardenpath.reading.scores import checked_scores
from gardenpath.tables import numbers, refuse

SPELLINGS = {
    "first_fixation": ("first_fixation", "first_fixation_duration", "first_fix", "ffd"),
    "first_pass": ("first_pass", "first_pass_time", "gaze", "gaze_duration", "gd", "fprt"),
    "go_past": ("go_past", "go_past_time", "regression_path", "regression_path_duration", "rpd"),
    "total": ("total", "total_time", "total_reading_time", "trt", "tft", "tt", "dwell_time"),
    "skipped": ("skipped", "skip"),
    "regression": ("regression", "regression_out", "first_pass_regression", "fpreg", "reg_out"),
}


def with_measures(table: pd.DataFrame, columns: Mapping[str, str]) -> pd.DataFrame:
    """Adds our names beside the usual ones, if the table is of eye movements at all."""
    found = {ours: named(table.columns, SPELLINGS[ours]) for ours in MEASURES}
    sources = {ours: ours if ours in table else names[0] for ours, names in found.items() if names}
    timed_by = columns.get("rt", "").strip().lower()
    in_rt = [ours for ours in DURATIONS if timed_by in map(str.lower, found[ours])]
    durations = [name for name in DURATIONS if name in sources]
    # Beside button presses, a `total` is something else.
    if not durations or durations == ["total"] and "rt" in table and not in_rt:
        return table
    given = {name: numbers(table, sources[name]).astype(float) for name in durations}
    for name, values in given.items():
        refuse(table, values < -1, sources[name], "but a duration cannot be negative.")
    added = {name: values.where(values > 0) for name, values in given.items()}
    if "skipped" in sources:
        skipped = checked_scores(table, sources["skipped"])
    else:
        skipped = _skips(given[durations[0]])
    added["skipped"] = skipped.astype("Int64")
    if "regression" in sources:
        regression = checked_scores(table, sources["regression"])
        added["regression"] = regression.mask(skipped == 1).astype("Int64")
    if in_rt:
        added["rt"] = added[in_rt[0]]
    return table.assign(**added)


def _skips(duration: pd.Series) -> pd.Series:
    """Where a table writes 0 for a skipped word, an empty cell is lost data."""
    zero = duration <= 0
    return (zero.astype(float).where(duration.notna()) if zero.any() else duration.isna()).astype(
        float
    )
