"""Reading times from any long or wide table."""

import re
from collections.abc import Mapping
from itertools import chain

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, some
from gardenpath.reading.identity import holds_ids
from gardenpath.reading.labels import compiled
from gardenpath.reading.log import Log
from gardenpath.reading.measures import with_measures
from gardenpath.reading.names import DURATIONS, OURS, PLATFORM_IDS, SESSION, named
from gardenpath.reading.scores import with_scores
from gardenpath.stimuli import regions_of
from gardenpath.tables import numbers, origin, refuse
from gardenpath.tables.places import file_numbers
from gardenpath.tables.reading import with_types

WIDE = r"(?i)rt[._ ]?(\d+)"


def words(log: Log) -> pd.DataFrame:
    table = with_types(log.events, log.delimiter)
    if "subject" in table:
        last = table[-1:]
        is_summary = last["subject"].astype("str").str.fullmatch("(?i)total|sum|mean|average")
        refuse(last, is_summary, "subject", "so the row is no reader's. Remove it.")
    if log.wide or "rt" not in table and any(re.fullmatch(WIDE, name) for name in table.columns):
        table = _lengthened(table, log.wide or WIDE)
    return finished(with_sessions(table), log.columns)


def with_sessions(table: pd.DataFrame) -> pd.DataFrame:
    """Each reader of each file is a session. Without a code, a platform's id tells them apart."""
    if "subject" not in table:
        others = (name for name in table.columns if name not in OURS and holds_ids(table[name]))
        if found := next(chain(named(table.columns, PLATFORM_IDS), others), None):
            table = table.assign(subject=table[found])
    code = pd.factorize(table["subject"])[0] + 1 if "subject" in table else 0
    return table.assign(**{SESSION: pd.factorize(file_numbers(table) * (len(table) + 1) + code)[0]})


def finished(table: pd.DataFrame, columns: Mapping[str, str]) -> pd.DataFrame:
    """A typed table with its times, positions and scores checked."""
    if "rt" in table:
        table["rt"] = numbers(table, "rt")
    table = with_measures(table, columns)
    if not table.columns.isin(("rt", *DURATIONS, "skipped", "regression")).any():
        raise InputError(
            f"{origin(table)}: no column 'rt' among {some(table.columns.drop(SESSION), 12)}. Name "
            "the column of times with --columns rt=NAME, or in a study with "
            'columns = { rt = "NAME" }. For eye-tracking, name '
            f"{', '.join(DURATIONS)} in the same way."
        )
    if "position" in table:
        position = numbers(table, "position").astype(float)
        whole = (position >= 0) & (position % 1 == 0)
        refuse(table, ~whole, "position", "but it has to be a whole number.")
        from_zero = position.groupby(file_numbers(table)).transform("min") == 0
        table["position"] = position.to_numpy(int) + np.asarray(from_zero)
    return with_scores(table)


def _lengthened(table: pd.DataFrame, pattern: str) -> pd.DataFrame:
    """One row a trial becomes one row a word. The words are in `word1`, … or in `sentence`."""
    timed = [name for name in table.columns if compiled(pattern).fullmatch(name)]
    if not timed:
        raise InputError(f"{origin(table)}: no column's name matches '{pattern}'.")
    if all(re.search(r"\d", name) for name in timed):
        timed.sort(key=lambda name: int(re.findall(r"\d+", name)[-1]))
    worded = [
        n for n in table.columns if re.fullmatch(r"(?i)w(ord)?[._ ]?\d+", n) and n not in timed
    ]
    worded.sort(key=lambda name: int(re.findall(r"\d+", name)[-1]))
    times = pd.DataFrame({name: numbers(table, name) for name in timed}).to_numpy(float)
    long = table.drop(columns=[*timed, *worded]).iloc[pd.RangeIndex(len(table)).repeat(len(timed))]
    long = long.assign(position=list(range(1, len(timed) + 1)) * len(table), rt=times.ravel())
    if len(worded) == len(timed):
        long["word"] = pd.array(table[worded].to_numpy().ravel(), "str")
    elif "sentence" in table:
        parts = [regions_of(text) for text in table["sentence"].fillna("")]
        words = [sum(part, []) for part in parts]
        by_region = len(timed) < max(map(len, words))
        shown = [[" ".join(region) for region in part] for part in parts] if by_region else words
        refuse(
            table,
            [len(s) > len(timed) or by_region and len(s) < 2 for s in shown],
            "sentence",
            "which has more words than there are times.",
        )
        long["word"] = [word for row in shown for word in row + [None] * (len(timed) - len(row))]
    # Cells past the end of a short sentence hold nothing.
    return long[long["rt"].notna() | (long["word"].notna() if "word" in long else False)]
