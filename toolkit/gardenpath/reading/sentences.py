"""The sentences that a table of reading times was collected on."""

from pathlib import Path

import pandas as pd

from gardenpath.errors import InputError
from gardenpath.predictors.stimuli import Stimuli, read_stimuli
from gardenpath.reading.raw import format_of, read_times
from gardenpath.tables import label_key, mapped, origin, read_table


def with_keys(table: pd.DataFrame, by_condition: bool = True) -> pd.Series:
    """What identifies a sentence, in a form that both tables share."""
    item = mapped(table["item"], label_key).astype("str")
    if not by_condition or "condition" not in table:
        return item + "\t"
    return item + "\t" + mapped(table["condition"], label_key).astype("str")


def has_conditions(times: pd.DataFrame, stimuli: pd.DataFrame) -> bool:
    return "condition" in times and bool((mapped(stimuli["condition"], label_key) != "").any())


def described(key: str) -> str:
    item, condition = key.split("\t", 1)
    return f"item {item}" + (f" ({condition})" if condition else "")


def sentences_in(times: pd.DataFrame) -> pd.DataFrame:
    """Phrases that were shown together become regions."""
    times = read_table(times, ["item", "position", "word"])
    shown = times.assign(key=with_keys(times)).drop_duplicates(["key", "position"])
    rows = []
    for key, words in shown.groupby("key", sort=False):
        words = words.sort_values("position")
        if words["position"].iloc[-1] != len(words) or words["word"].isna().any():
            raise InputError(
                f"{origin(times)}: {described(str(key))} lacks some of its words, so a stimulus "
                "file is needed."
            )
        joint = " | " if words["word"].str.contains(" ").any() else " "
        rows.append(
            {
                "item": words["item"].iloc[0],
                "condition": words.iloc[0].get("condition", ""),
                "sentence": joint.join(words["word"]),
            }
        )
    stimuli = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1))
    stimuli.attrs = {"source": origin(times), "unit": "sentence"}
    return read_stimuli(stimuli)


def as_stimuli(source: Stimuli) -> pd.DataFrame:
    """A stimulus table, or the sentences of a raw export or of tidy reading times."""
    if isinstance(source, str | Path) and (
        Path(source).is_dir() or format_of(Path(source)) != "table"
    ):
        return sentences_in(read_times(source))
    if (
        isinstance(source, list | tuple)
        or isinstance(source, str | Path)
        and Path(source).suffix.lower() == ".txt"
    ):
        return read_stimuli(source)
    try:
        return read_stimuli(source)
    except InputError:
        table = read_table(source)
        if "sentence" in table or not {"word", "position"} <= set(table.columns):
            raise
        return sentences_in(table)
