"""Ibex and PCIbex: words from any controller that times them, or from PCIbex's Key elements."""

import re

import numpy as np
import pandas as pd

from gardenpath.reading.log import Log, changes, phrase
from gardenpath.reading.names import SESSION, TRIAL_KEY
from gardenpath.reading.trials import in_trials
from gardenpath.tables import mapped
from gardenpath.tables.places import file_numbers

CORRECT = "Whether or not answer was correct (NULL if N/A)"
TIMES = ("Reading time", "Reading time to first answer")
# Columns of the controllers themselves; any other was logged by the experiment's script.
_BUILT_IN = (
    *(*TIMES, CORRECT, "controller", "element", "Word number", "Word", "Sentence", "Correct"),
    *("PennElementType", "PennElementName", "Parameter", "Value", "EventTime", "Alternative"),
    *("Word on (0=left, 1=right)", "Total time to correct answer", "Field name", "Field value"),
    *("Question (NULL if none)", "Answer", "Time taken to answer"),
)
# A Key element for each word is named as 3-horse, or as word3 if it does not say the word.
_KEY = re.compile(r"(?:\D*-)?(\d+)-(.+)|[A-Za-z_-]*(\d+)", re.DOTALL)
_NO_KEY = (np.nan, None)


def words(log: Log) -> pd.DataFrame:
    events = log.events
    session = np.cumsum(changes(file_numbers(events)) | changes(events[SESSION]))
    log = log.having(events.assign(**{SESSION: session}))

    def field(ours: str, *theirs: str) -> pd.Series:
        """A logged column that merely has our name does not stand in for the controller's."""
        unmapped = log.having(log.events.drop(columns=ours, errors="ignore"))
        return (log if ours in log.columns else unmapped).text(ours, *theirs)

    timers = ["rt"] if "rt" in log.columns else [name for name in TIMES if name in events]
    is_word = events[timers].notna().any(axis=1)
    if "rt" in log.columns:
        is_word &= log.text("rt").notna()
    # PCIbex puts a controller's first two columns under Parameter and Value.
    number = field("position", "Word number", "Parameter").where(is_word)
    word = field("word", "Word", "Value").where(is_word)
    if (unnamed := (is_word & number.isna()) | (~is_word & log.text("Word number").notna())).any():
        problem = "the comments do not name all of word number, word and reading time."
        raise log.error(int(unnamed.argmax()), problem)
    position = log.numbers(number, "the word number")
    rt = log.numbers(field("rt", *TIMES).where(is_word), "the reading time")
    if "EventTime" in events:
        keys = _keys(log, is_word)
        pressed = keys["position"].notna()
        position, rt = position.mask(pressed, keys["position"]), rt.mask(pressed, keys["rt"])
        word = word.mask(pressed, field("word") if "word" in log.columns else keys["word"])
        is_word |= pressed
    in_maze = log.text("Alternative").notna()
    asked = log.text(CORRECT)
    # A logged score stands in every row of its trial, even before the sentence.
    logged = log.text("correct", "Correct").mask(log.text("Value").eq("Start") & ~is_word)
    by_controller = asked.notna().any() and "correct" not in log.columns
    events = log.events.assign(
        position=position,
        word=mapped(word.fillna(""), phrase).astype("str"),
        rt=rt,
        correct=asked if by_controller else logged.mask(in_maze & log.text("correct").isna()),
        maze_correct=log.text("maze_correct")
        if "maze_correct" in log.columns
        else log.text("Correct").where(in_maze),
    )
    return in_trials(log.having(events), is_word, _BUILT_IN)


def _keys(log: Log, timed: pd.Series) -> pd.DataFrame:
    """The position, word and time of each key press that ends a word, in trials with no others."""
    kind, index = log.text("PennElementType"), log.events.index
    trial = np.cumsum(changes(log.events[SESSION]) | changes(log.events[TRIAL_KEY]))
    candidate = kind.eq("Key") & ~timed.groupby(trial).transform("any")
    codes, names = pd.factorize(log.text("PennElementName").where(candidate))
    matches = [_KEY.fullmatch(name) for name in names]
    # Names with a bare number are words only if nothing else is.
    worded = timed.any() or any(match and match[2] for match in matches)
    parts = [
        (float(match[1] or match[3]), match[2]) if match and (match[2] or not worded) else _NO_KEY
        for match in matches
    ]
    keys = pd.DataFrame([*parts, _NO_KEY], columns=["position", "word"]).take(codes).set_axis(index)
    keys = keys.astype({"word": "str"})
    several = keys["position"].groupby(trial).transform("count") > 1
    keys["position"] = keys["position"].where(several)
    keys["rt"] = np.nan
    if several.any():
        # A word shows from the last thing that the script waited for.
        waits = kind.isin(("Key", "Timer", "Button", "PennController")) & several
        stamps = log.text("EventTime").where(waits)
        clock = log.numbers(stamps.mask(stamps == "Never"), "EventTime").to_numpy()
        order = np.lexsort((clock, trial))
        waited = pd.Series(clock[order]).groupby(trial[order]).diff()
        keys["rt"] = waited.to_numpy()[np.argsort(order)]
    return keys
