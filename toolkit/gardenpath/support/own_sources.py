"""A user's own source, such as discourse context or prosody, as a table or a function."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from gardenpath.english.tags import Reading
from gardenpath.english.tokens import bare
from gardenpath.errors import InputError
from gardenpath.semantics.norms import words
from gardenpath.syntax.choices import ASKED, NO_GAP
from gardenpath.syntax.links import Floats
from gardenpath.tables import Source, label_key, numbers, read_table, refuse

if TYPE_CHECKING:
    from gardenpath.support.analysis import Analysis

_OF_SITES = (NO_GAP, *(asked.wording for asked in ASKED.values()))


@dataclass(frozen=True)
class Context:
    """What a source may look at: nothing after the current word."""

    item: Any
    condition: Any
    words: tuple[str, ...]
    pivot: str


OwnSource = Callable[[Context, Reading], float]


@dataclass(frozen=True)
class TableSource:
    """Rows of `interpretation` (part of a label) and `support`. `item`, `condition` and `verb`
    narrow a row, and `position` is the word from which it holds. The last row that fits counts."""

    rows: dict[str, list[dict[str, Any]]]  # by item, with "" for every item

    def __call__(self, context: Context, reading: Reading) -> float:
        fitting = (
            row["support"]
            for item in (label_key(context.item), "")
            for row in reversed(self.rows.get(item, ()))
            if _names(row["interpretation"], reading)
            and len(context.words) >= row["position"]
            and row["condition"] in ("", label_key(context.condition))
            and row["verb"] in ("", context.pivot.lower())
        )
        return next(fitting, 1.0)


def _names(part: str, reading: Reading) -> bool:
    """Any part of a reading's label, or a site's from its start, which quotes do not matter in."""
    label = reading.label.lower()
    if reading.form.startswith(_OF_SITES):
        wanted = part.replace("'", "").split()
        return (
            part.startswith(_OF_SITES) and label.replace("'", "").split()[: len(wanted)] == wanted
        )
    return part in label


def as_function(
    source: Source | OwnSource, readings: tuple[Reading, ...], stimuli: pd.DataFrame
) -> OwnSource:
    if callable(source):
        return source
    table = read_table(source, ["interpretation", "support"])
    table["support"] = support = numbers(table, "support")
    refuse(table, ~support.between(0, 1), "support", "but it has to be from 0 to 1.")
    table["interpretation"] = parts = words(table, "interpretation").str.lower()
    unknown = [
        not part.startswith(_OF_SITES) and not any(_names(part, r) for r in readings)
        for part in parts
    ]
    refuse(
        table, unknown, "interpretation", "which is in no label. `gardenpath explain` shows them."
    )
    table = table.reindex(
        columns=["item", "condition", "verb", "position", "interpretation", "support"]
    )
    for column in ("item", "condition"):
        keys = table[column].map(label_key)
        refuse(
            table,
            ~keys.isin({"", *stimuli[column].map(label_key)}),
            column,
            "which no stimulus has.",
        )
        table[column] = keys
    table["verb"] = table["verb"].map(label_key).map(bare)
    table["position"] = numbers(table, "position").fillna(1)
    return TableSource({str(item): rows.to_dict("records") for item, rows in table.groupby("item")})


def own_support(name: str, source: OwnSource, analysis: "Analysis") -> Floats:
    choices, stimuli = analysis.choices, analysis.stimuli
    support = np.ones(choices.syntax.shape)
    items, conditions = stimuli["item"].tolist(), stimuli["condition"].tolist()
    sentence, position = analysis.words[["sentence", "position"]].to_numpy()[choices.word].T
    for row in np.flatnonzero(choices.pivot >= 0).tolist():
        at, pivot = sentence[row], analysis.parses.tokens[choices.pivot[row]]
        so_far = analysis.passages[at].words[: position[row]]
        context = Context(items[at], conditions[at], so_far, pivot)
        options = np.flatnonzero(choices.syntax[row]).tolist()
        values = [_ask(name, source, context, analysis.interpretation(row, o)) for o in options]
        # A source that knows only of readings has nothing to say of attachments.
        if choices.of_reading[row] or any(values):
            support[row, options] = values
    return support


def _ask(name: str, source: OwnSource, context: Context, reading: Reading) -> float:
    value = source(context, reading)
    if not isinstance(value, int | float | np.number) or not 0 <= value <= 1:
        raise InputError(
            f"The source '{name}' gave {value!r} for '{reading.label}' after "
            f"'{' '.join(context.words)}'. Support has to be a number from 0 to 1."
        )
    return float(value)
