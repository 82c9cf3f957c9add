"""What words say about where a prepositional phrase attaches, in nats."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gardenpath.english.tokens import bare
from gardenpath.files import NORMS
from gardenpath.semantics.words import (
    Vocabulary,
    bundled_vocabulary,
    listed_words,
    noun_lemma,
    open_arrays,
)

CLASSES = ("<first name>", "<name>", "<year>", "<number>")
ROLE_PREPOSITIONS = {"instrument": ("with",), "location": ("in", "at", "on")}
STEP = 1 / 8  # preferences are stored as whole numbers of these


@dataclass(frozen=True)
class Rows:
    """Nouns, then pronouns, common names and CLASSES, then verbs. An unknown word has row -1."""

    vocabulary: Vocabulary
    extras: dict[str, int]
    prepositions: dict[str, int]

    @classmethod
    def of(cls, extras: list[str], prepositions: list[str]) -> "Rows":
        vocabulary = bundled_vocabulary()
        return cls(
            vocabulary,
            {word: at for at, word in enumerate(extras, len(vocabulary.nouns))},
            {word: at for at, word in enumerate(prepositions)},
        )

    @property
    def first_verb(self) -> int:
        return len(self.vocabulary.nouns) + len(self.extras)

    def verb(self, word: str) -> int:
        row = self.vocabulary.verb(word)[0]
        return row if row < 0 else self.first_verb + row

    def noun(self, word: str) -> int:
        form = bare(word).removesuffix("'s")
        keys = [form]
        if re.fullmatch(r"\d[\d.,:]*s?", form):
            keys.append("<year>" if re.fullmatch(r"(1\d|20)\d\ds?", form) else "<number>")
        elif next((letter.isupper() for letter in word if letter.isalpha()), False):
            keys.append(form.title())
            if form.title() in self.vocabulary.names:
                keys.append("<first name>")
            elif noun_lemma(form) not in self.vocabulary.nouns:
                keys.append("<name>")
        key = next((key for key in keys if key in self.extras), None)
        return self.extras[key] if key else self.vocabulary.noun(form)[0]

    def preposition(self, word: str) -> int:
        return self.prepositions.get(bare(word), -1)


def rows_of(words: ArrayLike, find: Callable[[str], int]) -> NDArray[np.int64]:
    """Each distinct word is looked up once. A missing value has row -1."""
    listed = np.asarray(words, object).tolist()
    rows = {word: find(word) if isinstance(word, str) else -1 for word in set(listed)}
    return np.array([*map(rows.get, listed)], np.int64)


@dataclass(frozen=True)
class Modifiers:
    """Each method takes arrays of one length. An unknown word gives 0."""

    rows: Rows
    tables: dict[str, NDArray[Any]] = field(repr=False)

    def _heads(self, heads: ArrayLike, head_is_verb: ArrayLike) -> NDArray[np.int64]:
        heads = np.asarray(heads, object)
        is_verb = np.broadcast_to(np.asarray(head_is_verb, bool), heads.shape)
        found = np.empty(len(heads), np.int64)
        found[is_verb] = rows_of(heads[is_verb], self.rows.verb)
        found[~is_verb] = rows_of(heads[~is_verb], self.rows.noun)
        return found

    def preference(
        self, heads: ArrayLike, head_is_verb: ArrayLike, prepositions: ArrayLike
    ) -> NDArray[np.float64]:
        """log P(the preposition modifies it | head) − log P(the same | any verb, or any noun).

        A verb's value also holds how far the preposition favours verbs over nouns in general,
        except for "of" and "by", which the grammar itself tells from the others.
        """
        head = self._heads(heads, head_is_verb)
        preposition = rows_of(prepositions, self.rows.preposition)
        known = (head >= 0) & (preposition >= 0)
        return np.where(known, STEP * self.tables["preferences"][head, preposition], 0.0)

    def fit(
        self, heads: ArrayLike, head_is_verb: ArrayLike, prepositions: ArrayLike, nouns: ArrayLike
    ) -> NDArray[np.float64]:
        """log P(noun | head, preposition) − log P(noun | preposition)."""
        head, noun = self._heads(heads, head_is_verb), rows_of(nouns, self.rows.noun)
        preposition = rows_of(prepositions, self.rows.preposition)
        known = (head >= 0) & (preposition >= 0) & (noun >= 0)
        relation = np.where(known, 2 * preposition + (head >= self.rows.first_verb), -1)
        vectors, scales, fits = self.tables["vectors"], self.tables["scales"], np.zeros(len(head))
        for chosen in np.unique(relation[known]):
            at = np.flatnonzero(relation == chosen)
            # Whole numbers add exactly, so no value depends on the size of the batch.
            expected = vectors[head[at]] @ self.tables["relations"][chosen].astype(float)
            product = (expected * vectors[noun[at]]).sum(axis=1)
            fits[at] = product * self.tables["relation_scales"][chosen]
        return fits * scales[head] * scales[noun]

    def role_fit(self, verbs: ArrayLike, nouns: ArrayLike, role: str) -> NDArray[np.float64]:
        """From 0 to 1: that the noun can fill the role at all, and that it suits this verb."""
        noun = rows_of(nouns, self.rows.noun)
        fits = [
            self.fit(verbs, True, np.full(len(noun), preposition), nouns)
            for preposition in ROLE_PREPOSITIONS[role]
        ]
        can_fill = np.where(noun >= 0, self.tables[role][noun] / 100, 0.5)
        return can_fill / (1 + np.exp(-sum(fits) / len(fits)))


def load_modifiers(folder: Path) -> Modifiers:
    with open_arrays(folder, "modifiers") as arrays:
        tables = dict(arrays)
    lists = (listed_words(tables.pop(name)) for name in ("extras", "prepositions"))
    return Modifiers(Rows.of(*lists), tables)


@cache
def bundled_modifiers() -> Modifiers:
    return load_modifiers(NORMS / "modifiers")
