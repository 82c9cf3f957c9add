"""The heads of a verb's arguments, read off the parser's best tags for the words so far."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from gardenpath.english.tags import Kind

Ints = NDArray[np.int64]
SUBJECT, MODIFIED, FIRST, SECOND, BY = range(5)
kernel = njit(cache=True, nogil=True)


@kernel
def argument_heads(kinds: Ints, first: Ints, verbs: Ints, now: Ints) -> Ints:
    """For each verb and current token, the token that fills each place, or -1.

    `kinds[k, d]` is token k's kind as it seems d tokens later. The places are the subject if the
    verb is active, the subject if it is passive, two objects, and the noun of a by-phrase.
    """
    heads = np.full((len(verbs), 5), -1)
    seen = np.empty(len(kinds), np.int64)
    for row, (verb, end) in enumerate(zip(verbs, now)):  # noqa: B905
        start = first[verb]
        for k in range(start, end + 1):
            seen[k] = kinds[k, min(end - k, kinds.shape[1] - 1)]
        heads[row, SUBJECT] = _subject(seen, start, verb)
        before = _skip_back(seen, start, verb - 1, False)
        bare = before >= start and seen[before] == Kind.NOUN
        heads[row, MODIFIED] = before if bare else heads[row, SUBJECT]
        k = verb + 1
        while k <= end and seen[k] == Kind.ADVERB:
            k += 1
        heads[row, FIRST], k = _noun_phrase(seen, k, end)
        if heads[row, FIRST] >= 0:
            heads[row, SECOND], k = _noun_phrase(seen, k, end)
        while k <= end and seen[k] <= Kind.PREPOSITION:
            k += 1
        if k <= end and seen[k] == Kind.BY:
            heads[row, BY] = _noun_phrase(seen, k + 1, end)[0]
    return heads


@kernel
def _noun_phrase(seen: Ints, k: int, end: int) -> tuple[int, int]:
    """The head so far of the noun phrase that starts at k, and the token after it."""
    if k <= end and seen[k] == Kind.PRONOUN:
        return k, k + 1
    head = -1
    while k <= end:
        if seen[k] == Kind.NOUN:
            head = k
        elif head >= 0 and seen[k] == Kind.POSSESSIVE:
            head = -1
        elif head >= 0 or seen[k] not in (Kind.DETERMINER, Kind.MODIFIER, Kind.POSSESSIVE):
            break
        k += 1
    return head, k


@kernel
def _skip_back(seen: Ints, start: int, k: int, auxiliaries: bool) -> int:
    while k >= start and (
        seen[k] in (Kind.ADVERB, Kind.COMMA) or auxiliaries and seen[k] == Kind.AUXILIARY
    ):
        k -= 1
    return k


@kernel
def _modifies_noun(seen: Ints, start: int, verb: int) -> bool:
    bare = _skip_back(seen, start, verb - 1, False)
    k = _skip_back(seen, start, bare, True)
    if k < start:
        return False
    return seen[k] == Kind.RELATIVE or seen[verb] == Kind.PASSIVE and seen[bare] == Kind.NOUN


@kernel
def _subject(seen: Ints, start: int, verb: int) -> int:
    """The nearest noun to the left that no preposition or relative clause holds."""
    k = _skip_back(seen, start, verb - 1, True)
    if k >= start and seen[k] == Kind.RELATIVE:
        k = _skip_back(seen, start, k - 1, False)
        return k if k >= start and seen[k] in (Kind.NOUN, Kind.PRONOUN) else -1
    nearest = -1
    while k >= start:
        if seen[k] in (Kind.NOUN, Kind.PRONOUN):
            nearest, k = k, k - 1
            while seen[nearest] == Kind.NOUN and k >= start and seen[k] in _INSIDE:
                k -= 1
                if seen[k + 1] == Kind.DETERMINER:
                    break
            if k < start or seen[k] not in (Kind.PREPOSITION, Kind.BY, Kind.ACTIVE, Kind.PASSIVE):
                return nearest
            if seen[k] >= Kind.ACTIVE and not _modifies_noun(seen, start, k):
                return nearest
        elif seen[k] >= Kind.ACTIVE and not _modifies_noun(seen, start, k) or seen[k] == Kind.LINK:
            return nearest
        else:
            k -= 1
    return nearest


_INSIDE = (Kind.NOUN, Kind.MODIFIER, Kind.DETERMINER, Kind.POSSESSIVE)
