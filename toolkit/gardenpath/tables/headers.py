"""Finding a table's header below its titles, and the rows that belong under it."""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from gardenpath.errors import InputError

HEADER_WITHIN = 30


def find_header(
    rows: Sequence[Sequence[str]], needed: Collection[str]
) -> tuple[tuple[int, int], int]:
    """How much the likeliest header looks like one, and which row it is. Titles are narrower."""
    filled = [[cell.strip().lower() for cell in cells if cell.strip()] for cells in rows]
    usual = Counter(len(cells) for cells in filled if cells).most_common(1)
    width = usual[0][0] if usual else 0
    scores = [(len(set(needed) & set(cells)), min(len(cells), width)) for cells in filled]
    if not any(hits for hits, _ in scores):
        # R leaves the header of its row names empty.
        least = max(width - 1, min(width, 2))
        scores = [(0, width if len(cells) >= least else 0) for cells in filled]
    return (max(scores), scores.index(max(scores))) if scores else ((0, 0), 0)


def under_header(
    cells: pd.DataFrame, header: Sequence[str], source: str, unit: str
) -> pd.DataFrame:
    """The cells with their columns' names, without empty rows and repeats of the header."""
    if not any(header):
        raise InputError(f"{source}: the file is empty.")
    names = [name.strip() for name in header]
    # In a table of one column, an empty row is an empty cell.
    if len(names) > 1 and cells[0].str.strip().isin(["", names[0]]).any():
        cells = cells[~(_rows_like(cells, [""] * len(names)) | _rows_like(cells, names))]
    used = [at for at, name in enumerate(names) if name or (cells[at] != "").any()]
    cells = cells if all(names) else cells[used]
    cells = cells.set_axis([names[at] or f"column_{at + 1}" for at in used], axis=1)
    cells.attrs = {"source": source, "unit": unit}
    return cells


def _rows_like(cells: pd.DataFrame, row: Sequence[str]) -> np.ndarray:
    like = np.ones(len(cells), bool)
    for at, text in enumerate(row):
        like &= (cells[at].str.strip() == text).to_numpy()
        if not like.any():
            break
    return like
