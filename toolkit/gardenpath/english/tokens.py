"""From words as the reader saw them to the parser's tokens."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_PLAIN = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019\u201a\u201b\u02bc\u00b4`", "'"),
        **dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"'),
        **dict.fromkeys("\u2010\u2011\u2212", "-"),
        **dict.fromkeys("\u2013\u2014", "--"),
        **dict.fromkeys("\u00ad\u200b\u200c\u200d\u2060\ufeff", ""),
    }
)
_TOKEN = re.compile(
    r"""(?:[A-Za-z]\.){2,} | (?:Mr|Mrs|Ms|Dr|Prof|St|Jr|Sr|Mt|Inc|Co|Corp|Ltd|vs|etc)\.
      | \b(?i:can(?=not\b)) | [^\W\d_]+?(?=(?i:n't)\b) | (?i:n't)\b
      | (?:(?<=\w)|^)'(?i:s|re|ve|ll|d|m)\b
      | \d+(?:[.,:]\d+)+ | \w+(?:'(?!(?i:s|re|ve|ll|d|m)\b)\w+)*
      | \.{2,} | -{2,} | [?!]+ | \S""",
    re.VERBOSE,
)
_MINOR = frozenset(
    """a an the and but or nor so yet as at by for from in into of off on onto out over past per
    than to up upon via with n't""".split()  # noqa: SIM905
)
_CLOSING = re.compile(r"""(?i:n't|'(s|re|ve|ll|d|m))?[.,;:?!)\]%]*["']?""")


@lru_cache(maxsize=1 << 17)
def plain_form(word: str) -> str:
    """Curly quotes, special hyphens and invisible characters as on a typewriter.

    Tables made from Ibex's results often still have its %2C for a comma.
    """
    return unicodedata.normalize("NFKC", word.translate(_PLAIN)).replace("%2C", ",")


@lru_cache(maxsize=1 << 17)
def tokenize(word: str) -> tuple[str, ...]:
    """Penn-style tokens. Quotation marks and asterisks carry no syntax here and yield none."""
    text = plain_form(word)
    tokens = _TOKEN.findall(text)
    possessive = text.endswith("s'") and not text.startswith("'")
    kept = [_punctuation(t) for t in tokens if t not in ("'", '"', "*")] + ["'"] * possessive
    return ("--",) if kept == ["-"] else tuple(kept)


def spaces_before(words: Sequence[str]) -> list[bool]:
    """Whether running text has a space before each word. A mark shown on its own has none."""
    spaces: list[bool] = []
    open_quotes, joins_next = set[str](), True
    for word in map(plain_form, words):
        if word in ("'", '"'):
            possessive = word == "'" and bool(spaces) and words[len(spaces) - 1].endswith("s")
            closes = word in open_quotes or possessive
            open_quotes = open_quotes - {word} if closes else open_quotes | {word}
        else:
            closes = bool(_CLOSING.fullmatch(word))
            open_quotes = (open_quotes | {word[:1]}) - {word[-1:]}
        spaces.append(not closes and not joins_next)
        joins_next = not closes and word in ("(", "[", "$", "'", '"')
    return spaces


def fits_title(token: str, initial: bool) -> bool:
    """Whether a sentence in Title Case could have this token."""
    return not token[0].islower() or not initial and token in _MINOR


def _punctuation(token: str) -> str:
    if token.startswith(".."):
        return "..."
    if token.startswith("--"):
        return "--"
    return token[0] if token[0] in "?!" else token


def bare(word: str) -> str:
    """A word without its case or the punctuation around it."""
    return re.sub(r"^\W+|\W+$", "", plain_form(word)).lower()
