"""The sentences that a table of reading times was collected on."""

from collections import defaultdict
from collections.abc import Hashable
from pathlib import Path

import pandas as pd

from gardenpath.errors import InputError
from gardenpath.passages import has_context
from gardenpath.reading.formats import format_of
from gardenpath.reading.raw import read_times
from gardenpath.reading.wordings import completed, varied_keys, wordings
from gardenpath.stimuli import Stimuli, read_stimuli
from gardenpath.tables import label_key, located, mapped, origin, plain, read_table


def with_keys(table: pd.DataFrame, by_condition: bool = True) -> pd.Series:
    """What identifies a sentence, in a form that both tables share."""
    item = mapped(table["item"], label_key).astype("str")
    if not by_condition or "condition" not in table:
        return item + "\t"
    return item + "\t" + mapped(table["condition"], label_key).astype("str")


def has_conditions(times: pd.DataFrame, stimuli: pd.DataFrame) -> bool:
    return "condition" in times and bool((mapped(stimuli["condition"], label_key) != "").any())


def described(key: str) -> str:
    item, condition = key.split("\t")[:2]
    return f"item {item}" + (f" ({condition})" if condition else "")


def sentences_in(times: pd.DataFrame) -> pd.DataFrame:
    """One row for each wording of each item. Phrases that were shown together become regions."""
    times = read_table(times, ["item", "position", "word"], ["context"])
    keys = with_keys(times)
    shown = times.filter(["item", "condition", "position", "word"]).assign(key=keys)
    shown = plain(shown.drop_duplicates(["key", "position", "word"]))
    varied = defaultdict(list)
    for key, wording in wordings(times, keys, varied_keys(times, keys))[1]:
        varied[key].append(wording)
    rows, contexts = [], _contexts(times, keys)
    for key, seen in shown.groupby("key", sort=False):
        words = seen.dropna(subset="word").drop_duplicates("position").sort_values("position")
        if words["position"].tolist() != list(range(1, seen["position"].max() + 1)):
            raise InputError(
                f"{origin(times)}: {described(str(key))} lacks some of its words, so a stimulus "
                "file is needed."
            )
        base = tuple(words["word"].astype(str))
        versions = [completed(wording, base) for wording in varied[key]]
        for parts in dict.fromkeys(versions or [base]):
            joint = " | " if any(" " in part for part in parts) else " "
            labels = {"item": seen["item"].iloc[0], "condition": seen.iloc[0].get("condition", "")}
            context = {"context": contexts.get(key)} if contexts else {}
            rows.append({**labels, **context, "sentence": joint.join(parts)})
    return read_stimuli(located(pd.DataFrame(rows), origin(times), "sentence"))


def _contexts(times: pd.DataFrame, keys: pd.Series) -> dict[Hashable, str]:
    """The earlier text of each sentence, if the times record it."""
    if not has_context(times):
        return {}
    seen = times[["context"]].assign(key=keys).dropna().drop_duplicates()
    if len(twice := seen[seen["key"].duplicated().to_numpy()]):
        raise InputError(
            f"{origin(times, twice.index[0])}: {described(twice['key'].iloc[0])} has two different "
            "contexts. Give each its own condition, or rename the column if it is not text that "
            "the reader saw."
        )
    return dict(zip(seen["key"], seen["context"], strict=True))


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
