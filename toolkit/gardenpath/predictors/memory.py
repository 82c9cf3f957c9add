"""What it costs to keep words in memory, and to get them back (Gibson 2000; Lewis & Vasishth 2005).

Each cost is an expectation over the chart's links, as they stand at the end of the word.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gardenpath.constants import ALIVE, ASSOCIATION, MISMATCH_PENALTY, RETRIEVAL_NOISE, WINDOW
from gardenpath.english.relations import Kind, Relation
from gardenpath.predictors.columns import Words, column
from gardenpath.semantics.gender import is_person
from gardenpath.semantics.number import noun_number, verb_number
from gardenpath.semantics.words import is_pronoun
from gardenpath.support.concord import finite_words
from gardenpath.syntax.links import Floats, Ints
from gardenpath.syntax.parser import Parses

RETRIEVED = (Relation.SUBJECT, Relation.PASSIVE_SUBJECT, Relation.FILLER)
INTEGRATED = (*RETRIEVED, Relation.OBJECT, Relation.SECOND_OBJECT, Relation.HOST)


class Formed(NamedTuple):
    """Links whose later token is in the word just read. Distances count back from its end."""

    word: Ints
    pivot: Ints
    near: Ints
    far: Ints
    p: Floats


def _formed(parses: Parses, relations: tuple[Relation, ...], least: float = 0) -> Formed:
    found = parses.found
    found = found[np.isin(found["relation"], relations) & (found["p"] > least)]
    now, pivot, other = (found[name].astype(np.int64) for name in ("now", "pivot", "other"))
    later, earlier = np.maximum(pivot, other), np.minimum(pivot, other)
    new = (parses.word[later] == parses.word[now]) & (now - earlier < WINDOW) & (earlier < later)
    facts = parses.word[now], pivot, now - later, now - earlier, found["p"]
    return Formed(*(fact[new] for fact in facts))


def _recent(parses: Parses, now: Ints) -> tuple[Ints, Ints]:
    """[row, distance]: the tokens up to `now`, and what kind of word each then seems to be."""
    token = now[:, None] - np.arange(WINDOW)
    inside = token >= np.append(parses.first, 0)[now, None]
    kinds = np.full(token.shape, Kind.OTHER)
    kinds[inside] = parses.kinds(token[inside], now[np.nonzero(inside)[0]])
    return token.clip(min=0), kinds


@column("sum")
def integration(words: Words) -> Floats:
    """One for a new referent, and one for each that a link of this word has to reach over."""
    parses = words.analysis.parses
    token, kinds = _recent(parses, parses.ends)
    pronoun = parses.by_type(is_pronoun)[token]
    referent = (kinds == Kind.VERB) | (kinds == Kind.NOUN) & ~pronoun
    own = (referent & (parses.word[token] == np.arange(len(token))[:, None])).any(axis=1)
    so_far, links = referent.cumsum(axis=1), _formed(parses, INTEGRATED)
    between = so_far[links.word, links.far - 1] - so_far[links.word, links.near]
    return own + np.bincount(links.word, links.p * between, len(token))


@column("sum")
def interference(words: Words) -> Floats:
    """The activation that other nouns cost the retrieval of a verb's subject or filler.

    The cues are the role, which only the target has, the target's animacy, and the verb's number
    if it shows one. A noun that matches a cue which the target misses speeds the retrieval up.
    """
    parses = words.analysis.parses
    links = _formed(parses, RETRIEVED, ALIVE)
    token, kinds = _recent(parses, parses.ends[links.word])
    target = np.arange(WINDOW) == links.far[:, None]
    nouns = target | (kinds == Kind.NOUN) & (np.arange(WINDOW) > links.near[:, None])
    person = parses.by_type(is_person)[token]
    alike = 1 - np.abs(person - person[target][:, None])
    asked = parses.by_type(verb_number)[finite_words(parses, links.pivot)]
    agrees = parses.by_type(noun_number)[token] * asked[:, None] >= 0
    matches = np.stack([target, alike, agrees], axis=2).astype(float)
    cues = np.column_stack([np.ones((len(asked), 2)), asked != 0])
    lost = _retrieval(matches, cues, target) - _retrieval(matches, cues, nouns)
    return np.bincount(links.word, links.p * lost, len(parses.ends)).astype(float)


def _retrieval(matches: Floats, cues: Floats, present: NDArray[np.bool_]) -> Floats:
    """The activation of the race's winner (L&V eqs. 2 and 3). `matches` is [row, noun, cue]."""
    fan = (matches * present[:, :, None]).sum(axis=1).clip(min=1)
    strength = (ASSOCIATION - np.log(fan)) / cues.sum(axis=1, keepdims=True)
    spread = matches * strength[:, None] - MISMATCH_PENALTY * (1 - matches)
    activation = (spread * cues[:, None]).sum(axis=2)
    return RETRIEVAL_NOISE * np.log((np.exp(activation / RETRIEVAL_NOISE) * present).sum(axis=1))
