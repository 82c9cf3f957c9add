"""The cells of a CSV or TSV file, or of one from R's `write.table`, with their line numbers."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gardenpath.errors import InputError
from gardenpath.files import read_text
from gardenpath.tables.formulas import as_written, column_as_written
from gardenpath.tables.headers import HEADER_WITHIN, find_header, under_header

Record = tuple[int, list[str]]
_TRAILER = b"\nEND OF FILE"  # Gorilla's last line


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    header: list[str]
    first_line: int  # of the rows below the header
    row_names: bool  # R gives them no cell in the header

    @property
    def width(self) -> int:
        return len(self.header) + self.row_names


def read_delimited(path: str | Path, needed: Collection[str] = ()) -> tuple[pd.DataFrame, str]:
    """The cells as text, and the delimiter. The `needed` names show which line is the header."""
    data = read_text(path).encode()
    if data[-20:].rstrip().endswith(_TRAILER):
        data = data[: data.rindex(_TRAILER) + 1]
    layout = _layout(data[:1_000_000].decode(errors="ignore"), needed)
    cells = _cells(data, layout, path)
    if layout.row_names:
        cells = cells.iloc[:, 1:].set_axis(range(len(layout.header)), axis=1)
    if re.search(rb"''*\s*[-=+@]", data):
        cells = cells.apply(column_as_written)
    header = [as_written(name) for name in layout.header]
    return under_header(cells, header, str(path), "line"), layout.delimiter


def _cells(data: bytes, layout: _Layout, path: object) -> pd.DataFrame:
    regular = _is_regular(data, layout.delimiter)
    if not regular and data.startswith(b'"'):
        data = data.replace(b'\\"', b'""')  # as `write.table` escapes a quotation mark
    cells = _by_arrow(data, layout) if regular else None
    one_line_each = cells is not None and len(cells) == _lines_below(data, layout)
    # Lab software separates with tabs and quotes nothing, so a word may open a quotation.
    if layout.delimiter == "\t" and not one_line_each:
        unquoted = _by_arrow(data, layout, quoted=False)
        if unquoted is not None:
            return unquoted.apply(_unwrapped)
    return _line_by_line(data, layout, path) if cells is None else cells


def _unwrapped(cells: pd.Series) -> pd.Series:
    wrapped = cells.str.fullmatch('".*"')
    return cells.mask(wrapped, cells.str[1:-1].str.replace('""', '"')) if wrapped.any() else cells


def _lines_below(data: bytes, layout: _Layout) -> int:
    return data.count(b"\n") - data.endswith(b"\n") + 2 - layout.first_line


def _records(
    lines: io.TextIOBase, delimiter: str, path: object = None, strict: bool = False
) -> Iterator[Record]:
    """Each record, with the line it starts on."""
    csv.field_size_limit(2**30)
    reader = csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=True)
    line = 1
    try:
        for fields in reader:
            yield line, fields
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: a quotation mark is out of place ({error}). A cell that holds "
            "one must be wrapped in quotes, with its own quotes doubled."
        ) from None


def _layout(head: str, needed: Collection[str]) -> _Layout:
    top = {mark: list(islice(_records(io.StringIO(head), mark), HEADER_WITHIN)) for mark in ",;\t "}
    rows = {mark: [cells for _, cells in records] for mark, records in top.items()}
    found = {mark: find_header(rows[mark], needed) for mark in ",;\t"}
    delimiter = max(found, key=lambda mark: found[mark][0])
    at = found[delimiter][1]
    if _is_spaced(head, rows[" "]):
        delimiter, at = " ", 0
    header, *below = rows[delimiter][at:] or [[]]
    below = [cells for cells in below if cells]
    row_names = (
        (delimiter != "," or head.startswith('"'))
        and len(header) > 1
        and _commonest_width(below) == len(header) + 1
        and any(cells[-1] for cells in below)
        and len({cells[0] for cells in below}) == len(below)
    )
    first_line = top[delimiter][at + 1][0] if top[delimiter][at + 1 :] else head.count("\n") + 2
    return _Layout(delimiter, header, first_line, row_names)


def _commonest_width(rows: list[list[str]]) -> int:
    return int(np.bincount([len(cells) for cells in rows] or [0]).argmax())


def _is_spaced(head: str, rows: list[list[str]]) -> bool:
    """Spaces separate the cells only if nothing else does in the first line."""
    first = head.partition("\n")[0]
    if re.fullmatch(r'"[^"]*"( "[^"]*")+', first):
        return True
    widths = {len(cells) - len(rows[0]) for cells in rows[1:] if cells}
    return not re.search("[,;\t]", first) and widths in ({0}, {1}) and len(rows[0]) > 2


def _is_regular(data: bytes, delimiter: str) -> bool:
    """Whether quotes open and close whole cells. Arrow would pass over any that do not."""
    if b'"' not in data:
        return True
    cell = f'(?:"(?:[^"]|"")*"| *(?:[^ "{delimiter}\n][^{delimiter}\n]*)?)'
    whole = pa.array([data], pa.large_binary())
    return pc.match_substring_regex(whole, f"^{cell}(?:[{delimiter}\n]{cell})*$")[0].as_py()


def _by_arrow(data: bytes, layout: _Layout, quoted: bool = True) -> pd.DataFrame | None:
    """Ten times as fast as Python's reader, but only if every row is as wide as the header."""
    if layout.width < 2:
        return None
    names = [str(at) for at in range(layout.width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=names, skip_rows=layout.first_line - 1, block_size=1 << 24
            ),
            pyarrow.csv.ParseOptions(
                delimiter=layout.delimiter,
                quote_char='"' if quoted else False,
                newlines_in_values=True,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    heights = np.ones(len(table), int)
    if len(table) != _lines_below(data, layout):
        heights += sum(pc.count_substring(column, "\n").to_numpy() for column in table.columns)
    lines = layout.first_line + np.cumsum(heights) - heights
    return table.to_pandas().set_axis(range(layout.width), axis=1).set_axis(lines)


def _line_by_line(data: bytes, layout: _Layout, path: object) -> pd.DataFrame:
    """Allows a space before a quote and rows without their last separators, or names the fault."""
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    rows = (
        (line, cells)
        for line, cells in _records(text, layout.delimiter, path, strict=True)
        if line >= layout.first_line and ("".join(cells).strip() or cells == [""])
    )
    width = layout.width
    named = max((at for at, name in enumerate(layout.header, 1) if name), default=0)
    parts = [pd.DataFrame(columns=range(width), index=pd.RangeIndex(0), dtype="str")]
    while batch := dict(islice(rows, 20_000)):
        for line, cells in batch.items():
            if len(cells) != width:
                short = len(cells) < named + layout.row_names and any(cells)
                if short or any(cell.strip() for cell in cells[width:]):
                    raise InputError(
                        f"{path}, line {line}: {len(cells)} cells, but the header has {width}. "
                        "The line may be cut short, or a cell with a separator may lack its quotes."
                    )
                batch[line] = (cells + [""] * width)[:width]
        parts.append(pd.DataFrame(list(batch.values()), list(batch), range(width), dtype="str"))
    return pd.concat(parts)
