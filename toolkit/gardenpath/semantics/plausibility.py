"""How plausible a noun is in a role of a verb, on the scale of a 1–7 rating ÷ 7."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gardenpath.errors import InputError
from gardenpath.files import NORMS
from gardenpath.semantics.modifiers import ROLE_PREPOSITIONS, bundled_modifiers, rows_of
from gardenpath.semantics.norms import (
    ROLE_NAMES,
    ROLES,
    TOP_RATING,
    Norms,
    named,
    read_norms,
    words,
)
from gardenpath.semantics.roles import SMOOTHING, load_roles
from gardenpath.semantics.words import (
    WORD_LISTS,
    Vocabulary,
    bundled_vocabulary,
    noun_lemma,
    open_arrays,
    verb_lemma,
)
from gardenpath.tables import Source, plain, read_table, with_columns

SOURCES = ("", "model", "back-off", "norm")
MODEL, BACK_OFF, NORM = 1, 2, 3
MODIFIER_NAMES = {role: role for role in ROLE_PREPOSITIONS}


@dataclass(frozen=True)
class Plausibility:
    vocabulary: Vocabulary
    tables: dict[str, NDArray[Any]]

    def ratings(
        self, verb: NDArray[np.int64], noun: NDArray[np.int64], role: NDArray[np.int64]
    ) -> NDArray[np.float64]:
        t = self.tables
        verb, noun = verb % len(t["verb_bias"]), noun % len(t["noun_bias"])
        side = verb * len(ROLES) + role
        # Whole numbers, so that no value depends on the order of a sum or the size of a batch.
        product = np.einsum(
            "ij,ij->i", t["verb_vectors"][side], t["noun_vectors"][noun], dtype=np.int32
        )
        rating = product * t["verb_scale"][side] * t["noun_scale"][noun]
        rating += t["verb_bias"][verb, role] + t["noun_bias"][noun, role]
        keys = side * len(t["noun_bias"]) + noun
        at = np.searchsorted(t["pairs"][:-1], keys)
        return (rating + t["pair_bonus"][at] * (t["pairs"][at] == keys)).clip(1, TOP_RATING)

    def fits(
        self, verbs: Any, nouns: Any, roles: NDArray[np.int64], norms: Norms
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """The value of each triple, and its place in SOURCES."""
        found = []
        for column, find in ((verbs, self.vocabulary.verb), (nouns, self.vocabulary.noun)):
            codes, distinct = pd.factorize(column)
            found.append(
                np.array([find(w) for w in distinct.tolist()], np.int64).reshape(-1, 2)[codes]
            )
        return self.looked_up(verbs, nouns, roles, np.hstack(found), norms)

    def looked_up(
        self,
        verbs: Any,
        nouns: Any,
        roles: NDArray[np.int64],
        rows: NDArray[np.int64],
        norms: Norms,
    ) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """As `fits`, given what the vocabulary says of each verb and then of each noun."""
        values = self.ratings(rows[:, 0], rows[:, 2], roles) / TOP_RATING
        sources = np.where(rows[:, 1] | rows[:, 3], BACK_OFF, MODEL)
        if norms.fits:
            keys = zip(
                map(verb_lemma, verbs),
                map(noun_lemma, nouns),
                (ROLES[r] for r in roles),
                strict=True,
            )
            given = np.array([norms.fits.get(key, np.nan) for key in keys])
            return np.where(np.isnan(given), values, given), np.where(
                np.isnan(given), sources, NORM
            )
        return values, sources


@cache
def bundled_plausibility() -> Plausibility:
    with open_arrays(NORMS / "plausibility", "plausibility") as arrays:
        tables = {name: arrays[name] for name in arrays if name not in WORD_LISTS}
    pairs = np.cumsum(tables["pair_steps"], dtype=np.int64)
    return Plausibility(bundled_vocabulary(), {**tables, "pairs": pairs})


def _default_fits(
    verbs: pd.Series, nouns: pd.Series, roles: pd.Series, norms: Norms
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    values, sources = np.empty(len(roles)), np.empty(len(roles), np.int64)
    numbered = pd.Index(ROLES).get_indexer(pd.Index(roles)).astype(np.int64)
    at = numbered >= 0
    values[at], sources[at] = bundled_plausibility().fits(verbs[at], nouns[at], numbered[at], norms)
    vocabulary = bundled_vocabulary()
    for role in roles[~at].unique():
        at = (roles == role).to_numpy()
        fits = bundled_modifiers().role_fit(verbs[at], nouns[at], role)
        backed_off = rows_of(verbs[at], lambda verb: vocabulary.verb(verb)[1]) | rows_of(
            nouns[at], lambda noun: vocabulary.noun(noun)[1]
        )
        values[at] = (1 + (TOP_RATING - 1) * fits) / TOP_RATING
        sources[at] = np.where(backed_off, BACK_OFF, MODEL)
    return values, sources


def plausibility(
    triples: Source,
    norms: Source | None = None,
    model: str | Path | None = None,
    smoothing: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Add `plausibility` and `plausibility_source` to a table of `verb`, `noun` and `role`.

    A role is agent, patient or recipient, or under the default model instrument or location.

    `model="pkc"`, or a folder from `gardenpath train roles`, gives the joint probability of Padó,
    Keller & Crocker's model instead, with the `smoothing` steps named. It is missing where that
    model has no coverage.

    >>> triples = pd.DataFrame({"verb": "eat", "noun": ["soup", "brick"], "role": "patient"})
    >>> plausibility(triples)["plausibility"].is_monotonic_decreasing
    True
    """
    table = read_table(triples, ["verb", "noun", "role"], ["plausibility"])
    verbs, nouns, roles = (
        words(table, "verb"),
        words(table, "noun"),
        named(table, "role", ROLE_NAMES | (MODIFIER_NAMES if model is None else {})),
    )
    if model is None and smoothing is not None or model is not None and norms is not None:
        raise InputError(
            "Norms go with the default model only, and smoothing with a role model only."
        )
    if model is None:
        values, sources = _default_fits(verbs, nouns, roles, read_norms(norms))
    else:
        chosen = load_roles(
            None if model == "pkc" else model, SMOOTHING if smoothing is None else smoothing
        )
        values = np.array(list(map(chosen.plausibility, verbs, nouns, roles)))
        sources = np.where(np.isnan(values), 0, MODEL)
    return plain(
        with_columns(
            table, {"plausibility": values, "plausibility_source": np.array(SOURCES)[sources]}
        )
    )
