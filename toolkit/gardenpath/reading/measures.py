"""Eye-tracking measures under our names. A word that was not fixated has no duration."""

from collections.abc import Mapping
from itertools import product

import pandas as pd

from gardenpath.reading.kinds import is_duration
from gardenpath.reading.levels import is_constant, trial_numbers
from gardenpath.reading.names import DURATIONS, MEASURES, named
from gardenpath.reading.scores import checked_scores
from gardenpath.tables import kept_names, numbers, refuse

# A measure's short names, and the long ones that may have `word` before and a unit after them.
_NAMES = {
    "first_fixation": (("ffd", "ffdur"), ("first_fixation", "first_fix")),
    "first_pass": (("gd", "fprt", "fpt"), ("first_pass", "gaze", "first_run")),
    "go_past": (("rpd", "gpd"), ("go_past", "regression_path", "reg_path")),
    "total": (("trt", "tft", "tt", "tvt"), ("total", "total_fixation", "total_viewing", "dwell")),
}
_ENDINGS = ("", "duration", "dur", "time", "reading_time", "rt", "ms")
SPELLINGS = {
    **{
        ours: (*short, *map("".join, product(("", "word", "rt"), long, _ENDINGS)))
        for ours, (short, long) in _NAMES.items()
    },
    "skipped": ("skipped", "skip", "word_skip", "first_pass_skip", "first_run_skip"),
    "regression": ("regression", "regression_out", "first_pass_regression", "fpreg", "reg_out"),
}
# Too short to tell by, unless another measure shows that the table is of eye movements.
_BESIDE_OTHERS = {"first_fixation": ("ff",), "first_pass": ("fp",), "go_past": ("gp", "gpt")}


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
    for ours, short in _BESIDE_OTHERS.items():
        names = [name for name in named(table.columns, short) if is_duration(table[name])]
        if names and ours not in sources:
            sources[ours] = names[0]
    durations = [name for name in DURATIONS if name in sources]
    if "rt" in table and not timed_by and _is_the_trials(table):
        table = table.rename(columns=kept_names(table.columns, ["rt"]))
    given = {name: numbers(table, sources[name]).astype(float) for name in durations}
    for name, values in given.items():
        refuse(table, values < -1, sources[name], "but a duration cannot be negative.")
    added = {name: values.where(values > 0) for name, values in given.items()}
    if "skipped" in sources:
        skipped = checked_scores(table, sources["skipped"])
    else:
        skipped = _skips(given.get("first_pass", given[durations[0]]))
    added["skipped"] = skipped.astype("Int64")
    if "regression" in sources:
        regression = checked_scores(table, sources["regression"])
        added["regression"] = regression.mask(skipped == 1).astype("Int64")
    if in_rt:
        added["rt"] = added[in_rt[0]]
    return table.assign(**added)


def _is_the_trials(table: pd.DataFrame) -> bool:
    """Whether `rt` is one time for a whole trial, such as its question's."""
    trial = trial_numbers(table)
    return table["rt"].count() > trial.max() + 1 and is_constant(table["rt"], trial)


def _skips(duration: pd.Series) -> pd.Series:
    """Where a table writes 0 for a skipped word, an empty cell is lost data."""
    zero = duration <= 0
    return (zero.astype(float).where(duration.notna()) if zero.any() else duration.isna()).astype(
        float
    )
