"""The generative role model of Padó, Keller & Crocker (2006).

P(sense) · P(function | sense) · P(role | sense, function) · P(filler | sense, function, role),
at the verb's best sense. It learns from role-annotated text and has seen no ratings.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import scipy  # which imports `optimize` on first use

from gardenpath.errors import InputError, choose
from gardenpath.files import NORMS, read_manifest
from gardenpath.semantics.words import noun_lemma, verb_lemma
from gardenpath.tables import read_model_table

SMOOTHING = ("good-turing", "nouns", "verbs")
# Whose counts a filler's probability is estimated from, and the smoothing steps that this takes.
ESTIMATES = {
    "word": set(),
    "noun class": {"nouns"},
    "verb class": {"verbs"},
    "both classes": {"nouns", "verbs"},
}
Sense = tuple[str, str]  # verb and frame


class GoodTuring:
    """Conditional distributions whose counts of 0 and 1 are re-estimated, if `smoothed`."""

    def __init__(self, counts: pd.Series, smoothed: bool) -> None:
        self.counts: dict[tuple, dict] = defaultdict(dict)
        for (*context, outcome), count in counts.items():
            self.counts[tuple(context)][outcome] = count
        sizes = Counter(counts.tolist())
        self.once = min(2 * (sizes[2] + 1) / (sizes[1] + 2), 0.9) if smoothed else 1.0
        self.outcomes = counts.index.get_level_values(-1).nunique() + 1
        self.smoothed = smoothed

    def p(self, context: tuple, outcome: str) -> float:
        seen = self.counts.get(context, {})
        singles = max(sum(count == 1 for count in seen.values()), 1)
        spare = singles * (1 - self.once)
        total = sum(self.once if count == 1 else count for count in seen.values()) + spare
        count = seen.get(outcome, 0)
        if count == 0:
            return spare / total / (self.outcomes - len(seen)) if self.smoothed else 0.0
        return (self.once if count == 1 else count) / total


@dataclass(frozen=True, eq=False)
class RoleModel:
    counts: pd.DataFrame  # verb, sense, function, role, noun, count; `general` names the role
    synsets: dict[str, list[str]]
    clusters: pd.DataFrame  # P(cluster | sense)
    smoothing: frozenset[str]
    weights: Sequence[float] = (1.0,) * len(ESTIMATES)
    _pooled: dict[str, dict[str, np.ndarray]] = field(default_factory=dict, repr=False)

    def _distribution(self, *columns: str) -> GoodTuring:
        counts = self.counts.groupby(["verb", "sense", *columns])["count"].sum()
        return GoodTuring(counts, "good-turing" in self.smoothing)

    @cached_property
    def _terms(self) -> list[GoodTuring]:
        chain = ("function", "role", "noun")
        return [self._distribution(*chain[:length]) for length in (1, 2, 3)]

    @cached_property
    def _senses(self) -> dict[str, dict[Sense, float]]:
        sizes = self.counts.groupby(["verb", "sense"])["count"].sum() / self.counts["count"].sum()
        senses: dict[str, dict[Sense, float]] = defaultdict(dict)
        for sense, p in sizes.to_dict().items():
            senses[sense[0]][sense] = p
        return dict(senses)

    @cached_property
    def _general(self) -> dict[tuple, str]:
        return self.counts.set_index(["verb", "sense", "role"])["general"].to_dict()

    @cached_property
    def _memberships(self) -> dict[Sense, np.ndarray]:
        return dict(zip(self.clusters.index, self.clusters.to_numpy(), strict=True))

    def _by_cluster(self, role: str) -> dict[str, np.ndarray]:
        """P(noun | cluster, role)."""
        if role not in self._pooled:
            rows = self.counts[self.counts["role"] == role]
            shares = self.clusters.reindex(pd.MultiIndex.from_frame(rows[["verb", "sense"]]))
            weighted = pd.DataFrame(shares.to_numpy() * rows[["count"]].to_numpy(), rows["noun"])
            table = weighted.groupby(level=0).sum() / (weighted.sum() + 1e-9)
            self._pooled[role] = dict(zip(table.index, table.to_numpy(), strict=True))
        return self._pooled[role]

    @cached_property
    def _members(self) -> dict[str, list[str]]:
        members = defaultdict(list)
        for noun, synsets in self.synsets.items():
            for synset in synsets:
                members[synset].append(noun)
        return members

    def _synonyms(self, noun: str) -> dict[str, float]:
        """P(noun | other), through the synsets that they share."""
        shares: dict[str, float] = defaultdict(float)
        for synset in self.synsets.get(noun, ()):
            for other in self._members[synset]:
                shares[other] += 1 / len(self.synsets[other]) / len(self._members[synset])
        return shares or {noun: 1.0}

    def estimates(self, sense: Sense, function: str, role: str, noun: str) -> list[float]:
        """P(noun | sense, function, role) in each of the ways in ESTIMATES."""
        context, fillers = (*sense, function, role), self._terms[2]
        pooled, membership = self._by_cluster(role), self._memberships[sense]
        sets = ({noun: 1.0}, self._synonyms(noun))
        return [
            *(sum(w * fillers.p(context, n) for n, w in nouns.items()) for nouns in sets),
            *(
                sum(w * pooled[n] @ membership for n, w in nouns.items() if n in pooled)
                for nouns in sets
            ),
        ]

    def _filler(self, sense: Sense, function: str, role: str, noun: str) -> float:
        """The estimates that the smoothing steps allow, interpolated."""
        allowed = [steps <= self.smoothing for steps in ESTIMATES.values()]
        weights = np.where(allowed, self.weights, 0)
        return float(np.average(self.estimates(sense, function, role, noun), weights=weights))

    def joint(self, sense: Sense, role: str, noun: str, function: str | None = None) -> float:
        """Summed over the sense's functions, unless one is given."""
        functions, roles, _ = self._terms
        return self._senses[sense[0]][sense] * sum(
            functions.p(sense, f) * roles.p((*sense, f), role) * self._filler(sense, f, role, noun)
            for f in ([function] if function else functions.counts[sense])
            if function or role in roles.counts[(*sense, f)]
        )

    def _roles(self, sense: Sense) -> list[str]:
        functions, roles, _ = self._terms
        return sorted({role for f in functions.counts[sense] for role in roles.counts[(*sense, f)]})

    def plausibility(self, verb: str, noun: str, role: str) -> float:
        """For an agent, patient or recipient. NaN where the model has nothing to say."""
        values = [
            self.joint(sense, name, noun_lemma(noun))
            for sense in self._senses.get(verb_lemma(verb), ())
            for name in self._roles(sense)
            if role in self._general[(*sense, name)].split()
        ]
        return max(values, default=0) or np.nan

    def assign(self, verb: str, arguments: Sequence[tuple[str, str | None]]) -> pd.DataFrame:
        """The best sense and role set for (noun, function) pairs, with no role used twice."""
        best = (-np.inf, pd.DataFrame())
        for sense in self._senses.get(verb_lemma(verb), ()):
            if len(roles := self._roles(sense)) < len(arguments):
                continue
            p = np.array(
                [[self.joint(sense, r, noun_lemma(n), f) for r in roles] for n, f in arguments]
            )
            rows, chosen = scipy.optimize.linear_sum_assignment(np.log(p + 1e-300), maximize=True)
            if (score := np.log(p[rows, chosen] + 1e-300).sum()) > best[0]:
                table = pd.DataFrame(arguments, columns=["noun", "function"])
                best = (
                    score,
                    table.assign(sense=sense[1], role=np.array(roles)[chosen], p=p[rows, chosen]),
                )
        if best[1].empty:
            raise InputError(
                f"The role model has no sense of '{verb}' with {len(arguments)} roles."
            )
        return best[1]


