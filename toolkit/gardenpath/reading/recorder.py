"""Collects the words and questions of a raw file into trials."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.errors import InputError
from gardenpath.tables import MISSING, STANDARD

_RESERVED = (*STANDARD, "reader", "answers", "label", "number", "latin_group")
_TRUTH = {"1": 1, "1.0": 1, "true": 1, "yes": 1, "0": 0, "0.0": 0, "false": 0, "no": 0}


def truth(value: Any) -> int | None:
    return _TRUTH.get(str(value).strip().lower())


def phrase(text: str) -> str:
    """Words that are shown together are joined by underscores."""
    return re.sub(r"(?<=[^_])_(?=[^_])", " ", text) if "_" in text else text


@dataclass
class Recorder:
    """A trial ends when its key changes or its positions start again."""

    path: Path
    words: list[tuple] = field(default_factory=list)
    trials: list[dict[str, Any]] = field(default_factory=list)
    readers: list[dict[str, Any]] = field(default_factory=list)
    _key: Any = None
    _position: float = math.inf

    def fail(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {problem}")

    def reader(self, **private: Any) -> None:
        """Start a reader. What is `private` reaches the output only on request."""
        self.readers.append(private)
        self._key, self._position = None, math.inf

    def number(self, line: int, value: Any, what: str) -> float:
        try:
            return float(value)
        except (TypeError, ValueError):
            if value is None or str(value).strip().lower() in MISSING:
                return math.nan
            raise self.fail(
                line, f"the {what} is '{str(value)[:40]}', which is not a number."
            ) from None

    def begins_trial(self, key: Any, position: float) -> bool:
        return key != self._key or position <= self._position

    def word(
        self,
        line: int,
        key: Any,
        position: Any,
        word: Any,
        rt: Any,
        labels: Mapping[str, Any],
        chose: Any = None,
    ) -> None:
        """With no `position` the word follows the last. `labels` count on a trial's first word."""
        if position is None:
            position = self._position + 1 if key == self._key and self._position < math.inf else 1
        position = self.number(line, position, "word number")
        if not position.is_integer() or not 0 <= position < 1e6:
            raise self.fail(line, "the word number is missing or is not a whole number.")
        if self.begins_trial(key, position):
            self.trials.append({**labels, "reader": len(self.readers) - 1, "answers": []})
        self._key, self._position = key, position
        self.words.append(
            (
                len(self.trials) - 1,
                position,
                str(word),
                self.number(line, rt, "reading time"),
                chose,
            )
        )

    def question(self, correct: Any, key: Any = None) -> None:
        """It belongs to the sentence just read, unless its key names another trial."""
        if self._key is not None and key in (None, self._key) and truth(correct) is not None:
            self.trials[-1]["answers"].append(truth(correct))

    def table(self, keep: Collection[str]) -> pd.DataFrame:
        if not self.words:
            raise InputError(f"{self.path}: no word has a reading time in this file.")
        words = pd.DataFrame(self.words, columns=["at", "position", "word", "rt", "maze_correct"])
        words["position"] = (
            words["position"] + (words.groupby("at")["position"].transform("min") == 0)
        ).astype(int)
        trials = pd.DataFrame(self.trials)
        trials["correct"] = pd.array([min(a, default=None) for a in trials.pop("answers")], "Int64")
        # A logged column that never changes within a reader is about the reader.
        logged = [name for name in trials.columns if name not in (*_RESERVED, "experiment")]
        constant = trials.groupby("reader")[logged].nunique().max() <= 1
        trials = trials.drop(
            columns=[name for name in logged if constant[name] and name not in keep]
        )
        for name in keep:
            if any(name in reader for reader in self.readers):
                trials[name] = np.array([reader.get(name) for reader in self.readers], object)[
                    trials["reader"]
                ]
        trials["trial"] = trials.groupby("reader").cumcount() + 1
        words = words if words["maze_correct"].notna().any() else words.drop(columns="maze_correct")
        trials = trials.drop(columns=words.columns, errors="ignore")
        return pd.concat([trials.take(words.pop("at")).reset_index(drop=True), words], axis=1)


def standard_labels(fields: Mapping[str, Any], without: Collection[str] = ()) -> dict[str, Any]:
    """A trial's logged fields, with the usual names for item and condition made ours."""
    labels: dict[str, Any] = {}
    for name, value in fields.items():
        if (
            name not in without
            and isinstance(value, str | int | float)
            and value == value
            and value != ""
        ):
            ours = _ALIASES.get(name.lower().replace("_", "").replace(" ", ""))
            if ours or name.lower() not in _RESERVED:
                labels[ours or name] = str(value).removesuffix(".0") if ours else value
    return labels


_ALIASES = {
    **dict.fromkeys(("item", "itemid", "itemno", "itemnum", "itemnumber"), "item"),
    **dict.fromkeys(("condition", "cond"), "condition"),
}
READER_CODES = ("subject", "subject_id", "subj", "participant", "participant_id")
_IDENTIFIERS = ("run_id", "prolific_pid", "worker_id", "workerid", "session_id")


def by_reader(
    rows: Iterable[tuple[int, dict[str, Any]]], out: Recorder
) -> Iterator[tuple[int, dict[str, Any], dict[str, str]]]:
    """Rows without their empty cells, and the reader's code as a label. A platform's identifiers
    tell readers apart but do not name them."""
    last: list[Any] = []
    code, index = "", 0.0
    for line, cells in rows:
        row = {
            name: value
            for name, value in cells.items()
            if value == value and value not in ("", None)
        }
        lower = {name.lower(): value for name, value in row.items()}
        who = [lower.get(name) for name in (*READER_CODES, *_IDENTIFIERS)]
        earlier, index = index, out.number(line, row.get("trial_index", index), "trial_index")
        if not out.readers or any(who) and who != last or index < earlier:
            out.reader()
            last = who
            codes = [lower[name] for name in READER_CODES if name in lower]
            code = str(codes[0]).removesuffix(".0") if codes else ""
        yield line, row, {"subject": code} if code else {}
