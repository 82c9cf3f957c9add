"""One Bayes net for a whole batch of cases.

A root node ranges over the cases. Each condition is a child of the root that is true with that
case's probability, and a last node is the AND of the conditions. With the AND observed true, the
root's posterior is proportional to each case's P(all conditions). The observation forces every
condition, so belief propagation is exact although the net has loops, and its cost is linear.
"""

import warnings

import numpy as np
from numpy.typing import NDArray

SWEEPS = 2  # from the AND to the conditions to the root


def probability_of_all(conditions: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each row of probabilities, the probability that all its conditions hold."""
    import torch
    from pomegranate.bayesian_network import BayesianNetwork
    from pomegranate.distributions import Categorical, ConditionalCategorical

    if not len(conditions):
        return np.empty(0)
    k = conditions.shape[1]
    # A first case that is certain turns the posterior's proportions back into probabilities.
    true = torch.from_numpy(np.vstack([np.ones(k), conditions]))
    case = Categorical(
        torch.full((1, len(true)), 1 / len(true), dtype=torch.float64), check_data=False
    )
    nodes = [ConditionalCategorical([torch.stack([1 - p, p], 1)], check_data=False) for p in true.T]
    table = torch.zeros((2,) * (k + 1), dtype=torch.float64)
    table[..., 0] = 1
    table[(1,) * k] = torch.tensor([0.0, 1.0])
    every = ConditionalCategorical([table], check_data=False)
    edges = [(case, node) for node in nodes] + [(node, every) for node in nodes]
    net = BayesianNetwork([case, *nodes, every], edges, max_iter=SWEEPS, tol=0).double()
    observed = torch.tensor([[False] * (k + 1) + [True]])
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*MaskedTensor", UserWarning)
        posterior = net.predict_proba(torch.masked.MaskedTensor(observed.int(), observed))[0][0]
    return (posterior[1:] / posterior[0]).numpy()
