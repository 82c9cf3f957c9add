"""Finished batches on disk, under a key that covers everything that their values depend on."""

import hashlib
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from gardenpath.files import NORMS, atomic, model_digest
from gardenpath.predictors.columns import Words
from gardenpath.predictors.table import Job, predictor_table
from gardenpath.support.own_sources import TableSource


@cache
def model_version() -> str:
    """The code and the bundled tables themselves, since a release number can lag behind them."""
    code = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return hashlib.sha256(code + (model_digest(NORMS) + version("wordfreq")).encode()).hexdigest()


def job_key(job: Job) -> str | None:
    """None where a user's function takes part: there is no telling when that has changed."""
    options = job.options
    if options.measures or not all(isinstance(s, TableSource) for s in job.model.sources.values()):
        return None
    files = [
        model_digest(Path(p))
        for p in (options.grammar, options.linking, options.lm)
        if p and Path(p).exists()
    ]
    return repr(
        (replace(job, options=replace(options, norms=None, sources={})), files, model_version())
    )


def cached_predictors(job: Job, words: Words, folder: Path, key: str) -> pd.DataFrame:
    read = ["item", "condition", "context", "sentence", "regions"]
    stimuli = words.analysis.stimuli.filter(read).to_csv(index=False)
    path = folder / f"{hashlib.sha256((key + stimuli).encode()).hexdigest()}.parquet"
    try:
        return pd.read_parquet(path)
    except (OSError, ValueError):
        table = pd.DataFrame(predictor_table(job, words))
    with atomic(path) as scratch:
        table.to_parquet(scratch)
    return table
