"""From a word as written to its lemma, and to its row in the semantic tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.lib.npyio import NpzFile

from gardenpath.english.tokens import bare
from gardenpath.files import NORMS, read_manifest
from gardenpath.tables import read_model_table

WORD_LISTS = ("verbs", "nouns", "names")
_STAND_INS = {
    word: noun
    for noun, pronouns in {
        "man": "he him himself",
        "woman": "she her herself",
        "person": "i me you myself yourself who whom someone somebody anyone anybody nobody",
        "people": "we us they them ourselves themselves everyone everybody",
        "thing": "it itself this that what which something anything everything nothing",
    }.items()
    for word in pronouns.split()
}


def is_pronoun(word: str) -> bool:
    return word.lower() in _STAND_INS


@cache
def _lemmas() -> dict[str, dict[str, str]]:
    """Inflected forms and British spellings, by part of speech."""
    table = read_model_table(NORMS / "lexicon" / "lemmas.tsv.gz")
    return {
        str(pos): dict(zip(rows["form"].tolist(), rows["lemma"].tolist(), strict=True))
        for pos, rows in table.groupby("pos")
    }


@lru_cache(maxsize=1 << 16)
def verb_lemma(word: str) -> str:
    """Of a phrasal verb, the first word's."""
    form = bare(word).removeprefix("to ").partition(" ")[0]
    return _lemmas()["verb"].get(form, form)


@lru_cache(maxsize=1 << 17)
def noun_lemma(word: str) -> str:
    """Of a phrase, the last word's."""
    form = bare(word).removesuffix("'s").rpartition(" ")[2]
    return _lemmas()["noun"].get(form, form)


@dataclass(frozen=True)
class Vocabulary:
    """Finds a word's row, and whether that took a back-off. Row -1 is the average word."""

    verbs: dict[str, int]
    nouns: dict[str, int]
    names: frozenset[str]

    @classmethod
    def of(cls, verbs: list[str], nouns: list[str], names: Sequence[str] = ()) -> "Vocabulary":
        return cls(
            {v: i for i, v in enumerate(verbs)},
            {n: i for i, n in enumerate(nouns)},
            frozenset(names),
        )

    def verb(self, word: str) -> tuple[int, bool]:
        if (lemma := verb_lemma(word)) in self.verbs:
            return self.verbs[lemma], False
        stem = re.sub("^(.*-|re|un|over|under|out|mis|pre|dis|co|de)", "", lemma)
        return self.verbs.get(verb_lemma(stem), -1), True

    def has_noun(self, word: str) -> bool:
        """Pronouns and names count, since their stand-ins are no guess."""
        return is_pronoun(word) or word.istitle() or noun_lemma(word) in self.nouns

    def noun(self, word: str) -> tuple[int, bool]:
        lemma = noun_lemma(word)
        if is_pronoun(word):
            return self.nouns[noun_lemma(_STAND_INS[word.lower()])], True
        if word in self.names or word.istitle() and lemma not in self.nouns:
            return self.nouns["person"], True
        if lemma in self.nouns:
            return self.nouns[lemma], False
        # The end of a compound says what kind of thing it is, and so do some suffixes.
        heads = [
            lemma.rpartition("-")[2],
            *(lemma[at:] for at in range(3, min(len(lemma), 40) - 3)),
        ]
        heads += ["person"] * bool(re.search("(er|or|ist|ian|ee)s?$", lemma))
        return next((self.nouns[h] for h in map(noun_lemma, heads) if h in self.nouns), -1), True


def open_arrays(folder: Path, kind: str) -> NpzFile:
    read_manifest(folder, kind)
    return np.load(folder / "tables.npz")


def listed_words(array: np.ndarray) -> list[str]:
    return array.tobytes().decode().split("\n")


@cache
def bundled_vocabulary() -> Vocabulary:
    """The plausibility model's words. The modifier and gender tables have the same rows."""
    with open_arrays(NORMS / "plausibility", "plausibility") as arrays:
        return Vocabulary.of(*(listed_words(arrays[name]) for name in WORD_LISTS))
