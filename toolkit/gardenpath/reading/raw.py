"""Raw experiment files of any known format to tidy reading times, every word kept."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import is_object_dtype

from gardenpath.errors import InputError, choose, some, suggestion
from gardenpath.files import refuse_overwrite
from gardenpath.reading.folders import Raw, files_in, paths_in
from gardenpath.reading.formats import FORMATS, cells_of
from gardenpath.reading.labels import compiled, with_labels, with_pattern
from gardenpath.reading.log import Log
from gardenpath.reading.names import (
    ALIASES,
    FIRST,
    SESSION,
    with_aliases,
    with_mapping,
    without_sources,
)
from gardenpath.reading.readers import sessions_of, with_readers, without_copies
from gardenpath.reading.scores import with_choices
from gardenpath.reading.units import in_milliseconds
from gardenpath.tables import located, origin, plain, write_table
from gardenpath.tables.places import file_numbers, stacked
from gardenpath.tables.types import as_declared

__all__ = [
    "FORMATS",
    "Experiment",
    "Layout",
    "Raw",
    "files_in",
    "read",
    "read_experiment",
    "read_times",
]
logger = logging.getLogger("gardenpath")


@dataclass(frozen=True)
class Layout:
    """What a user says about the files. `read` explains each."""

    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    pattern: str | None = None
    wide: str | None = None
    keep: Collection[str] = ()
    time_unit: str | None = None


DETECTED = Layout()


@dataclass(frozen=True)
class Experiment:
    times: pd.DataFrame  # nothing in it names a reader
    key: pd.DataFrame  # who each reader is: not for sharing
    notes: list[str]  # what was done to the data, without naming a reader or a file
    files: list[Path]


def read_times(
    sources: Raw, layout: Layout = DETECTED, key: str | Path | None = None
) -> pd.DataFrame:
    """As `read`, with each row's place in its file kept for messages."""
    refuse_overwrite(key, paths_in(sources))
    experiment = read_experiment(sources, layout)
    for note in experiment.notes:
        logger.warning(note)
    if key and _tells_more(experiment.key):
        write_table(experiment.key, key)
        logger.warning("%s says who each reader is. Do not share it.", key)
    return experiment.times


def read(
    sources: Raw,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    pattern: str | None = None,
    wide: str | None = None,
    keep: Collection[str] = (),
    time_unit: str | None = None,
    key: str | Path | None = None,
) -> pd.DataFrame:
    """Read files or folders from Ibex, PCIbex, Linger, jsPsych, PsychoPy, Gorilla or EyeLink Data
    Viewer, or any table.

    `columns` maps our column names to the file's, and `wide` matches a wide table's time columns.
    `pattern` splits a trial's label with the groups `item` and `condition`. `time_unit` is "s",
    "ms" or "us". Whatever could identify a reader is left out unless `keep` names it, and is
    written to the file `key` if one is given.

    >>> times.rename(columns={"rt": "latency"}).to_csv("times.csv", index=False)
    >>> len(read("times.csv", columns={"rt": "latency"})) == len(times)
    True
    """
    layout = Layout(format, columns or {}, pattern, wide, keep, time_unit)
    return plain(read_times(sources, layout, key))


def read_experiment(sources: Raw, layout: Layout = DETECTED) -> Experiment:
    """The times that `read_times` gives, with the readers' key and the notes on them."""
    notes: list[str] = []
    files = files_in(sources, notes)
    columns, pattern, wide = layout.columns, layout.pattern, layout.wide
    keep = [layout.keep] if isinstance(layout.keep, str) else layout.keep
    inputs = [sources] if isinstance(sources, pd.DataFrame) else files
    if not inputs:
        raise InputError("No reading times are given. Name a file or a folder.")
    needed = [columns.get(name, name).lower() for name in ["item" if wide else "rt"]]
    # Files of one kind are stacked and read together: a study may have thousands of small ones.
    kinds: dict[tuple[str, str | None], dict[int, pd.DataFrame]] = defaultdict(dict)
    names, logged = [], []
    for at, source in enumerate(inputs):
        kind, cells, delimiter = cells_of(source, layout.format, needed)
        if cells.empty:
            raise InputError(f"{origin(cells)}: the table has no rows.")
        aliases = {"subject": ALIASES["subject"]} if kind == "table" else ALIASES
        kinds[kind, delimiter][at] = with_aliases(with_mapping(cells, columns), aliases)
        names.append(origin(cells))
        if FORMATS[kind].is_log:
            logged.append(at)
    parts = []
    for kind, delimiter in list(kinds):
        log = Log(stacked(kinds.pop((kind, delimiter)), names), columns, delimiter, wide, notes)
        part = without_sources(_words(kind, log), columns, keep)
        part = with_pattern(part, pattern) if pattern else part
        part = _with_items(part) if kind == "table" else with_labels(part)
        parts.append(
            in_milliseconds(with_choices(part), layout.time_unit, FORMATS[kind].units, notes)
        )
    table = _joined(parts)
    for name in keep:
        choose(name, list(table.columns.drop(SESSION)), "column or form field to keep:")
    sessions = sessions_of(table, logged, names)
    keep = [*keep, *(compiled(pattern).groupindex if pattern else ())]
    table, key = with_readers(without_copies(table, sessions, notes), sessions, keep, notes)
    return Experiment(_in_order(table, bool(logged)), key, notes, files)


def _words(kind: str, log: Log) -> pd.DataFrame:
    """Every file has to give some, so that no reader goes missing."""
    table = FORMATS[kind].words(log)
    timers = table.columns.intersection(["rt", "skipped", "regression"])
    timed = table.index[table[timers].notna().any(axis=1)] if len(timers) else table.index
    empty = np.setdiff1d(
        pd.unique(file_numbers(log.events)), file_numbers(pd.DataFrame(index=timed))
    )
    if len(empty):
        names = some((log.events.attrs["files"][at] for at in empty), 20)
        raise InputError(
            f"{names}: no word has a reading time. Check that the columns are named as in the "
            "other files, or leave the file out."
        )
    table.attrs = log.events.attrs
    return table


def _with_items(table: pd.DataFrame) -> pd.DataFrame:
    if "item" not in table:
        known = table.columns.drop(SESSION)
        raise InputError(f"{origin(table)}: no column 'item'. {suggestion('item', known)}")
    return table


def _joined(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """One table in the order of the files, with its sessions numbered in that order."""
    table = parts[0]
    if parts[1:]:
        apart = [p.assign(**{SESSION: p[SESSION] * len(parts) + at}) for at, p in enumerate(parts)]
        table = pd.concat(apart)
        table = table.take(np.argsort(file_numbers(table), kind="stable"))
        for name in [name for name in table.columns if is_object_dtype(table[name])]:
            table[name] = as_declared(table[name], name)
        files = parts[0].attrs["files"]
        table.attrs = {**parts[0].attrs, "source": f"the {len(files)} files"}
    return table.assign(**{SESSION: pd.factorize(table[SESSION])[0]})


def _in_order(table: pd.DataFrame, from_logs: bool) -> pd.DataFrame:
    if from_logs and (table["rt"] % 1 == 0).all():
        table["rt"] = table["rt"].astype(int)
    table = table[sorted(table.columns, key=lambda n: FIRST.index(n) if n in FIRST else len(FIRST))]
    return table if table.index.is_unique else located(table, origin(table), "word")


def _tells_more(key: pd.DataFrame) -> bool:
    """Whether the key holds anything that the times do not."""
    return len(key.columns) > 3 or not key["subject"].equals(key["code"])
