"""The verbs that join stimuli, predictors and reading times."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gardenpath.predictors import check as checking
from gardenpath.predictors.catalogue import default_beside
from gardenpath.predictors.predict import Names, make_job, predict_batches
from gardenpath.reading.merge import merge_times
from gardenpath.reading.raw import Layout, Raw, read_times
from gardenpath.reading.sentences import as_stimuli, sentences_in
from gardenpath.stimuli import Stimuli
from gardenpath.tables import plain

Sentences: TypeAlias = Stimuli | pd.Series | np.ndarray


def _table(stimuli: Sentences) -> pd.DataFrame:
    """Text is a sentence if it has several words, is no file, and does not end as a file does."""
    if isinstance(stimuli, pd.Series | np.ndarray):
        return as_stimuli(stimuli.tolist())
    if isinstance(stimuli, str) and stimuli.split()[1:] and not os.path.exists(stimuli):
        named_as_file = re.search(r"\.[A-Za-z]\w{1,6}$|\S[/\\]", stimuli)
        return as_stimuli(stimuli if named_as_file else [stimuli])
    return as_stimuli(stimuli)


def predict(
    stimuli: Sentences,
    by: str = "word",
    predictors: Names = None,
    jobs: int = 1,
    *,
    scheduler: str | None = None,
    cache: str | Path | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Predictors for each word or region of a sentence, of several, a table or a raw export.

    The options are `preset`, `grammar`, `norms`, `weights`, `w_flip`, `beam`, `criterion`, `alpha`,
    `verb_frames`, `sources`, `measures`, `linking` and `lm`: see docs/predictors.md.

    >>> gp.predict("The horse raced past the barn fell.").query("flip == 1")["word"].tolist()[-1]
    'fell.'
    """
    table = _table(stimuli)
    job = make_job(table, by, predictors, **options)
    parts = list(predict_batches(table, job, jobs, scheduler, cache))
    return pd.concat(parts, ignore_index=True) if parts[1:] else parts[0]


def merge(
    reading_times: Raw,
    stimuli: Sentences | None = None,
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
    """Reading times with their predictors. Without `stimuli`, the sentences come from the times.

    >>> merged = gp.merge(times, predictors="surprisal")
    >>> len(merged) == len(times), "surprisal" in merged
    (True, True)
    """
    layout = Layout(format, columns or {}, pattern, wide, keep, time_unit)
    times = read_times(reading_times, layout, key)
    table = sentences_in(times) if stimuli is None else _table(stimuli)
    if not predictors and not options.get("preset"):
        predictors = default_beside(times, table)
    return plain(
        merge_times(times, table, by, lambda s, unit: predict(s, unit, predictors, jobs, **options))
    )


def check(
    stimuli: Sentences, region: str | None = None, controls: Sequence[str] = (), **options: Any
) -> pd.DataFrame:
    """One row for each thing to look at before running anyone.

    `region` names the disambiguating region and `controls` the unambiguous conditions; both are
    otherwise known by their usual names.

    >>> found = gp.check("The dog chased the zorblax / today.", region="2")
    >>> found.query("word == 'zorblax'")["check"].tolist()
    ['unknown word', 'back-off']
    """
    return checking.check(_table(stimuli), region, controls, **options)
