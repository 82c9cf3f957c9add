"""The sources that come with the model, and their weights."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from gardenpath.constants import NEUTRAL
from gardenpath.english.tags import Reading
from gardenpath.files import NORMS, read_manifest
from gardenpath.support.concord import concord
from gardenpath.support.fit import Fits
from gardenpath.support.modifiers import modifier_fit, preposition_preference
from gardenpath.support.reference import reference
from gardenpath.support.referents import Discourse
from gardenpath.support.sites import Sites, thematic_fit
from gardenpath.syntax.choices import Choices
from gardenpath.syntax.links import Floats
from gardenpath.syntax.parser import Parser

SOURCES = ("syntax", "valence", "prepositions", "reference", "concord", "bigram")


@cache
def fitted_weights() -> dict[str, float]:
    return read_manifest(NORMS / "sources", "sources")["weights"]


def default_weights(parser: Parser) -> dict[str, float]:
    """They were fitted beside a treebank grammar. With one written by hand they are the papers'."""
    return dict(fitted_weights()) if parser.lexicon.open else {}


def built_in(
    choices: Choices,
    fits: Fits,
    readings_valence: Floats,
    readings: Sequence[Reading],
    earlier: Sequence[Discourse],
    bigram_bits: Floats,
) -> dict[str, Floats]:
    sites, shape = Sites.of(fits.parses, choices), choices.syntax.shape
    valence = sites.spread(shape, thematic_fit(sites, fits) * modifier_fit(sites), NEUTRAL)
    valence[choices.of_reading] = readings_valence
    bigram = np.exp2(-bigram_bits.clip(max=1000))[choices.word, None]
    return {
        "syntax": choices.syntax,
        # A norm of 0 must not rule out the only option that is left.
        "valence": valence.clip(min=1e-12),
        "prepositions": sites.spread(shape, preposition_preference(sites), 1.0),
        "reference": reference(sites, choices, readings, earlier),
        "concord": sites.spread(shape, concord(sites), 1.0),
        "bigram": np.broadcast_to(bigram, shape),
    }
