"""What a reader can take back: claims about the words read so far.

Interpretations that differ only in what is still to come, such as "went" before "to town" and
before "to eat", make the same claims. A flip is the loss of a claim that was held.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gardenpath.constants import ARISES, FORM_HELD, LINK_HELD
from gardenpath.english.relations import Relation
from gardenpath.english.tags import NOUN, UNPARSED, Reading
from gardenpath.syntax.choices import Choices, Question
from gardenpath.syntax.links import Floats, Ints
from gardenpath.syntax.parser import Parser, Parses

Flags = NDArray[np.bool_]
HAS_OBJECT = "has an object"


@dataclass(frozen=True)
class Claims:
    """A reading makes the claims in its row of `makes`. A site is a claim by itself."""

    makes: Floats  # [reading, claim]
    denies: Floats
    stance: Ints  # for each reading, the first that makes the same claims
    ripe: Flags  # [row, claim]: the words that it is about have been read

    def belief(self, choices: Choices, posterior: Floats) -> tuple[Floats, Floats]:
        """For and against each claim."""
        held, against = posterior.copy(), 1 - posterior
        readings = posterior[choices.of_reading]
        held[choices.of_reading], against[choices.of_reading] = (
            readings @ self.makes,
            readings @ self.denies,
        )
        return held, against

    def retracted(self, choices: Choices, posterior: Floats, prior: Floats) -> Flags:
        """By row. `prior` is what was expected of a choice that is new."""
        belief, against = self.belief(choices, posterior)
        # An object is a link between two words, as a site is.
        of_a_word = choices.of_reading[:, None] & (np.arange(belief.shape[1]) > 0)
        firm, loose = (
            np.where(of_a_word, *pair) for pair in zip(FORM_HELD, LINK_HELD, strict=True)
        )
        gained, lost = self.ripe & (belief > firm), against > loose
        held = self.ripe & (prior > firm) & ~choices.of_reading[:, None]
        for rows in choices.rounds:
            held[rows] = held[rows - 1] & ~lost[rows - 1] | gained[rows - 1]
        return np.asarray((held & lost).any(axis=1))


def _stance(reading: Reading) -> str:
    if reading.verb:
        return "passive" if reading.passive else "active"
    if reading in (NOUN, UNPARSED):
        return reading.form
    return reading.detail if reading.contested else ""


@lru_cache(maxsize=4)
def _of_readings(parser: Parser, width: int) -> tuple[Floats, Floats, Ints]:
    stances = np.array([*map(_stance, parser.readings), *[""] * (width - len(parser.readings))])
    names = (HAS_OBJECT, *sorted(set(stances.tolist()) - {"", UNPARSED.form}))[:width]
    makes, denies = np.zeros((2, width, width))
    for at, name in enumerate(names):
        makes[:, at] = stances == name
    makes[: len(parser.readings), 0] = [r.objects > r.passive for r in parser.readings]
    denies[:, : len(names)] = (stances != "")[:, None] - makes[:, : len(names)]
    return makes, denies, (makes[:, None] == makes).all(axis=2).argmax(axis=1)


def claims_of(parser: Parser, parses: Parses, choices: Choices) -> Claims:
    width = choices.syntax.shape[1]

    def arrived(relation: Relation) -> Flags:
        return parses.links(relation).at(choices.pivot, choices.now).sum(axis=1) > ARISES

    ripe = np.ones(choices.syntax.shape, bool)
    ripe[:, 0] = choices.of_reading & arrived(Relation.OBJECT)
    conjunction = np.append([r.contested and not r.verb for r in parser.readings], [False] * width)
    joins = choices.of_reading & (choices.syntax @ conjunction[:width] > 0)
    ripe[(joins | (choices.question == Question.CONJUNCT)) & ~arrived(Relation.SECOND_CONJUNCT)] = (
        False
    )
    return Claims(*_of_readings(parser, width), ripe)
