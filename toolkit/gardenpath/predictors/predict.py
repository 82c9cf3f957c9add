"""Predictors for a table of stimuli, batch by batch."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, choose
from gardenpath.parallel import run_tasks
from gardenpath.passages import reads_context
from gardenpath.predictors.cache import cached_predictors, job_key
from gardenpath.predictors.catalogue import BASELINE, COLUMNS, default_beside
from gardenpath.predictors.options import PRESETS, make_options
from gardenpath.predictors.table import Job, predictor_table
from gardenpath.semantics.norms import read_norms
from gardenpath.stimuli import with_stimulus_columns
from gardenpath.support.analysis import Model
from gardenpath.support.own_sources import as_function
from gardenpath.support.sources import SOURCES

BATCH_CHARACTERS = 12_000  # about 2,000 words
Names = str | Sequence[str] | None


def make_job(
    stimuli: pd.DataFrame,
    by: str = "word",
    predictors: Names = None,
    preset: str | None = None,
    **given: Any,
) -> Job:
    options = make_options(preset, **given)
    if isinstance(predictors, str):
        predictors = [name.strip() for name in predictors.split(",") if name.strip()]
    names = predictors or (PRESETS[preset].predictors if preset else default_beside(stimuli))
    taken = {*COLUMNS, "item", "condition", "position", "word", "region", "sentence", "unit"}
    if clash := taken & set(options.measures) or set(SOURCES) & set(options.sources):
        raise InputError(f"'{clash.pop()}' is built in. Give your own another name.")
    for name in options.weights:
        choose(name, [*SOURCES, *options.sources], "source")
    chosen = [choose(name, [*COLUMNS, *options.measures], "predictor") for name in names]
    columns = tuple(dict.fromkeys([*BASELINE, *chosen, *options.measures]))
    named = any(pd.notna(names) and names != "" for names in stimuli["regions"].tolist())
    unit, norms = choose(by, ("word", "region"), "unit"), read_norms(options.norms)
    context = reads_context(stimuli)
    model = Model(options.grammar, options.verb_frames, norms, {}, options.weights, context)
    for name, source in options.sources.items():
        model.sources[name] = as_function(source, model.parser.readings, stimuli)
    return Job(columns, unit, named, options, model)


def batches(stimuli: pd.DataFrame) -> list[pd.DataFrame]:
    """They depend on the stimuli alone, so any number of jobs gives the same output."""
    if len(stimuli) == 1:
        return [stimuli]
    number = stimuli["sentence"].str.len().cumsum().to_numpy() // BATCH_CHARACTERS
    starts = np.flatnonzero(np.diff(number, prepend=-1))
    return [stimuli.iloc[a:b] for a, b in zip(starts, [*starts[1:], len(stimuli)], strict=True)]


def predict_batches(
    stimuli: pd.DataFrame,
    job: Job,
    jobs: int = 1,
    scheduler: str | None = None,
    cache: str | Path | None = None,
) -> Iterator[pd.DataFrame]:
    key = job_key(job) if cache else None
    work = partial(_predict, job, Path(cache).resolve() if cache else Path(), key)
    return run_tasks(work, batches(stimuli), "Predicting", jobs, scheduler)


def _predict(job: Job, folder: Path, key: str | None, stimuli: pd.DataFrame) -> pd.DataFrame:
    words = job.words(stimuli)
    table = cached_predictors(job, words, folder, key) if key else predictor_table(job, words)
    return with_stimulus_columns(table, stimuli)
