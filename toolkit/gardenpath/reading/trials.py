"""Cuts a log's words into trials, and gives each trial its answers."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from gardenpath.errors import counted, some
from gardenpath.reading.log import Log, changes, set_cells
from gardenpath.reading.names import OURS, SESSION, TRIAL_KEY
from gardenpath.reading.scores import checked_scores, scores
from gardenpath.tables import refuse
from gardenpath.tables.types import typed


def in_trials(log: Log, is_word: pd.Series, technical: Collection[str] = ()) -> pd.DataFrame:
    """The words, with `trial`, `position`, `correct` and the columns that the researcher logged.

    The events have SESSION, and numbers in `rt` and `position`. The program's own `technical`
    columns are left out.
    """
    chosen = np.asarray(is_word, bool)
    events = log.events.drop(columns=[n for n in technical if n not in OURS], errors="ignore")
    words = log.having(events[chosen])
    if words.events.empty:
        return words.events
    if wordless := events[SESSION].nunique() - words.events[SESSION].nunique():
        log.notes.append(f"Left out {counted(wordless, 'session')} in which no word has a time.")
    answers = _answers(log)
    starts = _starts(words, np.cumsum(answers.notna().to_numpy() & ~chosen)[chosen])
    trial = np.cumsum(starts) - 1
    table = _logged(words, trial, _positions(words, trial))
    if "trial" in log.columns:
        table["trial"] = typed(words.events, "trial").array
    else:
        table["trial"] = pd.Series(starts).groupby(table[SESSION].to_numpy()).cumsum().to_numpy()
    own = answers[chosen]
    if (own.groupby(trial).nunique() > 1).any() and "correct" not in log.columns:
        table["maze_correct"] = own.array  # only a maze scores each word
        answers = answers.mask(chosen)
    elif answers.isna().all() and words.text("correct").notna().any():
        table["correct_original"] = words.text("correct").array
    table["correct"] = pd.array(_by_trial(log, chosen, trial, answers)[trial], "Int64")
    return table


def _starts(words: Log, questions_before: np.ndarray) -> np.ndarray:
    events = words.events
    position = events["position"].to_numpy(float)
    numbered = ~np.isnan(position)
    labels = ["item", "sentence", *({"trial"} & set(words.columns))]
    told = {name: words.text(name) for name in labels}
    if TRIAL_KEY in events:
        told[TRIAL_KEY] = events[TRIAL_KEY]
    known = numbered | np.any([values.notna() for values in told.values()], axis=0)
    if not known.all():
        raise words.error(int(known.argmin()), _unknown_bounds(events))
    starts = changes(events[SESSION]) | (np.diff(position, prepend=np.nan) <= 0)
    for name, values in told.items():
        # Some programs log a trial's labels with only one of its words.
        both = values.notna().to_numpy() & np.roll(values.notna().to_numpy(), 1)
        if name != "sentence":
            starts |= changes(values) & numbered & both
        starts |= changes(values) & ~numbered
    return starts | ~numbered & (changes(words.text("condition")) | changes(questions_before))


def _unknown_bounds(events: pd.DataFrame) -> str:
    others = events.columns.difference(list({*OURS, SESSION} - {"trial"}), sort=False)
    changing = (name for name in others if events[name].nunique() > 1)
    runs = [name for name in changing if changes(events[name]).mean() <= 0.5]
    hint = f" It may be {some(runs)}." if runs else ""
    return (
        "nothing shows where one sentence ends and the next begins. Name the column that "
        f"identifies the sentence with --columns item=NAME, or the word's number with "
        f"position=NAME.{hint}"
    )


def _positions(words: Log, trial: np.ndarray) -> np.ndarray:
    given = words.events["position"]
    bad = given.notna() & ~((given % 1 == 0) & given.between(0, 1e6))
    refuse(words.events, bad, "position", "but it has to be a whole number.")
    by_trial = given.reset_index(drop=True).groupby(trial)
    from_one = given.to_numpy() + (by_trial.transform("min") == 0).to_numpy()
    return np.where(given.isna(), by_trial.cumcount() + 1, from_one).astype(int)


def _logged(words: Log, trial: np.ndarray, position: np.ndarray) -> pd.DataFrame:
    table = words.events.drop(columns=[TRIAL_KEY, "sentence", "trial", "correct"], errors="ignore")
    table["position"] = position
    for name in table.columns.drop([SESSION, "position", "rt"]):
        table[name] = set_cells(table[name], name)
        if name in ("item", "condition") and table[name].hasnans:
            table[name] = table[name].groupby(trial).transform("first")
        if name == "item":
            table[name] = table[name].str.removesuffix(".0")
        if name not in ("word", "item", "subject"):
            table[name] = typed(table, name, words.delimiter or "")
        if name not in OURS and _counts_words(table[name], position):
            del table[name]
    return table


def _counts_words(values: pd.Series, position: np.ndarray) -> bool:
    return values.dtype.kind == "i" and position.max() > 1 and np.ptp(values - position) == 0


def _answers(log: Log) -> pd.Series:
    given = log.text("correct")
    if "correct" in log.columns:
        return checked_scores(log.events[[]].assign(correct=given.array), "correct")
    return scores(given)


def _by_trial(log: Log, is_word: np.ndarray, trial: np.ndarray, answers: pd.Series) -> np.ndarray:
    """An answer belongs to the sentence just read, unless its labels name another."""
    words_so_far = np.cumsum(is_word)
    at = np.flatnonzero(answers.notna().to_numpy() & (words_so_far > 0))
    last_word = words_so_far[at] - 1

    def agrees(values: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """Whether the answer has the sentence's value, and whether either has none."""
        codes = pd.factorize(values)[0]
        own, sentences = codes[at], codes[is_word][last_word]
        return (own == sentences) & (own >= 0), (own < 0) | (sentences < 0)

    same_item, no_item = agrees(log.text("item"))
    same_key, no_key = agrees(log.events.get(TRIAL_KEY, log.text(TRIAL_KEY)))
    belongs = agrees(log.events[SESSION])[0] & (same_key | same_item | no_key & no_item)
    result = np.full(trial[-1] + 1, np.nan)
    np.fmin.at(result, trial[last_word[belongs]], answers.to_numpy()[at[belongs]])
    return result
