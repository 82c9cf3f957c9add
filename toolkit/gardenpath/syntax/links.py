"""The chart's links between words, arranged to be looked up."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gardenpath.constants import WINDOW
from gardenpath.english.relations import Relation

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
# The relations whose other word comes after the pivot.
LATER = (
    Relation.OBJECT,
    Relation.SECOND_OBJECT,
    Relation.BY_AGENT,
    Relation.COMPLEMENT,
    Relation.SECOND_CONJUNCT,
)


def direction(relation: Relation) -> int:
    return 1 if relation in LATER else -1


@dataclass(frozen=True)
class Links:
    """For one relation: each pivot at each token, and its other word's posterior by distance."""

    keys: Ints  # sorted
    table: Floats  # [key, distance], and a last row of zeros

    @classmethod
    def of(cls, pivot: Ints, now: Ints, distance: Ints, p: Floats) -> "Links":
        keys, row = np.unique(pivot * WINDOW + now - pivot, return_inverse=True)
        cells = np.bincount(row * WINDOW + distance, p, (len(keys) + 1) * WINDOW)
        return cls(keys, cells.reshape(-1, WINDOW).astype(float))

    def at(self, pivot: Ints, now: Ints) -> Floats:
        wanted = pivot * WINDOW + now - pivot
        row = np.searchsorted(self.keys, wanted)
        found = (np.append(self.keys, -1)[row] == wanted) & (now - pivot < WINDOW) & (pivot >= 0)
        return self.table[np.where(found, row, -1)]

    def listed(self) -> tuple[Ints, Ints, Floats]:
        """The pivots, tokens and posteriors, by pivot and then token."""
        pivot, later = np.divmod(self.keys, WINDOW)
        return pivot, pivot + later, self.table[:-1]


def gathered(found: NDArray[np.void], relations: tuple[Relation, ...], reverse: bool) -> Links:
    """The sum of these relations. In `reverse`, the other word is taken for the pivot."""
    rows = found[np.isin(found["relation"], relations)]
    pivot, other, now = (rows[name].astype(np.int64) for name in ("pivot", "other", "now"))
    distance = (other - pivot) * direction(relations[0])
    pivot = other if reverse else pivot
    usual = (distance > 0) & (now - pivot < WINDOW)
    return Links.of(pivot[usual], now[usual], distance[usual], rows["p"][usual])
