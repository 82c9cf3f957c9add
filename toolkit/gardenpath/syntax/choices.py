"""The choices that each prefix leaves open, with the exact syntactic support of each option.

A choice is a question about one word, its pivot. The options divide the analyses of the prefix
into classes, which are the interpretations, and a class's support is the sum over its analyses.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gardenpath.constants import ARISES, POSSIBLE, WINDOW
from gardenpath.english.relations import Relation
from gardenpath.english.tags import Reading
from gardenpath.syntax.links import Floats, Ints, direction
from gardenpath.syntax.parser import Parser, Parses


class Question(IntEnum):
    """The options of READING are the parser's readings. The others' are words, by distance."""

    READING = 0
    SUBJECT = 1
    OBJECT = 2
    SECOND_OBJECT = 3
    BY_AGENT = 4
    ATTACHMENT = 5
    CONJUNCT = 6
    GAP = 7


class Asked(NamedTuple):
    relations: tuple[Relation, ...]
    wording: str


ASKED = {
    Question.SUBJECT: Asked((Relation.SUBJECT, Relation.PASSIVE_SUBJECT), "its subject is"),
    Question.OBJECT: Asked((Relation.OBJECT,), "its object is"),
    Question.SECOND_OBJECT: Asked((Relation.SECOND_OBJECT,), "its second object is"),
    Question.BY_AGENT: Asked((Relation.BY_AGENT,), "its agent is"),
    Question.ATTACHMENT: Asked((Relation.HOST,), "attaches to"),
    Question.CONJUNCT: Asked((Relation.FIRST_CONJUNCT,), "joins on to"),
    Question.GAP: Asked((Relation.FILLER,), "fills a gap after"),
}
NO_GAP = "fills no gap so far"  # the option at distance 0
DIRECTIONS = np.array(
    [0, *(1 if q is Question.GAP else direction(asked.relations[0]) for q, asked in ASKED.items())]
)


@dataclass(frozen=True)
class Choices:
    """One row for each choice at each word while it is open, by choice and then word.

    A word with no verb or conjunction in reach has a row of its own, with the pivot -1.
    """

    question: Ints
    pivot: Ints  # a token
    word: Ints
    now: Ints  # the word's last token
    continued: NDArray[np.bool_]  # the row before is the same choice, one word earlier
    syntax: Floats  # [row, option]
    parent: Ints  # [option]: the same reading without its detail

    @cached_property
    def of_reading(self) -> NDArray[np.bool_]:
        return self.question == Question.READING

    @cached_property
    def fresh(self) -> NDArray[np.bool_]:
        """At the pivot itself only its form is told apart. Its frame refines that afterwards."""
        return self.of_reading & (self.now == self.pivot)

    def rows_of(self, question: Question) -> Ints:
        return np.flatnonzero(self.question == question)

    def site(self, row: Ints, option: Ints) -> Ints:
        """The token that an option names."""
        return self.pivot[row] + DIRECTIONS[self.question[row]] * option

    @cached_property
    def rounds(self) -> list[Ints]:
        """The second rows of all choices, then the third, and so on."""
        row = np.arange(len(self.continued))
        place = row - np.maximum.accumulate(row * ~self.continued)
        return [np.flatnonzero(place == later) for later in range(1, place.max() + 1)]

    @cached_property
    def inherited(self) -> Ints:
        """[row, option]: the option of the row before that it is or refines."""
        same = np.arange(len(self.parent))
        # A gap in the words not yet read was "no gap so far". The last table is for a bare form.
        tables = np.vstack([np.tril(np.tile(same, (len(same), 1))), self.parent])
        read = np.where(self.question == Question.GAP, self.now - self.pivot, len(same) - 1)
        return tables[np.where(self.fresh, -1, read)[np.arange(len(read)) - 1]]


def choose(parser: Parser, parses: Parses) -> Choices:
    width = max(len(parser.readings), WINDOW)
    parent = np.append(parser.parents, np.arange(len(parser.readings), width))
    parts = [_readings(parser, parses), *(_sites(parses, question) for question in ASKED)]
    syntax = np.zeros((sum(len(part.pivot) for part in parts), width))
    first = 0
    for part in parts:
        syntax[first : first + len(part.pivot), : part.syntax.shape[1]] = part.syntax
        first += len(part.pivot)
    question = np.repeat(list(Question), [len(part.pivot) for part in parts])
    pivot = np.concatenate([part.pivot for part in parts])
    word = np.concatenate([part.word for part in parts])
    continued = (np.diff(question) == 0) & (np.diff(pivot) == 0) & (np.diff(word) == 1)
    continued = np.append(False, continued) & (pivot >= 0)
    # "The soup" that turns into "the soup pot" is a new object, and not a change of mind.
    likeliest = pivot + syntax.argmax(axis=1)
    unheard = likeliest > np.append(-1, parses.ends)[word]
    continued &= ~(unheard & (DIRECTIONS[question] > 0) & (question != Question.GAP))
    return Choices(question, pivot, word, parses.ends[word], continued, syntax, parent)


def shares(weights: Floats) -> Floats:
    totals = np.einsum("...i->...", weights)[..., None]  # quicker than `sum` on short rows
    return weights / np.where(totals > 0, totals, 1)


class _Part(NamedTuple):
    pivot: Ints
    word: Ints
    syntax: Floats


def _words_in_reach(parses: Parses, is_pivot: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    token, word = parses.in_reach
    kept = is_pivot[token]
    return token[kept], word[kept]


def _readings(parser: Parser, parses: Parses) -> _Part:
    readings, one_hot = parser.readings, np.eye(len(parser.readings))
    at_once = parses.posteriors[:, 0] @ parser.to_reading
    contested = at_once[:, [r.contested for r in readings]].sum(axis=1) > POSSIBLE
    verb = at_once[:, [r.verb for r in readings]].any(axis=1)
    pivot, word = _words_in_reach(parses, contested & (verb | ((at_once > 0).sum(axis=1) > 1)))
    later = parses.ends[word] - pivot
    syntax = parses.posteriors[pivot, later] @ parser.to_reading
    syntax[later == 0] = syntax[later == 0] @ one_hot[parser.parents]
    idle = np.flatnonzero(np.bincount(word, minlength=len(parses.ends)) == 0)
    return _Part(
        np.append(pivot, np.full(len(idle), -1)),
        np.append(word, idle),
        np.vstack([shares(syntax), one_hot[[0] * len(idle)]]),
    )


def _sites(parses: Parses, question: Question) -> _Part:
    """Which word, given that there is one. Only a gap may be still to come."""
    links = parses.links(*ASKED[question].relations, reverse=question is Question.GAP)
    pivot, word = _words_in_reach(parses, links.pivots())
    syntax = links.at(pivot, parses.ends[word])
    total = syntax.sum(axis=1)
    if question is Question.GAP:
        syntax[:, 0] = (1 - total).clip(min=0)
        # Open from the first word at which a gap is worth a thought.
        kept = np.maximum.accumulate(2 * pivot + (total > ARISES / 10)) > 2 * pivot
    else:
        kept = total > ARISES
    return _Part(pivot[kept], word[kept], shares(syntax[kept]))


def interpretation(
    parser: Parser, parses: Parses, choices: Choices, row: int, option: int
) -> Reading:
    """An option, in plain words."""
    if choices.of_reading[row]:
        return parser.readings[option]
    question = choices.question[row]
    site = parses.tokens[choices.pivot[row] + DIRECTIONS[question] * option]
    return Reading(f"{ASKED[question].wording} '{site}'" if option else NO_GAP)
