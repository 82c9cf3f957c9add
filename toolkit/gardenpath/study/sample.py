"""The rows of a model. Its response decides the unit and the exclusions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, suggestion
from gardenpath.predictors.catalogue import COLUMNS
from gardenpath.reading.answers import choice_column
from gardenpath.reading.cleaning import SKIPPED, TRANSFORMS, first_failed, set_aside
from gardenpath.reading.kinds import is_duration
from gardenpath.reading.levels import coarser_units, is_constant
from gardenpath.report.findings import UNPARSED
from gardenpath.stats.variables import columns_of, find_column
from gardenpath.study.dataset import NO_ANALYSIS, UNLISTED, Dataset, analysed_measures, select
from gardenpath.study.spec import Study, Where


@dataclass(frozen=True)
class Response:
    label: str  # empty where a study has only the one
    text: str  # as in a formula
    family: str


@dataclass(frozen=True)
class Sample:
    rows: pd.DataFrame
    unit: str
    left_out: dict[str, int]  # by the first reason

    def without(self, reason: str, failing: pd.Series) -> "Sample":
        left_out = self.left_out | {reason: self.left_out.get(reason, 0) + int(failing.sum())}
        return Sample(self.rows[~failing], self.unit, left_out)

    def complete(self, variables: Iterable[str]) -> "Sample":
        sample = self
        for name in columns_named(self.rows, variables):
            sample = sample.without(f"no value of {name}", sample.rows[name].isna())
        return sample

    @property
    def account(self) -> pd.DataFrame:
        steps = {f"all {self.unit}s": len(self.rows) + sum(self.left_out.values())}
        steps |= {reason: count for reason, count in self.left_out.items() if count}
        return pd.DataFrame(
            [*steps.items(), ("analysed", len(self.rows))], columns=["step", "count"]
        )


def responses(study: Study, dataset: Dataset) -> list[Response]:
    """What the predictors are tested on, and what a formula with no response is fitted to."""
    if text := study.spec.analysis.response:
        values = dataset.rows[columns_named(dataset.rows, [text])[0]]
        return [Response("", text, "binomial" if values.nunique() == 2 else "gaussian")]
    found = []
    for name in analysed_measures(study, dataset):
        own, timed = study.spec.measures.get(name), dataset.measures[name].bounds
        family = own and own.family or ("gaussian" if timed else "binomial")
        column = name if name.isidentifier() else f"`{name}`"
        text = own and own.response or (f"log({column})" if timed else column)
        found.append(Response("" if name == "rt" else name, text, family))
    return found


def columns_named(rows: pd.DataFrame, variables: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(_column(rows, c) for v in variables for c in columns_of(v)))


def _column(rows: pd.DataFrame, name: str) -> str:
    """The choices that an error offers begin with the user's own columns."""
    try:
        return find_column(rows, name)
    except InputError:
        known = sorted(rows.columns, key=lambda column: column.partition("_lag")[0] in COLUMNS)
        raise InputError(
            f"the formula names '{name}', which is not a column. {suggestion(name, known)}"
        ) from None


def sample_for(dataset: Dataset, response: str, predictors: Iterable[str], where: Where) -> Sample:
    rows = dataset.rows
    for name in columns_of(response):
        if name in dataset.words and name not in rows:
            raise InputError(
                f"'{name}' has a value for each word, and the study is by region. List it under "
                "[measures], so that its words are added up."
            )
    measured, others = columns_named(rows, [response]), columns_named(rows, predictors)
    if not measured:
        raise InputError(f"The response '{response}' names no column.")
    unit, number = _unit(dataset, measured, others)
    reason = _reasons(dataset, measured, others, by_word=unit in ("word", "region"))
    chosen = rows.index.isin(select(rows, where).index)
    reason = np.where(chosen, reason, "outside 'where'")
    if number is not None:
        shown = _one_each(rows, measured, others, unit, number, reason)
        rows, reason = rows.iloc[shown], reason[shown]
    counts = pd.Series(reason[reason != ""]).value_counts(sort=False)
    return Sample(rows[reason == ""], unit, {str(k): int(n) for k, n in counts.items()})


def _measure_of(dataset: Dataset, column: str) -> str | None:
    if column in TRANSFORMS and "rt" in dataset.measures:
        return "rt"
    name = re.sub(r"_raw$", "", column)
    return name if name in dataset.measures else None


def _unit(
    dataset: Dataset, measured: list[str], others: list[str]
) -> tuple[str, np.ndarray | None]:
    """The widest that the response is constant in, and each row's number in it if it is wider."""
    rows = dataset.rows
    choice = choice_column(rows) if "rt" in rows else None
    if not any(_measure_of(dataset, name) or name == choice for name in measured):
        for unit, number in coarser_units(rows).items():
            # Readers who each answer all alike are no reason to lose their trials.
            needed = [*measured, *others] if unit == "reader" else measured
            if all(is_constant(rows[name], number) for name in needed):
                return unit, number
    return "region" if "n_words" in rows else "word", None


def _reasons(dataset: Dataset, measured: list[str], others: list[str], by_word: bool) -> np.ndarray:
    rows, rules = dataset.rows, {}
    own = [_measure_of(dataset, name) for name in measured]
    if any(own):
        reason = np.full(len(rows), "", object)
    else:
        values = rows[measured[0]]
        reason = set_aside(rows, dataset.rules, values, by_word)
        rules[UNLISTED] = rows["length"].isna()
        if by_word and is_duration(values):
            rules[SKIPPED] = values == 0
    reason = first_failed(rules, reason)
    for name in filter(None, [*own, *(_measure_of(dataset, name) for name in others)]):
        reason = np.where(reason == "", rows[dataset.measures[name].excluded], reason)
    lost = pd.Series(False, rows.index)
    for column in [*measured, *others]:
        name, _, lag = column.partition("_lag")
        if name in dataset.from_parser:
            lost |= rows.get(f"{NO_ANALYSIS}_lag{lag}" if lag else NO_ANALYSIS, lost) == 1
    return first_failed({UNPARSED: lost}, reason)


def _one_each(
    rows: pd.DataFrame,
    measured: list[str],
    others: list[str],
    unit: str,
    number: np.ndarray,
    reason: np.ndarray,
) -> np.ndarray:
    """The row that stands for each unit: one that is kept and has the response, if any is."""
    kept = reason == ""
    for name in others:
        if not is_constant(rows[name][kept], number[kept]):
            raise InputError(
                f"'{measured[0]}' has one value for each {unit}, but '{name}' varies within a "
                f"{unit}. Choose one word of it with 'where', or leave '{name}' out."
            )
    gaps = rows[[*measured, *others]].isna().sum(axis=1).to_numpy()
    order = np.lexsort([gaps, reason == "outside 'where'", ~kept])
    return np.sort(order[np.unique(number[order], return_index=True)[1]])
