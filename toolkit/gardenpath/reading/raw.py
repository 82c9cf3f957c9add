"""Raw experiment files of any known format to tidy reading times, every word kept."""

import re
import zlib
from collections.abc import Collection, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from gardenpath.errors import InputError, choose
from gardenpath.files import read_text
from gardenpath.reading import ibex, jspsych, linger, psychopy
from gardenpath.reading.recorder import Recorder
from gardenpath.reading.tidy import compiled, read_tidy
from gardenpath.tables import SPREADSHEETS, Source, mapped, origin, plain, read_table, refuse

FORMATS = ("ibex", "pcibex", "linger", "jspsych", "psychopy", "table")
SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".json", ".gz", ".parquet", "", *SPREADSHEETS}
FIRST = ("subject", "trial", "item", "condition", "position", "word", "rt", "correct")
LABEL = r"(?P<item>.*?\d)[_.-](?P<condition>.+)"
Raw: TypeAlias = Source | Sequence[str | Path]


def files_in(sources: Raw) -> list[Path]:
    """A folder stands for its data files, in the order of their numbers."""
    if isinstance(sources, pd.DataFrame):
        return []
    found = []
    for path in map(Path, [sources] if isinstance(sources, str | Path) else sources):
        inside = (
            [p for p in path.iterdir() if p.is_file() and p.suffix.lower() in SUFFIXES]
            if path.is_dir()
            else [path]
        )
        inside = [
            p for p in inside if p == path or not p.name.lower().startswith((".", "~$", "readme"))
        ]
        if not inside:
            raise InputError(f"{path}: the folder has no data files.")
        found += sorted(inside, key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(12), p.name))
    return list(dict.fromkeys(found))


def format_of(path: Path) -> str:
    if path.suffix.lower() in (".parquet", *SPREADSHEETS):
        return "table"
    head = read_text(path)[:50_000]
    tests = {
        "ibex": ibex.is_ibex,
        "psychopy": psychopy.is_psychopy,
        "jspsych": jspsych.is_jspsych,
        "linger": linger.is_linger,
    }
    return next(
        (name for name, test in tests.items() if test(head)),
        "linger" if path.suffix == ".dat" else "table",
    )


def read_times(
    sources: Raw,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    pattern: str | None = None,
    wide: str | None = None,
    keep: Collection[str] = (),
) -> pd.DataFrame:
    """Read files or folders from Ibex, PCIbex, Linger, jsPsych or PsychoPy, or any table.

    `columns` maps our column names to a table's, and `wide` matches a wide table's time columns.
    `pattern` splits a trial's label with the groups `item` and `condition`. Form answers, IP
    hashes and other facts about a reader are left out unless `keep` names them.
    """
    if isinstance(sources, pd.DataFrame):
        parts = [read_tidy(sources, columns or {}, wide)]
    else:
        parts = [_read_file(path, format, columns or {}, wide, keep) for path in files_in(sources)]
    _name_readers(parts)
    parts = [_labelled(part, pattern) for part in parts]
    table = parts[0]
    if len(parts) > 1:
        _refuse_copies(parts)
        table = pd.concat(parts, ignore_index=True)
        table.index += 1
        table.attrs = {"source": f"{origin(parts[0])} and the files after it"}
    for name in keep:
        choose(name, list(table.columns), "column or form field to keep:")
    return table[
        [*(name for name in FIRST if name in table), *(n for n in table.columns if n not in FIRST)]
    ]


@wraps(read_times, assigned=("__doc__",))
def read(*files: Any, **options: Any) -> pd.DataFrame:
    return plain(read_times(*files, **options))


def _read_file(
    path: Path,
    format: str | None,
    columns: Mapping[str, str],
    wide: str | None,
    keep: Collection[str],
) -> pd.DataFrame:
    format = choose(format, FORMATS, "format") if format else format_of(path)
    if format == "table":
        return read_tidy(path, columns, wide)
    out = Recorder(path)
    if format == "psychopy":
        psychopy.read_psychopy(out, columns)
    else:
        reader = {"linger": linger.read_linger, "jspsych": jspsych.read_jspsych}.get(
            format, ibex.read_ibex
        )
        reader(read_text(path), out)
    table = out.table([*keep, *columns.values()])
    for ours, theirs in columns.items() if format != "psychopy" else ():
        table[ours] = table.pop(choose(theirs, list(table.columns), f"column of {path}:"))
    if (table["rt"] % 1 == 0).all():
        table["rt"] = table["rt"].astype(int)
    table.index += 1
    table.attrs = {"source": str(path), "unit": "word"}
    return table


