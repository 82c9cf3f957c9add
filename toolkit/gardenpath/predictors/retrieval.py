"""A verb retrieves its subject or filler by cues, in a race of nouns (Lewis & Vasishth 2005).

The cues are the role, which only the target has, the target's animacy, and the verb's number if it
shows one. A cue is weaker for each noun that shares it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gardenpath.constants import (
    ALIVE,
    ARISES,
    ASSOCIATION,
    MISMATCH_PENALTY,
    MOST_DISAGREEMENT,
    RETRIEVAL_NOISE,
    USUAL_VERB,
    WINDOW,
)
from gardenpath.english.relations import Kind, Relation
from gardenpath.english.tokens import bare
from gardenpath.predictors.columns import Words, column
from gardenpath.semantics.gender import is_person
from gardenpath.semantics.number import noun_number, verb_number
from gardenpath.support.analysis import Analysis
from gardenpath.support.concord import finite_words
from gardenpath.support.contests import Contests
from gardenpath.support.formed import Formed, formed, recent
from gardenpath.syntax.choices import Question
from gardenpath.syntax.links import Floats, Ints

Flags = NDArray[np.bool_]
RETRIEVED = (Relation.SUBJECT, Relation.PASSIVE_SUBJECT, Relation.FILLER)
ROLE, ANIMACY, NUMBER = range(3)


@dataclass(frozen=True)
class Race:
    """One row for each link, and one column for each token back from the verb."""

    links: Formed
    target: Flags
    nouns: Flags
    matches: Floats  # [row, token, cue]
    cues: Floats  # [row, cue]: 1 if it is used

    @classmethod
    def of(cls, words: Words) -> "Race":
        parses = words.analysis.parses
        links = formed(parses, RETRIEVED, ALIVE)
        token, kinds = recent(parses, links.now)
        target = np.arange(WINDOW) == links.far[:, None]
        nouns = target | (kinds == Kind.NOUN) & (np.arange(WINDOW) > links.near[:, None])
        person = parses.by_type(is_person)[token]
        number = _number(words.analysis, links)
        agrees = parses.by_type(noun_number)[token] * number[:, None] >= 0
        matches = np.stack([target, 1 - np.abs(person - person[target][:, None]), agrees], axis=2)
        return cls(
            links, target, nouns, matches, np.column_stack([np.ones((len(token), 2)), number != 0])
        )

    def speeds(self, running: Flags) -> Floats:
        """From each noun's activation (L&V eqs. 2 and 3). It wins in proportion to its speed."""
        fan = (self.matches * running[:, :, None]).sum(axis=1).clip(min=1)
        strength = (ASSOCIATION - np.log(fan)) / self.cues.sum(axis=1, keepdims=True)
        by_cue = self.matches * strength[:, None] - MISMATCH_PENALTY * (1 - self.matches)
        return np.exp((by_cue * self.cues[:, None]).sum(axis=2) / RETRIEVAL_NOISE) * running


def _number(analysis: Analysis, links: Formed) -> Ints:
    """What each verb asks of its subject. Without an auxiliary, only a finite verb asks."""
    parses, parser = analysis.parses, analysis.parser
    shown = finite_words(parses, links.pivot)
    never = np.array([r.verb and not r.finite for r in parser.readings])[parser.class_reading]
    tenseless = parses.posteriors[links.pivot, links.now - links.pivot] @ never > ARISES
    asks = (links.relation != Relation.FILLER) & ((shown != links.pivot) | ~tenseless)
    return parses.by_type(verb_number)[shown] * asks


@column("sum")
def interference(words: Words) -> Floats:
    """The activation that the other nouns cost the winner. It is negative where they help."""
    race = words.once(Race.of)
    alone, among = (race.speeds(running).sum(axis=1) for running in (race.target, race.nouns))
    return race.links.by_word(race.links.p * RETRIEVAL_NOISE * np.log(alone / among))


@column("sum")
def disagreement(words: Words) -> Floats:
    """In bits: a verb or reflexive that does not agree with its subject."""
    race = words.once(Race.of)  # in which no filler is asked for its number
    wrong = race.matches[race.target, NUMBER] == 0
    # Attraction: the fault goes unnoticed when a nearer noun is retrieved in the subject's place.
    speeds = race.speeds(race.nouns & (np.arange(WINDOW) <= race.links.far[:, None]))
    noticed = race.links.by_word(race.links.p * wrong * speeds[race.target] / speeds.sum(axis=1))
    # The grammar knows better than the noun does that "Jo and Al" are two.
    odd = (words["surprisal_syntactic"] - USUAL_VERB).clip(0, MOST_DISAGREEMENT)
    # Concord has one table for people and animals, and a cat may well lick itself.
    personal = [bare(word) != "itself" for word in words["word"].tolist()]
    return noticed * odd + _reflexives(words.analysis.contests, len(noticed)) * personal


def _reflexives(contests: Contests, n_words: int) -> Floats:
    choices = contests.choices
    rows = choices.rows_of(Question.SUBJECT)
    possible = choices.syntax[rows] > ALIVE
    best = np.where(possible, contests.sources["concord"][rows], 0).max(axis=1, initial=0)
    bits = -np.log2(best.clip(min=2.0**-MOST_DISAGREEMENT))
    new = bits - np.roll(bits, 1) * choices.continued[rows]
    return np.bincount(choices.word[rows], new.clip(min=0), n_words).astype(float)
