"""Thematic fit as a source for a verb's readings, through the valence net.

The chart says how likely each noun is to stand in each place around the verb. The net sums over
those nouns, their roles and the verb's frames.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gardenpath.constants import ALIVE, ARGUMENT_STEP, CANDIDATES, NEUTRAL, WINDOW
from gardenpath.english.relations import Relation
from gardenpath.english.tags import Reading
from gardenpath.nets.valence import Argument, frame_support, valence_nodes
from gardenpath.semantics.norms import ROLES
from gardenpath.semantics.plausibility import NORM
from gardenpath.semantics.words import verb_lemma
from gardenpath.support.fit import WITHOUT_ARGUMENTS, Fits
from gardenpath.syntax.choices import Choices, Question
from gardenpath.syntax.links import Floats, Ints, direction
from gardenpath.syntax.parser import Parser, Parses

if TYPE_CHECKING:
    from gardenpath.nets.net import Net


class Place(NamedTuple):
    relations: tuple[Relation, ...]  # that put a noun there
    wanted: tuple[str | None, ...]  # its role in each frame

    @property
    def roles(self) -> list[str]:
        return [role for role in ROLES if role in self.wanted]


class Voice(NamedTuple):
    passive: bool
    frames: dict[str, str]  # by their number of objects, each with its interpretation
    places: tuple[Place, ...]

    def frame_of(self, reading: Reading) -> int:
        """-1 for a reading that is not in this voice."""
        ours = reading.verb and reading.passive == self.passive
        return min(reading.objects, 2) - self.passive if ours else -1


VOICES = (
    Voice(
        False,
        {
            "no object": "active, no object",
            "one object": "active, one object",
            "two objects": "active, two objects",
        },
        (
            Place((Relation.SUBJECT,), ("agent", "agent", "agent")),
            Place((Relation.OBJECT, Relation.FILLER), (None, "patient", "recipient")),
            Place((Relation.SECOND_OBJECT,), (None, None, "patient")),
        ),
    ),
    Voice(
        True,
        {"one object": "passive", "two objects": "passive, with an object"},
        (
            Place((Relation.PASSIVE_SUBJECT,), ("patient", "recipient")),
            Place((Relation.OBJECT,), (None, "patient")),
            Place((Relation.BY_AGENT,), ("agent", "agent")),
        ),
    ),
)


@dataclass(frozen=True)
class Cases:
    """One voice's net, for each row of the choices at which its arguments have changed."""

    voice: Voice
    case: Ints  # [row], or -1
    frame: Floats  # [case, frame]
    nouns: Ints  # [case, place, candidate]: a token, or -1
    arguments: list[Argument]
    source: Ints  # [case]: the place in plausibility.SOURCES of its least usual value


@dataclass(frozen=True)
class Valence:
    support: Floats  # [row of a reading, option]
    source: Ints
    cases: tuple[Cases, ...]
    tokens: Sequence[str]

    def roles(self, row: int, reading: Reading) -> Iterator[tuple[str, str, float]]:
        """The likeliest noun in each role of this reading, and its fit."""
        for cases in self.cases:
            frame, case = cases.voice.frame_of(reading), cases.case[row]
            if frame < 0 or case < 0:
                continue
            if not reading.detail and not reading.passive:
                frame = int(cases.nouns[case, 1, 0] >= 0)  # a filler may be its object already
            for nouns, argument in zip(cases.nouns[case], cases.arguments, strict=True):
                if (role := argument.wanted[frame]) and argument.filled[case].argmax() == 0:
                    fit = argument.fit[case, 0, argument.roles.index(role)]
                    yield self.tokens[nouns[0]], role, fit

    def net(self, row: int, verb: str, passive: bool) -> "Net":
        from gardenpath.nets.net import Net  # which a prediction need not import

        cases = self.cases[passive]
        case = cases.case[row]
        arguments = []
        for nouns, argument in zip(cases.nouns[case], cases.arguments, strict=True):
            shown = [at for at, noun in enumerate(nouns) if noun >= 0 or at == 0] + [CANDIDATES]
            names = [self.tokens[nouns[at]] if nouns[at] >= 0 else "a noun" for at in shown[:-1]]
            filled, fit = (x[[case]][:, shown] for x in (argument.filled, argument.fit))
            arguments.append(
                Argument([*names, "none yet"], filled, argument.roles, fit, argument.wanted)
            )
        return Net(valence_nodes(cases.voice.frames, cases.frame[[case]], arguments, NEUTRAL, verb))


