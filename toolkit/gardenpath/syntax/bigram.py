"""P(token | previous token), N&J eq. 31 with Kneser–Ney smoothing."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from gardenpath.constants import UNSEEN_WORDS
from gardenpath.files import NORMS
from gardenpath.syntax.parser import Parses

BOUNDARY = "<s>"
UNKNOWN = "<unknown>"


@dataclass(frozen=True)
class Bigrams:
    index: dict[str, int]
    pairs: NDArray[np.int64]
    probability: NDArray[np.float64]
    leftover: NDArray[np.float64]
    continuation: NDArray[np.float64]

    def conditional(self, tokens: list[str], first: NDArray[np.bool_]) -> NDArray[np.float64]:
        """`first` marks the tokens that begin a sentence."""
        unknown = self.index[UNKNOWN]
        now = np.array([self.index.get(token.lower(), unknown) for token in tokens], np.int64)
        before = np.where(first, self.index[BOUNDARY], np.roll(now, 1))
        keys = before * len(self.index) + now
        at = np.searchsorted(self.pairs[:-1], keys)
        p = self.probability[at] * (self.pairs[at] == keys)
        p += self.leftover[before] * self.continuation[now]
        return p / np.where(now == unknown, UNSEEN_WORDS, 1)


@cache
def bundled_bigrams() -> Bigrams:
    with np.load(NORMS / "lexicon" / "bigrams.npz") as stored:
        words = stored["vocabulary"].tobytes().decode().split("\n")
        pairs, probability = np.cumsum(stored["steps"], dtype=np.int64), stored["probability"]
        leftover = 1 - np.bincount(pairs // len(words), probability, len(words)).astype(float)
        index = {word: i for i, word in enumerate(words)}
        return Bigrams(index, pairs, probability.astype(float), leftover, stored["continuation"])


def bigram_bits(parses: Parses) -> NDArray[np.float64]:
    """By word."""
    first = parses.first == np.arange(len(parses.tokens))
    return parses.by_word(-np.log2(bundled_bigrams().conditional(parses.tokens, first)))
