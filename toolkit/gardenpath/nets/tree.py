"""A parse tree as a Bayes net (N&J's Appendix A)."""

from collections.abc import Callable

import numpy as np
from nltk import Tree

from gardenpath.nets.batch import Node
from gardenpath.nets.net import Net


def tree_net(tree: Tree, probability: Callable[[Tree], float]) -> Net:
    """A node's value is the rule that expands it: the tree's own, or else `other`.

    `probability` gives that of a subtree's top rule. With every node's rule observed, the joint
    probability is the tree's.
    """
    nodes: list[Node] = []

    def add(subtree: Tree, parents: list[str]) -> None:
        same = sum(node.name.partition(" ")[0] == subtree.label() for node in nodes)
        name = f"{subtree.label()} {same + 1}" if same else subtree.label()
        children = " ".join(c.label() if isinstance(c, Tree) else c for c in subtree)
        p = probability(subtree)
        table = [[p, 1 - p], [0, 1]] if parents else [p, 1 - p]
        nodes.append(Node(name, [children, "other"], np.array([table], float), parents))
        for child in subtree:
            if isinstance(child, Tree):
                add(child, [name])

    add(tree, [])
    return Net(nodes)
