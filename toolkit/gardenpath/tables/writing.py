"""A table to standard output or a file, whole or not at all. Text stays text in every format."""

import csv
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, choose
from gardenpath.files import atomic
from gardenpath.tables.formulas import as_text
from gardenpath.tables.places import plain

OUTPUTS = (".csv", ".tsv", ".xlsx", ".parquet")
EXCEL_ROWS = 1_048_575
EXCEL_CHARACTERS = 32_767  # in a cell
_ROWS_AT_ONCE = 100_000


def output_format(path: str | Path | None) -> str:
    return choose(Path(path).suffix.lower(), OUTPUTS, "output format") if path else ".csv"


def write_table(frames: pd.DataFrame | Iterable[pd.DataFrame], path: str | Path | None) -> None:
    """Write a table, or its parts as they come, to a file or to standard output."""
    # Parquet would store the input's name, which may be a reader's.
    parts = map(plain, [frames] if isinstance(frames, pd.DataFrame) else frames)
    suffix = output_format(path)
    if path is None:
        _write_text(parts, sys.stdout, ",")
        return
    with atomic(path) as scratch:
        if suffix == ".xlsx":
            _write_excel(pd.concat(parts), scratch)
        elif suffix == ".parquet":
            _write_parquet(parts, scratch)
        else:
            with open(scratch, "w", encoding="utf-8", newline="") as file:
                _write_text(parts, file, "\t" if suffix == ".tsv" else ",")


def _write_text(parts: Iterator[pd.DataFrame], file: TextIO, delimiter: str) -> None:
    writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
    for number, part in enumerate(parts):
        if number == 0:
            writer.writerow(as_text(str(name)) for name in part.columns)
        for start in range(0, len(part), _ROWS_AT_ONCE):
            rows = part.iloc[start : start + _ROWS_AT_ONCE]
            writer.writerows(zip(*(_cells(column) for _, column in rows.items()), strict=True))


def _cells(column: pd.Series) -> list[str]:
    """Formats each distinct value once, since merged data repeats it for every reader."""
    codes, distinct = pd.factorize(column)
    cells = [
        as_text(value.replace("\r", "\n")) if isinstance(value, str) else str(value)
        for value in distinct.tolist()
    ]
    return np.array([*cells, ""], object)[codes].tolist()


def _write_excel(frame: pd.DataFrame, path: Path) -> None:
    if len(frame) > EXCEL_ROWS:
        raise InputError(f"Excel holds {EXCEL_ROWS:,} rows, not {len(frame):,}. Write .parquet.")
    import xlsxwriter

    with xlsxwriter.Workbook(path, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        # Left to itself the writer makes formulas of "=x" and "{=x}", and links of addresses.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
        for number, row in enumerate(chain([tuple(frame.columns)], cells)):
            if sheet.write_row(number, 0, row):  # which has dropped the rest of the row
                raise InputError(
                    f"Excel holds {EXCEL_CHARACTERS:,} characters in a cell and 16,384 columns, "
                    f"and row {number + 1} has more. Write .csv or .parquet."
                )


def _write_parquet(parts: Iterator[pd.DataFrame], path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    tables = (pa.Table.from_pandas(part, preserve_index=False) for part in parts)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))
