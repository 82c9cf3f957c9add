"""The formats, and which of them a file is in."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gardenpath.errors import choose
from gardenpath.files import read_bytes
from gardenpath.reading import eyelink, gorilla, ibex, ibex_rows, jspsych, linger, psychopy, tidy
from gardenpath.reading.log import Log
from gardenpath.tables import SPREADSHEETS, Source
from gardenpath.tables.reading import read_cells, with_our_names


@dataclass(frozen=True)
class Format:
    words: Callable[[Log], pd.DataFrame]
    is_log: bool = True  # of events, rather than a table with one row a word
    units: tuple[str, ...] = ("ms",)


_IBEX = Format(ibex.words)
FORMATS = {
    "ibex": _IBEX,
    "pcibex": _IBEX,
    # Linger divides by a guess at the clock's rate, which fails on some machines.
    "linger": Format(linger.words, units=("ms", "us")),
    "jspsych": Format(jspsych.words),
    "psychopy": Format(psychopy.words, units=("s",)),
    "gorilla": Format(gorilla.words),
    "eyelink": Format(eyelink.words, is_log=False),
    "table": Format(tidy.words, is_log=False),
}
_BY_HEADER = {
    "psychopy": psychopy.is_psychopy,
    "gorilla": gorilla.is_gorilla,
    "eyelink": eyelink.is_eyelink,
    "jspsych": jspsych.is_jspsych,
}


def format_of(path: Path) -> str:
    """By a text file's beginning. A workbook or a Parquet file counts as a table."""
    head = _head(path)
    if ibex_rows.is_ibex(head):
        return "ibex"
    if _is_json(head) and jspsych.is_jspsych(head):
        return "jspsych"
    if linger.is_linger(head):
        return "linger"
    return _by_header(head.lstrip().partition("\n")[0])


def cells_of(
    source: Source, format: str | None, needed: Collection[str]
) -> tuple[str, pd.DataFrame, str | None]:
    """A file's format, its cells under the file's own names, and their delimiter."""
    stated = choose(format, FORMATS, "format") if format else None
    if not isinstance(source, pd.DataFrame):
        path = Path(source)
        format = stated or format_of(path)
        if FORMATS[format] is _IBEX:
            return "ibex", ibex_rows.cells(path), ","
        if format == "linger":
            return format, linger.cells(path), ","
        if format == "jspsych" and _is_json(_head(path)):
            return format, with_our_names(jspsych.json_cells(path), (), (), {}), ","
    cells, delimiter = read_cells(source, needed)
    cells = with_our_names(cells, (), (), {})
    format = stated or _by_header("\t".join(cells.columns))
    if isinstance(source, pd.DataFrame) and FORMATS[format].is_log:
        format = stated if stated in _BY_HEADER else "table"
    if FORMATS[format].is_log and delimiter is None:
        return format, cells.astype("str"), ","
    return format, cells, delimiter


def _by_header(header: str) -> str:
    return next((name for name, test in _BY_HEADER.items() if test(header)), "table")


def _head(path: Path) -> str:
    """Enough to know the format by, whose marks are all ASCII in any encoding."""
    if path.suffix.lower() in {".parquet", *SPREADSHEETS} - {".xls"}:
        return ""
    head = read_bytes(path)[:100_000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return head.decode(errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def _is_json(head: str) -> bool:
    return head.lstrip().startswith(("[", "{"))
