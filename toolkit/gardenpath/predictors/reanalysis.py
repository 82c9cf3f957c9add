"""How far a word makes the reader take back a role that was already given.

Not every change of mind is dear (Pritchett 1992; Sturt, Pickering & Crocker 1999). An object that
becomes the subject of its verb's clause stays under that verb: a `revision`, graded by how unlikely
it was. A noun that leaves the verb altogether, or a verb that changes its voice or class, is also
a `reanalysis`, which is nearly all or nothing. A phrase or filler that moves is a `reattachment`.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache

import numpy as np
from scipy.special import entr

from gardenpath.constants import (
    ARISES,
    CLEAR_LEAD,
    FELT,
    MOST_REATTACHED,
    SETTLED,
    STARTLING,
    UNTHOUGHT,
    WHOLLY,
)
from gardenpath.english.relations import Relation
from gardenpath.english.tags import UNPARSED, Reading
from gardenpath.predictors.columns import Words, column, earlier
from gardenpath.support.analysis import Analysis
from gardenpath.syntax.choices import Question
from gardenpath.syntax.links import Floats, Ints
from gardenpath.syntax.parser import Parser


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
    """Up to the syntactic surprisal of the word itself. A mark only closes what is open."""
    parses = words.analysis.parses
    spoken = parses.by_type(lambda token: any(map(str.isalnum, token)))
    most = parses.by_word(-np.log2(parses.probability[:, 1]) * spoken)
    bits = np.minimum(_retraction(words.analysis, roles, bits_gained), most.clip(min=0))
    return bits * words.once(_commitment)


@column("max")
def reanalysis(words: Words) -> Floats:
    analysis, commitment = words.analysis, words.once(_commitment)
    startled = (words["revision"] / commitment / STARTLING).clip(max=1)
    whole = (_retraction(analysis, structure, share_gained) * startled / WHOLLY).clip(max=1)
    # One that takes two words to dawn is still one.
    return whole * (1 - earlier(whole, words["position"])) * commitment


@column("max")
def reattachment(words: Words) -> Floats:
    """Bits that the preferred host or gap loses, as far as its lead was clear."""
    contests, choices = words.analysis.contests, words.analysis.choices
    row = np.flatnonzero(
        (choices.question == Question.ATTACHMENT) | (choices.question == Question.GAP)
    )
    before, after = (p[row] for p in contests.steps)
    leader = np.arange(len(row)), before.argmax(axis=1)
    bits = -bits_gained(after[leader], before[leader]).clip(-MOST_REATTACHED, 0)
    bits *= ((before[leader] - np.sort(before, axis=1)[:, -2]) / CLEAR_LEAD).clip(max=1)
    return _largest(choices.word[row], bits, len(words["position"]))


def _commitment(words: Words) -> Floats:
    """By word: halved for each bit of doubt about who does what, as it stood a word earlier."""
    choices = words.analysis.choices
    row = np.flatnonzero(~choices.of_reading & (choices.pivot < choices.now - 1))
    nats = entr(words.analysis.contests.posterior[row]).sum(axis=1)
    doubt = np.bincount(choices.word[row], nats, len(words["position"]))
    return np.exp(-earlier(doubt, words["position"]))


def _largest(word: Ints, values: Floats, n_words: int) -> Floats:
    largest = np.zeros(n_words)
    np.maximum.at(largest, word, values)
    return largest


@lru_cache(maxsize=16)
def _classes(parser: Parser, kept: Callable[[Reading, bool], Hashable], noun: bool) -> Floats:
    """[reading, class]: 1 for those that keep the same."""
    keys = [kept(reading, noun) for reading in parser.readings]
    return np.array([[key == other for other in dict.fromkeys(keys)] for key in keys], float)


def _retraction(
    analysis: Analysis,
    kept: Callable[[Reading, bool], Hashable],
    size: Callable[[Floats, Floats], Floats],
) -> Floats:
    """By word, for the open pivot with most. `size` measures the reading that rises most."""
    choices, readings = analysis.choices, analysis.parser.readings
    row = np.flatnonzero(choices.continued & choices.of_reading)
    before, after = (p[row, : len(readings)] for p in analysis.contests.steps)
    change = after - before
    objects = analysis.parses.links(Relation.OBJECT).at(choices.pivot[row], choices.now[row - 1])
    noun = objects.sum(axis=1) > ARISES * (
        choices.syntax[row - 1, : len(readings)] @ [r.objects > r.passive for r in readings]
    )
    crossing = np.zeros(len(row))
    for present in (False, True):
        classes = _classes(analysis.parser, kept, present)
        crossing += (noun == present) * np.abs(change @ classes).sum(axis=1) / 2
    riser = np.arange(len(row)), change.argmax(axis=1)
    share = crossing / np.maximum(np.abs(change).sum(axis=1) / 2, FELT)
    # A reading that was firm enough to flip has settled a token sooner.
    held = choices.now[row] - choices.pivot[row] + analysis.contests.flipped[row]
    settled = (held / SETTLED).clip(0, 1)
    sizes = share * size(after[riser], before[riser]) * settled
    return _largest(choices.word[row], sizes, len(analysis.parses.ends))
