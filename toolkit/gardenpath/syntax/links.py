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

    rows: NDArray[np.int32]  # [pivot, tokens later], with a 0 after each row and after the last
    table: Floats  # [row, distance], and row 0 is zeros

    def at(self, pivot: Ints, now: Ints) -> Floats:
        """No pivot comes after `now`, and the pivot -1 has no links."""
        return self.table[self.rows[pivot, np.minimum(now - pivot, WINDOW)]]

    def pivots(self) -> NDArray[np.bool_]:
        """By token, whether it ever has a link."""
        return self.rows[:-1].max(axis=1) > 0


def among(found: NDArray[np.void], relations: tuple[Relation, ...]) -> NDArray[np.void]:
    wanted = np.zeros(len(Relation), bool)
    wanted[list(relations)] = True
    return found.compress(wanted[found["relation"]])


def gathered(
    found: NDArray[np.void], tokens: int, relations: tuple[Relation, ...], reverse: bool
) -> Links:
    """The sum of these relations. In `reverse`, the other word is taken for the pivot."""
    found = among(found, relations)
    distance = (found["other"] - found["pivot"]) * direction(relations[0])
    pivot = found["other" if reverse else "pivot"]
    later = found["now"] - pivot
    usual = (distance > 0) & (later < WINDOW)
    place, p = (pivot[usual], later[usual]), found["p"][usual]
    # The links of one pivot at one token all get the row of the last of them.
    rows, table = np.zeros((tokens + 1, WINDOW + 1), np.int32), np.zeros((len(p) + 1, WINDOW))
    rows[place] = np.arange(1, len(table))
    np.add.at(table, (rows[place], distance[usual]), p)
    return Links(rows, table)
