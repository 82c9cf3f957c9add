"""Exclusions and transformations. No row is removed: each gets the first rule that it fails.

Some rules set aside whole trials or a maze's choices, whatever is measured. The others belong to
one measure, and say nothing of the rest.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from gardenpath.errors import InputError
from gardenpath.reading.answers import (
    choice_column,
    choices,
    correctness,
    has_distractors,
    with_unnamed_choices,
)
from gardenpath.reading.kinds import EYE, TASKS, Kind, kind_of, skipped_on_first_pass
from gardenpath.reading.levels import group_numbers, is_constant, trial_numbers
from gardenpath.settings import Settings
from gardenpath.tables import label_key, mapped, numbers, read_table, refuse, with_columns

TRANSFORMS = ("log_rt", "reciprocal_rt", "residual_rt")
PRACTICE = "practice*"
SKIPPED = "skipped"
USUAL_SKIPS = 0.02  # more zeros than this among the times are skips, not slips


class Limits(Settings):
    """On the durations of one measure. A bound that is not given is the usual one for it."""

    min_rt: float | None = Field(default=None, gt=0)
    max_rt: float | None = Field(default=None, gt=0)
    sd: float | None = Field(default=None, gt=0)
    sd_within: list[str] = ["subject"]
    sd_action: Literal["trim", "winsorise"] = "trim"


class Cleaning(Limits):
    task: Literal["self-paced", "maze", "eye-tracking"] | None = None
    remove: list[str] = [PRACTICE]  # items or conditions, with * as a wildcard
    min_accuracy: float = Field(default=0, ge=0, le=1)
    correct_only: bool = False


@dataclass(frozen=True, eq=False)
class Measure:
    """A column, and the rules that it is cleaned by."""

    name: str
    kind: Kind
    limits: Limits
    skippable: bool

    @property
    def excluded(self) -> str:
        """The column that gives the reason for each of its rows."""
        return "excluded" if self.name == "rt" else f"excluded_{self.name}"

    @property
    def bounds(self) -> tuple[float, float] | None:
        usual = self.kind.bounds
        return usual and (self.limits.min_rt or usual[0], self.limits.max_rt or usual[1])


def task_of(times: pd.DataFrame, rules: Cleaning) -> str:
    if rules.task:
        return rules.task
    if "rt" not in times or any(name in times for name in ("first_fixation", "first_pass")):
        return "eye-tracking"
    if choice_column(times) or has_distractors(times):
        return "maze"
    return "eye-tracking" if (times["rt"] == 0).mean() > USUAL_SKIPS else "self-paced"


def measures_in(
    times: pd.DataFrame, rules: Cleaning, own: Mapping[str, Limits] | None = None
) -> dict[str, Measure]:
    """`rt`, and those in `own`, whose limits override the general ones, or else the usual ones."""
    task, own = task_of(times, rules), own or {}
    usual = [name for name in EYE if name in times and task == "eye-tracking"]
    names = [*(["rt"] if "rt" in times else []), *(own or usual)]
    table = read_table(times, names or ["rt"])
    measures = {}
    for name in names:
        given = own.get(name, Limits()).model_dump(
            include={*Limits.model_fields}, exclude_unset=True
        )
        kind = TASKS[task] if name == "rt" else kind_of(name, table[name])
        skippable = name != "rt" or task == "eye-tracking"
        measures[name] = Measure(name, kind, rules.model_copy(update=given), skippable)
    return measures


def clean(
    times: pd.DataFrame, rules: Cleaning, measures: Mapping[str, Measure] | None = None
) -> pd.DataFrame:
    """Adds `excluded` for `rt` and `excluded_NAME` for each other measure: a rule's name, or "".

    A measure that is winsorised keeps its first values as `NAME_raw`.
    """
    measures = measures_in(times, rules) if measures is None else measures
    cells = [name for m in measures.values() if m.limits.sd for name in m.limits.sd_within]
    times = read_table(times, [*measures, *cells])
    if "correct" in times and set(times["correct"].dropna().unique()) == {-1, 1}:
        times["correct"] = correctness(times, "correct")
    if rules.task == "maze":
        times = with_unnamed_choices(times, in_maze=True)
    general = set_aside(times, rules)
    added = {"excluded": general}
    for name, measure in measures.items():
        added[measure.excluded], winsorised = judged(times, measure, general)
        if winsorised is not None:
            added[f"{name}_raw"], times[name] = times[name].to_numpy(copy=True), winsorised
    return with_columns(times, added)


def first_failed(rules: Mapping[str, pd.Series | np.ndarray], earlier: np.ndarray) -> np.ndarray:
    reason, passing = earlier.astype(object), earlier == ""
    for name, failing in rules.items():
        failing = passing & np.asarray(failing, bool)
        reason[failing], passing = name, passing & ~failing
    return reason


def set_aside(
    times: pd.DataFrame, rules: Cleaning, response: pd.Series | None = None, words: bool = True
) -> np.ndarray:
    """The rules that hold whatever is measured, less those on single words if not `words`.

    Errors are not excluded from a `response` that is itself about errors.
    """
    failing = {
        f"removed as {pattern}": _is_practice(times)
        if pattern == PRACTICE
        else _named(times, pattern)
        for pattern in rules.remove
    }
    choice = choice_column(times) if "rt" in times else None
    if rules.task == "maze" and not choice and "correct" in times:
        choice = "correct"
    if rules.min_accuracy:
        name = f"reader's accuracy below {rules.min_accuracy:.0%}"
        failing[name] = _accuracy(read_table(times, ["subject"]), choice) < rules.min_accuracy
    errors = {}
    if rules.correct_only:
        errors["question answered wrongly"] = _answers(times, choice) < 1
    if choice and words:
        chosen = choices(times, choice)
        failing["never shown in the maze"] = chosen.isna() & ~(times["rt"].astype(float) > 0)
        errors["wrong choice in the maze"] = chosen == 0
    for name, wrong in errors.items():
        if response is None or not _is_about(response, wrong, times):
            failing[name] = wrong
    return first_failed(failing, np.full(len(times), "", object))


def _is_about(response: pd.Series, wrong: pd.Series, times: pd.DataFrame) -> bool:
    """Without the errors it would have only one value, among the words that have a time."""
    rest = ~wrong.to_numpy()
    if "rt" in times:
        # In a maze, a time of 0 is a word that was never shown. Elsewhere it may be a skip.
        rt = times["rt"].astype(float)
        rest &= (rt > 0 if choice_column(times) else rt.notna()).to_numpy()
    return response[rest].nunique() <= 1


def _named(times: pd.DataFrame, pattern: str) -> np.ndarray:
    def matches(label: object) -> bool:
        return fnmatch(label_key(label).lower(), label_key(pattern).lower())

    labels = [mapped(times[name], matches) for name in ("item", "condition") if name in times]
    return np.any([np.zeros(len(times), bool), *labels], axis=0)


def _is_practice(times: pd.DataFrame) -> np.ndarray:
    """Not `practiced`, and not a condition that takes its turn with others in a Latin square."""
    begins = partial(re.match, r"(?i:practi[cs]e)(?!(d|D\b|D_))")
    item, condition = (
        mapped(times[name], lambda label: bool(begins(label_key(label)))).to_numpy(bool)
        if name in times
        else np.zeros(len(times), bool)
        for name in ("item", "condition")
    )
    if condition.any() and "subject" in times:
        named = pd.Series(condition)
        shared = not is_constant(named, group_numbers(times, "item"))
        if shared and is_constant(named, group_numbers(times, "item", "subject")):
            return item
    return item | condition


def _has_questions(maze: pd.DataFrame, choice: str) -> bool:
    return choice != "correct" and "correct" in maze and bool(maze["correct"].notna().any())


def _answers(times: pd.DataFrame, choice: str | None) -> pd.Series:
    """Each row gets its trial's score, wherever that was logged. A maze may have no questions."""
    if choice and not _has_questions(times, choice):
        scores = choices(times, choice)
    else:
        scores = correctness(read_table(times, ["correct"]), "correct")
    if scores.isna().all():
        raise InputError(
            "No trial has a value in the column 'correct', so min_accuracy and correct_only have "
            "nothing to go by. Name the column that has the answers, or remove those rules."
        )
    return scores.groupby(trial_numbers(times)).transform("min")


