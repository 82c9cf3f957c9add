"""jsPsych's JSON or CSV: a plugin that logs a whole sentence, or one trial for each word."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, repeat, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from gardenpath.errors import InputError, some
from gardenpath.files import read_text
from gardenpath.reading.log import Log, listed, spread
from gardenpath.reading.names import SESSION
from gardenpath.reading.trials import in_trials
from gardenpath.tables import located, mapped, origin

_BUILT_IN = (
    *("trial_type", "trial_index", "time_elapsed", "internal_node_id", "plugin_version"),
    *("stimulus", "response", "key_press", "button_pressed", "rt_key_duration"),
    *("spr_words", "spr_rts", "spr_rts_total", "spr_sentence", "rt_total"),  # self-paced-reading 2
    *("rt_word", "rt_sentence", "word_number"),  # self-paced-reading 1
    *("results", "mode"),  # spr
    *("words", "distractors", "order", "cumrt"),  # maze
)
_LONG = 100_000_000  # characters


def is_jspsych(head: str) -> bool:
    return "trial_index" in head and "trial_type" in head


def json_cells(path: Path) -> pd.DataFrame:
    """The trials as jsPsych would write them to CSV."""
    trials, parts = _trials(read_text(path), path), []
    while batch := list(islice(trials, 20_000)):
        names = dict.fromkeys(name for keys in dict.fromkeys(map(tuple, batch)) for name in keys)
        values = {name: list(map(dict.get, batch, repeat(name))) for name in names or ["rt"]}
        parts.append(pa.table({name: _as_text(cells) for name, cells in values.items()}))
    if not parts:
        raise InputError(f"{path}: no word has a reading time in this file.")
    return located(pa.concat_tables(parts, promote_options="default").to_pandas(), path, "record")


def _as_text(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values).cast(pa.large_string())
    except (pa.ArrowException, OverflowError, UnicodeError):  # lists, or values of several types
        cells = [v if v is None or isinstance(v, str) else json.dumps(v) for v in values]
        return pa.array(
            [cell and cell.encode(errors="replace") for cell in cells], pa.large_string()
        )


def _trials(text: str, path: Path) -> Iterator[dict[str, Any]]:
    """Servers append each reader's list, or each trial, to one file."""
    # A long list is entered and read a trial at a time, which is slower but takes less memory.
    between = re.compile(r"[\s,\[\]]*" if len(text) > _LONG else r"[\s,]*")
    decode, at = json.JSONDecoder().raw_decode, 0
    while (start := between.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            data, at = decode(text, start)
        except (ValueError, RecursionError) as error:
            place = f"{path}, line {getattr(error, 'lineno', 1)}"
            raise InputError(f"{place}: the JSON is broken. The file may be cut short.") from None
        if isinstance(data, dict):
            data = [data] if "trial_type" in data else data.get("trials", data.get("data", [data]))
        if not isinstance(data, list) or set(map(type, data)) - {dict}:
            line = text.count("\n", 0, start) + 1
            raise InputError(f"{path}, line {line}: this is not a list of jsPsych trials.")
        yield from data
    if text.startswith("[") and "]" not in text[at - 1 :]:
        raise InputError(f"{path}: the JSON has no end. The file may be cut short.")


def words(log: Log) -> pd.DataFrame:
    log = log.with_sessions("trial_index")
    sentences = _listed_trials(log) | _moving_windows(log)
    is_whole = np.zeros(len(log.events), bool)
    is_whole[list(sentences)] = True
    word, position = _single_words(log, is_whole)
    is_word = word.notna()
    time = log.text("rt", "rt_word").where(is_word)
    if not sentences and not is_word.any():
        raise InputError(
            f"{origin(log.events)}: no word has a reading time. Name the columns of words and "
            f"their numbers, as --columns word=NAME,position=NAME, among "
            f"{some(log.events.columns.drop(SESSION), 25)}."
        )
    technical = [n for n in log.events.columns if n in _BUILT_IN or re.fullmatch(r"rt\d+", n)]
    correct = log.text("correct")
    events = log.events.drop(columns=technical).assign(
        word=word,
        position=position,
        rt=log.numbers(time, "rt"),
        correct=correct.mask(correct.str.startswith("[")),
        maze_correct=log.text("maze_correct").mask(is_whole),
    )
    events = spread(events, sentences)
    return in_trials(log.having(events), events["word"].notna() | events["position"].notna())


@lru_cache(maxsize=65_536)
def _shown(markup: str) -> str:
    """The visible words, without tags and without the dashes that mask the others."""
    tokens = html.unescape(re.sub(r"<(br|/?p|/?div)\b[^>]*>", " ", markup)).split()
    tokens = re.sub(r"</?[A-Za-z][^>]*>", "", " ".join(tokens)).split()
    masked = len(tokens) > 1 or "_" in markup
    return " ".join(t for t in tokens if not (masked and re.fullmatch(r"[-_|#]+[.,?!]?", t)))


def _single_words(log: Log, is_whole: np.ndarray) -> tuple[pd.Series, pd.Series]:
    """The word and position of each trial that shows one word."""
    number = log.text("position", "word_number").mask(is_whole)
    on_screen = log.columns.get("word", "").lower() == "stimulus"
    text = log.text("word").mask(is_whole)
    if text.isna().all():
        text, on_screen = log.text("stimulus").where(number.notna()), True
    if on_screen:
        # Instructions, crosses and questions are on the screen too.
        of_sentence = number.notna()
        if not of_sentence.any():
            has_item = log.text("item").notna() | log.text("item").isna().all()
            of_sentence = has_item & log.text("correct").isna()
        text = text.where(of_sentence & log.text("rt", "rt_word").notna() & (text != "+"))
    word = mapped(text.fillna(""), _shown).astype("str")
    word = word.mask((word == "") | log.text("rt_word").notna() & (number == "0"))
    digits = number.where(word.notna()).str.replace(r"^[A-Za-z_ ]+(\d+)$", r"\1", regex=True)
    return word, log.numbers(digits, "the word number").where(word.notna())


def _listed_trials(log: Log) -> dict[int, list[tuple]]:
    """The words of each trial that has its times in a list, by the trial's row."""
    times, results = log.text("rt", "spr_rts"), log.text("results")
    in_spr = (log.text("trial_type").eq("spr") & results.notna()).to_numpy()
    rows = np.flatnonzero(times.str.startswith("[").to_numpy() | in_spr)
    columns = (
        times.mask(in_spr, results),
        log.text("word", "spr_words", "words", "sentence"),
        log.text("maze_correct", "correct"),
        log.events[SESSION],
    )
    trials: dict[int, list[tuple]] = {}
    chosen: Counter[int] = Counter()
    cells = (column.iloc[rows].tolist() for column in columns)
    for at, timed, text, choices, session in zip(rows, *cells, strict=True):
        try:
            rts = listed(timed)
            if in_spr[at]:
                shown, rts = [part["segment"] for part in rts], [part["rt"] for part in rts]
            elif isinstance(text, str):
                shown = listed(text) if text.startswith("[") else text.split()
            else:
                shown = [None] * len(rts)
            if isinstance(choices, str) and choices.startswith("["):
                trials[at] = _maze(shown, rts, listed(choices), chosen[session])
                chosen[session] += sum(choice is not None for _, _, choice in trials[at])
            else:
                trials[at] = _paced(shown, rts)
        except (ValueError, TypeError, LookupError):
            raise log.error(at, "the trial's words and times do not pair up.") from None
    return trials


def _word(text: Any) -> str | None:
    return None if text is None else _shown(str(text)) or None


def _time(rt: Any) -> float:
    return np.nan if rt is None else float(rt)


def _paced(shown: list[Any], rts: list[Any]) -> list[tuple]:
    """The plugins first time the masked sentence, before any word shows."""
    words = [(_word(word), _time(rt), None) for word, rt in zip(shown, rts, strict=True)]
    return words[1:] if words[1:] and words[0][0] is None and words[1][0] else words


def _maze(shown: list[Any], rts: list[Any], choices: list[Any], earlier: int) -> list[tuple]:
    """A trial that ends at an error has its last time twice, and none for the words after it."""
    if len(choices) > len(rts):
        # The plugin's first version logs the whole session's choices with every trial.
        choices = choices[earlier : earlier + min(len(rts), len(shown))]
        if len(choices) > 1 and rts[-1] == rts[-2] and len(rts) <= len(shown) and not choices[-2]:
            choices = choices[:-1]
    if len(choices) > len(shown) or len(rts) > len(choices) + 1:
        raise ValueError
    return [
        (_word(word), _time(rt), None if choice is None else str(choice))
        for word, rt, choice in zip_longest(shown, rts[: len(choices)], choices)
    ]


def _moving_windows(log: Log) -> dict[int, list[tuple]]:
    """The moving-window plugin logs rt1, rt2, … and no words. A time of -1 is an unused slot."""
    slots = [name for name in log.events.columns if re.fullmatch(r"rt\d+", name)]
    if not slots:
        return {}
    slots.sort(key=lambda name: int(name[2:]))
    times = np.column_stack([log.numbers(log.text(name), name) for name in slots])
    sentences, trials = log.text("word", "sentence").fillna("").tolist(), {}
    for at in np.flatnonzero((times >= 0).any(axis=1)).tolist():
        rts = [rt for rt in times[at].tolist() if rt >= 0]
        shown = sentences[at].split()
        fitting = shown if len(shown) == len(rts) else [None] * len(rts)
        trials[at] = [(word, rt, None) for word, rt in zip(fitting, rts, strict=True)]
    return trials
