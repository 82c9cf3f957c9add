"""The number that a noun has and that a verb asks for, as far as the word itself shows it."""

from functools import lru_cache

from gardenpath.english.concord import PLURALS
from gardenpath.semantics.words import noun_lemma, verb_lemma

SINGULAR, EITHER, PLURAL = -1, 0, 1
_EITHER = ("i", "you", "there", "some", "most", "all", "any", "none", "who", "which", "what")
_AUXILIARIES = dict.fromkeys(("is", "was", "'s"), SINGULAR) | dict.fromkeys(
    ("are", "were", "'re", "have", "'ve", "do"), PLURAL
)


@lru_cache(maxsize=1 << 17)
def noun_number(word: str) -> int:
    form = word.lower()
    if form in _EITHER:
        return EITHER
    return PLURAL if form in PLURALS or noun_lemma(word) != form else SINGULAR


@lru_cache(maxsize=1 << 17)
def verb_number(word: str) -> int:
    """A bare form may be an infinitive or a past tense, so only an auxiliary counts as plural."""
    form = word.lower()
    inflected = form.endswith("s") and verb_lemma(form) != form
    return _AUXILIARIES.get(form, SINGULAR if inflected else EITHER)
