"""Surprisal in bits (Hale 2001). A word's tokens add up to it."""

import numpy as np

from gardenpath.predictors.support import Floats
from gardenpath.syntax.bigram import bundled_bigrams
from gardenpath.syntax.parser import Parses


def surprisal(parses: Parses) -> Floats:
    return parses.by_word(-np.log2(parses.probability[:, 0]))


def surprisal_syntactic(parses: Parses) -> Floats:
    """Of reaching any tag that the word can have (Roark et al. 2009)."""
    return parses.by_word(-np.log2(parses.probability[:, 1]))


def surprisal_lexical(parses: Parses) -> Floats:
    return surprisal(parses) - surprisal_syntactic(parses)


def bigram_surprisal(parses: Parses) -> Floats:
    first = parses.first == np.arange(len(parses.tokens))
    return parses.by_word(-np.log2(bundled_bigrams().conditional(parses.tokens, first)))


SURPRISALS = {
    function.__name__: function
    for function in (surprisal, surprisal_syntactic, surprisal_lexical, bigram_surprisal)
}
