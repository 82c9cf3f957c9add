"""The likeliest parse of a whole sentence, by Viterbi's algorithm over the forest."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gardenpath.syntax.chart import CLOSED, Sums, fill_column
from gardenpath.syntax.compiled import kernel
from gardenpath.syntax.flow import NODES, Flow, rewind
from gardenpath.syntax.forest import node_of, terms_of
from gardenpath.syntax.grammar import Tables
from gardenpath.syntax.passes import Chart


@kernel
def _whole_forest(g: Tables, s: Sums, flow: Flow, length: int, no_tags: NDArray[np.uint32]) -> None:
    """Its root is node 1."""
    fill_column(g, s, length, no_tags)
    rewind(flow, 0)
    number = np.int64(node_of(g, flow, length, CLOSED, g.root, 0))
    while number < flow.used[NODES]:
        terms_of(g, s, flow, number)
        number += 1


@kernel
def _viterbi(flow: Flow, upwards: NDArray[np.int64], best: NDArray[np.int64]) -> None:
    """A node's share becomes that of its best derivation in its sum."""
    for number in upwards:
        node, at = flow.nodes[number], np.int64(flow.nodes[number].terms)
        node.share = 0.0 if at else 1.0
        while flow.terms[at].part:
            term = flow.terms[at]
            share = term.part * flow.nodes[term.left].share * flow.nodes[term.right].share
            if share > node.share:
                node.share, best[number] = share, at
            at += 1


def best_constituents(chart: Chart, length: int) -> Iterator[tuple[str, int, int]]:
    """The label, start and end of each, in the one sentence that the chart has just read."""
    flow = chart.flow
    _whole_forest(chart.grammar.tables, chart.sums, flow, length, np.empty(0, np.uint32))
    nodes = flow.nodes[: flow.used[NODES]]
    best = np.zeros(len(nodes), np.int64)
    _viterbi(flow, np.argsort(nodes["turn"], kind="stable"), best)
    agenda = [1]
    while agenda:
        node = nodes[at := agenda.pop()]
        if node["kind"] <= CLOSED:
            yield chart.grammar.symbols[node["key"]], int(node["start"]), int(node["end"])
        agenda += [child for child in flow.terms[best[at]][["right", "left"]].item() if child]
