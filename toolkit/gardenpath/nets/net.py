"""A pomegranate Bayes net with named nodes and values, for one case or many at once."""

import threading
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from pomegranate.bayesian_network import BayesianNetwork
from pomegranate.distributions import Categorical, ConditionalCategorical

from gardenpath.errors import InputError, choose

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Node:
    """`table[case, *parents' values, value]`. A table with one case serves them all."""

    name: str
    values: Sequence[str]
    table: Floats
    parents: Sequence[str] = ()


class Net(BayesianNetwork):
    """The net of one case. Its nodes come parents first, and `names` are its variables in order.

    pomegranate propagates beliefs, which is exact here: no net has a loop once its roots of one
    possible value are taken out.
    """

    def __init__(self, nodes: Sequence[Node], case: int = 0, sweeps: int | None = None) -> None:
        made = {node.name: _distribution(node, case) for node in nodes}
        edges = [(made[parent], made[node.name]) for node in nodes for parent in node.parents]
        sweeps = sweeps or 2 * len(nodes)
        super().__init__(list(made.values()), edges, max_iter=sweeps, tol=0, check_data=False)
        self.double()
        # The divergence between sweeps, which ends the loop, can round to below 0.
        self._factor_graph.tol = -np.inf
        self.names = list(made)
        self.values = {node.name: list(node.values) for node in nodes}
        self.arrows = [(parent, node.name) for node in nodes for parent in node.parents]

    def query(
        self, evidence: Mapping[str, str] | None = None, /, **more: str
    ) -> "pd.Series[float]":
        """The posterior of every value of every node, indexed by node and value."""
        data = torch.full((1, len(self.names)), -1)
        for name, value in {**(evidence or {}), **more}.items():
            values = self.values[choose(name, self.names, "node")]
            data[0, self.names.index(name)] = values.index(choose(value, values, f"{name}:"))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*MaskedTensor", UserWarning)
            found = torch.cat(self.predict_proba(torch.masked.MaskedTensor(data, data >= 0)), 1)
        if found.isnan().any():
            raise InputError("That evidence has probability 0 in this net. Leave some of it out.")
        index = [(name, value) for name in self.names for value in self.values[name]]
        labels = pd.MultiIndex.from_tuples(index, names=["node", "value"])
        return pd.Series(found[0].numpy(), labels, name="probability")

    def __repr__(self) -> str:
        return f"<Bayes net: {'; '.join(f'{a} → {b}' for a, b in self.arrows)}>"


def _distribution(node: Node, case: int) -> Any:
    table = torch.tensor(node.table[case if len(node.table) > 1 else 0], dtype=torch.float64)
    if node.parents:
        return ConditionalCategorical([table], check_data=False)
    return Categorical(table[None], check_data=False)


class _ByCase(torch.Tensor):
    """pomegranate repeats a table for each row of a query. This one has its rows already."""

    def repeat(self, *_: Any) -> torch.Tensor:
        return self.as_subclass(torch.Tensor)


@lru_cache(maxsize=64)
def _shell(shape: tuple[tuple[str, int, tuple[str, ...]], ...], _thread: int) -> Net:
    """A net to put a batch's tables in. Building one takes longer than a query."""
    sizes, depth, nodes = {name: size for name, size, _ in shape}, dict[str, int](), []
    for name, size, parents in shape:
        depth[name] = 1 + max((depth[parent] for parent in parents), default=0)
        even = np.full((1, *(sizes[parent] for parent in parents), size), 1 / size)
        nodes.append(Node(name, [""] * size, even, parents))
    return Net(nodes, sweeps=max(depth.values()))


def last_marginal(nodes: Sequence[Node]) -> Floats:
    """[case, value] of the last node, with all the others summed out, in one query."""
    cases = max(len(node.table) for node in nodes)
    if min(len(node.table) for node in nodes) == 0:
        return np.empty((0, len(nodes[-1].values)))
    shape = tuple((node.name, len(node.values), tuple(node.parents)) for node in nodes)
    net = _shell(shape, threading.get_ident())
    for node, factor in zip(nodes, net._factor_graph.factors, strict=True):
        tables = torch.from_numpy(node.table).expand(cases, *node.table.shape[1:])
        del factor.probs
        factor.probs = (tables if node.parents else tables[None]).as_subclass(_ByCase)
    # A masked tensor would be read cell by cell, which takes longer than the inference.
    hidden = np.broadcast_to(np.array(False, object), (cases, len(nodes)))
    return net.predict_proba(SimpleNamespace(shape=hidden.shape, _masked_mask=hidden))[-1].numpy()
