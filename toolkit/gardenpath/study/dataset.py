"""A study's data: read, cleaned and merged, with an account of every row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, choose
from gardenpath.pipeline import predict
from gardenpath.predictors.catalogue import BASELINE, COLUMNS, GIVE_WAY, default_beside
from gardenpath.predictors.options import PRESETS
from gardenpath.reading.cleaning import (
    Cleaning,
    Measure,
    clean,
    measures_in,
    task_of,
    with_transforms,
)
from gardenpath.reading.design import design_flaws
from gardenpath.reading.landmarks import PAUSES, with_landmarks
from gardenpath.reading.merge import Predict, merge_times
from gardenpath.reading.raw import Layout, read_experiment
from gardenpath.reading.regions import by_region
from gardenpath.reading.rescaling import (
    FEWEST_FILLERS,
    IMMEDIATE,
    PREDICTED,
    Rescaling,
    rescale,
    rescaled_column,
)
from gardenpath.reading.sentences import as_stimuli, sentences_in
from gardenpath.reading.simulate import simulate_fixations, simulate_times
from gardenpath.reading.spillover import with_lags
from gardenpath.stats.variables import find_column
from gardenpath.stimuli import word_table
from gardenpath.study.fillers import filler_sentences, sparing_fillers
from gardenpath.study.spec import Study, Where
from gardenpath.tables import kept_names, label_key, mapped, origin

LM = "lm_surprisal"
ON_REQUEST = frozenset(name for name, column in COLUMNS.items() if not column.default)
NO_ANALYSIS = "no_analysis"
UNLISTED = "not among the stimuli"


@dataclass(frozen=True)
class Dataset:
    stimuli: pd.DataFrame
    words: pd.DataFrame  # every row read, with each measure's reason for excluding it
    rows: pd.DataFrame  # the same by the unit of analysis
    rules: Cleaning
    measures: dict[str, Measure]
    from_parser: frozenset[str]  # the columns that mean nothing where it has no analysis
    warnings: list[str] = field(default_factory=list)
    private: dict[str, pd.DataFrame] = field(default_factory=dict)  # tables that name readers
    rescalings: list[Rescaling] = field(default_factory=list)


def predictors_for(
    study: Study,
    stimuli: pd.DataFrame,
    by: str = "word",
    names: Sequence[str] | None = None,
    **options: Any,
) -> pd.DataFrame:
    cache = study.output.cache
    return predict(
        stimuli,
        by,
        names or default_beside(stimuli),
        study.jobs,
        cache=cache,
        **(study.options() | options),
    )


def theory_columns(theory: str) -> dict[str, str]:
    """A theory that changes the model's settings has its own copy of each predictor."""
    preset = PRESETS[choose(theory, PRESETS, "theory")]
    return {
        name: f"{theory.replace('-', '_')}_{name}" if preset.options else name
        for name in preset.predictors
    }


def named_in(term: str) -> list[str]:
    return re.findall(r"[A-Za-z_]\w*", term)


def load_dataset(study: Study) -> Dataset:
    spec = study.spec
    stimuli, times, warnings, private = _read(study)
    terms = [*spec.analysis.predictors, *(spec.analysis.baseline or ())]
    terms += [model.formula for model in spec.models]
    mentioned = {re.sub(r"_lag\d$", "", name) for term in terms for name in named_in(term)}
    if find_spec("transformers") is None:
        for name in sorted(mentioned & ON_REQUEST):
            warnings.append(f"{name} is left out, since the extra [lm] is not installed.")
        mentioned -= ON_REQUEST

    theories = [name for theory in spec.analysis.theories for name in theory_columns(theory)]
    names = [*default_beside(times, stimuli), *sorted(mentioned & ON_REQUEST), *theories]
    in_formulas = {name for model in spec.models for name in named_in(model.formula)}
    _refuse_shadows(study, in_formulas.intersection(names), [times, stimuli])

    def predictors(some: pd.DataFrame, by: str) -> pd.DataFrame:
        return _predictors(study, some, by, names, mentioned)

    if "position" not in times:  # a region's length sets its usual bound
        times["n_words"] = merge_times(times, stimuli, "region", predictors)["n_words"].to_numpy()
    measures = measures_in(times, spec.cleaning, spec.measures)
    raw, times = times, clean(times, spec.cleaning, measures)
    removed = times["excluded"].isin([f"removed as {name}" for name in spec.cleaning.remove])
    for flaw in design_flaws(times[~removed], stimuli):
        warnings.append(f"{flaw.text} See private/design-{flaw.name}.csv.")
        private[f"design-{flaw.name}"] = flaw.cases

    words, rows = _merged(times, stimuli, measures, spec.analysis.by, predictors)
    theirs = [name for theory in spec.analysis.theories for name in theory_columns(theory).values()]
    parsed = frozenset(
        {*names, *theirs} - {*BASELINE, LM, NO_ANALYSIS, "bigram_surprisal", "wrap_up"}
    )
    dataset = Dataset(stimuli, words, rows, spec.cleaning, measures, parsed, warnings, private)
    if spec.analysis.rescale:
        _add_rescaled(study, dataset, raw)
    return dataset


