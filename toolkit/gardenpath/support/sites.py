"""The evidence on which word fills a role, takes a modifier or has a gap."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gardenpath.constants import ARISES, NEUTRAL
from gardenpath.english.relations import Kind, Relation
from gardenpath.support.fit import AGENT, PATIENT, Fits
from gardenpath.syntax.choices import Choices, Question
from gardenpath.syntax.links import Floats, Ints
from gardenpath.syntax.parser import Parses

ROLE_BEFORE = {
    Relation.SUBJECT: AGENT,
    Relation.PASSIVE_SUBJECT: PATIENT,
    Relation.FILLER: PATIENT,
}
ROLE_AFTER = {Question.OBJECT: PATIENT, Question.SECOND_OBJECT: PATIENT, Question.BY_AGENT: AGENT}


@dataclass(frozen=True)
class Sites:
    """Each option that names a word."""

    parses: Parses
    row: Ints
    option: Ints
    question: Ints
    pivot: Ints
    now: Ints
    token: Ints

    @classmethod
    def of(cls, parses: Parses, choices: Choices) -> "Sites":
        row, option = np.nonzero((choices.syntax > 0) & ~choices.of_reading[:, None])
        row, option = row[option > 0], option[option > 0]
        facts = choices.question[row], choices.pivot[row], choices.now[row]
        return cls(parses, row, option, *facts, choices.site(row, option))

    @cached_property
    def kind(self) -> Ints:
        return self.parses.kinds(self.token, self.now)

    @cached_property
    def attachment(self) -> NDArray[np.bool_]:
        return self.question == Question.ATTACHMENT

    @cached_property
    def complement(self) -> Ints:
        """Of an attached preposition its noun, of a relativizer its verb, or else -1."""
        found = np.full(len(self.row), -1)
        at = self.attachment
        found[at] = likeliest(self.parses, Relation.COMPLEMENT, self.pivot[at], self.now[at])
        return found

    @cached_property
    def verb(self) -> Ints:
        """The verb to which the option would give a subject or a filler, or else -1."""
        clause = self.parses.kinds(self.complement, self.now) == Kind.VERB
        clause &= (self.complement >= 0) & (self.kind == Kind.NOUN)
        subject = self.question == Question.SUBJECT
        return np.where(subject, self.pivot, np.where(clause, self.complement, -1))

    def spread(self, shape: tuple[int, ...], values: Floats, otherwise: float) -> Floats:
        table = np.full(shape, otherwise)
        table[self.row, self.option] = values
        return table


def likeliest(parses: Parses, relation: Relation, pivot: Ints, now: Ints) -> Ints:
    """The later word that each pivot probably has this relation with, or -1."""
    found = parses.links(relation).at(pivot, now)
    return np.where(found.max(axis=1) > ARISES, pivot + found.argmax(axis=1), -1)


def thematic_fit(sites: Sites, fits: Fits) -> Floats:
    support = np.full(len(sites.row), NEUTRAL)
    role = np.array([ROLE_AFTER.get(question, -1) for question in Question])[sites.question]
    at = role >= 0
    support[at] = fits.of(sites.pivot[at], sites.token[at], role[at])[0]
    at = (sites.question == Question.GAP) & (sites.kind == Kind.VERB)
    support[at] = fits.of(sites.token[at], sites.pivot[at], PATIENT)[0]

    at = sites.verb >= 0
    verb, noun, now = sites.verb[at], sites.token[at], sites.now[at]
    cell = np.arange(len(verb)), (verb - noun) % sites.parses.posteriors.shape[1]
    shares = np.column_stack([sites.parses.links(r).at(verb, now)[cell] for r in ROLE_BEFORE])
    fit = fits.of(verb[:, None], noun[:, None], np.array([*ROLE_BEFORE.values()]))[0]
    support[at] = ((shares * fit).sum(axis=1) + 1e-12 * NEUTRAL) / (shares.sum(axis=1) + 1e-12)
    return support
