"""Where the sentences of a passage begin.

A word opens a sentence because of itself and the words before it, so no later word can move a
boundary.
"""

import re
from collections.abc import Sequence

from gardenpath.english.tokens import bare, plain_form

EDGE = 30  # characters at either end of a word that can matter, which keeps the search linear
_STOP = re.compile(r"""(.*?)([.?!]+)(["')\]*]*)""")
_ENCLOSING = re.compile(r"""["')\]*]+""")
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]|[^\W\d_I]")
_TITLES = re.compile(
    "mr|mrs|ms|mx|dr|prof|messrs|mme|mlle|capt|lt|sgt|cpl|cmdr|gov|vs|cf|viz|e\\.g|i\\.e"
)
_SHORTENED = re.compile(
    "st|mt|ft|jr|sr|inc|co|corp|ltd|bros|etc|al|approx|ca|dept|univ|ave|blvd|rd|gen|col|maj|adm|rev"
    "|hon|sen|rep|pres|fr|esq|jan|feb|apr|jun|jul|aug|sep|sept|oct|nov|dec|lb|lbs|oz|hr|hrs|min|sec"
)
_BEFORE_A_NUMBER = re.compile("no|nos|fig|figs|vol|pp|ch|eq|art|mar|ex|exp|tel")
_OPENERS = re.compile(
    "The|An?|This|That|These|Those|I|He|She|It|We|They|You|There|His|Her|Its|Our|Their|My|Your|But"
    "|And|So|Then|When|While|After|Before|If|As|In|On|At|What|Who|Why|How|However|Nobody|Everyone"
)


def sentence_starts(words: Sequence[str]) -> list[int]:
    starts = [0]
    stop: re.Match[str] | None = None
    for at, word in enumerate(map(plain_form, words)):
        if stop and _ENCLOSING.fullmatch(word):
            continue
        if stop and _opens(word[:EDGE], stop, first=words[starts[-1]]):
            starts.append(at)
        stop = _STOP.fullmatch(word[-EDGE:])
    return starts if words else []


def sentences_of(words: Sequence[str]) -> list[Sequence[str]]:
    starts = sentence_starts(words)
    return [words[a:b] for a, b in zip(starts, [*starts[1:], len(words)], strict=False)]


def has_a_stop(word: str) -> bool:
    """Whether it may end a sentence, as far as the word itself shows. "Mr." and "J." do not."""
    stop = _STOP.fullmatch(plain_form(word))
    before = stop[1].lstrip("\"'([*") if stop and stop[2] == "." else ""
    shortened = _TITLES.fullmatch(before.lower()) or _INITIALS.fullmatch(before)
    return bool(stop) and not shortened


def _opens(word: str, stop: re.Match[str], first: str) -> bool:
    """`stop` is the word before, and `first` the first word of its sentence."""
    text = word.lstrip("\"'([*-")
    if not text[:1].isalnum():
        return word in ("(", "[")
    before, marks, enclosed = stop[1].lstrip("\"'([*"), stop[2], bool(stop[3])
    if marks == "." and not enclosed:
        if _TITLES.fullmatch(before.lower()):
            return False
        if _INITIALS.fullmatch(before) or _SHORTENED.fullmatch(before.lower()):
            return _is_opener(text)
        if text[0].isdigit() and _BEFORE_A_NUMBER.fullmatch(before.lower()):
            return False
    if marks.startswith(".."):
        return _is_opener(text) and bare(text) != "i"
    if text[0].islower():  # which opens a sentence only in a text without capitals
        return first.islower() and not enclosed
    return True


def _is_opener(text: str) -> bool:
    return bool(_OPENERS.fullmatch(re.split("[',]", text)[0]))
