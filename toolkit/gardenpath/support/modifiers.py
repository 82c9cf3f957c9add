"""What a prepositional phrase's own words say about its host."""

import numpy as np
from numpy.typing import NDArray

from gardenpath.constants import INSTRUMENT_NATS, MODIFIER_NATS
from gardenpath.english.relations import Kind
from gardenpath.semantics.modifiers import ROLE_PREPOSITIONS, bundled_modifiers
from gardenpath.support.sites import Sites
from gardenpath.syntax.links import Floats, Ints


def preposition_preference(sites: Sites) -> Floats:
    at, support = _hosts(sites), np.ones(len(sites.row))
    each, words = _distinct(sites, at)
    support[at] = np.exp(bundled_modifiers().preference(*words))[each]
    return support


def modifier_fit(sites: Sites) -> Floats:
    """As a factor on the neutral fit, once the phrase's noun is there."""
    noun = sites.parses.kinds(sites.complement, sites.now) == Kind.NOUN
    at, factor = _hosts(sites) & (sites.complement >= 0) & noun, np.ones(len(sites.row))
    each, words = _distinct(sites, at, sites.complement)
    instrument = [word.lower() in ROLE_PREPOSITIONS["instrument"] for word in words[2]]
    nats = np.where(instrument, INSTRUMENT_NATS, MODIFIER_NATS)
    factor[at] = np.exp(bundled_modifiers().fit(*words) / nats)[each]
    return factor


def _hosts(sites: Sites) -> NDArray[np.bool_]:
    return sites.attachment & (sites.kind[:, None] == [Kind.NOUN, Kind.VERB, Kind.AUXILIARY]).any(
        axis=1
    )


def _distinct(sites: Sites, at: NDArray[np.bool_], *more: Ints) -> tuple[Ints, list[np.ndarray]]:
    """The host, whether it is a verb, the preposition and any more words, each set only once."""
    code, types = sites.parses.types
    host, *others = (code[token[at]] for token in (sites.token, sites.pivot, *more))
    verbal = sites.kind[at] != Kind.NOUN
    keys = np.ravel_multi_index([verbal, host, *others], [2, *[len(types)] * (len(others) + 1)])
    _, first, each = np.unique(keys, return_index=True, return_inverse=True)
    return each, [types[host[first]], verbal[first], *(types[o[first]] for o in others)]
