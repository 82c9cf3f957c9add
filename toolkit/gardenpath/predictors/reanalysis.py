"""How far a word makes the reader take back a role that was already given.

Not every change of mind is dear (Pritchett 1992; Sturt, Pickering & Crocker 1999). An object that
becomes the subject of its verb's clause stays under that verb: a `revision`, graded by how unlikely
it was. A noun that leaves the verb altogether, or a verb that changes its voice or class, is also
a `reanalysis`, which is nearly all or nothing.
"""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from gardenpath.english.tags import UNPARSED, Reading
from gardenpath.predictors.support import Contests, Floats, Ints

FELT = 0.05  # a shift of this size counts in full
UNTHOUGHT = 0.003  # posteriors below this are alike to a reader
SETTLED = 3  # tokens after which a reading has been held for long enough to count in full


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


# Which changes count, and how the interpretation that rises most is measured.
RETRACTIONS = {"revision": (roles, bits_gained), "reanalysis": (structure, share_gained)}


def retraction(
    contests: Contests,
    readings: Sequence[Reading],
    name: str,
    held: Ints,
    noun: NDArray[np.bool_],
) -> Floats:
    """By word, for the open pivot with most. `held` and `noun` are by row of the contests."""
    row = np.flatnonzero(contests.continued & ~np.roll(contests.rows.fresh, 1))
    commitment, size = RETRACTIONS[name]
    after, before = contests.posterior[row], contests.posterior[row - 1]
    change = after - before
    crossing = np.zeros(len(row))
    for present in (False, True):
        keys = [commitment(reading, present) for reading in readings]
        classes = np.array([[key == other for other in dict.fromkeys(keys)] for key in keys], float)
        crossing += (noun[row - 1] == present) * np.abs(change @ classes).sum(axis=1) / 2
    riser = np.arange(len(row)), change.argmax(axis=1)
    gain = size(after[riser], before[riser])
    share = crossing / np.maximum(np.abs(change).sum(axis=1) / 2, FELT)
    values = np.zeros(contests.rows.word.max() + 1)
    np.maximum.at(
        values,
        contests.rows.word[row],
        share * gain * ((held[row] - 1) / (SETTLED - 1)).clip(0, 1),
    )
    return values
