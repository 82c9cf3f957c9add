"""What an experiment program logged, as text: one row an event, for all files of one format."""

import ast
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.errors import InputError
from gardenpath.reading.names import PLATFORM_IDS, SESSION, named
from gardenpath.tables import numbers, origin, refuse
from gardenpath.tables.places import file_numbers
from gardenpath.tables.types import typed

_UNSET = ("", "NA", "NULL", "undefined", "UNDEFINED", "null", "None")


@dataclass(frozen=True)
class Log:
    events: pd.DataFrame
    columns: Mapping[str, str]  # the user's mapping, which is already applied
    delimiter: str | None  # None if the cells have their types
    wide: str | None
    notes: list[str]

    def having(self, events: pd.DataFrame) -> "Log":
        return replace(self, events=events)

    def text(self, ours: str, *theirs: str) -> pd.Series:
        """For each event, the first of these that is set. A mapping of `ours` overrides them."""
        names = [ours] if ours in self.columns else [ours, *theirs]
        found = [set_cells(self.events[name], ours) for name in names if name in self.events]
        result = found[0] if found else pd.Series(None, self.events.index, "str")
        for other in found[1:]:
            result = result.where(result.notna(), other.array)
        return result

    def numbers(self, values: pd.Series, what: str) -> pd.Series:
        """Some events' text as numbers. `what` names them in a refusal."""
        frame = values.to_frame(what)
        frame.attrs = self.events.attrs
        as_times = typed(frame.set_axis(["rt"], axis=1), "rt", self.delimiter or "")
        parsed = numbers(frame.assign(**{what: as_times.array}), what).astype(float)
        refuse(frame, np.isinf(parsed), what, "which is not a finite number.")
        return parsed

    def error(self, at: int, problem: str) -> InputError:
        return InputError(f"{origin(self.events, self.events.index[at])}: {problem}")

    def with_sessions(self, counter: str = "") -> "Log":
        """A session ends with its file, when an id changes, or when `counter` starts again."""
        ids = named(self.events.columns, ("subject", *PLATFORM_IDS))
        codes = {name: pd.factorize(self.text(name))[0] for name in ids}
        who = pd.DataFrame(codes, pd.RangeIndex(len(self.events)))
        log, file = self, file_numbers(self.events)
        if complete := [name for name in ids if (who[name] >= 0).all()]:
            # A server that appends each trial as it comes interleaves its readers.
            first_seen = who.groupby([file, *complete], sort=False).ngroup().to_numpy()
            if (np.diff(first_seen) < 0).any():
                order = np.argsort(first_seen, kind="stable")
                log, who = self.having(self.events.take(order)), who.take(order)
        count = log.numbers(log.text(counter), counter).ffill().to_numpy()
        starts = changes(file) | (np.diff(count, prepend=np.nan) < 0)
        # An id that is set late belongs to the whole session.
        for _, code in who.mask(who < 0).groupby(np.cumsum(starts)).ffill().items():
            starts |= np.abs(np.diff(code, prepend=np.nan)) > 0
        return log.having(log.events.assign(**{SESSION: np.cumsum(starts)}))


def set_cells(cells: pd.Series, name: str) -> pd.Series:
    """Without what programs write for a value that was never set. Words are words, though."""
    unset = {"word": ("",), "condition": _UNSET[:-2]}.get(name, _UNSET)
    cells = cells.astype("str").str.strip()
    return cells.mask(blank) if (blank := cells.isin(unset)).any() else cells


def changes(values: Any) -> np.ndarray:
    """Whether each value differs from the one before. The first does."""
    return np.diff(pd.factorize(values)[0], prepend=-2) != 0


def phrase(text: str) -> str:
    """Words that are shown together are joined by underscores."""
    return re.sub(r"(?<=[^_])_(?=[^_])", " ", text).strip()


@lru_cache(maxsize=4096)
def listed(cell: str) -> list[Any]:
    """A list as JavaScript or Python writes it into a cell."""
    try:
        values = json.loads(cell)
    except ValueError:
        try:
            values = ast.literal_eval(cell)
        except (SyntaxError, MemoryError, RecursionError) as error:
            raise ValueError(cell) from error
    if not isinstance(values, list):
        raise ValueError(cell)
    return values


def spread(events: pd.DataFrame, words: Mapping[int, list[tuple]]) -> pd.DataFrame:
    """Replace each event that holds a whole trial by its words, each (word, rt, maze_correct)."""
    if not words:
        return events
    counts, is_whole = np.ones(len(events), int), np.zeros(len(events), bool)
    counts[list(words)], is_whole[list(words)] = [len(trial) for trial in words.values()], True
    source = np.repeat(np.arange(len(events)), counts)
    events, inside = events.take(source), is_whole[source]
    flat = [word for at in sorted(words) for word in words[at]]
    shown, times, choices = ([word[part] for word in flat] for part in range(3))
    position = np.arange(len(source)) - np.repeat(np.cumsum(counts) - counts, counts) + 1
    columns = {
        "word": pd.array(shown, "str"),
        "rt": np.array(times, float),
        "position": position[inside].astype(float),
        "maze_correct": pd.array(choices, "str"),
    }
    # Row numbers into the old values, followed by the new ones.
    rows = np.where(inside, len(events) + np.cumsum(inside) - 1, np.arange(len(events)))
    for name, values in columns.items():
        new = pd.Series(values)
        old = events[name] if name in events else pd.Series(None, events.index, new.dtype)
        events[name] = pd.concat([old, new], ignore_index=True).array.take(rows)
    return events
