"""The one error that means "your input is wrong", and help in wording it."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the fix."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """The nearest known name as a question, or else the choices."""
    by_lower = {str(k).lower(): str(k) for k in known}
    if close := get_close_matches(name.lower(), by_lower, n=1):
        return f"Did you mean '{by_lower[close[0]]}'?"
    return f"The choices are: {some(by_lower.values(), 25)}."


def choose(name: str, known: Collection[str], what: str) -> str:
    if name not in known:
        raise InputError(f"Unknown {what} '{name}'. {suggestion(str(name), known)}")
    return name


def some(values: Iterable[object], most: int = 5) -> str:
    names = [str(v) for v in values]
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
