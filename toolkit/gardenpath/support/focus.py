"""The support object, which every theory reads: for each word or region, the choice in focus."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gardenpath.constants import ALIVE, LEAST_BELIEF, NOTICED, WINDOW
from gardenpath.support.contests import Contests
from gardenpath.syntax.choices import Choices, Question
from gardenpath.syntax.links import Floats, Ints

SITE_LABELS = ("no word so far", *(f"the word {n} away" for n in range(1, WINDOW)))


def divergence(after: Floats, before: Floats) -> Floats:
    cells = np.nonzero(after > 0)
    bits = after[cells] * np.log2(after[cells] / np.maximum(before[cells], LEAST_BELIEF))
    return np.bincount(cells[0], bits, len(after)).clip(min=0)


@dataclass(frozen=True, eq=False)
class Support:
    """One row for each word or region, and one column for each interpretation in `labels`.

    A row describes one choice: one that flips, else the one whose posterior moves most, else an
    ambiguity that this word opens, else the newest verb. Its options are either readings of a
    word, or the other words that it may be linked with.
    """

    labels: tuple[str, ...]
    row: Ints  # in the contests
    option: Ints  # the preferred one, as the contests number it
    sources: dict[str, Floats]
    posterior: Floats
    preferred: Ints
    before: Floats  # the posterior before this word
    after: Floats  # the posterior now, over the same interpretations as `before`
    syntax_before: Floats
    demoted: NDArray[np.bool_]  # a flip
    lowest: Floats  # each one's lowest earlier posterior, as a share of the best at that time
    stance: Ints  # by column: those with the same say the same of the words so far
    as_printed: bool  # the interpretations are the user's own, and every one counts


def _syntax_before(choices: Choices, start: Ints, row: Ints) -> Floats:
    """A bare form's support is shared out among the frames that it has now."""
    earlier = choices.syntax[start - 1] * choices.continued[start, None]
    now, same_form = choices.syntax[row], choices.parent[:, None] == choices.parent
    passed = earlier[:, choices.parent] * now / (now @ same_form + 1e-300)
    return np.where(choices.fresh[start - 1, None], passed, earlier)


def focus(contests: Contests, unit: Ints) -> Support:
    """`unit` numbers each word's region, or the words themselves."""
    choices, (preferred, lowest) = contests.choices, contests.history
    units = unit[choices.word]
    first = np.flatnonzero(~choices.continued | (units != np.roll(units, 1)))
    last = np.append(first[1:], len(units)) - 1
    before, after = contests.steps if len(first) == len(units) else contests.movement(first, last)

    demoted = np.logical_or.reduceat(contests.flipped, first)
    moved = divergence(after, before).round(9)
    reading = choices.of_reading[last]
    undecided = contests.posterior[last].max(axis=1) < 1 - 10 * ALIVE
    opened = ~choices.continued[first] & undecided & (choices.question[last] >= Question.ATTACHMENT)
    verb = reading & contests.verb[preferred[last]]
    # From the least weighty to the most.
    ranks = choices.pivot[last], reading, verb, opened, moved * (moved > NOTICED), demoted & reading
    order = np.lexsort((*ranks, demoted, units[last]))
    at = order[np.append(np.diff(units[last][order]) != 0, True)]
    row, start = last[at], first[at]
    readings, sited = len(contests.labels), ~choices.of_reading[row]
    labels = (
        contests.labels
        if contests.claims is None and not sited.any()
        else (*contests.labels, *SITE_LABELS)
    )

    stance = np.arange(len(labels))
    if contests.claims:
        stance[:readings] = contests.claims.stance[:readings]

    option = np.append(np.arange(readings), np.arange(len(labels) - readings))
    shown = sited[:, None] == (np.arange(len(labels)) >= readings)

    def laid_out(values: Floats) -> Floats:
        return values.take(option, axis=1) * shown

    return Support(
        labels,
        row,
        preferred[row],
        {name: laid_out(source[row]) for name, source in contests.sources.items()},
        laid_out(contests.posterior[row]),
        preferred[row] + readings * sited,
        laid_out(before[at]),
        laid_out(after[at]),
        laid_out(_syntax_before(choices, start, row)),
        demoted[at],
        laid_out(lowest[row]),
        stance,
        contests.claims is None,
    )
