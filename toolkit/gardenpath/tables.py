"""Every table in and out, and its errors.

A table that is read keeps its file's name in `attrs` and its line numbers as its index, so that
a later check can say where a bad value stands.
"""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, choose, suggestion
from gardenpath.files import atomic, read_bytes, read_text

Source: TypeAlias = str | Path | pd.DataFrame
Record = tuple[int, list[str]]

TEXT = {"sentence", "word", "verb", "noun", "regions", "preferred"}
LABELS = {"subject", "item", "condition", "region"}
STANDARD = TEXT | LABELS | {"position", "rt", "trial", "correct", "role", "rating"}
MISSING = {"", "na", "nan", "n/a", "#n/a", "null", "none", ".", "-"}
SPREADSHEETS = {".xlsx", ".xlsm", ".xls", ".ods"}
OUTPUTS = (".csv", ".tsv", ".xlsx", ".parquet")
EXCEL_ROWS = 1_048_575
HEADER_WITHIN = 30
_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]?[iI]nf"


def read_table(
    source: Source,
    required: Sequence[str] = (),
    optional: Collection[str] = (),
    rename: Mapping[str, str] | None = None,
    expected: Collection[str] = (),
) -> pd.DataFrame:
    """A table with the named and the standard columns in their proper case, and numbers parsed.

    `rename` maps our name for a column to the one in the file. The `required` and `expected`
    columns show which sheet and row the table starts on.
    """
    spelling = {name.lower(): name for name in (*STANDARD, *optional, *required)}
    spelling |= {theirs.strip().lower(): ours for ours, theirs in (rename or {}).items()}
    needed = {(rename or {}).get(name, name).lower() for name in (*required, *expected)}
    delimiter = ""
    if isinstance(source, pd.DataFrame):
        frame = source.copy() if "source" in source.attrs else _numbered(source, "the data frame")
    elif Path(source).suffix.lower() == ".parquet":
        frame = _numbered(_opened(source, pd.read_parquet), str(source))
    elif Path(source).suffix.lower() in SPREADSHEETS:
        frame = _from_spreadsheet(source, needed)
    else:
        frame, delimiter = _from_text(source, needed)
    frame.columns = _headers(frame, spelling, {*required, *optional}, rename or {})
    for ours in (*required, *(rename or {})):
        if ours not in frame.columns:
            name = (rename or {}).get(ours, ours)
            raise InputError(
                f"{origin(frame)}: no column '{name}'. {suggestion(name, frame.columns)}"
            )
    if frame.empty:
        raise InputError(f"{origin(frame)}: the table has no rows.")
    if not isinstance(source, pd.DataFrame) and Path(source).suffix.lower() != ".parquet":
        for name in frame.columns:
            frame[name] = typed(frame, name, delimiter)
    return frame


def origin(frame: pd.DataFrame, row: object = None) -> str:
    """Where a table, or a row of it, came from."""
    name = frame.attrs.get("source", "the data")
    return name if row is None else f"{name}, {frame.attrs.get('unit', 'row')} {row}"


def refuse(frame: pd.DataFrame, bad: Any, column: str, problem: str) -> None:
    """Stop at the first row that is `bad`."""
    if len(rows := np.flatnonzero(np.asarray(bad))):
        value = frame[column].iloc[rows[0]]
        shown = "empty" if pd.isna(value) or not str(value).strip() else f"'{str(value)[:60]}'"
        others = f" {len(rows) - 1} more rows are like it." if len(rows) > 1 else ""
        place = origin(frame, frame.index[rows[0]])
        raise InputError(f"{place}: {column} is {shown}, {problem}{others}")


def numbers(frame: pd.DataFrame, column: str) -> pd.Series:
    """A column that has to be numeric. Missing values stay missing."""
    values = frame[column]
    if pd.api.types.is_numeric_dtype(values):
        return values
    parsed = pd.to_numeric(values, errors="coerce")
    blank = values.isna() | values.astype(str).str.strip().str.lower().isin(MISSING)
    refuse(frame, parsed.isna() & ~blank, column, "which is not a number.")
    return parsed


def label_key(label: Any) -> str:
    """A label in the form it is matched in, so that item 01 meets 1 and 1.0."""
    return "" if pd.isna(label) else re.sub(r"^0*(\d+)(\.0)?$", r"\1", str(label).strip())


