"""Sessions become readers: none merged, none counted twice, and none named."""

from collections.abc import Collection, Sequence
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from gardenpath.errors import InputError, counted, some
from gardenpath.reading.identity import identifying, personal_codes, reader_columns
from gardenpath.reading.levels import group_numbers
from gardenpath.reading.names import DURATIONS, PERSON_IDS, SESSION, named
from gardenpath.tables import kept_names, label_key, plain
from gardenpath.tables.places import file_numbers

# How many different times two sessions have to share, for one to be a copy.
_LIKELY, _SURE = 4, 10


def sessions_of(table: pd.DataFrame, logged: Collection[int], files: Sequence[str]) -> pd.DataFrame:
    """One row a session: its file, its reader's code, and whether a program's own log has it."""
    session = table[SESSION].to_numpy()
    number = pd.Series(file_numbers(table)).groupby(session).first()
    codes = table["subject"].groupby(session).first() if "subject" in table else None
    return pd.DataFrame(
        {
            "file": [files[at] for at in number],
            "code": None if codes is None else codes.map(_as_code, na_action="ignore"),
            "logged": number.isin(logged),
        },
        number.index,
    ).astype({"code": "str"})


def _as_code(value: object) -> str:
    return str(value).strip().removesuffix(".0")


def without_copies(table: pd.DataFrame, sessions: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The same times in two files are refused. Results that were sent twice count once."""
    timer = next((name for name in ("rt", *DURATIONS) if name in table), None)
    if timer is None:
        return table
    times = table[timer].astype(float).round().to_numpy()
    marks = pd.util.hash_array(np.nan_to_num(times) + 1e7 * np.asarray(table.get("position", 0)))
    groups = pd.DataFrame({"mark": marks >> 24, "time": times}).groupby(table[SESSION].to_numpy())
    found = sessions.assign(mark=groups["mark"].sum(), distinct=groups["time"].nunique())
    repeats = []
    for _, same in found[found["mark"].duplicated(keep=False)].groupby("mark"):
        first, distinct = same.iloc[0], same["distinct"].iloc[0]
        for session, other in same[1:].iterrows():
            two_codes = pd.notna([first["code"], other["code"]]).all()
            two_codes = two_codes and first["code"] != other["code"]
            if other["file"] != first["file"] and distinct >= (_SURE if two_codes else _LIKELY):
                raise InputError(
                    f"{first['file']} and {other['file']} hold the same reader's times. Give only "
                    "one of them."
                )
            if other["logged"] and distinct >= _SURE:
                repeats.append(session)
    if repeats:
        notes.append(
            f"Results that were sent twice count once ({counted(len(repeats), 'repeat')})."
        )
        table = table[~table[SESSION].isin(repeats)]
    if sessions["file"].nunique() > 1:
        _refuse_partial_copies(table, sessions, timer)
    if repeats:
        return table
    word = [n for n in (SESSION, "trial", "item", "condition", "position", "region") if n in table]
    if not sessions["logged"].all() and table.columns.isin(("position", "region")).any():
        twice = (table.duplicated([*word, timer]) & (times > 0)).sum()
        if twice >= _LIKELY and "subject" in table:
            notes.append(f"{twice} rows repeat another row's reader, word and time. All are kept.")
        elif "subject" in table and (shared := _shared_codes(table)):
            notes.append(
                f"In {counted(shared, 'reader')}, trial numbers and items both recur. If two "
                "people share a code, give each their own, or put them in two files."
            )
    return table


def _shared_codes(table: pd.DataFrame) -> int:
    """How many codes of one table look like two people's."""
    if not {"trial", "position"} <= set(table.columns):
        return 0
    starts = table[table["position"] == table["position"].min()]
    again = [starts[SESSION][starts.duplicated([SESSION, name])] for name in ("trial", "item")]
    return len(np.intersect1d(*again))


def _refuse_partial_copies(table: pd.DataFrame, sessions: pd.DataFrame, timer: str) -> None:
    """A backup made halfway, or a cleaned copy, shares runs of times with its original."""
    timed = table[timer].astype(float) > 0
    times = table[timer][timed].astype(float).round().to_numpy()
    if len(times) < _SURE:
        return
    runs = sliding_window_view(times, _LIKELY)
    session = table[SESSION][timed].to_numpy()[: len(runs)]
    word = group_numbers(table, "item", "position")[timed][: len(runs)]
    run = pd.util.hash_array(runs @ 4099.0 ** np.arange(_LIKELY)) + word.astype(np.uint64)
    marks = pd.DataFrame({"session": session, "run": run})
    marks = marks[np.ptp(runs, axis=1) > 0].drop_duplicates()
    sizes = marks["session"].value_counts()
    marks = marks[marks["run"].duplicated(keep=False)]
    marks["first"] = marks.groupby("run")["session"].transform("first")
    shared = marks[marks["first"] != marks["session"]].value_counts(["first", "session"])
    smaller = np.minimum(*(sizes[shared.index.get_level_values(at)].to_numpy() for at in (0, 1)))
    for pair in shared.index[(shared >= _SURE) & (shared > smaller / 3)]:
        files, codes = (sessions.loc[list(pair), name] for name in ("file", "code"))
        if files.is_unique and codes.nunique() < 2:
            raise InputError(
                f"{' and '.join(files)} hold the same reader's times, at least in part. Give only "
                "one of them."
            )


def with_readers(
    table: pd.DataFrame, sessions: pd.DataFrame, keep: Collection[str], notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table without whatever could name a reader, and the key that holds it."""
    sessions = sessions[sessions.index.isin(table[SESSION].unique())]
    several = sessions["file"].nunique() > 1
    # A table that has no codes is one reader's, if there are several such tables.
    by_file = several & ~sessions["logged"] & ~sessions["file"].duplicated(keep=False)
    stems = sessions["file"].map(lambda file: Path(file.removesuffix(".gz")).stem)
    codes = sessions["code"].fillna(stems.where(by_file))
    personal = set() if "subject" in keep else personal_codes(codes.dropna())
    names = _names(_people(table, sessions, codes, personal, notes), codes, personal, sessions)
    constant = reader_columns(table)
    private = identifying(table, constant, {*personal, *personal_codes(stems[by_file])})
    if said := [name for name in private if name not in keep]:
        notes.append(f"Left out, since they could identify a reader: {some(said, 10)}.")
    if personal:
        notes.append(f"Replaced {counted(len(personal), 'code')} that could identify a reader.")
    of_tables = table[~table[SESSION].isin(sessions.index[sessions["logged"]])]
    private += [
        name
        for name in constant
        if name not in (*private, "experiment") and of_tables[name].isna().all()
        if sessions["logged"].any()
    ]
    facts = table[private].groupby(table[SESSION].to_numpy()).first().dropna(axis=1, how="all")
    key = pd.DataFrame({"subject": names, "file": sessions["file"], "code": sessions["code"]})
    key = plain(key.join(facts.rename(columns=kept_names(facts.columns, key.columns))))
    ids = facts[named(facts.columns, PERSON_IDS)].reindex(names.drop_duplicates().index)
    if again := max((ids[name].dropna().duplicated().sum() for name in ids), default=0):
        notes.append(
            f"An earlier reader's platform id recurs in {counted(again, 'session')}, so someone "
            "may have taken part twice. The key says who."
        )
    if sessions["logged"].any() or not names.equals(sessions["code"]):
        table["subject"] = names.reindex(table[SESSION]).array
    return table.drop(columns=[SESSION, *(name for name in private if name not in keep)]), key


def _people(
    table: pd.DataFrame,
    sessions: pd.DataFrame,
    codes: pd.Series,
    personal: Collection[str],
    notes: list[str],
) -> pd.Series:
    """For each session, the first session of its reader.

    Tables may hold one reader's blocks in several files. Two lists that each count their readers
    from 1 are known by their folders, or by an item that the same code reads twice.
    """
    person = sessions.index.to_series()
    shared = codes.dropna().map(label_key).loc[lambda keys: keys.duplicated(keep=False)]
    if shared.empty:
        return person
    rows = table.loc[table[SESSION].isin(shared.index), [SESSION, "item"]].drop_duplicates()
    items = rows["item"].map(label_key).groupby(rows[SESSION].to_numpy()).agg(set)
    joined = split = 0
    for code, group in sessions.loc[shared.index].groupby(shared):
        read = items[group.index]
        in_blocks = sum(map(len, read)) == len(set().union(*read))
        one_folder = len({Path(file).parent for file in group["file"]}) == 1
        in_tables = not group["logged"].any() and group["code"].notna().all()
        if in_tables and (code in personal or in_blocks and one_folder):
            person[group.index], joined = group.index[0], joined + 1
        else:
            split += 1
    if joined:
        notes.append(f"Found {counted(joined, 'code')} in several files: each is one reader.")
    if split:
        notes.append(
            f"Found {counted(split, 'code')} in several sessions: each session is a reader of its "
            "own. The key says which is which."
        )
    return person


def _names(
    person: pd.Series, codes: pd.Series, personal: Collection[str], sessions: pd.DataFrame
) -> pd.Series:
    """A lab's own code stays, with -2 for its second reader. Others are s001, s002, …"""
    reserved, taken = set(codes.dropna()), set()
    numbered = (f"s{n:03}" for n in count(1) if f"s{n:03}" not in reserved)
    names: dict[int, str | None] = {}
    for session in person.unique():
        code = codes[session]
        name: str | None
        if pd.isna(code):
            name = next(numbered) if sessions["logged"][session] else None
        elif code in personal:
            name = next(numbered)
        elif code in taken:
            name = next(n for n in (f"{code}-{at}" for at in count(2)) if n not in reserved)
            reserved.add(name)
        else:
            name = code
            taken.add(code)
        names[session] = name
    return person.map(names).astype("str")
