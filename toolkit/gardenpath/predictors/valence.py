"""Thematic fit as a source: each interpretation's roles, scored as their fillers arrive."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gardenpath.english.tags import Reading
from gardenpath.nets.valence import valence_support
from gardenpath.predictors.support import Floats, Ints
from gardenpath.semantics.arguments import BY, FIRST, MODIFIED, SECOND, SUBJECT, argument_heads
from gardenpath.semantics.norms import ROLES, TOP_RATING, Norms
from gardenpath.semantics.plausibility import NORM, bundled_plausibility
from gardenpath.semantics.words import verb_lemma
from gardenpath.syntax.interpretations import Interpretations
from gardenpath.syntax.parser import Parser, Parses

# A noun that an interpretation leaves for a later verb counts as the middle of the scale, so that
# taking it as an argument pays only if it is plausible (PKC, Fig. 5).
NEUTRAL = 4 / TOP_RATING
AGENT, PATIENT, RECIPIENT = range(3)
PAIRS = [
    (SUBJECT, AGENT),
    (MODIFIED, PATIENT),
    (MODIFIED, RECIPIENT),
    (FIRST, PATIENT),
    (FIRST, RECIPIENT),
    (SECOND, PATIENT),
    (BY, AGENT),
]


def _assigned(reading: Reading) -> tuple[int, ...]:
    """Three places in PAIRS, with -1 for none."""
    if not reading.verb:
        pairs = []
    elif reading.passive:
        pairs = (
            [(MODIFIED, RECIPIENT), (FIRST, PATIENT)]
            if reading.objects > 1
            else [(MODIFIED, PATIENT)]
        )
        pairs.append((BY, AGENT))
    else:
        objects = [[], [(FIRST, PATIENT)], [(FIRST, RECIPIENT), (SECOND, PATIENT)]]
        pairs = [(SUBJECT, AGENT), *objects[min(reading.objects, 2)]]
    return (*map(PAIRS.index, pairs), -1, -1, -1)[:3]


@dataclass(frozen=True)
class Valence:
    support: Floats  # [row, reading]
    nouns: Ints  # [row, pair]: a token, or -1
    fits: Floats  # [row, pair]
    source: Ints  # [row]: the place in plausibility.SOURCES of its least usual value

    @property
    def noun_follows(self) -> NDArray[np.bool_]:
        return self.nouns[:, PAIRS.index((FIRST, PATIENT))] >= 0

    def roles(self, row: int, reading: Reading, tokens: list[str]) -> str:
        return ", ".join(
            f"{tokens[self.nouns[row, at]]} = {ROLES[PAIRS[at][1]]} ({self.fits[row, at]:.2f})"
            for at in _assigned(reading)
            if at >= 0 and self.nouns[row, at] >= 0
        )


def valence(parser: Parser, parses: Parses, rows: Interpretations, norms: Norms) -> Valence:
    places, roles = np.array(PAIRS).T
    kinds = (parses.posteriors @ np.eye(parser.class_kind.max() + 1)[parser.class_kind]).argmax(
        axis=2
    )
    verbal = rows.syntax[:, [r.verb for r in parser.readings]].any(axis=1)
    nouns = np.full((len(rows.word), len(PAIRS)), -1)
    nouns[verbal] = argument_heads(
        kinds, parses.first, rows.pivot[verbal], parses.ends[rows.word[verbal]]
    )[:, places]

    # The net is asked only where an argument has changed.
    state = np.column_stack([rows.pivot, nouns])
    changed = np.append(True, (state[1:] != state[:-1]).any(axis=1))
    row, pair = np.nonzero(nouns[changed] >= 0)
    tokens = np.array([*parses.tokens, ""], object)
    verbs, fillers = tokens[rows.pivot[changed][row]], tokens[nouns[changed][row, pair]]
    fits = np.full((changed.sum(), len(PAIRS) + 1), NEUTRAL)
    source = np.zeros(fits.shape, np.int64)
    fits[row, pair], source[row, pair] = bundled_plausibility().fits(
        verbs, fillers, roles[pair], norms
    )
    if normed := {norm[0] for norm in norms.verbs}:
        source[[verb_lemma(token) in normed for token in tokens[rows.pivot[changed]]], -1] = NORM

    patterns, pattern = np.unique(
        [_assigned(r) for r in parser.readings], axis=0, return_inverse=True
    )
    cases = fits[:, patterns].reshape(-1, 3)
    # P(frame | verb) is in the grammar already, and must not count twice.
    support = valence_support(np.ones(len(cases)), cases).reshape(len(fits), -1)
    latest = np.cumsum(changed) - 1
    return Valence(support[:, pattern][latest], nouns, fits[latest], source.max(axis=1)[latest])
