"""The interpretation net (N&J Fig. 15): an interpretation is the NOISY-AND of its sources."""

from collections.abc import Mapping

import numpy as np

from gardenpath.nets.net import Floats, Node, last_marginal

TRUTH = ("false", "true")


def interpretation_nodes(supports: Mapping[str, Floats]) -> list[Node]:
    """Each source holds with its support for the case. Eq. 46, with every p_s = 1."""
    sources = [Node(name, TRUTH, np.column_stack([1 - p, p])) for name, p in supports.items()]
    holds = np.zeros((1, *[2] * len(sources)))
    holds[(0, *[1] * len(sources))] = 1
    return [*sources, Node("Interpretation", TRUTH, np.stack([1 - holds, holds], -1), [*supports])]


def weighted(support: Floats, weight: float, options: np.ndarray) -> Floats:
    """As a share of the best option's. A weight is an exponent: eq. 47's factor would cancel."""
    top = support.max(axis=1, keepdims=True, where=options, initial=0)
    relative = np.divide(support, top, out=np.zeros(support.shape), where=options & (top > 0))
    return relative if weight == 1 else np.power(relative, weight, out=relative, where=options)


def combined_support(sources: Mapping[str, Floats], weights: Mapping[str, float]) -> Floats:
    """Eq. 48, for sources by rows and interpretations. Eq. 50 is this normalised by row."""
    # What syntax rules out does not exist, whatever the weights.
    options = sources["syntax"] > 0
    held = {name: weighted(s, weights.get(name, 1), options) for name, s in sources.items()}
    # A source that says the same of all a row's options would cancel, and is left out of its net.
    speaks = np.column_stack([((s < 1) & options).any(axis=1) for s in held.values()])
    kind = speaks @ (1 << np.arange(len(held)))
    support = options.astype(float)
    for one in np.unique(kind[kind > 0]):
        cases = np.nonzero(options & (kind == one)[:, None])
        parents = {name: s[cases] for at, (name, s) in enumerate(held.items()) if one >> at & 1}
        if len(parents) == 1:
            (support[cases],) = parents.values()
        else:
            support[cases] = last_marginal(interpretation_nodes(parents))[:, 1]
    return support
