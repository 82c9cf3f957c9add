"""How many things in the earlier text a noun could refer to."""

from collections import deque
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from itertools import repeat

import numpy as np
import pandas as pd

from gardenpath.constants import REMEMBERED
from gardenpath.english.boundaries import sentences_of
from gardenpath.english.mentions import CLASSES, FURTHER, Mention, Shares, Status, mentions
from gardenpath.english.tokens import tokenize
from gardenpath.files import NORMS
from gardenpath.passages import Passage
from gardenpath.semantics.words import noun_lemma
from gardenpath.syntax.lexicon import bundled_tables, signature
from gardenpath.tables import read_model_table

# The mentions of each earlier sentence that is still in mind, by their noun's lemma.
Discourse = tuple[dict[str, list[Mention]], ...]


def discourses(passages: Iterable[Passage]) -> list[Discourse]:
    """One for each word."""
    found: list[Discourse] = []
    for passage in passages:
        earlier = deque(map(_by_noun, sentences_of(passage.context)[-REMEMBERED:]), REMEMBERED)
        for at, sentence in enumerate(passage.sentences):
            if at:
                earlier.append(_by_noun(passage.sentences[at - 1]))
            found += repeat(tuple(earlier), len(sentence))
    return found


def candidates(discourse: Discourse, noun: str, modifiers: Collection[str]) -> int:
    """For "the MODIFIERS NOUN": 0, 1, or 2 for several."""
    lemma = noun_lemma(noun)
    said = [sentence[lemma] for sentence in discourse if lemma in sentence]
    if not said:
        return 0
    if not FURTHER.isdisjoint(modifiers):
        return 1
    # "The tall actress" is one of those who were called tall, if any was.
    fitting = [[m for m in sentence if m.modifiers.issuperset(modifiers)] for sentence in said]
    said = fitting if any(fitting) else said
    groups = _count([[m for m in sentence if m.plural] for sentence in said])
    if noun.lower() != lemma:  # a plural refers to a whole group
        return max(groups, 1)
    return 2 if groups else _count(said)


def _count(sentences: list[list[Mention]]) -> int:
    """An indefinite brings in something new, and a definite only if it is the first (Heim 1982)."""
    count = 0
    for sentence in sentences:
        for mention in sentence:
            if mention.status is Status.FURTHER:
                return 2
            count += mention.status is Status.NEW or mention.status is Status.GIVEN and not count
        # One sentence contrasts "the tall actress" with "the short actress", or "a" with "a".
        described = {m.modifiers for m in sentence if m.modifiers and m.status is Status.GIVEN}
        if len(described) > 1 or sum(m.status is Status.UNSPECIFIC for m in sentence) > 1:
            return 2
    return min(count, 2) or int(any(sentences))


def _by_noun(sentence: Sequence[str]) -> dict[str, list[Mention]]:
    found: dict[str, list[Mention]] = {}
    for mention in mentions([token for word in sentence for token in tokenize(word)], _shares):
        found.setdefault(noun_lemma(mention.noun), []).append(mention)
    return found


@cache
def _counts() -> tuple[pd.Index, np.ndarray]:
    """The lexicon's words, and their tokens in each class and in none."""
    table = pd.concat([bundled_tables()[0], read_model_table(NORMS / "grammar" / "words.tsv")])
    word, words = pd.factorize(table["word"])
    tag, tags = pd.factorize(table["tag"])
    matches = [tags.str.match(pattern) for pattern in CLASSES]
    kind = np.select(matches, range(len(CLASSES)), len(CLASSES))[tag]
    counts = np.zeros((len(words), len(CLASSES) + 1))
    np.add.at(counts, (word, kind), table["count"].to_numpy(float))
    return words, counts


@lru_cache(maxsize=1 << 16)
def _shares(word: str) -> Shares:
    words, counts = _counts()
    known = next((form for form in (word, word.title(), signature(word)) if form in words), None)
    if known is None:
        return {}
    row = counts[words.get_loc(known)]
    return dict(zip([*CLASSES.values(), "other"], (row / row.sum()).tolist(), strict=True))
