"""Text that a spreadsheet would run as a formula is written after an apostrophe, and read without.

Text that already starts with apostrophes gets one more, so that every cell reads back unchanged.
"""

import re

import pandas as pd

_FORMULA = r"'*\s*(?:=|[-+@].*[0-9A-Za-z(])"
_RUNS = re.compile(rf"(?![-+]\d*\.?\d+$){_FORMULA}", re.DOTALL | re.ASCII)


def as_text(cell: str) -> str:
    return f"'{cell}" if _RUNS.match(cell) else cell


def as_written(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RUNS.match(cell, 1) else cell


def column_as_written(cells: pd.Series) -> pd.Series:
    marked = cells.str.startswith("'")
    return cells.mask(marked, cells[marked].map(as_written)) if marked.any() else cells
