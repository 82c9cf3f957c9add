"""The thematic fit of one token in a role of another."""

from dataclasses import dataclass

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
        verb, noun, role = np.broadcast_arrays(verb, noun, role)
        values, sources = np.full(noun.shape, NEUTRAL), np.zeros(noun.shape, np.int64)
        known, (code, types) = noun >= 0, self.parses.types
        keys = (code[verb[known]] * len(types) + code[noun[known]]) * 3 + role[known]
        distinct, each = np.unique(keys, return_inverse=True)
        verbs, nouns = np.divmod(distinct // 3, len(types))
        found = bundled_plausibility().fits(types[verbs], types[nouns], distinct % 3, self.norms)
        values[known], sources[known] = found[0][each], found[1][each]
        return values, sources
