"""PsychoPy's wide text file: one row a word, or one row a sentence with every key press stored.

Times are in seconds, by default under `COMPONENT.rt`.
"""

import re

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, some
from gardenpath.reading.log import Log, changes, listed, spread
from gardenpath.reading.names import SESSION, TRIAL_KEY
from gardenpath.reading.scores import scores
from gardenpath.reading.trials import in_trials
from gardenpath.tables import origin

_BUILT_IN = ("notes", "thisN", "thisTrialN", "thisRepN", "thisIndex")


def is_psychopy(header: str) -> bool:
    return bool(re.search(r"\.this(N|TrialN|RepN)\b|psychopyVersion", header))


def words(log: Log) -> pd.DataFrame:
    # Recent versions write `key.rt` a second time as `LOOP.key.rt`.
    names = log.events.columns
    twice = [name for name in names if name.count(".") > 1 and name.partition(".")[2] in names]
    log = log.having(log.events.drop(columns=twice)).with_sessions()
    word, sentence = log.text("word"), log.text("sentence")
    timer = _timer(log, word if "word" in log.events else sentence)
    time = log.text(timer)
    time = time.mask(time == "[]")
    by_sentence = "word" not in log.events and "sentence" in log.events
    by_sentence = by_sentence and bool(time.str.contains(r"^\[.*,").any())
    # A response that is stored as a list of one is a word's.
    first_press = time.str.replace(r"^\[([^,\]]*).*", r"\1", regex=True)
    is_word = time.notna() & (not by_sentence) & (word.notna() | ("word" not in log.events))
    position, key = _loops(log, is_word)
    if "position" in log.events:
        position = log.numbers(log.text("position"), "position")
    # A word that timed out has its row, and no time.
    is_word |= word.notna() & position.notna()
    component = log.columns.get("rt", timer).removesuffix(".rt").rpartition(".")[2]
    choice = log.text(f"{component}.corr").where(is_word)
    technical = [n for n in log.events.columns if "." in n or n in _BUILT_IN]
    events = log.events.drop(columns=technical).assign(
        word=word,
        rt=log.numbers(first_press.where(is_word), timer),
        position=position.where(is_word),
        correct=log.text("correct") if "correct" in log.events else _answers(log, component),
        **{TRIAL_KEY: key},
    )
    if "maze_correct" not in events and choice.nunique() > 1:
        events["maze_correct"] = choice
    if by_sentence:
        events = spread(events, _presses(log, sentence, time))
        is_word = events["position"].notna()
    return in_trials(log.having(events), is_word)


def _timer(log: Log, text: pd.Series) -> str:
    """The component with the most key presses while there is text to read."""
    if "rt" in log.columns:
        return "rt"
    if text.isna().all():
        raise InputError(
            f"{origin(log.events)}: no column 'word' or 'sentence'. Name yours with --columns "
            "word=NAME, or if words were not logged, their times with rt=NAME."
        )
    timers = [name for name in log.events.columns if name.endswith(".rt") or name == "rt"]
    presses = {name: (log.text(name)[text.notna()].str.count(",") + 1).sum() for name in timers}
    best = [name for name in timers if presses[name] == max(presses.values())]
    if len(best) != 1:
        among = f", among {some(best)}" if best else ""
        raise InputError(
            f"{origin(log.events)}: cannot tell which column times the words{among}. Give "
            "--columns rt=NAME."
        )
    return best[0]


def _loops(log: Log, is_word: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Each word's position and trial, as far as the loops' counters tell.

    The words' own loop counts on with every word, and any other goes round sentences or blocks.
    """
    chosen = is_word.to_numpy()
    position, key = (pd.Series(np.nan, log.events.index) for _ in range(2))
    starts = changes(log.events[SESSION][chosen])
    label = log.text("item", "sentence")[chosen]
    counters = [log.numbers(log.text(n), n) for n in log.events.columns if n.endswith(".thisN")]
    counters = [count for count in counters if count[chosen].notna().any()]
    bounds = []
    for count in counters:
        step = np.diff(count[chosen], prepend=np.nan)
        if (step[~starts] == 0).sum() > 0.1 * np.isfinite(step[~starts]).sum():
            bounds.append(changes(count[chosen]))
        elif not (step[changes(label) & ~starts] > 0).any() and len(counters) > 1:
            position = position.fillna(count)
            bounds.append(step <= 0)
    if not bounds:
        return position, key
    starts |= np.any(bounds, axis=0)
    # With no label to go by, a turn of the loop that holds several sentences may be a block.
    ends = log.text("word")[chosen].str.contains(r"[.?!]$").to_numpy()
    if label.isna().all() and ends.sum() >= 2 * starts.sum():
        return key, key
    key[chosen] = np.cumsum(starts)
    return position, key


def _answers(log: Log, timing: str) -> pd.Series:
    """The least of the scores of the components that do not time the words."""
    own = f"{timing.lower()}.corr"
    names = [n for n in log.events.columns if n.endswith(".corr") and n.lower() != own]
    if not names:
        return log.text("correct")
    found = np.fmin.reduce([scores(log.text(name)).to_numpy() for name in names])
    return pd.Series(found, log.events.index).map({0: "0", 1: "1"}).astype("str")


def _presses(log: Log, sentence: pd.Series, time: pd.Series) -> dict[int, list[tuple]]:
    """Presses are timed from the routine's start. A spare one uncovers the first word."""
    trials = {}
    rows = np.flatnonzero(sentence.notna() & time.notna())
    for at, text, cell in zip(rows.tolist(), sentence.iloc[rows], time.iloc[rows], strict=True):
        shown = text.split()
        try:
            times = [float(t) for t in (listed(cell) if cell.startswith("[") else [cell])]
        except (ValueError, TypeError):
            raise log.error(at, f"'{cell[:40]}' is not a list of times.") from None
        if len(times) - len(shown) not in (0, 1):
            raise log.error(at, f"{len(times)} key presses for {len(shown)} words.")
        trials[at] = (shown, times)
    # A script's own list may hold each word's time, and then it does not keep rising.
    rising = all(times == sorted(times) for _, times in trials.values())
    return {
        at: [
            (word, rt, None)
            for word, rt in zip(shown, _durations(times, rising)[-len(shown) :], strict=False)
        ]
        for at, (shown, times) in trials.items()
    }


def _durations(times: list[float], rising: bool) -> list[float]:
    return [b - a for a, b in zip([0, *times], times, strict=False)] if rising else times
