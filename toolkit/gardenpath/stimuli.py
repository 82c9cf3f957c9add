"""A table of sentences, checked and split into words and regions."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gardenpath.english.boundaries import sentences_of
from gardenpath.english.tokens import plain_form
from gardenpath.errors import InputError
from gardenpath.files import read_text
from gardenpath.tables import Source, kept_names, origin, read_table, refuse

MOST_WORDS = 150  # in a sentence
LONGEST_PASSAGE = 20_000  # words
MOST_CHARACTERS = 1_000_000  # in a passage or a context
LONGEST_WORD = 100
Stimuli: TypeAlias = Source | Sequence[str]
_BOUNDARY = re.compile(r"(?<!\S)/(?!\S)|\|")
_OPENING = r"^\s*(\||/\s)"


def read_stimuli(source: Stimuli) -> pd.DataFrame:
    """With `item` and `condition` first, and `sentence` and `regions` as they were written."""
    if isinstance(source, list | tuple):
        source = pd.DataFrame({"sentence": source})
    elif isinstance(source, str | Path) and Path(source).suffix.lower() == ".txt":
        source = _lines(source)
    table = read_table(source, ["sentence"], ["context"])
    table["sentence"] = text = table["sentence"].astype("str").fillna("")
    for column in table.columns.intersection(["sentence", "context"]):
        long = table[column].astype("str").str.len() > MOST_CHARACTERS
        refuse(table, long, column, f"which is over the limit of {MOST_CHARACTERS:,} characters.")
    # A separator that opens every sentence is a frame, and not a region that some lack.
    if text.str.match(_OPENING).all():
        table["sentence"] = text = text.str.replace(_OPENING, "", n=1, regex=True)
    if "item" not in table:
        table["item"] = np.arange(1, len(table) + 1)
    for column in ("condition", "regions"):
        table[column] = table.get(column, "")
    refuse(table, table["item"].isna(), "item", "but every sentence needs one.")
    for line, sentence, names in zip(table.index, text, table["regions"], strict=True):
        if problem := _problem(sentence, names):
            refuse(table.loc[[line]], [True], "sentence", problem)
    return table[list(dict.fromkeys(["item", "condition", *table.columns]))]


def _problem(sentence: str, names: Any) -> str:
    parts = regions_of(sentence)
    words = [word for part in parts for word in part]
    if not words:
        return "but every row needs one. Fill it in or remove the row."
    if len(words) > LONGEST_PASSAGE:
        return (
            f"which is over the limit of {LONGEST_PASSAGE:,} words. Divide it among several rows, "
            "with the end of each as the next one's context."
        )
    if len(words) > MOST_WORDS and len(longest := max(sentences_of(words), key=len)) > MOST_WORDS:
        return (
            f"where the sentence '{' '.join(longest[:5])[:60]}…' is over the limit of "
            f"{MOST_WORDS} words. End each sentence with a full stop, or give it its own row."
        )
    if max(map(len, words)) > LONGEST_WORD:
        return f"which has a word of over {LONGEST_WORD} characters."
    if not _labels(sentence, names):
        given = len(regions_of(str(names)))
        return f"which has {len(parts)} regions, but the column 'regions' names {given}."
    return ""


def _lines(path: str | Path) -> Source:
    lines = {n: line for n, line in enumerate(read_text(path).split("\n"), 1) if line.strip()}
    if not lines:
        raise InputError(f"{path}: the file is empty.")
    if "sentence" in re.split(r"\s*\t\s*", next(iter(lines.values())).strip().lower()):
        return path  # a spreadsheet's "tab-delimited text"
    table = pd.DataFrame({"sentence": lines})
    table.attrs = {"source": str(path), "unit": "line"}
    return table


def _parts(text: str) -> list[list[str]]:
    """Between the separators, with the empty ones, which hold a region's place."""
    return [[word for word in part.split() if plain_form(word)] for part in _BOUNDARY.split(text)]


def regions_of(sentence: str) -> list[list[str]]:
    return [part for part in _parts(sentence) if part]


def _labels(sentence: str, regions: Any) -> list[Any]:
    """The name or number of each region that has words. Empty if the names do not fit."""
    filled = [at for at, part in enumerate(_parts(sentence)) if part]
    names = [] if pd.isna(regions) else [" ".join(name) for name in _parts(str(regions))]
    given = [name for name in names if name]
    if not given:
        return [at + 1 for at in filled]
    if len(given) == len(filled):
        return given
    fits = len(names) == len(_parts(sentence)) and all(names[at] for at in filled)
    return [names[at] for at in filled] if fits else []


def word_table(stimuli: pd.DataFrame, named: bool) -> pd.DataFrame:
    """One row a word. `sentence` and `unit` count the sentences and regions from 0.

    If any stimulus has `named` regions, the others' numbers are text too.
    """
    rows, unit = [], 0
    for number, (text, names) in enumerate(
        zip(stimuli["sentence"], stimuli["regions"], strict=True)
    ):
        position = 0
        for label, words in zip(_labels(text, names), regions_of(text), strict=True):
            name = str(label) if named else label
            rows += [(number, unit, position + i, word, name) for i, word in enumerate(words, 1)]
            position, unit = position + len(words), unit + 1
    return pd.DataFrame(rows, columns=["sentence", "unit", "position", "word", "region"])


def with_stimulus_columns(table: pd.DataFrame, stimuli: pd.DataFrame) -> pd.DataFrame:
    """Swap `sentence` and `unit` for the item, the condition and the user's other columns."""
    theirs = stimuli.drop(columns=["sentence", "regions"]).iloc[table["sentence"]]
    ours = table.drop(columns=["sentence", "unit"]).reset_index(drop=True)
    theirs = theirs.rename(columns=kept_names(theirs.columns, ours.columns)).reset_index(drop=True)
    joined = pd.concat([theirs.iloc[:, :2], ours, theirs.iloc[:, 2:]], axis=1)
    joined.attrs = {}
    return joined


def places(stimuli: pd.DataFrame) -> list[str]:
    return [f"{origin(stimuli, row)} (item {item})" for row, item in stimuli["item"].items()]


def is_kind(stimuli: pd.DataFrame, kind: str) -> pd.Series:
    """By the condition, as `filler` or `filler_long`. Not one that takes its turn with others in an
    item, as `filler_gap` may."""
    names = stimuli["condition"].astype("str").fillna("")
    alone = ~stimuli["item"].duplicated(keep=False)
    bare = names.str.fullmatch(rf"(?i){kind}s?")
    return bare | alone & names.str.match(rf"(?i){kind}s?(?:$|[^a-z])")


def is_filler(stimuli: pd.DataFrame) -> pd.Series:
    """Practice trials count too."""
    return is_kind(stimuli, "filler") | is_kind(stimuli, "practice")