def mapped(values: pd.Series, function: Callable[[Any], Any]) -> pd.Series:
    """`values.map(function)`, with one call for each distinct value."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return pd.Series([function(value) for value in distinct]).take(codes).set_axis(values.index)


def typed(frame: pd.DataFrame, name: str, delimiter: str = "") -> pd.Series:
    """A column of text as numbers, if that is what all of it is and nothing is lost."""
    codes, distinct = pd.factorize(frame[name].fillna(""))
    values = pd.Series(distinct, dtype="str").str.strip()
    if name not in TEXT:
        values = values.str.normalize("NFC")  # so that é is one level however it was typed
    missing = values.str.lower().isin(MISSING)
    result = values.mask(values == "")
    if name in LABELS:
        if values.str.fullmatch(r"0|-?[1-9]\d{0,14}").all():
            result = values.astype("int64")
    elif name not in TEXT and not missing.all():
        plain = _plain_numbers(frame, name, values[~missing], delimiter)
        padded = name not in STANDARD and plain.str.fullmatch(r"0\d+|\d{16,}").any()
        if plain.str.fullmatch(_NUMBER).all() and not padded:
            result = pd.to_numeric(plain).reindex(values.index)
    return pd.Series(result.array.take(codes), index=frame.index)


def _plain_numbers(frame: pd.DataFrame, name: str, values: pd.Series, delimiter: str) -> pd.Series:
    """Undo decimal commas and thousands separators."""
    values = values.str.replace("\u2212", "-")
    if not values.str.fullmatch("[-+]?[0-9][0-9.,'\u2019 \u00a0\u202f]*([eE][-+]?[0-9]+)?").all():
        return values
    for mark in "'\u2019 \u00a0\u202f":
        spaced = values.str.fullmatch(rf"[-+]?\d{{1,3}}({mark}\d{{3}})+([.,]\d+)?")
        values = values.mask(spaced, values.str.replace(mark, ""))
    english = values.str.fullmatch(r"[-+]?([1-9]\d{0,2}(,\d{3})+|\d+)(\.\d+)?([eE].*)?").all()
    continental = values.str.fullmatch(r"[-+]?([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d+)?([eE].*)?").all()
    commas, marked = values.str.contains(","), values.str.contains("[.,]")
    if english and continental and marked.any():
        # Every mark stands before three digits. Only the file's own habit can settle that.
        if commas.any() and delimiter == ";" and marked.all():
            english = False
        elif delimiter == ";" and not marked.all() or commas.any() and delimiter != ",":
            refuse(frame, frame[name].str.contains("[.,]"), name, _AMBIGUOUS)
    if english:
        return values.str.replace(",", "")
    return values.str.replace(".", "").str.replace(",", ".") if continental else values


_AMBIGUOUS = "which may be a decimal or a thousand. Save the numbers without thousands separators."


def _numbered(frame: pd.DataFrame, source: str) -> pd.DataFrame:
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    frame.attrs = {"source": source}
    return frame


def _headers(
    frame: pd.DataFrame, spelling: dict[str, str], exact: set[str], rename: Mapping[str, str]
) -> pd.Index:
    given = [str(name).strip() for name in frame.columns]
    renamed = {theirs.strip().lower() for theirs in rename.values()}
    names = []
    for name in given:
        proper = spelling.get(name.lower(), name)
        if name.lower() in renamed:
            names.append(proper)
        elif proper in rename:
            names.append(f"{name}_original")
        else:
            names.append(name if name in exact or proper in given else proper)
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"{origin(frame)}: two columns are named '{twice[0]}'. Rename one.")
    return pd.Index(names)


def _opened(path: str | Path, reader: Any, **options: Any) -> Any:
    data = read_bytes(path)
    try:
        return reader(io.BytesIO(data), **options)
    except Exception as error:  # each format's library raises its own kinds
        raise InputError(f"{path}: not a readable {Path(path).suffix} file ({error}).") from None


def _from_spreadsheet(path: str | Path, needed: set[str]) -> pd.DataFrame:
    options = {"sheet_name": None, "header": None, "dtype": str, "na_filter": False}
    sheets = {
        name: list(enumerate(sheet.to_numpy().tolist(), 1))
        for name, sheet in _opened(path, pd.read_excel, engine="calamine", **options).items()
    }
    found = {name: _find_header(rows[:HEADER_WITHIN], needed) for name, rows in sheets.items()}
    best = max(found, key=lambda name: found[name][0][0])
    headers = {
        name: {cell.strip().lower() for _, cells in sheets[name][at : at + 1] for cell in cells}
        for name, (_, at) in found.items()
    }
    alike = [
        name
        for name, header in headers.items()
        if needed and needed <= header or header and header == headers[best]
    ]
    if len(alike) > 1:
        raise InputError(
            f"{path}: the sheets {' and '.join(alike[:2])} both hold such a table. "
            "Put it all on one sheet, or save the one you mean as its own file."
        )
    return _from_records(iter(sheets[best][found[best][1] :]), str(path), "row")


def records(text: str, path: object, delimiter: str, strict: bool = True) -> Iterator[Record]:
    """Each record of delimited text, with the line it starts on."""
    csv.field_size_limit(2**30)
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, strict=strict, skipinitialspace=True
    )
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


def _from_text(path: str | Path, needed: set[str]) -> tuple[pd.DataFrame, str]:
    text = read_text(path)
    found = {
        d: _find_header(
            list(islice(records(text[:1_000_000], path, d, False), HEADER_WITHIN)), needed
        )
        for d in ",;\t"
    }
    delimiter = max(found, key=lambda d: found[d][0])
    body = islice(records(text, path, delimiter), found[delimiter][1], None)
    return _from_records(body, str(path), "line"), delimiter


def _find_header(rows: list[Record], needed: set[str]) -> tuple[tuple[int, int], int]:
    """How much the likeliest header looks like one, and which row it is. Titles are narrower."""
    filled = [[cell.strip().lower() for cell in cells if cell.strip()] for _, cells in rows]
    usual = Counter(len(cells) for cells in filled if cells).most_common(1)
    width = usual[0][0] if usual else 0
    scores = [(len(needed.intersection(cells)), min(len(cells), width)) for cells in filled]
    if not any(hits for hits, _ in scores):
        # R leaves the header of its row names empty.
        scores = [
            (0, width if len(cells) >= max(width - 1, min(width, 2)) else 0) for cells in filled
        ]
    return (max(scores), scores.index(max(scores))) if scores else ((0, 0), 0)


def _from_records(rows: Iterator[Record], source: str, unit: str) -> pd.DataFrame:
    header = next(rows, (0, []))[1]
    if not any(header):
        raise InputError(f"{source}: the file is empty.")
    width = len(header)
    named = max(i for i, name in enumerate(header) if name) + 1
    parts = []
    while batch := list(islice(rows, 20_000)):
        kept = {}
        for line, cells in batch:
            # Empty rows are spacing, but a lone "" is how CSV writes an empty cell.
            spacing = not "".join(cells).strip() and not (
                unit == "line" and width == len(cells) == 1
            )
            if spacing or cells == header and width > 1:
                continue
            if len(cells) != width:
                if len(cells) < named or any(cell.strip() for cell in cells[width:]):
                    raise InputError(
                        f"{source}, {unit} {line}: {len(cells)} cells, but the header has {width}. "
                        "The line may be cut short, or a cell with a separator may lack its quotes."
                    )
                cells = (cells + [""] * width)[:width]
            kept[line] = cells
        parts.append(pd.DataFrame(list(kept.values()), list(kept), range(width), dtype="str"))
    frame = pd.concat(parts) if parts else pd.DataFrame(columns=range(width))
    used = [i for i, name in enumerate(header) if name.strip() or (frame[i] != "").any()]
    frame = frame[used].set_axis([header[i].strip() or f"column_{i + 1}" for i in used], axis=1)
    frame.attrs = {"source": source, "unit": unit}
    return frame


def plain(frame: pd.DataFrame) -> pd.DataFrame:
    """A table without its line numbers and origin, as it is handed to the user."""
    frame = frame.reset_index(drop=True)
    frame.attrs = {}
    return frame


def output_format(path: str | Path | None) -> str:
    return choose(Path(path).suffix.lower(), OUTPUTS, "output format") if path else ".csv"


def write_table(frames: pd.DataFrame | Iterable[pd.DataFrame], path: str | Path | None) -> None:
    """Write a table, or its parts as they come, to a file or to standard output."""
    parts = iter([frames] if isinstance(frames, pd.DataFrame) else frames)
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


def _write_text(parts: Iterator[pd.DataFrame], file: Any, delimiter: str) -> None:
    """Formats each distinct value once, unlike `to_csv`: merged data repeats it for each reader."""
    special = re.compile(f'["\r\n{delimiter}]')

    def cell(value: Any) -> str:
        text = str(value)
        return '"{}"'.format(text.replace('"', '""')) if special.search(text) else text

    for number, part in enumerate(parts):
        if number == 0:
            file.write(delimiter.join(map(cell, part.columns)) + "\n")
        for start in range(0, len(part), 100_000):
            columns = [pd.factorize(c) for _, c in part.iloc[start : start + 100_000].items()]
            cells = [
                np.array([*map(cell, seen.tolist()), ""], object)[at].tolist()
                for at, seen in columns
            ]
            file.write(
                "\n".join(delimiter.join(row) or '""' for row in zip(*cells, strict=True)) + "\n"
            )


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
            sheet.write_row(number, 0, row)


def _write_parquet(parts: Iterator[pd.DataFrame], path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    tables = (pa.Table.from_pandas(part, preserve_index=False) for part in parts)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))


def read_model_table(path: Path, text: Sequence[str] = ()) -> pd.DataFrame:
    """A table that training wrote, which needs none of the care that users' files get."""
    return _opened(
        path,
        pd.read_csv,
        sep="\t",
        na_filter=False,
        low_memory=False,
        dtype=dict.fromkeys(text, "str"),
    )


def with_columns(frame: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """Add columns. One of the user's that has the same name is kept as `NAME_original`."""
    return frame.rename(columns=kept_names(frame.columns, columns)).assign(**columns)


def kept_names(theirs: Collection[str], ours: Collection[str]) -> dict[str, str]:
    names = {}
    for name in set(theirs) & set(ours):
        names[name] = name
        while names[name] in theirs or names[name] in ours:
            names[name] += "_original"
    return names
