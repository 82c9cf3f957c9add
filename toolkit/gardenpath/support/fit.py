"""The thematic fit of one token in a role of another."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from gardenpath.constants import NEUTRAL
from gardenpath.semantics.norms import Norms
from gardenpath.semantics.plausibility import bundled_plausibility
from gardenpath.syntax.links import Floats, Ints
from gardenpath.syntax.parser import Parses

AGENT, PATIENT, RECIPIENT = range(3)
WITHOUT_ARGUMENTS = NEUTRAL**3  # the fit of a verb whose three places are empty


@dataclass(frozen=True)
class Fits:
    parses: Parses
    norms: Norms

    def of(self, verb: Ints, noun: Ints, role: Ints | int) -> tuple[Floats, Ints]:
        """The value, and its place in plausibility.SOURCES. The noun -1 is none."""
        code, types = self.parses.types
        keys = (code[verb] * len(types) + code[noun]) * 3 + role
        keys = np.where(noun >= 0, keys, -1)
        values, sources = np.full(keys.shape, NEUTRAL), np.zeros(keys.shape, np.int64)
        if (known := keys >= 0).any():
            distinct, each = np.unique(keys[known], return_inverse=True)
            verbs, nouns = np.divmod(distinct // 3, len(types))
            rows = np.hstack([self._rows[verbs, :2], self._rows[nouns, 2:]])
            triples = types[verbs], types[nouns], distinct.astype(np.int64) % 3
            found = bundled_plausibility().looked_up(*triples, rows, self.norms)
            values[known], sources[known] = found[0][each], found[1][each]
        return values, sources

    @cached_property
    def _rows(self) -> Ints:
        return np.array([*map(_as_verb_and_noun, self.parses.types[1])], np.int64)


@lru_cache(maxsize=1 << 17)
def _as_verb_and_noun(word: str) -> tuple[int, ...]:
    vocabulary = bundled_plausibility().vocabulary
    return *vocabulary.verb(word), *vocabulary.noun(word)
