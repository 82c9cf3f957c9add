"""Tense, gender and number as a source. A verb's agreement in number is in the grammar."""

import numpy as np

from gardenpath.constants import ARISES, MISMATCH, WINDOW
from gardenpath.english import concord as english
from gardenpath.english.relations import Kind, Relation
from gardenpath.semantics.gender import gender, is_person
from gardenpath.semantics.number import EITHER, PLURAL, SINGULAR, noun_number
from gardenpath.semantics.words import verb_lemma
from gardenpath.support.sites import Sites, likeliest
from gardenpath.syntax.links import Floats, Ints
from gardenpath.syntax.parser import Parses


def concord(sites: Sites) -> Floats:
    return (_tense(sites) * _relativizer(sites) * _reflexive(sites)).clip(min=MISMATCH)


def _agreement(one: float, other: float) -> float:
    """Two probabilities of a feature agree fully unless they lean opposite ways."""
    return min(2 * (one * other + (1 - one) * (1 - other)), 1)


def _tense(sites: Sites) -> Floats:
    words = [token.lower() for token in sites.parses.tokens]
    after = [english.BEFORE_A_TIME.get(word, 0) for word in ["", *words[:-1]]]
    noun = sites.parses.kinds(sites.pivot, sites.now) == Kind.NOUN
    own = np.array([english.ADVERB_TIMES.get(word, 0) for word in words], np.int64)[sites.pivot]
    time = np.where(own == 0, np.array(after)[sites.pivot] * noun, own)
    support, at = np.ones(len(sites.row)), np.flatnonzero(sites.attachment & (time != 0))
    tense = _tenses(sites.parses, sites.token[at], words)
    wrong = (tense == -time[at]) | (sites.kind[at] == Kind.NOUN)
    support[at] = ~wrong
    return support


def finite_words(parses: Parses, verbs: Ints) -> Ints:
    """The token that shows each verb's tense and number: its first auxiliary, or else itself."""
    auxiliaries = parses.links(Relation.MARKER).at(verbs, parses.ends[parses.word[verbs]])
    return verbs - (np.arange(WINDOW) * (auxiliaries > ARISES)).max(axis=1)


def _tenses(parses: Parses, verbs: Ints, words: list[str]) -> Ints:
    tenses = []
    for verb, finite in zip(verbs.tolist(), finite_words(parses, verbs).tolist(), strict=True):
        first = words[finite]
        inflected = finite == verb and verb_lemma(first) != first
        past = inflected and not first.endswith(("s", "ing")) and first not in ("are", "am")
        tenses.append(english.AUXILIARY_TIMES.get(first, english.PAST if past else 0))
    return np.array(tenses, np.int64)


def _relativizer(sites: Sites) -> Floats:
    tokens = sites.parses.tokens
    person = sites.parses.by_type(lambda word: english.OF_PERSONS.get(word.lower(), np.nan))
    wanted, support = person[sites.pivot], np.ones(len(sites.row))
    for at in np.flatnonzero(sites.attachment & ~np.isnan(wanted) & (sites.kind == Kind.NOUN)):
        support[at] = _agreement(wanted[at], is_person(tokens[sites.token[at]]))
    return support


def _reflexive(sites: Sites) -> Floats:
    tokens, support = sites.parses.tokens, np.ones(len(sites.row))
    reflexive = sites.parses.by_type(lambda word: word.lower() in english.REFLEXIVES)
    if not reflexive.any():
        return support
    objects = likeliest(sites.parses, Relation.OBJECT, sites.verb, sites.now)
    # Straight after the verb it agrees with the subject, even if it only adds emphasis.
    follows = (objects < 0) & (sites.verb >= 0) & (sites.verb < sites.now)
    objects[follows] = sites.verb[follows] + 1
    conjuncts = sites.parses.links(Relation.FIRST_CONJUNCT, reverse=True)
    joined = conjuncts.at(sites.token, sites.now).sum(axis=1) > ARISES
    for at in np.flatnonzero((objects >= 0) & reflexive[objects]):
        plural, woman, person = english.REFLEXIVES[tokens[objects[at]].lower()]
        noun = tokens[sites.token[at]]
        number = EITHER if joined[at] else noun_number(noun)
        fits = _agreement(woman, gender(noun)) * _agreement(person, is_person(noun))
        support[at] = fits * (number != (SINGULAR if plural else PLURAL))
    return support
