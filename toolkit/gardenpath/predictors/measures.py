"""The columns that come from the support object, and how each adds up over a region."""

from collections.abc import Callable
from typing import Any

from gardenpath.predictors import competition, conflict, delta, information, ranking
from gardenpath.predictors.options import Options
from gardenpath.predictors.support import Support

ACROSS = "across"  # not an aggregate: compare the region's end with its start

MEASURES: dict[str, tuple[Callable[[Support, Options], Any], str]] = {
    "delta": (lambda s, _: delta.delta(s), ACROSS),
    "n_interpretations": (lambda s, _: delta.n_interpretations(s), ACROSS),
    "shift": (lambda s, _: information.shift(s), ACROSS),
    "kl": (lambda s, _: information.kl(s), ACROSS),
    "flip": (lambda s, _: ranking.flip(s), "max"),
    "difficulty": (
        lambda s, o: delta.difficulty(delta.delta(s), ranking.flip(s), o.w_flip),
        ACROSS,
    ),
    "conflict": (lambda s, _: conflict.conflict(s), "max"),
    "conflict_strength": (lambda s, _: conflict.conflict_strength(s), "max"),
    "preference": (lambda s, _: ranking.preference(s), "last"),
    "cycles": (lambda s, o: competition.cycles(s, o.weights, o.criterion), "sum"),
    "pruned": (lambda s, o: ranking.pruned(s, o.beam), "max"),
    "entropy": (lambda s, _: information.entropy(s), "last"),
    "p_preferred": (lambda s, _: ranking.p_preferred(s), "last"),
}
