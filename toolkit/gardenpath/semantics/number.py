"""The number that a noun has and that a verb asks for, as far as the word itself shows it."""

import re
from functools import lru_cache

from gardenpath.english.concord import PLURALS
from gardenpath.semantics.words import noun_lemma, verb_lemma

SINGULAR, EITHER, PLURAL = -1, 0, 1
# Pronouns, quantities, groups, and nouns with one form for both numbers.
_EITHER = re.compile(
    "i|you|there|some|most|all|any|none|who|which|what|(every|some|any|no)(one|body)|lot|number"
    "|couple|pair|dozen|half|rest|majority|percent|family|team|staff|crew|committee|government|group"
    "|public|sheep|fish|deer|aircraft|species|series"
)
# Modals, and verbs whose past tense is their bare form or looks like one.
_NUMBERLESS = re.compile(
    "to|be|am|'m|'d|'ll|ca|wo|can|could|may|might|must|shall|should|will|would|ought|.*[^e]ed"
    "|(re|up|mis|over|under|out|off|fore|broad)?(beat|bet|bid|burst|cast|cost|cut|fit|hit|hurt|let"
    "|put|quit|read|rid|set|shut|slit|split|spread|thrust|wet|saw|found|fell|lay|bore|wound|ground)"
)
_AUXILIARIES = dict.fromkeys(("is", "was", "'s"), SINGULAR) | dict.fromkeys(
    ("are", "were", "'re", "have", "'ve", "do"), PLURAL
)


@lru_cache(maxsize=1 << 17)
def noun_number(word: str) -> int:
    form = word.lower()
    if _EITHER.fullmatch(form):
        return EITHER
    return PLURAL if form in PLURALS or noun_lemma(word) != form else SINGULAR


@lru_cache(maxsize=1 << 17)
def verb_number(word: str) -> int:
    """Of a finite verb or an auxiliary."""
    form = word.lower()
    if form in _AUXILIARIES or _NUMBERLESS.fullmatch(form):
        return _AUXILIARIES.get(form, EITHER)
    if verb_lemma(form) == form:
        return PLURAL
    return SINGULAR if form.endswith("s") else EITHER
