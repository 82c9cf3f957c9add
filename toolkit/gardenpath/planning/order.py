"""Random orders with a limit on runs."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T", bound=Hashable)


def shortest_run(count: int, others: int) -> int:
    """The lowest limit that `count` trials can keep, when `others` stand between them."""
    return -(-count // (others + 1))


def shuffled(labels: Sequence[T], limits: Mapping[T, int], rng: np.random.Generator) -> list[T]:
    """No label comes more often in a row than its limit, which must be one that it can keep.

    Each is drawn in proportion to how many are left, among those that leave a way to finish, so
    there is no starting over.
    """
    left, order, run = Counter(labels), list[T](), 0

    def leaves_a_way(label: T) -> bool:
        length = run + 1 if order and order[-1] == label else 1
        rest = left - Counter([label])
        return length <= limits.get(label, length) and all(
            rest[name] + (length if name == label else 0) <= limit * (rest.total() - rest[name] + 1)
            for name, limit in limits.items()
        )

    while left:
        allowed = list(filter(leaves_a_way, left))
        counts = np.array([left[label] for label in allowed])
        label = allowed[rng.choice(len(allowed), p=counts / counts.sum())]
        run = run + 1 if order and order[-1] == label else 1
        order.append(label)
        left -= Counter([label])
    return order


def interleaved(count: int, fillers: int, limit: int, rng: np.random.Generator) -> np.ndarray:
    """Which trials are experimental. Each gap between fillers has `limit` places to draw from, so
    that neither end of the list gets more."""
    gaps = np.sort(rng.choice((fillers + 1) * limit, count, replace=False) // limit)
    experimental = np.zeros(count + fillers, bool)
    experimental[gaps + np.arange(count)] = True
    return experimental