def _merged(
    times: pd.DataFrame,
    stimuli: pd.DataFrame,
    measures: dict[str, Measure],
    by: str,
    predictors: Predict,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Cleaned times with their predictors: as they were read, and by the unit of analysis."""

    def with_units(some: pd.DataFrame, unit: str) -> pd.DataFrame:
        table = predictors(some, unit)
        if unit == "word" and by == "region":
            table["region_unit"] = word_table(some, named=False)["unit"].to_numpy()
        return table

    words = _finished(merge_times(times, stimuli, "word", with_units), measures)
    if by == "word" or "text" in words:
        return words, words
    regions = by_region(
        times.assign(region_unit=words.pop("region_unit").to_numpy()),
        measures,
        lambda table: merge_times(table, stimuli, "region", predictors),
    )
    return words, _finished(regions, measures)


def analysed_measures(study: Study, dataset: Dataset) -> list[str]:
    return list(study.spec.measures or (["rt"] if "rt" in dataset.measures else dataset.measures))


def _add_rescaled(study: Study, dataset: Dataset, raw: pd.DataFrame) -> None:
    """In the unit that is drawn: reading times as they were read, and eye-tracking measures in
    that of the analysis."""
    names = analysed_measures(study, dataset)
    rows, by = (
        (dataset.words, "word") if names == ["rt"] else (dataset.rows, study.spec.analysis.by)
    )
    fillers = _filler_rows(study, dataset, raw, by)
    source = IMMEDIATE if task_of(dataset.words, dataset.rules) == "maze" else PREDICTED
    for name in names:
        if found := rescale(rows, dataset.measures[name], fillers, source):
            column = rescaled_column(name)
            for theirs, kept in kept_names(rows.columns, [column]).items():
                rows[kept] = rows.pop(theirs)
            rows[column] = found[0]
            dataset.rescalings.append(found[1])


def _filler_rows(study: Study, dataset: Dataset, raw: pd.DataFrame, by: str) -> pd.DataFrame | None:
    def predictors(some: pd.DataFrame, unit: str) -> pd.DataFrame:
        return with_landmarks(
            predictors_for(study, some, unit, [PREDICTED, IMMEDIATE, NO_ANALYSIS])
        )

    sentences = filler_sentences(raw, dataset.stimuli)
    theirs = mapped(raw["item"], label_key).isin(mapped(sentences["item"], label_key))
    if raw.loc[theirs, "item"].nunique() < FEWEST_FILLERS:
        return None
    times = clean(raw, sparing_fillers(dataset.rules), dataset.measures)[theirs.to_numpy()]
    try:
        return _merged(times, sentences, dataset.measures, by, predictors)[1]
    except InputError:  # the stimuli never listed them, so their faults stop no study
        return None


def _read(study: Study) -> tuple[pd.DataFrame, pd.DataFrame, list[str], dict[str, pd.DataFrame]]:
    """The stimuli, the times, notes on them, and private tables."""
    data = study.spec.data
    stimuli = _joined([as_stimuli(path) for path in study.stimuli()]) if data.stimuli else None
    if data.simulate and stimuli is not None:
        return stimuli, _simulated(study, stimuli), [], {}
    layout = Layout(**data.model_dump(include={option.name for option in fields(Layout)}))
    experiment = read_experiment(study.reading_times(), layout)
    times = experiment.times
    word = [name for name in ("item", "condition", "position", "region") if name in times]
    if "subject" not in times and times.duplicated(word).any():
        raise InputError(
            f"{origin(times)}: words have several times, but no column 'subject' says whose they "
            'are. Name it under [data], as columns = { subject = "NAME" }.'
        )
    key = {"readers": experiment.key} if len(experiment.key) else {}
    return sentences_in(times) if stimuli is None else stimuli, times, [*experiment.notes], key


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Files may share an item only as its different conditions."""
    items = [set(mapped(table["item"], label_key)) for table in tables]
    for at, table in enumerate(tables):
        others = set().union(*items[:at], *items[at + 1 :])
        bare = mapped(table["condition"], label_key) == ""
        if len(shared := table[bare & mapped(table["item"], label_key).isin(others)]):
            raise InputError(
                f"{origin(table)}: item {shared['item'].iloc[0]} is also in another file of "
                "stimuli. Give these sentences a column 'item' with names of their own."
            )
    return as_stimuli(pd.concat(tables)) if tables[1:] else tables[0]


def _simulated(study: Study, stimuli: pd.DataFrame) -> pd.DataFrame:
    spec, words = study.spec, predictors_for(study, stimuli)
    simulate = simulate_fixations if set(spec.measures) - {"rt"} else simulate_times
    readers, between = spec.data.simulate or 0, spec.data.between
    if not between:
        return simulate(words, readers, spec.seed)
    if isinstance(between, str):
        column = choose(between, stimuli.columns, "column of the stimuli in 'between':")
        return simulate(words, readers, spec.seed, column)
    ((name, levels),) = between.items()
    copies = pd.concat([words.assign(**{name: level}) for level in levels], ignore_index=True)
    times = simulate(copies, readers, spec.seed, name)
    return times.assign(**{name: np.take(levels, pd.factorize(times["subject"])[0], mode="wrap")})


def _refuse_shadows(study: Study, names: set[str], tables: list[pd.DataFrame]) -> None:
    """Numbers of the user's under another of our names are their own version of that measure."""
    for name in sorted(names):
        for theirs in (table[name] for table in tables if name in table):
            if name in GIVE_WAY or not pd.api.types.is_numeric_dtype(theirs):
                raise InputError(
                    f"{study.path}: '{name}' is both a predictor and a column of yours. "
                    f"Rename your column, or write {name}_original for it in the formulas."
                )


def _predictors(
    study: Study, stimuli: pd.DataFrame, by: str, names: list[str], mentioned: set[str]
) -> pd.DataFrame:
    analysis = study.spec.analysis
    table = predictors_for(study, stimuli, by, names)
    lagged = {*BASELINE, *PAUSES, "n_interpretations", NO_ANALYSIS}
    lagged |= mentioned.intersection(names)
    for theory in analysis.theories:
        columns = theory_columns(theory)
        if PRESETS[theory].options:
            settings = {"preset": theory, "weights": None, "verb_frames": None}
            own = predictors_for(study, stimuli, by, [*columns, NO_ANALYSIS], **settings)
            table = table.assign(**{ours: own[name] for name, ours in columns.items()})
            table[NO_ANALYSIS] = np.maximum(table[NO_ANALYSIS], own[NO_ANALYSIS])
        lagged |= set(columns.values())
    return with_lags(with_landmarks(table), sorted(lagged), analysis.spillover)


def _finished(merged: pd.DataFrame, measures: dict[str, Measure]) -> pd.DataFrame:
    for column in {"excluded", *(measure.excluded for measure in measures.values())}:
        reason = merged[column].fillna("")
        merged[column] = reason.mask((reason == "") & merged["length"].isna(), UNLISTED)
    return (with_transforms(merged) if "rt" in measures else merged).reset_index(drop=True)


def select(rows: pd.DataFrame, where: Where, place: str = "'where'") -> pd.DataFrame:
    for name, wanted in where.items():
        labels = mapped(rows[find_column(rows, name)], label_key)
        known = labels.unique().tolist()
        values = [choose(label_key(v), known, f"{name} in {place}:") for v in wanted]
        rows = rows[labels.isin(values)]
    return rows
