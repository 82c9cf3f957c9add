"""Effects by item: one version of a sentence minus another, at and after a critical word."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, choose
from gardenpath.tables import Source, label_key, mapped, numbers, origin, read_table, refuse


@dataclass(frozen=True)
class Effects:
    """Observed effects, and for each the rows of its two words in a table of predictors."""

    table: pd.DataFrame  # the keys, `offset` and `human_ms`
    keys: list[str]
    harder: np.ndarray
    easier: np.ndarray

    def difference(self, values: np.ndarray) -> np.ndarray:
        return values[self.harder] - values[self.easier]


def two_levels(words: pd.DataFrame, contrast: str, levels: tuple[str, str]) -> list[pd.Series]:
    """Which rows are on the harder side, and which on the easier."""
    labels, wanted = mapped(words[contrast], label_key), [*map(label_key, levels)]
    if wanted[0] == wanted[1]:
        raise InputError(f"Both levels of {contrast} are '{levels[0]}'. Name the two to compare.")
    known = [label for label in labels.unique() if label]
    if not known:
        raise InputError(f"The stimuli need a column '{contrast}', with {' and '.join(levels)}.")
    return [labels == choose(level, known, contrast) for level in wanted]


def _offsets(words: pd.DataFrame) -> pd.Series:
    """From `critical_position`, or else in the order in which `positions` lists the words."""
    if "critical_position" in words:
        return words["position"] - numbers(words, "critical_position")
    listed = words["positions"].astype("str").str.findall(r"\d+").explode()
    order = listed.groupby(level=0).cumcount()
    here = listed.astype(float) == words["position"].loc[listed.index]
    return order[here].groupby(level=0).first().reindex(words.index).astype(float)


def match_effects(
    words: pd.DataFrame,
    observed: Source,
    contrast: str = "ambiguity",
    levels: tuple[str, str] = ("ambiguous", "unambiguous"),
) -> Effects:
    """`observed` has `item`, `offset`, `human_ms`, and any other of the stimuli's columns that it
    takes to tell the pairs apart. The stimuli say which word has which offset."""
    table = read_table(observed, ["item", "offset", "human_ms"])
    if contrast not in words or not {"critical_position", "positions"} & set(words.columns):
        lacking = "critical_position" if contrast in words else contrast
        raise InputError(f"To match {origin(table)}, the stimuli need a column '{lacking}'.")
    sides = two_levels(words, contrast, levels)
    refuse(table, numbers(table, "human_ms").isna(), "human_ms", "but every row needs one.")
    keys = [name for name in table.columns if name in words]
    offset = _offsets(words)
    wanted = pd.MultiIndex.from_arrays(
        [*(mapped(table[k], label_key) for k in keys), numbers(table, "offset")]
    )
    rows = []
    for level, side in zip(levels, sides, strict=True):
        at = np.flatnonzero(side & offset.notna())
        index = pd.MultiIndex.from_arrays(
            [*(mapped(words[k], label_key).iloc[at] for k in keys), offset.iloc[at]]
        )
        if not index.is_unique:
            raise InputError(
                f"{origin(table)}: {', '.join(keys)} do not pick out one {level} sentence. Add a "
                "column."
            )
        found = index.get_indexer(wanted)
        refuse(
            table, found < 0, "item", f"which has no {level} sentence with a word at that offset."
        )
        rows.append(at[found])
    return Effects(table, keys, *rows)