def load_roles(
    folder: str | Path | None = None, smoothing: Collection[str] = SMOOTHING
) -> RoleModel:
    """The model trained on FrameNet 1.7, or one from `gardenpath train roles`.

    >>> list(load_roles().assign("fire", [("employer", "subject")]))
    ['noun', 'function', 'sense', 'role', 'p']
    """
    steps = frozenset(choose(step, SMOOTHING, "smoothing step") for step in smoothing)
    return _bundled(steps) if folder is None else _load(Path(folder), steps)


def _load(folder: Path, smoothing: frozenset[str]) -> RoleModel:
    weights = read_manifest(folder, "roles").get("weights", RoleModel.weights)
    counts, synsets, clusters = (
        read_model_table(
            folder / f"{name}.tsv.gz", text=("verb", "sense", "role", "noun", "synsets")
        )
        for name in ("counts", "synsets", "clusters")
    )
    return role_model(counts, synsets, clusters, smoothing, weights)


def role_model(
    counts: pd.DataFrame,
    synsets: pd.DataFrame,
    clusters: pd.DataFrame,
    smoothing: Collection[str] = SMOOTHING,
    weights: Sequence[float] = RoleModel.weights,
) -> RoleModel:
    """From the three tables that training writes."""
    classes = dict(zip(synsets["noun"].tolist(), map(str.split, synsets["synsets"]), strict=True))
    memberships = clusters.set_index(["verb", "sense"])
    return RoleModel(counts, classes, memberships, frozenset(smoothing), weights)


@cache
def _bundled(smoothing: frozenset[str]) -> RoleModel:
    return _load(NORMS / "roles", smoothing)