def _name_readers(parts: list[pd.DataFrame]) -> None:
    """Two sessions are two readers, even under one code."""
    taken: set[str] = set()
    for part in parts:
        if not _is_recorded(part):
            if "subject" not in part and len(parts) > 1:
                part["subject"] = Path(origin(part)).stem
            continue
        readers = part.pop("reader")
        codes = part["subject"].groupby(readers).first() if "subject" in part else pd.Series()
        names = {}
        for reader in readers.unique():
            code = codes.get(reader)
            names[reader] = name = f"s{len(taken) + 1:03}" if pd.isna(code) else str(code)
            session = 1
            while names[reader] in taken:
                names[reader] = f"{name}-{(session := session + 1)}"
            taken.add(names[reader])
        part["subject"] = readers.map(names)


def _labelled(table: pd.DataFrame, pattern: str | None) -> pd.DataFrame:
    """Fill in `item` and `condition` from a label. A trial with neither is known by its words."""
    if pattern:
        column = next((name for name in ("label", "condition", "item") if name in table), "")
        if not column or not compiled(pattern).groupindex:
            raise InputError(
                "A pattern needs a label to split, and named groups such as (?P<item>...)."
            )
        found = _split(table[column], pattern)
        if found.isna().all(axis=None):
            refuse(table, [True], column, f"and no label matches the pattern '{pattern}'.")
        table = table.assign(
            **{name: found[name].fillna(table.get(name, found[name])) for name in found}
        )
    if not _is_recorded(table):
        return read_table(table, ["item"])
    table = table.reindex(columns=list(dict.fromkeys([*table.columns, "item", "condition"])))
    if "label" in table:
        item, condition = _from_ibex_label(table)
    else:
        text = table.groupby(["subject", "trial"])["word"].transform(" ".join)
        item, condition = (
            "sentence_" + mapped(text, lambda t: f"{zlib.crc32(t.encode()):08x}"),
            table["condition"],
        )
    return table.assign(
        item=table["item"].astype("str").fillna(item),
        condition=table["condition"].astype("str").fillna(condition.astype("str")),
    )


def _from_ibex_label(table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """A label names an item if it has a number and always the same sentence. Otherwise it is the
    condition, and the item is its Latin-square group or its place in the script."""
    label, number, group = (table.pop(name) for name in ("label", "number", "latin_group"))
    wordings = table["word"].groupby([label, table["position"]]).transform("nunique")
    own = label.str.contains(r"\d") & (wordings.groupby(label).transform("max") == 1)
    found, grouped = _split(label, LABEL), group != "NULL"
    item = found["item"].fillna(label).where(own, group.where(grouped, label + "_" + number))
    return item, found["condition"].fillna(label.str.replace(r"[_.-]?\d+$", "", regex=True)).where(
        own, label
    )


def _split(labels: pd.Series, pattern: str) -> pd.DataFrame:
    codes, distinct = pd.factorize(labels.astype("str").fillna(""))
    matches = (compiled(pattern).fullmatch(label) for label in distinct)
    names = list(compiled(pattern).groupindex)
    found = pd.DataFrame(
        [match.groupdict() if match else {} for match in matches], columns=names, dtype="str"
    )
    return found.take(codes).set_axis(labels.index)


def _is_recorded(table: pd.DataFrame) -> bool:
    return table.attrs.get("unit") == "word"


def _refuse_copies(parts: list[pd.DataFrame]) -> None:
    """Ibex saves each reader as JSON and as CSV, and counting both would double the sample."""
    seen: dict[bytes, str] = {}
    for part in filter(_is_recorded, parts):
        for _, times in part.groupby("subject")["rt"]:
            other = seen.setdefault(times.to_numpy(float).tobytes(), origin(part))
            if other != origin(part) and len(times) >= 20 and times.nunique() >= 10:
                raise InputError(
                    f"{other} and {origin(part)} hold the same reader's times. Give only one of "
                    "them."
                )
