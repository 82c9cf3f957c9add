"""The cost of an argument that suits its verb badly, at the word that brings the two together."""

import numpy as np

from gardenpath.constants import ALIVE, GOOD_FIT, MISFIT_BITS, TRIED
from gardenpath.english.relations import Kind, Relation
from gardenpath.predictors.columns import Words, column
from gardenpath.semantics.words import is_pronoun
from gardenpath.support.fit import AGENT, PATIENT, RECIPIENT
from gardenpath.support.formed import formed
from gardenpath.syntax.links import Floats

ARRIVING = (Relation.OBJECT, Relation.SECOND_OBJECT, Relation.BY_AGENT, Relation.FILLER)


@column("sum")
def misfit(words: Words) -> Floats:
    """In bits: how far an object, a by-agent or a filler falls below a good fit."""
    analysis = words.analysis
    parses, readings = analysis.parses, analysis.parser.readings
    links = formed(parses, ARRIVING, ALIVE)
    verb, noun, now = links.pivot, links.other, links.now
    fits = analysis.fits
    fit = fits.of(verb, noun, np.where(links.relation == Relation.BY_AGENT, AGENT, PATIENT))[0]
    # What follows "gave" may as well be its recipient.
    two_objects = np.array([readings[r].objects == 2 for r in analysis.parser.class_reading])
    either = parses.posteriors[verb, now - verb] @ two_objects > TRIED / 2
    either &= (links.relation == Relation.OBJECT) | (links.relation == Relation.FILLER)
    fit[either] = np.maximum(fit[either], fits.of(verb[either], noun[either], RECIPIENT)[0])
    tried = np.where(links.relation == Relation.FILLER, (links.p / TRIED).clip(max=1), links.p)
    rated = (parses.kinds(verb, now) == Kind.VERB) & (parses.kinds(noun, now) == Kind.NOUN)
    rated &= ~parses.by_type(is_pronoun)[noun]
    bits = MISFIT_BITS * np.log2(GOOD_FIT / fit.clip(1 / 7, GOOD_FIT))
    return links.by_word(np.where(rated, tried * bits, 0))
