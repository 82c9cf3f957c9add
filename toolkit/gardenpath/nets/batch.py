"""A net for many cases at once, on the factor graph that pomegranate's Bayes nets run on.

Without evidence, beliefs only flow down the arrows. So each layer of a net takes one sweep, given
the marginals of the layers above it.
"""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from pomegranate.distributions import Categorical, JointCategorical
from pomegranate.factor_graph import FactorGraph

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Node:
    """`table[case, *parents' values, value]`. A table with one case serves them all."""

    name: str
    values: Sequence[str]
    table: Floats
    parents: Sequence[str] = ()


def last_marginals(*nets: Sequence[Node], certain: Collection[str] = ()) -> list[Floats]:
    """[case, value] of each net's last node. The nets have the same nodes, parents first, and no
    loop once the roots are taken out that are `certain` to have their first value."""
    counts = [_cases(nodes) for nodes in nets]
    beliefs: dict[str, Floats] = {}
    layer: dict[str, tuple[Floats, list[str]]] = {}
    for same in zip(*nets, strict=True):
        node = same[0]
        if layer.keys() & node.parents:
            beliefs |= _layer(layer, beliefs)
            layer = {}
        given = (slice(None), *(0 if name in certain else slice(None) for name in node.parents))
        table = _joined([each.table[given] for each in same], counts)
        if parents := [parent for parent in node.parents if parent not in certain]:
            layer[node.name] = table, parents
        else:
            beliefs[node.name] = table
    last = (beliefs | _layer(layer, beliefs))[nets[0][-1].name]
    spans = pairwise(accumulate(counts, initial=0))
    return [last[a:b, : len(nodes[-1].values)] for (a, b), nodes in zip(spans, nets, strict=True)]


def _cases(nodes: Sequence[Node]) -> int:
    return max({len(node.table) for node in nodes} - {1}, default=1)


def _joined(tables: Sequence[Floats], counts: Sequence[int]) -> Floats:
    """Case after case. A value that one table lacks has probability 0 in it."""
    if len(tables) == 1 and len(tables[0]) == counts[0]:
        return np.ascontiguousarray(tables[0])
    shape = map(max, zip(*(table.shape[1:] for table in tables), strict=True))
    joined, first = np.zeros((sum(counts), *shape)), 0
    for table, count in zip(tables, counts, strict=True):
        joined[(slice(first, first + count), *map(slice, table.shape[1:]))] = table
        first += count
    return joined


def _layer(
    layer: dict[str, tuple[Floats, list[str]]], beliefs: dict[str, Floats]
) -> dict[str, Floats]:
    """Its nodes have equally many parents, so they are further cases of one family."""
    tables, parents = zip(*layer.values(), strict=True)
    counts = [len(table) for table in tables]
    priors = [_joined([beliefs[n] for n in names], counts) for names in zip(*parents, strict=True)]
    found = _child(_joined(tables, counts), priors)
    parts = found.reshape(len(layer), counts[0], found.shape[1])
    return {n: p[:, : t.shape[-1]] for n, p, t in zip(layer, parts, tables, strict=True)}


class _ByCase(torch.Tensor):
    """pomegranate repeats a table for each row of a query. This one has its rows already."""

    def repeat(self, *_: Any) -> torch.Tensor:
        return self.as_subclass(torch.Tensor)


@lru_cache(maxsize=64)
def _family(size: int, _thread: int) -> FactorGraph:
    """A graph to put a batch's tables in. Building one takes longer than a query."""
    factor = JointCategorical(torch.full([2] * size, 0.5**size))
    marginals = [Categorical([[0.5, 0.5]]) for _ in range(size)]
    edges = [(marginal, factor) for marginal in marginals]
    for part in (factor, *marginals):
        del part.probs
    return FactorGraph([factor], marginals, edges, max_iter=1, tol=np.inf)


def _child(table: Floats, priors: list[Floats]) -> Floats:
    flat = np.ones((len(table), table.shape[-1]))
    if not len(table):
        return flat
    graph = _family(len(priors) + 1, threading.get_ident())
    # A masked tensor would be read cell by cell, which takes longer than the inference.
    hidden = np.zeros((len(table), graph.d), bool)
    with torch.inference_mode():
        tables = [table, *(prior[None] for prior in (*priors, flat))]
        for part, values in zip([*graph.factors, *graph.marginals], tables, strict=True):
            part.probs = torch.from_numpy(values).as_subclass(_ByCase)
        unobserved = SimpleNamespace(shape=hidden.shape, _masked_mask=hidden.data)
        return graph.predict_proba(unobserved)[-1].numpy()
