"""The prepositional phrases of parsed text and of FrameNet, by the words that they join."""

import numpy as np
import pandas as pd

from gardenpath.semantics.modifiers import CLASSES, Rows, rows_of
from gardenpath.training.lexicon import Dependencies

PREPOSITIONS, NAMES = 46, 400
VERB_TAGS, NOUN_TAGS = "VB VBD VBZ VBP VBG VBN", "NN NNS NNP NNPS PRP CD"
# The parser errs where a phrase has two heads to choose from.
AMBIGUOUS = 0.5
# A verb competes with a noun mostly when it has an object, so its other uses count for less.
INTRANSITIVE = 0.3


def choose_rows(text: pd.DataFrame) -> Rows:
    d, word = Dependencies(text), text["word"]
    prepositions = word[d.is_("dep", "prep") & d.is_("tag", "IN") & d.has("pobj")].str.lower()
    pronouns = word[d.is_("tag", "PRP") & word.str.isalpha()].str.lower().value_counts()
    names = word[d.is_("tag", "NNP") & d.is_("dep", "pobj") & word.str.fullmatch("[A-Z][a-z]+")]
    extras = [*pronouns.index[pronouns > 100], *names.value_counts().index[:NAMES], *CLASSES]
    return Rows.of(extras, list(prepositions.value_counts().index[:PREPOSITIONS]))


def parsed_phrases(text: pd.DataFrame, rows: Rows) -> tuple[pd.DataFrame, np.ndarray]:
    """`head`, `preposition`, `noun` and `weight`; and how often each row could have been a head."""
    d, word, position = Dependencies(text), text["word"].to_numpy(object), np.arange(len(text))
    verb = d.is_("tag", VERB_TAGS) & ~d.is_("dep", "aux auxpass amod prep")
    noun = d.is_("tag", NOUN_TAGS) & ~d.is_("dep", "compound nummod poss nmod")
    row = np.full(len(text), -1)
    row[verb], row[noun] = rows_of(word[verb], rows.verb), rows_of(word[noun], rows.noun)
    objects = np.flatnonzero(d.is_("dep", "pobj") & d.is_("dep", "prep agent dative")[d.head])
    at = d.head[objects]
    head = d.head[at]
    use = np.where(verb & ~d.has("dobj") & ~d.passive(), INTRANSITIVE, 1.0)
    last_verb = np.maximum.accumulate(np.where(verb, position, -1))
    start = np.maximum.accumulate(np.where(text["first"], position, 0))
    after_noun = (noun & ~d.is_("tag", "PRP"))[at - 1]
    ambiguous = after_noun & (last_verb[at] >= start[at])
    phrases = pd.DataFrame(
        {
            "head": row[head],
            "preposition": rows_of(word[at], rows.preposition),
            "noun": np.where(noun[objects], row[objects], -1),
            "use": use[head],
            "weight": use[head] * np.where(ambiguous, AMBIGUOUS, 1),
        }
    )
    kept = (head < at) & (phrases["head"] >= 0) & (phrases["preposition"] >= 0)
    size = rows.first_verb + len(rows.vocabulary.verbs)
    return phrases[kept], np.bincount(row[row >= 0], use[row >= 0], size)


def numbered(phrases: pd.DataFrame, rows: Rows) -> pd.DataFrame:
    """With rows for `head` and `preposition`, which are words, and without the unknown ones."""
    as_verb, as_noun = (rows_of(phrases["head"], find) for find in (rows.verb, rows.noun))
    table = phrases.assign(
        head=np.where(phrases["is_verb"], as_verb, as_noun),
        preposition=rows_of(phrases["preposition"], rows.preposition),
    )
    return table[(table[["head", "preposition", "noun"]] >= 0).all(axis=1)]
