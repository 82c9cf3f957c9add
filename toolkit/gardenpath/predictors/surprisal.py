"""Surprisal in bits (Hale 2001). A word's tokens add up to it."""

import numpy as np

from gardenpath.predictors.columns import Words, column
from gardenpath.syntax.links import Floats, Ints


@column("sum", interprets=False)
def surprisal(words: Words) -> Floats:
    parses = words.analysis.parses
    return parses.by_word(-np.log2(parses.probability[:, 0]))


@column("sum", interprets=False)
def surprisal_syntactic(words: Words) -> Floats:
    """Of reaching any tag that the word can have (Roark et al. 2009)."""
    parses = words.analysis.parses
    return parses.by_word(-np.log2(parses.probability[:, 1]))


@column("sum", interprets=False)
def surprisal_lexical(words: Words) -> Floats:
    return words["surprisal"] - words["surprisal_syntactic"]


@column("sum", interprets=False)
def bigram_surprisal(words: Words) -> Floats:
    return words.analysis.bigram_bits


@column("max", interprets=False)
def no_analysis(words: Words) -> Ints:
    parses = words.analysis.parses
    return (parses.by_word(parses.probability[:, 2].round()) > 0).astype(np.int64)
