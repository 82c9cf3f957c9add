"""A pomegranate Bayes net with named nodes and values, for one case."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
from pomegranate.bayesian_network import BayesianNetwork
from pomegranate.distributions import Categorical, ConditionalCategorical

from gardenpath.errors import InputError, choose
from gardenpath.nets.batch import Node


class Net(BayesianNetwork):
    """The net of one case. Its nodes come parents first, and `names` are its variables in order.

    pomegranate propagates beliefs, which is exact here: no net has a loop once its roots of one
    possible value are taken out.
    """

    def __init__(self, nodes: Sequence[Node], case: int = 0) -> None:
        made = {node.name: _distribution(node, case) for node in nodes}
        edges = [(made[parent], made[node.name]) for node in nodes for parent in node.parents]
        sweeps = 2 * len(nodes)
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
