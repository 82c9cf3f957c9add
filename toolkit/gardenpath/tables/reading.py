"""A table from a text file, a workbook, a Parquet file or a data frame."""

import io
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from gardenpath.errors import InputError, suggestion
from gardenpath.files import read_bytes
from gardenpath.tables.delimited import read_delimited
from gardenpath.tables.headers import HEADER_WITHIN, find_header, under_header
from gardenpath.tables.places import located, origin
from gardenpath.tables.types import STANDARD, as_declared, typed

Source: TypeAlias = str | Path | pd.DataFrame
SPREADSHEETS = {".xlsx", ".xlsm", ".xls", ".ods"}
_WORKBOOK = (b"\xd0\xcf\x11\xe0", b"PK")


def read_table(
    source: Source,
    required: Sequence[str] = (),
    optional: Collection[str] = (),
    rename: Mapping[str, str] | None = None,
    expected: Collection[str] = (),
) -> pd.DataFrame:
    """A typed table, with the named and the standard columns in their proper case.

    `rename` maps our name for a column to the one in the file. The `required` and `expected`
    columns show which sheet and row the table starts on.
    """
    rename = rename or {}
    needed = {rename.get(name, name).lower() for name in (*required, *expected)}
    frame, delimiter = read_cells(source, needed)
    frame = with_our_names(frame, required, optional, rename)
    if frame.empty:
        raise InputError(f"{origin(frame)}: the table has no rows.")
    read_before = isinstance(source, pd.DataFrame) and "source" in source.attrs
    return frame if read_before else with_types(frame, delimiter)


def read_cells(source: Source, needed: Collection[str] = ()) -> tuple[pd.DataFrame, str | None]:
    """A table as it is stored, and its delimiter: "" in a workbook, None if it has its types."""
    if isinstance(source, pd.DataFrame):
        return source.copy() if "source" in source.attrs else _rows(source, "the data frame"), None
    suffix = Path(source).suffix.lower()
    if suffix == ".parquet":
        return _rows(_opened(source, _from_parquet), source), None
    # Data Viewer, for one, gives the suffix .xls to tab-separated text.
    if suffix in SPREADSHEETS and (suffix != ".xls" or read_bytes(source).startswith(_WORKBOOK)):
        return _from_workbook(source, set(needed)), ""
    return read_delimited(source, needed)


def with_types(frame: pd.DataFrame, delimiter: str | None) -> pd.DataFrame:
    columns = {
        name: as_declared(frame[name], name) if delimiter is None else typed(frame, name, delimiter)
        for name in frame.columns
    }
    table = pd.DataFrame(columns, frame.index)
    table.attrs = frame.attrs
    return table


def with_our_names(
    frame: pd.DataFrame,
    required: Sequence[str],
    optional: Collection[str],
    rename: Mapping[str, str],
) -> pd.DataFrame:
    spelling = {name.lower(): name for name in (*STANDARD, *optional, *required)}
    renamed = {theirs.strip().lower(): ours for ours, theirs in rename.items()}
    given = [str(name).strip() for name in frame.columns]
    names = []
    for name in given:
        proper = spelling.get(name.lower(), name)
        if name.lower() in renamed:
            names.append(renamed[name.lower()])
        elif proper in rename:
            names.append(f"{name}_original")
        else:
            names.append(name if name in (*required, *optional) or proper in given else proper)
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{origin(frame)}: two columns are named '{twice[0]}'. Rename one.")
    for ours in (*required, *rename):
        if ours not in names:
            name = rename.get(ours, ours)
            raise InputError(f"{origin(frame)}: no column '{name}'. {suggestion(name, given)}")
    return frame.set_axis(names, axis=1)


def read_model_table(path: Path, text: Sequence[str] = ()) -> pd.DataFrame:
    """A table that training wrote, which needs none of the care that users' files get."""
    types = dict.fromkeys(text, "str")
    return _opened(path, pd.read_csv, sep="\t", na_filter=False, low_memory=False, dtype=types)


def _rows(frame: pd.DataFrame, source: object) -> pd.DataFrame:
    """An index with a name is a column, as it would be in a text file."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return located(frame.reset_index(named) if named else frame, source)


def _opened(path: str | Path, reader: Callable[..., Any], **options: Any) -> Any:
    data = read_bytes(path)
    try:
        return reader(io.BytesIO(data), **options)
    except Exception as error:  # each format's library raises its own kinds
        raise InputError(f"{path}: not a readable {Path(path).suffix} file ({error}).") from None


def _from_parquet(file: io.BytesIO) -> pd.DataFrame:
    """Parquet stores a categorical of numbers as plain numbers, and pandas notes what it was."""
    import pyarrow.parquet as pq

    table = pq.ParquetFile(file).read()
    frame = table.to_pandas()
    for column in (table.schema.pandas_metadata or {}).get("columns", ()):
        name = column["name"]
        if (
            column["pandas_type"] == "categorical"
            and name in frame
            and frame[name].dtype.kind != "O"
        ):
            ordered = column["metadata"]["ordered"]
            frame[name] = pd.Categorical(frame[name].convert_dtypes(), ordered=ordered)
    return frame


def _from_workbook(path: str | Path, needed: set[str]) -> pd.DataFrame:
    options = {"sheet_name": None, "header": None, "dtype": str, "na_filter": False}
    sheets = _opened(path, pd.read_excel, engine="calamine", **options)
    tops = {
        name: sheet.head(HEADER_WITHIN).fillna("").to_numpy().tolist()
        for name, sheet in sheets.items()
    }
    found = {name: find_header(rows, needed) for name, rows in tops.items()}
    best = max(found, key=lambda name: found[name][0][0])
    headers = {name: (tops[name] or [[""]])[at] for name, (_, at) in found.items()}
    names = {sheet: {cell.strip().lower() for cell in header} for sheet, header in headers.items()}
    alike = [
        sheet
        for sheet, header in names.items()
        if needed and needed <= header or header and header == names[best]
    ]
    if len(alike) > 1:
        raise InputError(
            f"{path}: the sheets {' and '.join(alike[:2])} both hold such a table. "
            "Put it all on one sheet, or save the one you mean as its own file."
        )
    cells = located(sheets[best].fillna(""), path).iloc[found[best][1] + 1 :]
    return under_header(cells, headers[best], str(path), "row")
