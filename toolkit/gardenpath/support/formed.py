"""The links that each word forms with earlier ones, as they stand at its end."""

from dataclasses import dataclass

import numpy as np

from gardenpath.constants import WINDOW
from gardenpath.english.relations import Kind, Relation
from gardenpath.syntax.links import Floats, Ints, among
from gardenpath.syntax.parser import Parses


@dataclass(frozen=True)
class Formed:
    parses: Parses
    relation: Ints
    pivot: Ints
    other: Ints
    now: Ints  # the last token of the word that holds the later of the two
    p: Floats

    @property
    def near(self) -> Ints:
        """How far back from `now` the later token is."""
        return self.now - np.maximum(self.pivot, self.other)

    @property
    def far(self) -> Ints:
        return self.now - np.minimum(self.pivot, self.other)

    def by_word(self, values: Floats) -> Floats:
        return np.bincount(self.parses.word[self.now], values, len(self.parses.ends)).astype(float)


def formed(parses: Parses, relations: tuple[Relation, ...], least: float) -> Formed:
    found = among(parses.newest_links, relations)
    found = found.compress(found["p"] > least)
    return Formed(parses, *(found[name] for name in ("relation", "pivot", "other", "now", "p")))


def recent(parses: Parses, now: Ints) -> tuple[Ints, Ints]:
    """[row, distance]: the tokens up to `now`, and what kind of word each then seems to be."""
    token = now[:, None] - np.arange(WINDOW)
    inside = token >= np.append(parses.first, 0)[now, None]
    kinds = np.full(token.shape, Kind.OTHER)
    kinds[inside] = parses.kinds(token[inside], now[np.nonzero(inside)[0]])
    return token.clip(min=0), kinds
