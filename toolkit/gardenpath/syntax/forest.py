"""The record of a parse: every sum as a node, and every term of it as an edge.

Indices are unsigned, which spares each access numba's test for a negative one.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gardenpath.caches import compiled

# In `next`, a constituent keeps ~symbol, an item the next item in its state, and a waiting sum
# the state that it leads to.
NODE = np.dtype(
    [("value", "f8"), ("start", "u4"), ("next", "i4"), ("last", "u4"), ("action", "u4")]
)
# `left` is the rule so far and `right` its new child. `earlier` is the same head's edge before.
EDGE = np.dtype(
    [(name, "u4") for name in ("head", "left", "right", "earlier", "action")] + [("value", "f8")]
)
NODES, EDGES, RECORD, OLDEST = range(4)
# In `action`, a waiting sum keeps what its next child will do, and a forward sum its kind.
PREDICTION, WANT, ONWARD = (2**32 - n for n in (1, 2, 3))

# No kernel allocates, and without reference counts the small helpers cost nothing to call.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
kernel = compiled(nogil=True, **_OPTIONS)
step = compiled(forceinline=True, **_OPTIONS)


class ForestFull(Exception):
    pass


class Forest(NamedTuple):
    """Node 0 is "none". Column k holds what ends after k words.

    Edges are numbered from 1 and kept in a ring, which overwrites those before `used[OLDEST]`.
    """

    nodes: NDArray[np.void]
    edges: NDArray[np.void]
    used: NDArray[np.uint32]
    column: NDArray[np.int64]  # [k]: the column's first node and first edge
    predicted: NDArray[np.uint32]  # [k, symbol]: node of the forward probability
    scanned: NDArray[np.uint32]  # [k, tag]: node of word k with this tag
    complete: NDArray[np.uint32]  # [symbol]: scratch for one span


@njit(inline="always")
def edge_at(f: Forest, number: int) -> Any:
    return f.edges[np.uint64(number) & np.uint64(len(f.edges) - 1)]
