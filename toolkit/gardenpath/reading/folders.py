"""The data files that some paths stand for."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from gardenpath.errors import InputError, counted, some
from gardenpath.tables import SPREADSHEETS, Source

SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".dat", ".json", ".gz", ".parquet", "", *SPREADSHEETS}
_COMPANIONS = {".itm", ".log", ".psydat", ".edf", ".asc", ".zip", ".pdf", ".r", ".py", ".bak"}
Raw: TypeAlias = Source | Sequence[str | Path]


def paths_in(sources: Raw) -> list[Path]:
    if isinstance(sources, pd.DataFrame):
        return []
    return list(map(Path, [sources] if isinstance(sources, str | Path) else sources))


def files_in(sources: Raw, notes: list[str] | None = None) -> list[Path]:
    """A folder stands for its data files and its subfolders', in the order of their numbers."""
    found: dict[str, Path] = {}
    for path in paths_in(sources):
        for file in _data_files(path, [] if notes is None else notes) if path.is_dir() else [path]:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _data_files(folder: Path, notes: list[str]) -> list[Path]:
    inside = list(_walk(folder, set()))
    data = [path for path in inside if path.suffix.lower() in SUFFIXES]
    if not data:
        raise InputError(f"{folder}: the folder has no data files.")
    if nested := sum(path.parent != folder for path in data):
        notes.append(f"Read {counted(nested, 'file')} in subfolders.")
    if others := len(inside) - len(data):
        # What follows a dot may be a surname.
        kinds = {path.suffix.lower() for path in inside} & _COMPANIONS
        such_as = f", such as {some(sorted(kinds))}" if kinds else ""
        notes.append(f"Passed over {counted(others, 'file')} of other kinds{such_as}.")
    return data


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    try:
        inside = list(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: cannot be read ({error.strerror}).") from None
    for path in sorted(inside, key=lambda p: re.sub(r"\d+", lambda n: n[0].zfill(12), p.name)):
        if not path.name.lower().startswith((".", "~$", "readme", "__macosx")):
            yield from _walk(path, seen) if path.is_dir() else [path]