def valence(parser: Parser, choices: Choices, fits: Fits) -> Valence:
    rows, readings = choices.rows_of(Question.READING), parser.readings
    support = np.full((len(rows), choices.syntax.shape[1]), WITHOUT_ARGUMENTS)
    source = np.zeros(len(rows), np.int64)
    found = [_cases(parser, choices, fits, voice) for voice in VOICES]
    joints = frame_support(*((c.voice.frames, c.frame, c.arguments, NEUTRAL) for c in found))
    for cases, joint in zip(found, joints, strict=True):
        # P(frame | verb) is in the grammar already. It only weighs the frames of a bare form.
        by_frame = np.column_stack([joint / cases.frame, joint.sum(axis=1)])
        asked = np.flatnonzero(cases.case >= 0)
        frames = _frames(parser, cases.voice.passive)
        options = np.flatnonzero(frames >= 0)
        columns = np.where([bool(reading.detail) for reading in readings], frames, -1)[options]
        support[asked[:, None], options] = by_frame[cases.case[asked, None], columns]
        source[asked] = np.maximum(source[asked], cases.source[cases.case[asked]])
    # A reading that this word has all but ruled out has lost its arguments, and keeps their fit.
    syntax = choices.syntax[rows]
    refined = (choices.continued & ~np.roll(choices.fresh, 1))[rows, None]
    lost = refined & (syntax < ALIVE) & (np.roll(syntax, 1, axis=0) >= ALIVE)
    support[lost] = np.roll(support, 1, axis=0)[lost]
    if normed := {norm[0] for norm in fits.norms.verbs}:
        verbs = np.array([*(verb_lemma(token) in normed for token in fits.parses.tokens), False])
        source[verbs[choices.pivot[rows]]] = NORM
    return Valence(support, source, tuple(found), fits.parses.tokens)


@lru_cache(maxsize=8)
def _frames(parser: Parser, passive: bool) -> Ints:
    return np.array([VOICES[passive].frame_of(reading) for reading in parser.readings])


def _cases(parser: Parser, choices: Choices, fits: Fits, voice: Voice) -> Cases:
    parses, rows = fits.parses, choices.rows_of(Question.READING)
    to_frame = _frames(parser, voice.passive)[parser.class_reading, None] == np.arange(
        len(voice.frames)
    )
    rows = rows[choices.pivot[rows] >= 0]
    pivot, now = choices.pivot[rows], choices.now[rows]
    frames = parses.posteriors[pivot, now - pivot] @ to_frame
    live = frames.any(axis=1)
    rows, pivot, now, frames = rows[live], pivot[live], now[live], frames[live]

    nouns, steps = _candidates(fits.parses, voice, pivot, now, frames)
    state = np.column_stack(
        [pivot, *(x.reshape(len(rows), 3 * CANDIDATES) for x in (nouns, steps))]
    )
    changed = np.diff(state, axis=0, prepend=-1).any(axis=1)
    case = np.full(choices.of_reading.sum(), -1)
    case[rows] = np.cumsum(changed) - 1
    pivot, nouns, filled = (
        pivot[changed],
        nouns[changed],
        steps[changed].astype(float) * ARGUMENT_STEP,
    )

    tokens = np.concatenate([nouns, np.full((len(pivot), len(voice.places), 1), -1)], axis=2)
    fit_of, sources = fits.of(pivot[:, None, None, None], tokens[..., None], np.arange(len(ROLES)))
    shares = np.concatenate([filled, np.maximum(1 - filled.sum(axis=2, keepdims=True), 0)], axis=2)
    arguments, source = [], np.zeros(len(pivot), np.int64)
    for at, place in enumerate(voice.places):
        roles = [ROLES.index(role) for role in place.roles]
        fit = fit_of[:, at][:, :, roles]
        source = np.maximum(source, sources[:, at, 0, roles].max(axis=1))
        names = [*map(str, range(CANDIDATES + 1))]
        arguments.append(Argument(names, shares[:, at], place.roles, fit, place.wanted))
    frame = parses.posteriors[pivot, 0] @ to_frame + 1e-12
    return Cases(voice, case, frame / frame.sum(axis=1, keepdims=True), nouns, arguments, source)


def _candidates(
    parses: Parses, voice: Voice, pivot: Ints, now: Ints, frames: Floats
) -> tuple[Ints, Ints]:
    """[row, place, candidate]: the likeliest nouns, and their chances in steps, given that the
    verb's frame uses the place."""
    most = max(len(place.relations) for place in voice.places)
    mass = np.zeros((len(pivot), len(voice.places), most, WINDOW))
    sides = np.zeros((len(voice.places), most), np.int64)
    for at, place in enumerate(voice.places):
        for n, relation in enumerate(place.relations):
            mass[:, at, n], sides[at, n] = (
                parses.links(relation).at(pivot, now),
                direction(relation),
            )
    by_place = mass.reshape(len(pivot), len(voice.places), most * WINDOW)
    used = frames @ np.array([[bool(role) for role in place.wanted] for place in voice.places]).T
    total = np.maximum(by_place.sum(axis=2), used)[:, :, None] + 1e-300
    best = np.argsort(-by_place, kind="stable")[:, :, :CANDIDATES]
    steps = np.rint(np.take_along_axis(by_place, best, 2) / total / ARGUMENT_STEP).astype(np.int64)
    offset = sides[np.arange(len(sides))[:, None], best // WINDOW] * (best % WINDOW)
    return np.where(steps > 0, pivot[:, None, None] + offset, -1), steps
