"""Each trial's item and condition, where the program logged only a label, or nothing."""

import re
import zlib

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, some
from gardenpath.reading.log import changes
from gardenpath.reading.names import OURS, SESSION
from gardenpath.tables import mapped, origin, refuse
from gardenpath.tables.types import typed

LABEL = r"(?P<item>.*?\d)[_.-](?P<condition>.+)"


def compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise InputError(f"'{pattern}' is not a regular expression: {error}.") from None


def with_pattern(table: pd.DataFrame, pattern: str) -> pd.DataFrame:
    """A column for each of the pattern's groups, from the trial's label."""
    column = next((name for name in ("label", "condition", "item") if name in table), "")
    if not column or not compiled(pattern).groupindex:
        raise InputError(
            "A pattern needs a label to split, and named groups such as (?P<item>...)."
        )
    found = _split(table[column], pattern)
    if found.isna().all(axis=None):
        refuse(table, [True], column, f"and no label matches the pattern '{pattern}'.")
    for name in found.columns.intersection(table.columns):
        found[name] = found[name].where(found[name].notna(), table[name].astype("str").array)
    columns = {name: found[name] if name == "item" else typed(found, name) for name in found}
    return table.assign(**columns)


def with_labels(table: pd.DataFrame) -> pd.DataFrame:
    """Fill in `item` and `condition` from Ibex's label. Failing that, words identify an item."""
    table = table.assign(**{name: table.get(name) for name in ("item", "condition")})
    found = {}
    if "latin_group" in table:
        found["item"], found["condition"] = _from_ibex_label(table)
        table = table.drop(columns=["label", "number", "latin_group"], errors="ignore")
    elif table["item"].hasnans:
        found["item"] = _from_words(table)
    for name, values in found.items():
        if table[name].hasnans:
            given = mapped(table[name], lambda v: str(v).removesuffix(".0")).astype("str")
            table[name] = given.where(table[name].notna(), values.array)
            table[name] = table[name] if name == "item" else typed(table, name)
    if table["condition"].isna().all():
        table["condition"] = table["condition"].astype("str")
    return table


def _from_words(table: pd.DataFrame) -> pd.Series:
    if "word" not in table or "trial" not in table or table["word"].isna().all():
        if table["item"].notna().any():
            return table["item"].astype("str")
        others = some((name for name in table.columns if name not in (*OURS, SESSION)), 12)
        raise InputError(
            f"{origin(table)}: no column 'item', and no words to tell the items by. Name it with "
            f"--columns item=NAME{f', among {others}' if others else ''}."
        )
    starts = np.flatnonzero(changes(table[SESSION]) | changes(table["trial"]))
    ends = np.append(starts[1:], len(table))
    words = table["word"].fillna("").tolist()
    sums = (zlib.crc32(" ".join(words[a:b]).encode()) for a, b in zip(starts, ends, strict=True))
    names = pd.Series([f"sentence_{crc:08x}" for crc in sums], dtype="str")
    return names.repeat(ends - starts)


def _from_ibex_label(table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """A label names an item if it has a number and one sentence, give or take a name. Otherwise it
    is the condition, and the item is its Latin-square group or its place in the script."""
    if lacking := [name for name in ("label", "number") if name not in table]:
        raise InputError(
            f"{origin(table)}: no comment names the column of the item's {lacking[0]}. "
            "Download the results again."
        )
    label, number, group = (
        mapped(table[name], lambda value: "" if pd.isna(value) else str(value).removesuffix(".0"))
        for name in ("label", "number", "latin_group")
    )
    words = table["word"]
    fixed = (words.groupby([label, table["position"]]).nunique() <= 1).groupby(level=0).mean()
    once = table["trial"].groupby([label, table[SESSION]]).nunique().groupby(level=0).max() == 1
    is_item = fixed.index[((fixed == 1) | (fixed > 0.5) & once) & fixed.index.str.contains(r"\d")]
    own, found = label.isin(is_item), _split(label, LABEL)
    by_place = group.where(group != "", label + "_" + number)
    unnumbered = mapped(label, lambda text: re.sub(r"[_.-]?\d+$", "", text))
    item = found["item"].where(found["item"].notna(), label).where(own, by_place)
    condition = found["condition"].where(found["condition"].notna(), unnumbered).where(own, label)
    return item, condition


def _split(labels: pd.Series, pattern: str) -> pd.DataFrame:
    codes, distinct = pd.factorize(labels.astype("str").fillna(""))
    matches = (compiled(pattern).fullmatch(label) for label in distinct)
    names = list(compiled(pattern).groupindex)
    found = pd.DataFrame(
        [match.groupdict() if match else {} for match in matches], columns=names, dtype="str"
    )
    return found.take(codes).set_axis(labels.index)
