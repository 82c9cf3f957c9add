"""A stimulus as running text: the context that the reader saw first, and then its sentences."""

import logging
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gardenpath.english.boundaries import sentences_of
from gardenpath.stimuli import Columns, places, regions_of

log = logging.getLogger("gardenpath")


@dataclass(frozen=True)
class Passage:
    context: tuple[str, ...]
    words: tuple[str, ...]
    place: str  # for messages

    @cached_property
    def sentences(self) -> list[tuple[str, ...]]:
        return [tuple(sentence) for sentence in sentences_of(self.words)]


def passages_of(stimuli: pd.DataFrame, words: Columns, with_context: bool) -> list[Passage]:
    """`words` is the stimuli's `word_columns`."""
    text, starts = words["word"], np.flatnonzero(words["position"] == 1)
    spans = zip(starts, [*starts[1:], len(text)], strict=True)
    contexts = contexts_of(stimuli) if with_context else [""] * len(stimuli)
    return [
        Passage(tuple(w for part in regions_of(context) for w in part), tuple(text[a:b]), place)
        for context, (a, b), place in zip(contexts, spans, places(stimuli), strict=True)
    ]


def contexts_of(table: pd.DataFrame) -> list[str]:
    if "context" not in table:
        return [""] * len(table)
    return table["context"].astype("str").fillna("").tolist()


def has_context(table: pd.DataFrame) -> bool:
    """Whether `context` holds text. Many designs have a factor of that name, whose levels no reader
    saw: they have no punctuation and at most two words, and each serves several items."""
    if "context" not in table or pd.api.types.is_numeric_dtype(table["context"]):
        return False
    items = table.groupby("context", observed=True)["item"].nunique()
    levels = items.index.astype("str").str.fullmatch(r"[^\s.,;:?!]+( [^\s.,;:?!]+)?")
    return len(items) > 0 and not (len(items) > 1 and levels.all() and items.min() > 1)


def reads_context(stimuli: pd.DataFrame) -> bool:
    found = has_context(stimuli)
    if not found and any(contexts_of(stimuli)):
        log.warning("The column 'context' holds labels, so it is not read as earlier text.")
    return found
