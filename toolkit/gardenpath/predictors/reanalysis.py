"""How far a word makes the reader take back a role that was already given.

Not every change of mind is dear (Pritchett 1992; Sturt, Pickering & Crocker 1999). An object that
becomes the subject of its verb's clause stays under that verb: a `revision`, graded by how unlikely
it was. A noun that leaves the verb altogether, or a verb that changes its voice or class, is also
a `reanalysis`, which is nearly all or nothing.
"""

from collections.abc import Callable, Hashable

import numpy as np

from gardenpath.constants import ARISES, FELT, SETTLED, UNTHOUGHT
from gardenpath.english.relations import Relation
from gardenpath.english.tags import UNPARSED, Reading
from gardenpath.predictors.columns import Words, column
from gardenpath.support.analysis import Analysis
from gardenpath.support.focus import movement
from gardenpath.syntax.links import Floats


def structure(reading: Reading, noun: bool) -> Hashable:
    """What has to stay the same, given whether a noun follows the verb."""
    return reading.verb, reading.passive, reading == UNPARSED, noun and reading.takes_complement


def roles(reading: Reading, noun: bool) -> Hashable:
    taken = noun and reading.objects > reading.passive
    return (
        reading.verb,
        reading.passive,
        reading == UNPARSED,
        taken if reading.verb else reading.detail,
    )


def bits_gained(after: Floats, before: Floats) -> Floats:
    return np.log2((after + UNTHOUGHT) / (before + UNTHOUGHT))


def share_gained(after: Floats, before: Floats) -> Floats:
    return (after - before) / np.maximum(after, 1e-300)


@column("max")
def revision(words: Words) -> Floats:
    return _retraction(words.analysis, roles, bits_gained)


@column("max")
def reanalysis(words: Words) -> Floats:
    return _retraction(words.analysis, structure, share_gained)


def _retraction(
    analysis: Analysis,
    commitment: Callable[[Reading, bool], Hashable],
    size: Callable[[Floats, Floats], Floats],
) -> Floats:
    """By word, for the open pivot with most. `size` measures the reading that rises most."""
    choices, readings = analysis.choices, analysis.parser.readings
    row = np.flatnonzero(choices.continued & choices.of_reading)
    before, after = (p[:, : len(readings)] for p in movement(analysis.contests, row, row))
    change = after - before
    objects = analysis.parses.links(Relation.OBJECT).at(choices.pivot[row], choices.now[row - 1])
    noun = objects.sum(axis=1) > ARISES * (
        choices.syntax[row - 1, : len(readings)] @ [r.objects > r.passive for r in readings]
    )
    crossing = np.zeros(len(row))
    for present in (False, True):
        keys = [commitment(reading, present) for reading in readings]
        classes = np.array([[key == other for other in dict.fromkeys(keys)] for key in keys], float)
        crossing += (noun == present) * np.abs(change @ classes).sum(axis=1) / 2
    riser = np.arange(len(row)), change.argmax(axis=1)
    share = crossing / np.maximum(np.abs(change).sum(axis=1) / 2, FELT)
    settled = ((choices.now[row] - choices.pivot[row]) / SETTLED).clip(0, 1)
    values = np.zeros(len(analysis.words))
    np.maximum.at(values, choices.word[row], share * size(after[riser], before[riser]) * settled)
    return values
