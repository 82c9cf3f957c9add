"""Reference as a source (Altmann & Steedman 1988; Spivey & Tanenhaus 1998).

A definite noun phrase has to pick out one thing. It needs a modifier if the earlier text holds two
candidates, needs none if it holds one, and seldom has a prepositional phrase otherwise.
"""

from collections.abc import Sequence

import numpy as np

from gardenpath.constants import OPEN_REFERENT, SETTLED_REFERENT
from gardenpath.english.concord import DEFINITE
from gardenpath.english.relations import Kind, Relation
from gardenpath.english.tags import Reading
from gardenpath.semantics.modifiers import bundled_modifiers
from gardenpath.support.referents import Discourse, candidates
from gardenpath.support.sites import Sites
from gardenpath.syntax.choices import Choices
from gardenpath.syntax.links import Floats, Ints
from gardenpath.syntax.parser import Parses

RELATIVIZERS = frozenset(("that", "who", "whom", "whose", "which", "where"))
# The support for a modifier against none, by the number of candidates.
ODDS = np.array([1, SETTLED_REFERENT, 1 / OPEN_REFERENT])


def reference(
    sites: Sites, choices: Choices, readings: Sequence[Reading], discourses: Sequence[Discourse]
) -> Floats:
    """[row, option]. `discourses` has one for each word."""
    parses, support = sites.parses, np.ones(choices.syntax.shape)
    # What follows "of" completes a noun, and does not narrow it down.
    prepositions = bundled_modifiers().rows.prepositions.keys() - {"of"}
    phrase = sites.attachment & _among(parses, prepositions)[sites.pivot]
    at = np.flatnonzero(phrase & (sites.kind == Kind.NOUN))
    at = at[_determiner(parses, sites.token[at]) >= 0]
    support[sites.row[at], sites.option[at]] = SETTLED_REFERENT
    if not any(discourses):
        return support

    # A word with candidates is a noun, even if the grammar leans to an adjective, as in "the safe".
    count = _candidates(parses, discourses)
    at = np.flatnonzero(phrase | sites.attachment & _among(parses, RELATIVIZERS)[sites.pivot])
    noun = sites.token[at]
    # After a comma, or another modifier, there is nothing left to narrow down.
    first = (sites.pivot[at] == noun + 1) | _among(parses, {"of"})[noun + 1]
    at = at[first & (count[noun] > 0) & ~_among(parses, {","})[sites.pivot[at] - 1]]
    support[sites.row[at], sites.option[at]] = ODDS[count[sites.token[at]]]

    rows = np.flatnonzero(choices.of_reading & (choices.pivot > 0))
    noun = _noun_before(parses)[choices.pivot[rows]]
    rows, noun = rows[noun >= 0], noun[noun >= 0]
    finite = np.flatnonzero([reading.finite for reading in readings])
    support[np.ix_(rows, finite)] = 1 / ODDS[count[noun], None]
    return support / support.max(axis=1, keepdims=True)


def _among(parses: Parses, words: set[str] | frozenset[str]) -> np.ndarray:
    return parses.by_type(lambda word: word.lower() in words).astype(bool)


def _determiner(parses: Parses, noun: Ints) -> Ints:
    """Each noun's definite determiner, as it seemed when the noun was read, or -1."""
    markers = parses.links(Relation.MARKER).at(noun, parses.ends[parses.word[noun]])
    marker = noun - markers.argmax(axis=1)
    return np.where(_among(parses, DEFINITE)[marker] & (markers.max(axis=1) > 0), marker, -1)


def _noun_before(parses: Parses) -> Ints:
    """For each token, the last before it that is no adverb, or -1 if its sentence has none."""
    token = np.arange(len(parses.tokens))
    solid = np.where(parses.kinds(token, token) == Kind.ADVERBIAL, -1, token)
    before = np.append(-1, np.maximum.accumulate(solid)[:-1])
    return np.where(before >= parses.first, before, -1)


def _candidates(parses: Parses, discourses: Sequence[Discourse]) -> Ints:
    """By token: of a definite noun, and otherwise 0."""
    count = np.zeros(len(parses.tokens), np.int64)
    determiner = _determiner(parses, np.arange(len(count)))
    for noun in np.flatnonzero(determiner >= 0).tolist():
        modifiers = [token.lower() for token in parses.tokens[determiner[noun] + 1 : noun]]
        count[noun] = candidates(discourses[parses.word[noun]], parses.tokens[noun], modifiers)
    return count
