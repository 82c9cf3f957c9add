"""The support object: what each source says of each interpretation, before and after a word."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gardenpath.errors import InputError, choose
from gardenpath.nets.interpretation import combined_support
from gardenpath.syntax.interpretations import Interpretations

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
TIE = 1e-9
NOTICED = 0.05  # bits of change that draw the focus from the newest verb to an older word


def shares(weights: Floats) -> Floats:
    totals = weights.sum(axis=-1, keepdims=True)
    return np.divide(weights, totals, out=np.zeros_like(weights), where=totals > 0)


def divergence(after: Floats, before: Floats) -> Floats:
    ratio = np.maximum(after, 1e-300) / np.maximum(before, 1e-12)
    return (after * np.log2(ratio)).sum(axis=1).clip(min=0)


@dataclass(frozen=True)
class Contests:
    """Every open pivot at every word, in the rows of `Interpretations`."""

    rows: Interpretations
    labels: tuple[str, ...]
    verb: NDArray[np.bool_]  # by interpretation
    sources: dict[str, Floats]
    posterior: Floats

    @cached_property
    def continued(self) -> NDArray[np.bool_]:
        """Whether the row before is the same pivot's, one word earlier."""
        pivot = self.rows.pivot
        return np.append(False, (pivot[1:] == pivot[:-1]) & (pivot[1:] >= 0))

    def inherited(self, row: Ints) -> Ints:
        """For each interpretation, the one in this earlier row that it is or refines."""
        same = np.arange(len(self.labels))
        return np.where(self.rows.fresh[row, None], self.rows.parent, same)

    @cached_property
    def history(self) -> tuple[Ints, Floats]:
        """Each row's preferred interpretation, and how near each has come to dropping out."""
        standing = self.posterior / self.posterior.max(axis=1, keepdims=True)
        preferred, lowest = (standing > 1 - TIE).argmax(axis=1), np.ones_like(standing)
        now = np.flatnonzero(self.continued & ~np.roll(self.continued, 1))
        while len(now):
            earlier = self.inherited(now - 1)
            kept = (earlier == preferred[now - 1, None]) & (standing[now] > 1 - TIE)
            preferred[now] = np.where(kept.any(axis=1), kept.argmax(axis=1), preferred[now])
            lowest[now] = np.take_along_axis(
                np.minimum(lowest[now - 1], standing[now - 1]), earlier, 1
            )
            now = now[np.append(self.continued, False)[now + 1]] + 1
        return preferred, lowest


def weigh(
    rows: Interpretations,
    labels: tuple[str, ...],
    verb: NDArray[np.bool_],
    sources: dict[str, Floats],
    weights: Mapping[str, float],
    place: Callable[[int], str],
) -> Contests:
    """N&J eq. 50. `place` names a word in a message."""
    for name in weights:
        choose(name, sources, "source")
    posterior = shares(combined_support(sources, weights))
    if len(empty := np.flatnonzero(~posterior.any(axis=1))):
        alive = rows.syntax[empty[0]] > 0
        silent = [name for name, s in sources.items() if not s[empty[0], alive].any()]
        culprit = f"the source '{silent[0]}' rules" if silent else "the sources together rule"
        raise InputError(
            f"{place(rows.word[empty[0]])}: {culprit} out every interpretation. "
            "Give at least one of them a support above 0."
        )
    return Contests(rows, labels, verb, sources, posterior)


@dataclass(frozen=True)
class Support:
    """One row for each word or region, and one column for each interpretation in `labels`.

    A row describes the pivot in focus: one that flips, else the one whose posterior moves most,
    else the newest verb.
    """

    labels: tuple[str, ...]
    row: Ints  # in the contests
    sources: dict[str, Floats]
    posterior: Floats
    preferred: Ints
    before: Floats  # the posterior before this word
    after: Floats  # the posterior now, over the same interpretations as `before`
    syntax_before: Floats
    demoted: NDArray[np.bool_]  # the preferred one is not, and does not refine, the earlier one
    lowest: Floats  # each one's lowest earlier posterior, as a share of the best at that time


def focus(contests: Contests, unit: Ints) -> Support:
    """`unit` numbers each word's region, or the words themselves."""
    pivot, units = contests.rows.pivot, unit[contests.rows.word]
    first = np.flatnonzero(~contests.continued | (units != np.roll(units, 1)))
    last = np.append(first[1:], len(pivot)) - 1
    known, start = contests.continued[first], first - 1
    preferred, lowest = contests.history

    # A new pivot only refines the one interpretation that there was of it.
    certain = np.eye(len(contests.labels))[0]
    now, earlier = contests.posterior[last], contests.inherited(start)
    merged = now @ np.eye(len(certain))[contests.rows.parent]
    before = np.where(known[:, None], contests.posterior[start], certain)
    after = np.where(
        known[:, None], np.where(contests.rows.fresh[start, None], merged, now), certain
    )
    demoted = known & (earlier[np.arange(len(last)), preferred[last]] != preferred[start])

    moved = divergence(after, before).round(9)
    keys = (last, contests.verb[preferred[last]], moved * (moved > NOTICED), demoted, units[last])
    order = np.lexsort(keys)
    at = order[np.append(np.diff(units[last][order]) != 0, True)]
    row = last[at]
    syntax_before = contests.rows.syntax[start[at]] * known[at, None]
    sources = {name: source[row] for name, source in contests.sources.items()}
    return Support(
        contests.labels,
        row,
        sources,
        now[at],
        preferred[row],
        before[at],
        after[at],
        syntax_before,
        demoted[at],
        lowest[row],
    )
