"""The verbs that join stimuli, predictors and reading times."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from gardenpath.predictors import check as checking
from gardenpath.predictors.predict import Names, make_job, predict_batches
from gardenpath.reading.merge import merge_times
from gardenpath.reading.raw import Raw, read_times
from gardenpath.reading.sentences import as_stimuli, sentences_in
from gardenpath.stimuli import Stimuli
from gardenpath.tables import plain


def predict(
    stimuli: Stimuli,
    by: str = "word",
    predictors: Names = None,
    jobs: int = 1,
    *,
    scheduler: str | None = None,
    cache: str | Path | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Predictors for each word or region of a table, a list of sentences or a raw export.

    The options are `preset`, `grammar`, `norms`, `weights`, `w_flip`, `beam`, `criterion`,
    `verb_frames`, `sources`, `measures`, `linking` and `lm`: see docs/predictors.md.
    """
    table = as_stimuli(stimuli)
    job = make_job(table, by, predictors, **options)
    return pd.concat(predict_batches(table, job, jobs, scheduler, cache), ignore_index=True)


def merge(
    reading_times: Raw,
    stimuli: Stimuli | None = None,
    by: str = "word",
    predictors: Names = None,
    jobs: int = 1,
    *,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    pattern: str | None = None,
    wide: str | None = None,
    keep: Collection[str] = (),
    time_unit: str | None = None,
    key: str | Path | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Reading times with their predictors. Without `stimuli`, the sentences come from the times."""
    times = read_times(reading_times, format, columns, pattern, wide, keep, time_unit, key)
    table = sentences_in(times) if stimuli is None else as_stimuli(stimuli)
    return plain(
        merge_times(times, table, by, lambda s, unit: predict(s, unit, predictors, jobs, **options))
    )


def check(
    stimuli: Stimuli, region: str | None = None, controls: Sequence[str] = (), **options: Any
) -> pd.DataFrame:
    """One row for each thing to look at before running anyone.

    `region` names the disambiguating region and `controls` the unambiguous conditions; both are
    otherwise known by their usual names.
    """
    return checking.check(as_stimuli(stimuli), region, controls, **options)
