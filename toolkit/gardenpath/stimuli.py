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
Columns: TypeAlias = dict[str, Any]  # of a table that is not yet built
_BOUNDARY = re.compile(r"(?<!\S)/(?!\S)|\|")
_OPENING = re.compile(r"^\s*(\||/\s)")
_LONG = f"which is over the limit of {MOST_CHARACTERS:,} characters."


def read_stimuli(source: Stimuli) -> pd.DataFrame:
    """With `item` and `condition` first, and `sentence` and `regions` as they were written."""
    if isinstance(source, list | tuple) and source and all(isinstance(s, str) for s in source):
        return _checked({"sentence": [text.strip() for text in source]}, None)
    if isinstance(source, list | tuple):
        source = pd.DataFrame({"sentence": source})
    elif isinstance(source, str | Path) and Path(source).suffix.lower() == ".txt":
        source = _lines(source)
    table = read_table(source, ["sentence"], ["context"])
    if "context" in table:
        sizes = table["context"].astype("str").str.len()
        refuse(table, sizes > MOST_CHARACTERS, "context", _LONG)
        if (sizes > LONGEST_WORD).any():  # or each reader's every word would hold a copy
            table["context"] = table["context"].astype("category")
    if "item" in table:
        refuse(table, table["item"].isna(), "item", "but every sentence needs one.")
    texts = table["sentence"].astype("str").fillna("").tolist()
    return _checked({**{name: table[name].array for name in table}, "sentence": texts}, table)


def _checked(columns: dict[Any, Any], read: pd.DataFrame | None) -> pd.DataFrame:
    """The table is built once, since each change to one takes longer than a sentence's parse."""
    texts = columns["sentence"]
    # A separator that opens every sentence is a frame, and not a region that some lack.
    if all(map(_OPENING.match, texts)):
        columns["sentence"] = texts = [_OPENING.sub("", text, 1) for text in texts]
    columns.setdefault("regions", [""] * len(texts))
    defaults = {"item": np.arange(1, len(texts) + 1), "condition": [""] * len(texts)}
    lines = pd.RangeIndex(1, len(texts) + 1) if read is None else read.index
    table = pd.DataFrame(defaults | columns, lines)
    table.attrs = {"source": "the data frame", "unit": "row"} if read is None else read.attrs
    for at, (sentence, names) in enumerate(zip(texts, columns["regions"], strict=True)):
        if problem := _problem(sentence, names):
            refuse(table.iloc[[at]], [True], "sentence", problem)
    return table


def _problem(sentence: str, names: Any) -> str:
    if len(sentence) > MOST_CHARACTERS:
        return _LONG
    parts = _parts(sentence)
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
    if not _labels(parts, names):
        given = len(regions_of(str(names)))
        return f"which has {sum(map(bool, parts))} regions, but the column 'regions' names {given}."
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
    return [[*filter(plain_form, part.split())] for part in _BOUNDARY.split(text)]


def regions_of(sentence: str) -> list[list[str]]:
    return [part for part in _parts(sentence) if part]


def _labels(parts: list[list[str]], regions: Any) -> list[Any]:
    """The name or number of each region that has words. Empty if the names do not fit."""
    filled = [at for at, part in enumerate(parts) if part]
    names = [] if pd.isna(regions) else [" ".join(name) for name in _parts(str(regions))]
    given = [name for name in names if name]
    if not given:
        return [at + 1 for at in filled]
    if len(given) == len(filled):
        return given
    fits = len(names) == len(parts) and all(names[at] for at in filled)
    return [names[at] for at in filled] if fits else []


def word_table(stimuli: pd.DataFrame, named: bool) -> pd.DataFrame:
    return pd.DataFrame(word_columns(stimuli, named))


def word_columns(stimuli: pd.DataFrame, named: bool) -> Columns:
    """One row a word. `sentence` and `unit` count the sentences and regions from 0.

    If any stimulus has `named` regions, the others' numbers are text too.
    """
    words: list[str] = []
    regions = []  # each with its sentence, the sentence's first word, its size and its label
    pairs = zip(stimuli["sentence"].tolist(), stimuli["regions"].tolist(), strict=True)
    for number, (text, names) in enumerate(pairs):
        parts, first = _parts(text), len(words)
        for label, part in zip(_labels(parts, names), filter(None, parts), strict=True):
            regions.append((number, first, len(part), str(label) if named else label))
            words += part
    sentence, firsts, sizes, labels = zip(*regions, strict=True) if regions else [()] * 4
    unit = np.repeat(np.arange(len(regions)), sizes)
    return {
        "sentence": np.array(sentence, np.int64)[unit],
        "unit": unit,
        "position": np.arange(len(words)) - np.array(firsts, np.int64)[unit] + 1,
        "word": np.array(words, object),
        "region": np.array(labels, object if any(isinstance(x, str) for x in labels) else int)[
            unit
        ],
    }


def with_stimulus_columns(table: Columns | pd.DataFrame, stimuli: pd.DataFrame) -> pd.DataFrame:
    """Swap `sentence` and `unit` for the item, the condition and the user's other columns."""
    ours = {name: table[name] for name in table if name not in ("sentence", "unit")}
    names = [name for name in stimuli.columns.tolist() if name not in ("sentence", "regions")]
    kept, rows = kept_names(names, [*map(str, ours)]), np.asarray(table["sentence"])
    theirs = [(kept.get(name, name), stimuli[name].array.take(rows)) for name in names]
    return pd.DataFrame(dict([*theirs[:2], *ours.items(), *theirs[2:]]))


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
