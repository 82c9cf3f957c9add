"""The interest-area report of EyeLink Data Viewer: one row for each area of each trial."""

import pandas as pd

from gardenpath.errors import InputError
from gardenpath.reading import tidy
from gardenpath.reading.log import Log, phrase
from gardenpath.reading.names import DURATIONS, SESSION, named
from gardenpath.tables import mapped, numbers, origin
from gardenpath.tables.reading import with_types

_NAMES = {
    "subject": ("RECORDING_SESSION_LABEL", "DATA_FILE", "Session_Name_"),
    "trial": ("TRIAL_INDEX", "TRIAL_LABEL"),
    "position": ("IA_ID",),
    "word": ("IA_LABEL",),
    "first_fixation": ("IA_FIRST_FIXATION_DURATION",),
    "first_pass": ("IA_FIRST_RUN_DWELL_TIME",),
    "go_past": ("IA_REGRESSION_PATH_DURATION",),
    "total": ("IA_DWELL_TIME",),
    "skipped": ("IA_SKIP",),
    "regression": ("IA_REGRESSION_OUT",),
}
_FIRST_PASS = ("first_fixation", "first_pass", "go_past", "regression")


def is_eyelink(header: str) -> bool:
    return any(_NAMES[name][0] in header.upper() for name in DURATIONS)


def words(log: Log) -> pd.DataFrame:
    cells, mapped_from = log.events, {theirs.upper() for theirs in log.columns.values()}
    names = {ours: named(cells.columns, known) for ours, known in _NAMES.items()}
    if "IA_LABEL" in mapped_from and "word" not in log.columns:
        names["word"] = names["position"] = []  # the areas are regions, known by their names
    timed_by = log.columns.get("rt", "").upper()
    in_rt = [ours for ours in DURATIONS if timed_by in _NAMES[ours]]
    cells = cells.rename(
        columns={found[0]: ours for ours, found in names.items() if found and ours not in cells}
    )
    for name in cells.columns.drop("word", errors="ignore"):
        if (unset := cells[name].isin((".", "UNDEFINED", "UNDEFINEDnull"))).any():
            cells[name] = cells[name].mask(unset)
    table = tidy.with_sessions(with_types(cells, log.delimiter))
    if "word" in table:
        table["word"] = mapped(table["word"].astype("str").fillna(""), phrase).astype("str")
    _refuse_several_periods(table)
    table = _first_pass_only(table)
    return tidy.finished(table, {**log.columns, **({"rt": in_rt[0]} if in_rt else {})})


def _refuse_several_periods(table: pd.DataFrame) -> None:
    area = [name for name in (SESSION, "trial", "position", "region") if name in table]
    if "IP_LABEL" in table and table["IP_LABEL"].nunique() > 1 and table.duplicated(area).any():
        raise InputError(
            f"{origin(table)}: the report has each area once for each interest period. Export "
            "only the period in which the sentence was read."
        )


def _first_pass_only(table: pd.DataFrame) -> pd.DataFrame:
    """Data Viewer reports an area's first visit even if the eyes had passed it and came back."""
    if "skipped" not in table and "IA_FIRST_FIX_PROGRESSIVE" in table:
        table["skipped"] = (numbers(table, "IA_FIRST_FIX_PROGRESSIVE") != 1).astype(int)
    if "skipped" not in table:
        return table
    skipped = numbers(table, "skipped").astype(float)
    for name in table.columns.intersection(_FIRST_PASS):
        table[name] = table[name].mask(skipped == 1)
    if "trial" in table and "total" in table:
        # A trial without any fixation was lost, not skipped.
        trial = numbers(table, "total").groupby([table[SESSION], table["trial"]])
        lost = (trial.transform("sum") == 0) & (trial.transform("size") > 3)
        table["skipped"] = skipped.mask(lost)
    return table
