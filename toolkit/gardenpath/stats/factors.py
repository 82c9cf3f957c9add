"""A factor: the names of its levels, in order, and each row's place among them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gardenpath.tables import label_key

Codes = NDArray[np.intp]
LOGICAL = ("FALSE", "TRUE")


@dataclass(frozen=True)
class Factor:
    codes: Codes  # -1 where missing
    levels: tuple[str, ...]
    ordered: bool = False

    def __getitem__(self, rows: NDArray[Any]) -> "Factor":
        return replace(self, codes=self.codes[rows])

    @property
    def logical(self) -> bool:
        return set(self.levels) <= set(LOGICAL)

    @property
    def counts(self) -> Codes:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    def recoded(self, places: Any, levels: tuple[str, ...]) -> "Factor":
        """With level i moved to `places[i]` among `levels`."""
        return Factor(np.append(places, -1).astype(np.intp)[self.codes], levels, self.ordered)

    def without_unused(self) -> "Factor":
        if (seen := self.counts > 0).all():
            return self
        levels = tuple(level for level, keep in zip(self.levels, seen, strict=True) if keep)
        return self.recoded(np.cumsum(seen) - 1, levels)

    def among(self, known: tuple[str, ...], ordered: bool = False) -> "Factor":
        """On the levels that a fit knows, followed by any that are new."""
        if self.levels == known:
            return replace(self, ordered=ordered)
        used = self.without_unused()
        places = places_of(used.levels, known)
        new = [level for level, place in zip(used.levels, places, strict=True) if place < 0]
        places[places < 0] = len(known) + np.arange(len(new))
        return replace(used.recoded(places, (*known, *new)), ordered=ordered)


Value = NDArray[Any] | Factor


def as_factor(values: Any) -> Factor:
    """Levels in R's order: numbers by size, text as an English locale sorts it."""
    if isinstance(values, Factor):
        return values
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        codes, distinct = values.cat.codes.to_numpy(), values.cat.categories.tolist()
        ordered, names = values.cat.ordered, list(map(level_name, distinct))
        in_order = names
    else:
        codes, found = pd.factorize(values)
        distinct = found.tolist()
        ordered, names = False, list(map(level_name, distinct))
        in_order = [names[i] for i in sorted(range(len(names)), key=lambda i: _rank(distinct[i]))]
    # As in R, values that print alike are one level.
    place = {name: at for at, name in enumerate(dict.fromkeys(in_order))}
    return Factor(codes, (), ordered).recoded([place[name] for name in names], tuple(place))


def _rank(level: Any) -> tuple:
    if not isinstance(level, str):
        return (0, level)
    # Punctuation sorts before letters and digits, and _ first of all.
    text = level.lower()
    if not text.isalnum():
        text = re.sub(r"\W", lambda mark: f"\1{mark[0]}", text).replace("_", "\0")
    return (1, text, level.swapcase())


def level_name(level: Any) -> str:
    if isinstance(level, str):
        return level
    if isinstance(level, bool | np.bool_):
        return LOGICAL[bool(level)]
    if isinstance(level, float):
        return str(int(level)) if level.is_integer() else f"{level:.15g}"
    return str(level)


def places_of(names: Sequence[str], known: Sequence[str]) -> Codes:
    """Each name's place among the known levels, or -1.

    Another table may hold the level 01 as the number 1. That counts, unless it is ambiguous.
    """
    place = {level: at for at, level in enumerate(known)}
    if strangers := [name for name in names if name not in place]:
        keys = Counter(map(label_key, known))
        free = set(known) - set(names)
        by_key = {label_key(level): place[level] for level in free if keys[label_key(level)] == 1}
        place |= {name: by_key.get(label_key(name), -1) for name in strangers}
    return np.array([place[name] for name in names], np.intp)


def combined(codes: Sequence[Codes]) -> tuple[Codes, Codes]:
    """Each row's place among the combinations that occur, and the first row of each."""
    joint = np.zeros(len(codes[0]), np.intp)
    for part in codes:
        pairs = joint * (part.max(initial=0) + 1) + part
        if pairs.max(initial=0) < 4 * len(pairs):  # counting is quicker than hashing
            joint = (np.cumsum(np.bincount(pairs) > 0) - 1)[pairs]
        else:
            joint = pd.factorize(pairs, sort=True)[0]
    first = np.empty(joint.max(initial=-1) + 1, np.intp)
    first[joint[::-1]] = np.arange(len(joint))[::-1]
    return joint, first
