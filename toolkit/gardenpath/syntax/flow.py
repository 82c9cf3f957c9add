"""Working memory of the backward pass, and each node's edges in order of size."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gardenpath.constants import WINDOW
from gardenpath.english.relations import Relation
from gardenpath.syntax.forest import NODES, OLDEST, Forest, ForestFull, edge_at, kernel, step

HORIZON = 2 * WINDOW  # a pivot is open for one window, and its links reach one further
STATE = np.dtype(
    [
        ("share", "f8"),  # of the present prefix, not yet passed on
        ("terms", "u4"),  # the first of its ranked edges
        ("words", "u4"),  # the list of the words in its slots
        ("error", "f4"),  # what that list may leave out
        ("open", "u4"),  # for a forward sum, the list of the unfinished phrase below it
        ("last", "u4"),  # these two are the forest's, copied to spare a second cache line
        ("action", "u4"),
    ]
)
TERM = np.dtype([("left", "u4"), ("right", "u4"), ("action", "u4"), ("part", "f8")])
ENTRY = np.dtype([("slot", "u2"), ("word", "u2"), ("next", "u4"), ("p", "f8")])
# After the token `now`, `pivot` has this relation with `other`.
LINKED = np.dtype([*((name, "i4") for name in ("now", "relation", "pivot", "other")), ("p", "f8")])
ENTRIES, TERMS, FOUND = range(3)


class Flow(NamedTuple):
    """Row 0 of each table is "none"."""

    nodes: NDArray[np.void]
    terms: NDArray[np.void]
    entries: NDArray[np.void]
    stack: NDArray[np.void]
    pending: NDArray[np.uint64]  # a bit for the last edge of each node that has a share
    links: NDArray[np.float64]  # [tokens back to the pivot, relation, tokens back to the other]
    found: NDArray[np.void]
    used: NDArray[np.uint32]
    cutoff: float  # the smallest flow that is followed
    link_cutoff: float  # and the smallest that is followed to the words that it links


def empty_flow(forest: Forest, cutoff: float, link_cutoff: float) -> Flow:
    size = len(forest.nodes)
    return Flow(
        np.zeros(size, STATE),
        np.zeros(4 * size, TERM),
        np.zeros(4 * size, ENTRY),
        np.zeros(size, [("node", "u4"), ("error", "f4")]),
        np.zeros(len(forest.edges) // 64, np.uint64),
        np.zeros((WINDOW, len(Relation), HORIZON)),
        np.zeros(size, LINKED),
        np.zeros(3, np.uint32),
        cutoff,
        link_cutoff,
    )


@step
def take_in(f: Forest, flow: Flow, first: int) -> None:
    """Make room for the nodes from `first` on."""
    for node in range(max(first, 1), f.used[NODES]):
        state = flow.nodes[node]
        state["words"], state["error"], state["terms"] = 0, np.inf, 0
        state["last"], state["action"] = f.nodes[node]["last"], f.nodes[node]["action"]


@step
def terms_of(f: Forest, flow: Flow, node: int) -> np.uint64:
    """The start of a node's edges, largest first, each with its part of the node's sum."""
    if not flow.nodes[node]["terms"]:
        _rank(f, flow, node)
    return np.uint64(flow.nodes[node]["terms"])


@kernel
def _rank(f: Forest, flow: Flow, node: int) -> None:
    """By insertion, since few edges pass the cutoff. A part of 0 ends the run."""
    first = end = flow.used[TERMS]
    at, total = f.nodes[node]["last"], f.nodes[node]["value"]
    while at >= f.used[OLDEST] and end + 2 < len(flow.terms):
        edge = edge_at(f, at)
        at = edge["earlier"]
        if edge["value"] > flow.cutoff * total:
            place, part = end, edge["value"] / total
            while place > first and flow.terms[place - 1]["part"] < part:
                flow.terms[place] = flow.terms[place - 1]
                place -= 1
            term = flow.terms[place]
            term["left"], term["right"], term["part"] = edge["left"], edge["right"], part
            term["action"] = edge["action"]
            end += 1
    if end + 2 >= len(flow.terms):
        raise ForestFull
    flow.terms[end]["part"] = 0
    flow.nodes[node]["terms"], flow.used[TERMS] = first, end + 1
