"""What could name a reader: codes that are more than a number, and columns about the person."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from os.path import commonprefix
from pathlib import PureWindowsPath

import pandas as pd
from pandas.api.types import is_numeric_dtype

from gardenpath.reading.names import ALIASES, OURS, PLATFORM_IDS, SESSION, simplified

_BEFORE, _AFTER = r"(?:^|[^0-9A-Za-z]|%[0-9A-F]{2})", r"(?:$|[^0-9A-Za-z])"
# 13 or 14 characters in all, unlike a capitalised word with a number after it.
_DIGIT_INSIDE = "|".join(
    rf"[A-Z]{{{at}}}[0-9][0-9A-Z]{{{10 - at},{11 - at}}}[A-Z]"
    rf"|[A-Z]{{{at}}}[0-9][A-Z][0-9A-Z]{{{10 - at},{11 - at}}}"
    for at in range(1, 11)
)
_PERSONAL = "|".join(
    (
        r"[^\s@]+(?:@|%40)[^\s@]+\.[A-Za-z]{2,}",
        rf"{_BEFORE}[0-9A-Fa-f]{{24}}{_AFTER}",  # Prolific
        rf"{_BEFORE}A(?:[0-9][0-9A-Z]{{10,19}}|{_DIGIT_INSIDE}){_AFTER}",  # MTurk
        r"^(?:\d{1,3}\.){3}\d{1,3}$",
        r"^[23][0-9a-f]{3}(?::[0-9a-f]{0,4}){3,7}$",  # IPv6
    )
)
_HASH = r"[0-9A-Fa-f-]{24,}|A[0-9A-Z]{11,20}"
_ALWAYS_PERSONAL = re.compile(r".*(prolific|workerid|mturk|email|ipaddr|iphash|useragent).*")
# These are personal if they never change within a reader.
_ABOUT_THE_PERSON = re.compile(
    "|".join(
        (
            *PLATFORM_IDS,
            r"(assignment|hit|study|student|user|visitor)id|pid|ip|md5.*|completioncode",
            r"sona.*|matri[ck].*|student(number|no|nr)|tel|mobile|initials",
            r"mail|address|postcode|dob|dateofbirth|birthda(te|y)",
            r"(first|last|full|sur|given|family|participant|subject|user|session|file)?name",
            r"(tele)?phone(number)?|(data|source|edf)?file|(file)?path|recordingsessionlabel",
            r"participant(public|private|external).*",
        )
    )
)
_ROLES = {
    *("sub", "subj", "subject", "participant", "part", "ppt", "reader", "simulated", "pilot"),
    *("test", "list", "group", "exp", "session", "run", "data", "result", "results"),
}
_NAME = r"[^\W\d]{2}"
_MANY = 5  # readers, among whom a different text for each is an identifier


def personal_codes(codes: Iterable[str]) -> set[str]:
    """Those that are not a lab's own numbering, such as 7, p12 or listA-03.

    A word counts as part of a numbering if three readers share it. So do two letters, unless
    three readers each have their own, which are then initials.
    """
    parts = {code: re.findall(r"[A-Z]?[a-z]+|[^\W\d_]+|\d+", code) for code in set(codes)}
    users = Counter(word for found in parts.values() for word in {part.lower() for part in found})
    own = {word for word, count in users.items() if count == 1 and word.isalpha()}
    initials = {word for word in own if len(word) == 2}
    initials = initials if len(initials) >= 3 else set()

    def is_numbering(code: str, found: list[str]) -> bool:
        numbers = [part for part in found if part.isdigit()]
        words = [part.lower() for part in found if not part.isdigit()]
        return (
            (bool(numbers) or len(code) == 1)
            and len(found) <= 6
            and all(len(number) <= 6 for number in numbers)
            and all(len(word) <= 2 or word in _ROLES or users[word] >= 3 for word in words)
            and initials.isdisjoint(words)
            and not re.search(_PERSONAL, code)
        )

    return {code for code, found in parts.items() if not is_numbering(code, found)}


def holds_ids(column: pd.Series) -> bool:
    """Whether it is all platform ids or e-mail addresses."""
    values = pd.Series([] if is_numeric_dtype(column) else column.dropna().unique(), dtype="str")
    return not values.empty and bool(values.str.contains(_PERSONAL).all())


def reader_columns(table: pd.DataFrame) -> list[str]:
    """The researcher's columns that never change within a session."""
    others = [name for name in table.columns if name not in (*OURS, SESSION)]
    session = table[SESSION].to_numpy()
    # The first rows rule out most columns at little cost.
    likely = [n for n in others if table[n][:1000].groupby(session[:1000]).nunique().max() <= 1]
    return [name for name in likely if table[name].groupby(session).nunique().max() <= 1]


def identifying(
    table: pd.DataFrame, constant: Collection[str], names: Collection[str]
) -> list[str]:
    """The columns that may name a reader, by their name or by what they hold.

    `constant` are the `reader_columns`, and `names` the personal codes and file names.
    """
    found = []
    for column in (name for name in table.columns if name not in (*OURS, SESSION)):
        of_reader = column in constant or "subject" not in table
        name = simplified(column)
        if _ALWAYS_PERSONAL.fullmatch(name) or of_reader and _ABOUT_THE_PERSON.fullmatch(name):
            found.append(column)
        elif not is_numeric_dtype(table[column]):
            values = pd.Series(table[column].dropna().unique()).astype("str")
            if values.str.contains(_PERSONAL).any() or (
                _is_identifier(table, column, values, names)
                if column in constant
                else _carries_identifier(table, column)
            ):
                found.append(column)
    return found


def _carries_identifier(table: pd.DataFrame, column: str) -> bool:
    """Whether each reader's cells share a name that the others lack, as in jane_doe_3.wav."""
    readers = table[SESSION].nunique()
    has_letters = table[column].dropna()[:1000].astype("str").str.contains(_NAME).any()
    if readers < 2 or not has_letters or table[column].nunique() < 2 * readers:
        return False
    cells = table[[SESSION, column]].dropna().drop_duplicates()
    if cells[column].duplicated().any():
        return False
    shared = [
        {commonprefix(own), commonprefix([cell[::-1] for cell in own])[::-1]}
        for own in cells[column].astype("str").groupby(cells[SESSION].to_numpy()).agg(list)
    ]
    words = [set(re.findall(r"[^\W_]{3,}", " ".join(ends))) for ends in shared]
    users = Counter(word for own in words for word in own)
    # Time stamps and counters are each reader's own too.
    names = personal_codes(word for word in users if users[word] == 1 and re.search(_NAME, word))
    return sum(not own.isdisjoint(names) for own in words) > len(words) / 2


def _is_identifier(
    table: pd.DataFrame, column: str, values: pd.Series, names: Collection[str]
) -> bool:
    if values.str.fullmatch(_HASH).all() and values.str.contains(r"\d").any():
        return True
    personal = personal_codes(values)
    lower = {name.lower() for name in names}
    return bool(personal) and (
        simplified(column) in ALIASES["subject"]
        or len(values) >= max(_MANY, 0.9 * table[SESSION].nunique())
        or any(PureWindowsPath(v).stem.lower() in lower or v.lower() in lower for v in personal)
    )
