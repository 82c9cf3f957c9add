"""What a rule in progress still owes, which Gibson's (2000) storage cost counts.

A rule owes one word if it all but cannot end without another child, punctuation aside, and one
more if a child with a gap all but has to come. The chart sums these over the open rules.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import spsolve

from gardenpath.constants import OWED
from gardenpath.english.relations import Kind, Symbol


def debts(
    arcs: NDArray[np.void], symbols: Sequence[Symbol], stops: NDArray[np.float64]
) -> NDArray[np.float64]:
    """By state, given the arcs between states."""

    def chance(at_once: NDArray[np.float64], passed: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Of an event, at once or after any run of the arcs that are passed over."""
        ends = arcs["source"][passed], arcs["target"][passed]
        onward = sparse.csc_array((arcs["weight"][passed], ends), (len(stops), len(stops)))
        return spsolve(sparse.eye_array(len(stops), format="csc") - onward, at_once)

    punctuation = np.array([s.kind is Kind.PUNCTUATION for s in symbols])[arcs["child"]]
    gap = np.array([s.has("/") for s in symbols])[arcs["child"]]
    gap_next = np.bincount(arcs["source"][gap], arcs["weight"][gap], len(stops)).astype(float)
    owes_child = 1 - chance(stops, punctuation) >= OWED
    return owes_child.astype(float) + (chance(gap_next, ~gap) >= OWED)
