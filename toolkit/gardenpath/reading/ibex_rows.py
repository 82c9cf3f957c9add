"""The rows of an Ibex or PCIbex file: the raw JSON, or the CSV in each of its comment styles."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gardenpath.errors import InputError
from gardenpath.files import read_text
from gardenpath.reading.names import SESSION, TRIAL_KEY

# The first seven columns, whose names differ among versions.
FIRST_SEVEN = ("time", "ip_hash", "controller", "number", "element", "label", "latin_group")
_RESAVED = re.compile(r'"\d+"([,;\t])|\d+(?:([;\t])|(,) )')
Row = tuple[int, tuple[str, ...], str, bool]  # line, names, fields, whether a submission begins


def is_ibex(head: str) -> bool:
    return bool(
        re.search(
            r'^"?# (Results on|Columns below|\.\.\.First 7|The lines below)|^\[(true|false),\d',
            head,
            re.M,
        )
    )


@lru_cache(maxsize=1024)
def _column(comment: str) -> tuple[int, str] | None:
    found = re.match(r"#\s+(?:Col\. )?(\d+)[.:] (.*?)\.*$", comment)
    return (int(found[1]), found[2]) if found else None


@dataclass
class _Comments:
    """The column names that the comments so far give to the next rows."""

    layouts: list[dict[int, str]] = field(default_factory=lambda: [{}])
    rows: int = 0
    _names: list[tuple[str, ...]] = field(default_factory=list)

    def read(self, comment: str) -> None:
        if "Columns below" in comment or "...First 7..." in comment:
            named = re.findall(r"\[(\d+)\] (.*?)(?= -- \[|$)", comment)
            self.layouts = [dict(enumerate(FIRST_SEVEN, 1)) | {int(n): name for n, name in named}]
        elif "in groups of" in comment:
            self.layouts = []
        elif comment.startswith("# Line "):
            self.layouts.append({})
        elif self.layouts and (column := _column(comment)):
            self.layouts[-1][column[0]] = column[1]
        else:
            return
        self.rows, self._names = 0, []

    def next_row(self) -> tuple[str, ...]:
        """PCIbex restates only the columns that changed, and always ends a row with Comments."""
        if not self._names:
            for layout in self.layouts or [{}]:
                names = [layout.get(n, "") for n in range(1, len(layout) + 1)]
                end = names.index("Comments") + 1 if "Comments" in names else len(names)
                self._names.append(tuple(names[:end]))
        self.rows += 1
        return self._names[(self.rows - 1) % len(self._names)]


def cells(path: Path) -> pd.DataFrame:
    """One row a result, with every column that any row has, and the reader's form answers."""
    layouts: dict[tuple[str, ...], tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
    lines, begins = [], []
    for at, (line, names, fields, is_first) in enumerate(_rows(path)):
        places, rows = layouts[names]
        places.append(at)
        rows.append(fields)
        lines.append(line)
        begins.append(is_first)
    if not layouts:
        raise InputError(f"{path}: no word has a reading time in this file.")
    order = np.argsort(np.concatenate([places for places, _ in layouts.values()]))
    parts = (
        _split(names, rows, path, [lines[at] for at in places])
        for names, (places, rows) in layouts.items()
    )
    stack = pa.concat_tables(parts, promote_options="default").take(order)
    table = stack.to_pandas().set_axis(lines)
    # Readers in one lab share the hash, but each sends their results at their own time.
    sent = table["time"] + table["ip_hash"]
    table[SESSION] = np.cumsum(np.array(begins) | (sent != sent.shift()).to_numpy())
    table[TRIAL_KEY] = table["number"]
    table = _with_forms(table)
    table.attrs = {"source": str(path), "unit": "line"}
    return table


def _rows(path: Path) -> Iterator[Row]:
    comments, begins = _Comments(), True
    lines = read_text(path).split("\n")[::-1]
    for line in range(1, len(lines) + 1):
        row = lines.pop()
        if row.startswith(("#", '"#')):
            begins = begins or "# Results on" in row
            comments.read(row.rstrip(",;\t ").strip('"'))
        elif row.startswith("["):
            for at, (names, fields) in enumerate(_from_json(row, f"{path}, line {line}")):
                yield line, names, fields, at == 0
        elif row.strip(',;" \t'):
            yield line, comments.next_row(), _as_ibex_wrote(row), begins
            begins = False


def _as_ibex_wrote(row: str) -> str:
    """Ibex itself never quotes a field, but a spreadsheet that has saved its file may."""
    resaved = _RESAVED.match(row)
    if not resaved and '""' not in row:
        return row
    delimiter = resaved[resaved.lastindex or 0] if resaved else ","
    fields = next(csv.reader([row], delimiter=delimiter, skipinitialspace=True))
    return ",".join(field.replace(",", "%2C") for field in fields)


def _from_json(row: str, place: str) -> list[tuple[tuple[str, ...], str]]:
    try:
        names, results = json.loads(row)[2:4]
        return [
            (
                ("", "", *[str(names[at]) for at, _ in result]),
                ",".join(["", "", *[str(value).replace(",", "%2C") for _, value in result]]),
            )
            for result in results
            if len(result) + 2 >= len(FIRST_SEVEN)
        ]
    except (ValueError, TypeError, LookupError):
        raise InputError(
            f"{place}: this is not a whole Ibex result. The file may be cut short."
        ) from None


def _split(names: tuple[str, ...], rows: list[str], path: Path, lines: list[int]) -> pa.Table:
    """The rows that have one set of columns."""
    if len(names) < len(FIRST_SEVEN):
        raise InputError(
            f"{path}, line {lines[0]}: no comment above names this row's columns. Use Ibex's own "
            "file."
        )
    text = pa.array(rows, pa.large_string())
    rows.clear()
    fields = pc.split_pattern(text, ",")
    counts = pc.list_value_length(fields).to_numpy()
    bad = counts < len(names)
    if names[-1] != "Comments":
        bad |= pc.count_substring(pc.utf8_rtrim(text, ","), ",").to_numpy() >= len(names)
    if bad.any():
        raise InputError(
            f"{path}, line {lines[bad.argmax()]}: {counts[bad.argmax()]} fields, but the comments "
            f"name {len(names)}. The line may be cut short."
        )
    columns = {}
    for at, name in enumerate((*FIRST_SEVEN, *names[len(FIRST_SEVEN) :])):
        name = name.rstrip(".")
        if at >= len(FIRST_SEVEN) and name in FIRST_SEVEN:
            name += "_original"
        if name and name not in ("Comments", "Newline?", "Sentence (or sentence MD5)"):
            columns[name] = _unquoted(pc.list_element(fields, at))
    return pa.table(columns)


def _unquoted(cells: pa.Array) -> pa.Array:
    if not pc.any(pc.match_substring(cells, "%")).as_py():
        return cells
    coded = cells.dictionary_encode()
    plain = [unquote(text) for text in coded.dictionary.to_pylist()]
    return pa.array(plain, cells.type).take(coded.indices)


def _with_forms(table: pd.DataFrame) -> pd.DataFrame:
    """Each field of a form becomes a column, the same throughout a session."""
    answers = []
    if {"Field name", "Field value"} <= set(table.columns):
        answers.append(table[[SESSION, "Field name", "Field value"]].dropna().to_numpy())
    if {"PennElementType", "PennElementName", "Parameter", "Value"} <= set(table.columns):
        is_typed = (table["PennElementType"] == "TextInput") & (table["Parameter"] == "Final")
        answers.append(table.loc[is_typed, [SESSION, "PennElementName", "Value"]].to_numpy())
    forms: dict[str, dict[int, str]] = defaultdict(dict)
    for session, name, value in (answer for part in answers for answer in part):
        forms[name][session] = value
    columns = {
        name: pd.Series(values, dtype="category").reindex(table[SESSION]).set_axis(table.index)
        for name, values in forms.items()
        if name.lower() not in {own.lower() for own in table.columns}
    }
    return pd.concat([table, pd.DataFrame(columns)], axis=1) if columns else table
