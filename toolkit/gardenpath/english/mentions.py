"""The noun phrases of a sentence that has been read, and how many things each one names.

They are found from the words' usual classes and with no parser, so a context costs next to nothing
and need not be within the grammar.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import takewhile

from gardenpath.english.concord import DEFINITE

# A word's share of its tokens as a singular noun, a plural one, an adjective, and so on.
Shares = Mapping[str, float]
CLASSES = {
    "NNP": "name",
    "NNS": "plural",
    "NN": "singular",
    "JJ": "adjective",
    "RB": "adverb",
    "VB[GN]": "participle",
    "VB": "verb",
    "CD": "number",
    "IN": "preposition",
}
POSSIBLE = 0.01
LONGEST = 8  # words after the determiner

_ONE = frozenset(("a", "an", "one", "another"))
_SEVERAL = frozenset(("both", "several", "many", "few", "some", "all", "these", "those"))
_NONE = frozenset(("no", "any"))
_EACH = frozenset(("each", "every", "either", "neither"))
FURTHER = frozenset(("another", "other", "second", "third", "different"))
# After these, "a safe" may be no safe in particular.
_UNREAL = frozenset(
    """not n't never if would could might should wanted wants needed needs looking hoped hoping
    planned planning""".split()  # noqa: SIM905
)
_COPULAS = frozenset(("is", "was", "be", "been", "am", "are", "were", "became", "becomes", "as"))
_RECIPROCAL = (["each"], ["one"])
_BEFORE_A_NOUN = ("adjective", "adverb", "participle", "number", "name")
_CLAUSE_ENDS = frozenset((",", ";", ":", "--", "but"))


class Status(Enum):
    NEW = auto()  # "an actress"
    FURTHER = auto()  # "another actress", and "each actress": there is more than one
    GIVEN = auto()  # "the actress"
    UNSPECIFIC = auto()  # "wanted an actress", "she is an actress"


@dataclass(frozen=True)
class Mention:
    noun: str  # as written, in lower case
    plural: bool
    status: Status
    modifiers: frozenset[str]


def mentions(tokens: Sequence[str], shares: Callable[[str], Shares]) -> Iterator[Mention]:
    words = [token.lower() for token in tokens]
    at, unreal = 0, False
    contrasted: Mention | None = None  # what a bare "another" or "the other" would be one more of
    while at < len(words):
        word, before = words[at], words[max(at - 2, 0) : at]
        infinitive = before[-1:] == ["to"] and shares(word).get("verb", 0) > POSSIBLE
        unreal = word in _UNREAL or infinitive or unreal and word not in _CLAUSE_ENDS
        determined = _is_determiner(word, shares(word))
        start = at + determined
        phrase = _phrase(words[start : start + LONGEST], word if determined else "", shares)
        if not phrase:
            if contrasted and word in ("another", "other") and before[-1:] not in _RECIPROCAL:
                yield replace(contrasted, status=Status.FURTHER, modifiers=frozenset())
            at += 1
            continue
        at = start + len(phrase)
        if word in _NONE:
            continue
        predicate = not _COPULAS.isdisjoint(before[-1:]) and "there" not in before
        status = _status(word, phrase, unreal or predicate)
        plural = _is_plural(shares(phrase[-1]), word, shares(word))
        yield (found := Mention(phrase[-1], plural, status, frozenset(phrase[:-1]) - FURTHER))
        governed = bool(before) and _usual(shares(before[-1])) == "preposition"
        if word in _ONE and not (contrasted and governed):
            contrasted = found


def _usual(shares: Shares) -> str:
    return max(shares, key=shares.__getitem__, default="")


def _as_noun(shares: Shares) -> float:
    return shares.get("singular", 0) + shares.get("plural", 0)


def _is_determiner(word: str, shares: Shares) -> bool:
    closed = any(word in words for words in (DEFINITE, _ONE, _SEVERAL, _NONE, _EACH, ("'s", "'")))
    return closed or _usual(shares) == "number"


def _phrase(words: Sequence[str], determiner: str, shares: Callable[[str], Shares]) -> list[str]:
    """The words up to the head noun, or none."""
    head, closed = -1, False
    for at, word in enumerate(takewhile(lambda w: w[0].isalnum() or w == "-", words)):
        own = shares(word)
        usual, noun = _usual(own), _as_noun(own)
        if word in ("one", "ones") or _is_determiner(word, own) and usual != "number":
            break
        if word == "-":
            closed = False
        elif usual == "plural" and closed and determiner in _ONE | _EACH:
            break  # a verb, as in "a dog barks"
        elif noun > 0.5:
            head, closed = at, True
            if usual == "plural":
                break
        elif closed:
            break
        elif determiner and noun > POSSIBLE and word not in FURTHER:
            head, closed = at, usual == "verb"  # "a safe", unless it is "a safe place"
        elif usual not in (_BEFORE_A_NOUN if determiner and head < 0 else ("adjective",)):
            break
    return list(words[: head + 1])


def _status(first: str, phrase: Sequence[str], unspecific: bool) -> Status:
    if first in _EACH or not FURTHER.isdisjoint([first, *phrase]):
        return Status.FURTHER
    if first in DEFINITE or first in ("'s", "'", "both", "all"):
        return Status.GIVEN
    return Status.UNSPECIFIC if unspecific else Status.NEW


def _is_plural(noun: Shares, first: str, determiner: Shares) -> bool:
    """The determiner settles "a sheep" and "two sheep"."""
    if first in _ONE | _EACH:
        return False
    counted = first in _SEVERAL or _usual(determiner) == "number"
    return noun.get("plural", 0) > (POSSIBLE if counted else 0.6) * _as_noun(noun)
