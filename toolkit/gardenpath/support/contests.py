"""Every open choice at every word: its sources, its posterior and its history."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gardenpath.errors import InputError, choose
from gardenpath.support.claims import Claims
from gardenpath.syntax.choices import Choices, shares
from gardenpath.syntax.links import Floats, Ints

TIE = 1e-9


@dataclass(frozen=True)
class Contests:
    """In the rows of `choices`. Without `claims`, the interpretations are the user's own, and
    any change in the preferred one is a flip, as N&J's eq. 63 has it."""

    choices: Choices
    labels: tuple[str, ...]  # of the readings
    verb: NDArray[np.bool_]  # by option
    sources: dict[str, Floats]
    posterior: Floats
    prior: Floats  # the posterior without concord: where the next modifier was expected to go
    claims: Claims | None

    @cached_property
    def history(self) -> tuple[Ints, Floats]:
        """Each row's preferred option, and how near each has come to dropping out."""
        standing = self.posterior / self.posterior.max(axis=1, keepdims=True)
        preferred = (standing > 1 - TIE).argmax(axis=1)
        lowest = self.prior / self.prior.max(axis=1, keepdims=True)
        lowest[(self.prior == self.posterior).all(axis=1)] = 1
        for rows in self.choices.rounds:
            earlier = self.choices.inherited[rows]
            kept = (earlier == preferred[rows - 1, None]) & (standing[rows] > 1 - TIE)
            preferred[rows] = np.where(kept.any(axis=1), kept.argmax(axis=1), preferred[rows])
            so_far = np.minimum(lowest[rows - 1], standing[rows - 1])
            lowest[rows] = so_far[np.arange(len(rows))[:, None], earlier]
        return preferred, lowest

    def movement(self, first: Ints, last: Ints) -> tuple[Floats, Floats]:
        """The posterior before the row `first` and at the row `last`, over the same options."""
        before, now = self.posterior[first - 1], self.posterior[last]
        cells = np.arange(len(last))[:, None] * now.shape[1] + self.choices.inherited[first]
        after: Any = np.bincount(cells.ravel(), now.ravel(), now.size).reshape(now.shape)
        new = np.flatnonzero(~self.choices.continued[first])
        before[new], after[new] = self.prior[last[new]], now[new]
        # A new choice only refines the one interpretation that there was of it.
        new = new[(before[new] == after[new]).all(axis=1)]
        before[new] = after[new] = np.eye(now.shape[1])[0]
        return before, after

    @cached_property
    def steps(self) -> tuple[Floats, Floats]:
        """The movement at each row by itself."""
        rows = np.arange(len(self.posterior))
        return self.movement(rows, rows)

    @cached_property
    def flipped(self) -> NDArray[np.bool_]:
        if self.claims:
            return self.claims.retracted(self.choices, self.posterior, self.prior)
        preferred, rows = self.history[0], np.arange(len(self.posterior))
        earlier = self.choices.inherited[rows, preferred]
        return self.choices.continued & (earlier != preferred[rows - 1])


def weigh(
    sources: dict[str, Floats], weights: Mapping[str, float], place: Callable[[int], str]
) -> Floats:
    """N&J eq. 50. `place` names a row in a message."""
    from gardenpath.nets.interpretation import combined_support  # torch is slow to import

    for name in weights:
        choose(name, sources, "source")
    posterior = shares(combined_support(sources, weights))
    if len(empty := np.flatnonzero(~posterior.any(axis=1))):
        alive = sources["syntax"][empty[0]] > 0
        silent = [name for name, s in sources.items() if not s[empty[0], alive].any()]
        culprit = f"the source '{silent[0]}' rules" if silent else "the sources together rule"
        raise InputError(
            f"{place(empty[0])}: {culprit} out every interpretation. "
            "Give at least one of them a support above 0."
        )
    return posterior


def without(posterior: Floats, source: Floats, weight: float) -> Floats:
    """The posterior before a source spoke that rules nothing out altogether."""
    prior, rows = posterior.copy(), (source < 1).any(axis=1)
    prior[rows] = shares(posterior[rows] / source[rows] ** weight)
    return prior
