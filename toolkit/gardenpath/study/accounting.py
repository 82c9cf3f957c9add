"""Every row accounted for, and the measures' means by region."""

from typing import Any

import numpy as np
import pandas as pd

from gardenpath.predictors.options import make_options
from gardenpath.reading.answers import choice_column, error_rates
from gardenpath.reading.cleaning import Measure, set_aside
from gardenpath.reading.profile import profile
from gardenpath.report.data import DataResults, MeasureAccount
from gardenpath.stats.variables import find_column
from gardenpath.study.dataset import Dataset, analysed_measures
from gardenpath.study.spec import Study
from gardenpath.support.sources import default_weights
from gardenpath.syntax.parser import load_parser

MOST_WORDS_DRAWN = 40


def account_for(study: Study, dataset: Dataset) -> DataResults:
    measures = [dataset.measures[name] for name in analysed_measures(study, dataset)]
    options, facet = make_options(**study.options()), study.spec.analysis.facet
    return DataResults(
        [_measure_account(dataset, measure) for measure in measures],
        "n_words" not in dataset.words,
        dataset.rows is not dataset.words,
        dataset.warnings,
        options,
        default_weights(load_parser(options.grammar)) | dict(options.weights),
        facet,
        _profiles(dataset, measures, facet),
        *_maze_errors(dataset),
        dataset.rescalings,
    )


def _measure_account(dataset: Dataset, measure: Measure) -> MeasureAccount:
    words, limits = dataset.words, measure.limits
    kept = words[words[measure.excluded] == ""]
    winsorised = measure.bounds and limits.sd and limits.sd_action == "winsorise"
    return MeasureAccount(
        measure,
        _account(dataset, measure),
        len(words),
        len(kept),
        kept["subject"].nunique() if "subject" in kept else None,
        kept["item"].nunique(),
        (kept[measure.name] != kept[f"{measure.name}_raw"]).sum() if winsorised else None,
    )


def _account(dataset: Dataset, measure: Measure) -> pd.DataFrame:
    tables = [("rows", "read", dataset.words)]
    if dataset.rows is not dataset.words:
        tables.append(("regions", "formed", dataset.rows))
    steps = []
    for unit, first, rows in tables:
        reasons = rows[measure.excluded].value_counts(sort=False)
        counts = {f"excluded: {reason}": count for reason, count in reasons.items() if reason}
        counts = {first: len(rows), **counts, "kept": int(reasons.get("", 0))}
        steps += [(unit, step, count, 100 * count / len(rows)) for step, count in counts.items()]
    return pd.DataFrame(steps, columns=["unit", "step", "count", "percent"])


def _profiles(
    dataset: Dataset, measures: list[Measure], facet: str | None
) -> dict[Any, pd.DataFrame]:
    """By level of the facet. Reading times are for a word, and eye-tracking in the unit of the
    analysis."""
    timed = [measure.name for measure in measures] == ["rt"]
    rows = dataset.words if timed else dataset.rows
    if "condition" not in rows:
        return {}
    in_use = rows[set_aside(rows, dataset.rules) == ""]
    varied = in_use[in_use.groupby("item")["condition"].transform("nunique") > 1]
    facets = varied[find_column(varied, facet)] if facet else pd.Series("", varied.index)
    means = {}
    for level, some in varied.groupby(facets):
        tables = {
            measure.name: profile(some, measure=measure.name)
            for measure in measures
            if (some[measure.excluded] == "").any()
        }
        if not tables or max(t["region"].nunique() for t in tables.values()) > MOST_WORDS_DRAWN:
            continue
        alike = {name: table.rename(columns={name: "mean"}) for name, table in tables.items()}
        for name in {*alike} - {rescaling.measure for rescaling in dataset.rescalings}:
            alike[name]["predicted_ms"] = np.nan  # the model's own ms are for no eye movement
        means[level] = tables["rt"] if timed else pd.concat(alike, names=["measure"]).reset_index(0)
    return means


def _maze_errors(dataset: Dataset) -> tuple[str, pd.DataFrame]:
    """The column of choices, and its rates over the trials in use, wrong answers and all."""
    words = dataset.words
    if not {"rt", "position"} <= set(words.columns) or not (choice := choice_column(words)):
        return "", pd.DataFrame()
    rules = dataset.rules.model_copy(update={"correct_only": False})
    return choice, error_rates(words[set_aside(words, rules, words=False) == ""], choice)
