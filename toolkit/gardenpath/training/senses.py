"""A word's senses in WordNet."""

import functools
from typing import Any


def sense_shares(word: str, pos: str) -> dict[Any, float]:
    """P(WordNet sense | the word in just this spelling), from its counts and its order."""
    from nltk.corpus import wordnet

    lemmas = [lemma for lemma in wordnet.lemmas(word, pos) if lemma.name() == word]
    weights = {
        m.synset(): _sense_counts().get(m.key(), 0) + 3 / rank**2
        for rank, m in enumerate(lemmas, 1)
    }
    return {sense: weight / sum(weights.values()) for sense, weight in weights.items()}


@functools.cache
def _sense_counts() -> dict[str, int]:
    """NLTK's `Lemma.count` searches the file anew on each call."""
    from nltk.corpus import wordnet

    return {
        key: int(count) for key, _, count in map(str.split, wordnet.raw("cntlist.rev").splitlines())
    }


@functools.cache
def hypernyms(sense: Any) -> frozenset[str]:
    """The sense's own name among them."""
    return frozenset(above.name() for path in sense.hypernym_paths() for above in path)
