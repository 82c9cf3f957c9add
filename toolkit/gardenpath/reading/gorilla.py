"""Gorilla's task data in long form: one row a response, with a zone that times each word."""

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, some
from gardenpath.reading.log import Log, changes
from gardenpath.reading.names import SESSION, TRIAL_KEY, named, simplified
from gardenpath.reading.trials import in_trials
from gardenpath.tables import origin

# Gorilla's own columns begin with these words. The rest are the spreadsheet's.
_BUILT_IN = (
    *("event", "utc", "local", "experiment", "tree", "repeat", "schedule", "checkpoint", "room"),
    *("task", "spreadsheetname", "spreadsheetrow", "currentspreadsheet", "trialnumber", "screen"),
    *("zone", "reaction", "response", "attempt", "incorrect", "dishonest", "xcoord", "ycoord"),
    *("timedout", "randomise", "display", "component", "object", "absolute", "onsettime", "clock"),
)
_LABELS = ("item", "condition", "sentence", "word", "position", "region")


def is_gorilla(header: str) -> bool:
    return all(name in simplified(header) for name in ("participantprivateid", "trialnumber"))


def words(log: Log) -> pd.DataFrame:
    # The second task builder writes "Spreadsheet: item".
    own = {name: name.removeprefix("Spreadsheet: ") for name in log.events.columns}
    own = {old: new for old, new in own.items() if new.lower() not in own}
    own = {old: new.lower() if new.lower() in _LABELS else new for old, new in own.items()}
    log = log.having(log.events.rename(columns=own)).with_sessions()

    def field(*names: str) -> pd.Series:
        return log.text("", *named(log.events.columns, names))

    time = log.text("rt") if "rt" in log.columns else field("Reaction Time")
    trial = np.cumsum(changes(log.events[SESSION]) | changes(field("Trial Number")))
    trial += np.cumsum(changes(field("Spreadsheet Row")) | changes(field("Tree Node Key")))
    zone = field("Zone Type", "Component Name").fillna("")
    is_word = time.notna() & zone.isin(_reading_zones(log, zone.where(time.notna()), trial))
    word = log.text("word") if "word" in log.columns else field("Response")
    rt = log.numbers(time.where(is_word), "the reaction time")
    by_screen = rt[is_word].groupby([trial[is_word], field("Screen Number").fillna("")[is_word]])
    steps = by_screen.diff()
    # Times from the screen's start always rise. Twenty rises in a row are no chance.
    if steps.count() >= 20 and (steps.dropna() > 0).all():
        rt[is_word] = steps.fillna(rt[is_word]).to_numpy()
        log.notes.append("Gorilla's times rise through each screen, so their steps are taken.")
    scored = field("Attempt").notna() | field("Response Type").eq("response")
    events = log.events.assign(
        word=word if word[is_word].nunique() > 1 else log.text("word"),
        rt=rt,
        position=log.numbers(log.text("position").where(is_word), "position"),
        correct=log.text("correct").where(scored & ~is_word | ("correct" in log.columns)),
        **{TRIAL_KEY: trial},
    )
    technical = [name for name in events.columns if simplified(name).startswith(_BUILT_IN)]
    return in_trials(log.having(events), is_word, technical)


def _reading_zones(log: Log, zone: pd.Series, trial: np.ndarray) -> list[str]:
    """The reading zone, or else the one kind of zone that answers many times in a trial."""
    kinds = [str(kind) for kind in zone.dropna().unique()]
    if reading := [kind for kind in kinds if "reading" in kind.lower()]:
        return reading
    presses = pd.Series(trial).groupby(zone.to_numpy()).agg(lambda t: len(t) / t.nunique())
    repeated = [kind for kind in presses.index[presses > 2] if "timelimit" not in kind]
    if len(repeated) != 1:
        raise InputError(
            f"{origin(log.events)}: cannot tell which zone times the words, among {some(kinds)}. "
            "Keep only its rows, and read them with --format table."
        )
    return repeated
