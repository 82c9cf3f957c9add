"""The backward pass over a forest: each earlier word's tags, given each later word."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from gardenpath.syntax.forest import Forest, kernel, step

LANES = 8  # prefixes that one pass serves; their shares of a node fill one cache line


def empty_shares(nodes: int) -> NDArray[np.float64]:
    """Rows of lanes that start on a cache line."""
    room = np.empty((nodes + 1) * LANES)
    return room[-room.ctypes.data % 64 // 8 :][: nodes * LANES].reshape(nodes, LANES)


@kernel
def add_posteriors(
    f: Forest,
    classes: NDArray[np.int64],
    first: int,
    last: int,
    share: NDArray[np.float64],
    live: NDArray[np.bool_],
    out: NDArray[np.float64],
) -> None:
    """Add to out[k, d, c] the posterior that word k has a tag of class c, d words later.

    One lane for each prefix that ends in the range of words. Rows of `share` are the nodes
    from the earliest word in reach, and row 0 takes whatever falls before it.
    """
    window = out.shape[1]
    earliest = max(first - window + 1, 0)
    base = f.column[earliest + 1, 0] - 1
    for k in range(first, last):
        for tag in range(f.scanned.shape[1]):
            word = f.scanned[k, tag]
            if word:
                above = f.predicted[k, tag]
                posterior = f.nodes[word]["value"] * f.nodes[above]["value"]
                out[k, 0, classes[tag]] += posterior
                row = max(above - base, 0)
                share[row, :], live[row] = 0.0, True
                share[row, k - first] = posterior
    for e in range(f.column[last, 1] - 1, f.column[earliest + 1, 1] - 1, -1):
        edge = f.edges[e]
        head = edge["head"] - base
        if live[head] and edge["value"] > 0:
            part = edge["value"] / f.nodes[edge["head"]]["value"]
            _pass_down(share, live, head, edge["left"] - base, part)
            _pass_down(share, live, head, edge["right"] - base, part)
    for k in range(earliest, last - 1):
        for tag in range(f.scanned.shape[1]):
            word = f.scanned[k, tag] - base
            if word > 0 and live[word]:
                for t in range(max(first, k + 1), min(last, k + window)):
                    out[k, t - k, classes[tag]] += share[word, t - first]


@step
def _pass_down(
    share: NDArray[np.float64], live: NDArray[np.bool_], head: int, child: int, part: float
) -> None:
    if child > 0:
        _add_row(share, child, head, part, live[np.uint64(child)])  # type: ignore[call-arg]
        live[np.uint64(child)] = True


@intrinsic
def _add_row(_: Any, share: Any, target: Any, source: Any, part: Any, keep: Any) -> Any:
    """share[target] = (share[target] if keep else 0) + part * share[source], as one vector.

    Written as a loop, it spends longer on checks and branches than on the sums.
    """

    def build(context: Any, code: Any, _: Any, values: Any) -> None:
        array, target, source, part, keep = values
        lanes = ir.VectorType(ir.DoubleType(), LANES)
        rows = code.bitcast(
            context.make_array(share)(context, code, array).data, lanes.as_pointer()
        )
        parts = zeros = ir.Constant(lanes, None)
        for lane in range(LANES):
            parts = code.insert_element(parts, part, ir.IntType(32)(lane))
        place = code.gep(rows, [target])
        old = code.select(keep, code.load(place, align=8), zeros)
        added = code.fmul(parts, code.load(code.gep(rows, [source]), align=8))
        code.store(code.fadd(old, added), place, align=8)

    return types.void(share, types.intp, types.intp, types.float64, types.boolean), build
