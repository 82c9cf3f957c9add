"""Working memory of the backward pass, which can be wound back to an earlier word."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gardenpath.constants import WINDOW
from gardenpath.english.relations import Relation
from gardenpath.syntax.chart import KINDS, Sums
from gardenpath.syntax.compiled import OutOfRoom, step

HORIZON = 2 * WINDOW  # a pivot is open for one window, and its links reach one further
_KNOWN = [
    ("terms", "u4"),  # the first of its ranked terms
    ("words", "u4"),  # the list of the words in its slots
    ("error", "f4"),  # what that list may leave out
]
NODE = np.dtype(
    [
        ("share", "f8"),  # of the present prefix, not yet passed on
        *_KNOWN,
        ("open", "u4"),  # for a forward sum, the list of the unfinished phrase below it
        ("beside", "u4"),  # the next node of its row
        ("turn", "u4"),  # greater than that of any node below it
        ("queued", "u4"),  # the next node with a share and the same turn
        ("key", "u4"),
        *((name, "u2") for name in ("kind", "start", "end", "word")),
    ]
)
# `left` is the rule so far and `right` its new child.
TERM = np.dtype([("left", "u4"), ("right", "u4"), ("action", "u4"), ("part", "f8")], align=True)
ENTRY = np.dtype([("slot", "u2"), ("word", "u2"), ("next", "u4"), ("p", "f8")])
# After the token `now`, `pivot` has this relation with `other`.
LINKED = np.dtype([*((name, "i8") for name in ("now", "relation", "pivot", "other")), ("p", "f8")])
NODES, TERMS, ENTRIES, CHANGES, FOUND, OLDEST = np.arange(6, dtype=np.uint32)


class Flow(NamedTuple):
    """Row 0 of each table is "none"."""

    nodes: NDArray[np.void]  # the chart's sums that the pass has come to
    newest: NDArray[np.uint32]  # [k, kind, key]: a node of that row of the chart
    terms: NDArray[np.void]
    entries: NDArray[np.void]
    changes: NDArray[np.void]  # what was known of a node before
    stack: NDArray[np.void]
    pending: NDArray[np.uint32]  # [turn]: a node that has a share
    links: NDArray[np.float64]  # [tokens back to the pivot, relation, tokens back to the other]
    found: NDArray[np.void]
    used: NDArray[np.uint32]  # of each table, and then the oldest column in reach
    marks: NDArray[np.uint32]  # [k]: what was used before word k
    cutoff: float  # the smallest flow that is followed
    link_cutoff: float  # and the smallest that is followed to the words that it links


def empty_flow(sums: Sums, size: int, cutoff: float, link_cutoff: float) -> Flow:
    columns = len(sums.rows)
    return Flow(
        np.zeros(size, NODE),
        np.zeros(sums.rows.shape, np.uint32),
        np.zeros(4 * size, TERM),
        np.zeros(4 * size, ENTRY),
        np.zeros(2 * size, [("node", "u4"), *_KNOWN]),
        np.zeros(size, [("node", "u4"), ("error", "f4")]),
        np.zeros((columns + 1) ** 2 * KINDS, np.uint32),
        np.zeros((WINDOW, len(Relation), HORIZON)),
        np.zeros(size, LINKED),
        np.ones(OLDEST + 1, np.uint32),
        np.ones((columns, FOUND), np.uint32),
        cutoff,
        link_cutoff,
    )


@step
def claim(flow: Flow, table: int, rows: NDArray[np.void]) -> np.uint32:
    """The next free row of a table."""
    at = flow.used[table]
    if at == len(rows):
        raise OutOfRoom
    flow.used[table] = at + 1
    return at


@step
def remember(flow: Flow, number: int) -> None:
    """What is known of a node, before that changes."""
    node, change = flow.nodes[number], flow.changes[claim(flow, CHANGES, flow.changes)]
    change.node, change.terms, change.words = number, node.terms, node.words
    change.error = node.error


@step
def mark(flow: Flow, k: int) -> None:
    for table in range(FOUND):
        flow.marks[k, table] = flow.used[table]


@step
def rewind(flow: Flow, k: int) -> None:
    """Forget all that word k and later ones brought, so that no other sentence leaves a trace."""
    for change in flow.changes[flow.marks[k, CHANGES] : flow.used[CHANGES]][::-1]:
        node = flow.nodes[change.node]
        node.terms, node.words, node.error = change.terms, change.words, change.error
    for node in flow.nodes[flow.marks[k, NODES] : flow.used[NODES]][::-1]:
        flow.newest[node.end, node.kind, node.key] = node.beside
    for table in range(FOUND):
        flow.used[table] = flow.marks[k, table]
    flow.used[OLDEST] = max(k - HORIZON + 1, 0)
