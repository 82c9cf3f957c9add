"""Reading times from any long or wide table."""

import re
from collections.abc import Mapping

import pandas as pd

from gardenpath.errors import InputError, some
from gardenpath.predictors.stimuli import regions_of
from gardenpath.reading.recorder import READER_CODES, truth
from gardenpath.tables import MISSING, Source, mapped, numbers, origin, read_table, refuse

WIDE = r"(?i)rt[._ ]?(\d+)"


def read_tidy(source: Source, columns: Mapping[str, str], wide: str | None = None) -> pd.DataFrame:
    """`columns` maps our names to the table's. `wide` matches a wide table's time columns."""
    required = ["item"] if "item" in columns else []
    table = read_table(source, required, rename=columns, expected=["item" if wide else "rt"])
    if wide or "rt" not in table and any(re.fullmatch(WIDE, name) for name in table.columns):
        table = _lengthened(table, wide or WIDE)
    if "rt" not in table:
        raise InputError(
            f"{origin(table)}: no column 'rt' among {some(table.columns, 12)}. Name the column of "
            'times with --columns rt=NAME, or in a study with columns = { rt = "NAME" }.'
        )
    readers = [name for name in table.columns if name.lower() in READER_CODES]
    if "subject" not in table and len(readers) == 1:
        table = table.rename(columns={readers[0]: "subject"})
    table["rt"] = numbers(table, "rt")
    if "position" in table:
        position = numbers(table, "position")
        refuse(
            table,
            ~((position >= 0) & (position % 1 == 0)),
            "position",
            "but it has to be a whole number.",
        )
        table["position"] = position.astype(int) + (position.min() == 0)
    if "correct" in table and not pd.api.types.is_numeric_dtype(table["correct"]):
        known = mapped(table["correct"], truth)
        blank = table["correct"].fillna("").astype(str).str.lower().isin(MISSING)
        refuse(table, known.isna() & ~blank, "correct", "but it has to be 1 or 0.")
        table["correct"] = known.astype("Int64")
    return table


def compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise InputError(f"'{pattern}' is not a regular expression: {error}.") from None


def _lengthened(table: pd.DataFrame, pattern: str) -> pd.DataFrame:
    """One row a trial becomes one row a word. The words are in `word1`, … or in `sentence`."""
    timed = [name for name in table.columns if compiled(pattern).fullmatch(name)]
    if not timed:
        raise InputError(f"{origin(table)}: no column's name matches '{pattern}'.")
    if all(re.search(r"\d", name) for name in timed):
        timed.sort(key=lambda name: int(re.findall(r"\d+", name)[-1]))
    worded = [
        n for n in table.columns if re.fullmatch(r"(?i)w(ord)?[._ ]?\d+", n) and n not in timed
    ]
    worded.sort(key=lambda name: int(re.findall(r"\d+", name)[-1]))
    times = pd.DataFrame({name: numbers(table, name) for name in timed}).to_numpy(float)
    long = table.drop(columns=[*timed, *worded]).iloc[pd.RangeIndex(len(table)).repeat(len(timed))]
    long = long.assign(position=list(range(1, len(timed) + 1)) * len(table), rt=times.ravel())
    if len(worded) == len(timed):
        long["word"] = pd.array(table[worded].to_numpy().ravel(), "str")
    elif "sentence" in table:
        parts = [regions_of(text) for text in table["sentence"].fillna("")]
        words = [sum(part, []) for part in parts]
        by_region = len(timed) < max(map(len, words))
        shown = [[" ".join(region) for region in part] for part in parts] if by_region else words
        refuse(
            table,
            [len(s) > len(timed) or by_region and len(s) < 2 for s in shown],
            "sentence",
            "which has more words than there are times.",
        )
        long["word"] = [word for row in shown for word in row + [None] * (len(timed) - len(row))]
    # Cells past the end of a short sentence hold nothing.
    return long[long["rt"].notna() | (long["word"].notna() if "word" in long else False)]