def _accuracy(times: pd.DataFrame, choice: str | None) -> pd.Series:
    """Each row gets its reader's share of right answers, or without questions of right choices."""
    if choice and not _has_questions(times, choice):
        scores = choices(times, choice)
    else:
        scores = _answers(times, None).mask(pd.Series(trial_numbers(times)).duplicated().to_numpy())
    return scores.groupby(group_numbers(times, "subject")).transform("mean")


def judged(
    times: pd.DataFrame, measure: Measure, earlier: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """Each row's reason under one measure's own rules, and its values if they are winsorised."""
    values = numbers(times, measure.name).to_numpy(float, na_value=np.nan)
    skipped = skipped_on_first_pass(times).to_numpy() & measure.kind.first_pass
    if not measure.bounds:
        refuse(times, ~np.isin(values, (0, 1)) & ~np.isnan(values), measure.name, "not 0 or 1.")
        return first_failed({SKIPPED: skipped, "no value": np.isnan(values)}, earlier), None
    (low, high), limits = measure.bounds, measure.limits
    # The usual upper bound is for one word, and a phrase takes longer.
    grows = measure.kind.over_region == "sum" and not limits.max_rt
    length = _words_shown(times) if grows else 1
    rules = {
        SKIPPED: (skipped | (values == 0) | np.isnan(values)) & measure.skippable,
        "no time recorded": np.isnan(values),
        f"faster than {low:g} ms": values < low,
        f"slower than {high:g} ms{' a word' if np.max(length) > 1 else ''}": values > high * length,
    }
    reason = first_failed(rules, earlier)
    if not limits.sd:
        return reason, None
    kept = pd.Series(np.where(reason == "", values, np.nan))
    cells = kept.groupby(group_numbers(times, *limits.sd_within))
    mean, reach = cells.transform("mean"), limits.sd * cells.transform("std")
    beyond = (kept - mean).abs() > reach
    if limits.sd_action == "winsorise":
        return reason, np.where(beyond, mean + np.sign(values - mean) * reach, values)
    name = f"beyond {limits.sd:g} SD within {' and '.join(limits.sd_within)}"
    return first_failed({name: beyond}, reason), None


def _words_shown(times: pd.DataFrame) -> np.ndarray:
    if "n_words" in times:
        return times["n_words"].fillna(1).to_numpy(float)
    if "word" not in times:
        return np.ones(len(times))
    return mapped(times["word"], lambda shown: max(len(str(shown).split()), 1)).to_numpy(float)


def with_transforms(times: pd.DataFrame) -> pd.DataFrame:
    """Log times, words a second, and residuals of each reader's own regression on length."""
    rt = times["rt"].astype(float).where(times["excluded"] == "")
    size = times["length"]
    both = pd.DataFrame({"x": size.astype(float), "y": rt}).where(rt.notna() & size.notna(), axis=0)
    reader = group_numbers(times, "subject")
    centred = both - both.groupby(reader).transform("mean")
    sums = centred.mul(centred["x"], axis=0).groupby(reader).transform("sum")
    residual = centred["y"] - (sums["y"] / sums["x"]).fillna(0) * centred["x"]
    return with_columns(
        times, dict(zip(TRANSFORMS, (np.log(rt), 1000 / rt, residual), strict=True))
    )
