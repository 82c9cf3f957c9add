"""Reference as a source: a definite noun phrase seldom needs a modifier to pick it out."""

import numpy as np

from gardenpath.constants import SETTLED_REFERENT
from gardenpath.english.concord import DEFINITE
from gardenpath.english.relations import Kind, Relation
from gardenpath.semantics.modifiers import bundled_modifiers
from gardenpath.support.sites import Sites
from gardenpath.syntax.links import Floats


def reference(sites: Sites) -> Floats:
    parses = sites.parses
    code, types = parses.types
    # What follows "of" completes a noun, and does not narrow it down.
    prepositions = bundled_modifiers().rows.prepositions.keys() - {"of"}
    narrows = np.array([word.lower() in prepositions for word in types], bool)[code[sites.pivot]]
    at = np.flatnonzero(sites.attachment & (sites.kind == Kind.NOUN) & narrows)
    noun = sites.token[at]
    markers = parses.links(Relation.MARKER).at(noun, parses.ends[parses.word[noun]])
    definite = np.array([word.lower() in DEFINITE for word in types], bool)[code]
    settled = definite[noun - markers.argmax(axis=1)] & (markers.max(axis=1) > 0)
    support = np.ones(len(sites.row))
    support[at[settled]] = SETTLED_REFERENT
    return support
