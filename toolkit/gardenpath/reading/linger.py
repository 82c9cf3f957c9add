"""Linger 2.94's .dat files: subject, experiment, item, condition, position, word, tag, time.

In place of a position, `?` marks a question, `!` a multiple choice and `%` a rating.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gardenpath.errors import InputError
from gardenpath.files import read_text
from gardenpath.reading.log import Log, changes, phrase
from gardenpath.reading.names import SESSION, TRIAL_KEY
from gardenpath.reading.trials import in_trials
from gardenpath.tables import mapped

_TRIAL = r"^\s*(?P<subject>\S+)\s+(?P<experiment>\S+)\s+(?P<number>\S+)\s+(?P<condition>\S+)\s+"
_WORD = r"(?P<position>\d+)\s+(?P<word>\S+)\s+(?P<tag>\S*)\s+(?P<rt>-?\d+)(?:\s+(?P<sense>[01]))?"
_QUESTION = r"[?!]\S*\s+(?:\{.*\}|\S+)\s+(?P<correct>[01])\s+-?\d+"
_RATING = r"%\S*\s+\S+\s+\S+\s+-?\d+"
_LINE = rf"{_TRIAL}(?:{_WORD}|{_QUESTION}|{_RATING})\s*$"


def is_linger(head: str) -> bool:
    """Answers to a questionnaire may come first, as comments."""
    first = re.search(r"^(?!#)[^\S\n]*\S.*\n", head, re.MULTILINE)
    return bool(first and re.match(_LINE, first[0]) and first[0].split()[2].isdigit())


def cells(path: Path) -> pd.DataFrame:
    text = read_text(path)
    lines = pc.split_pattern(pa.array([text], pa.large_string()), "\n").flatten()
    at = np.flatnonzero(pc.match_substring_regex(lines, r"^\s*[^#\s]"))
    found = pc.extract_regex(lines.take(at), _LINE)
    if found.null_count:
        line = at[np.flatnonzero(found.is_null())[0]] + 1
        raise InputError(f"{path}, line {line}: Linger writes no such line. It may be cut short.")
    if len(at) and at[-1] == len(lines) - 1 and found[-1]["position"].as_py():
        raise InputError(
            f"{path}, line {len(lines)}: the line has no end, so its time may be cut short. If it "
            "is whole, add a line break."
        )
    fields = dict(zip((field.name for field in found.type), found.flatten(), strict=True))
    fields["makes_sense"] = fields.pop("sense")
    table = pa.table(fields).to_pandas().set_axis(at + 1)
    table.attrs = {"source": str(path), "unit": "line"}
    return table


def words(log: Log) -> pd.DataFrame:
    # Speaking and listening trials have S or L after the subject, and show no word.
    heard = log.text("subject").str.contains("[SL]$") & log.text("tag").eq("-")
    heard &= log.text("word").isin(("wait", "speak", "-"))
    log = log.having(log.events[~heard]).with_sessions()
    experiment, condition = log.text("experiment"), log.text("condition")
    item = experiment + "_" + log.text("number")  # each experiment numbers its items from 1
    key = item + " " + condition
    word = mapped(log.text("word").fillna(""), phrase).astype("str")
    # Blocks of text are logged without their words.
    trial = np.cumsum(changes(key) | changes(log.events[SESSION]))
    blocks = word.isin(("-", "")).groupby(trial).transform("all")
    events = log.events.assign(
        item=log.text("item") if "item" in log.columns else item,
        condition=condition.mask(condition == "-", experiment),
        word=word.mask(blocks),
        position=log.numbers(log.text("position"), "position"),
        rt=log.numbers(log.text("rt"), "rt"),
        **{TRIAL_KEY: key},
    )
    return in_trials(log.having(events), events["position"].notna(), ["number"])
