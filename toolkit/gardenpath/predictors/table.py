"""One batch's predictors as a table, by word or by region."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.errors import InputError
from gardenpath.predictors.catalogue import COLUMNS
from gardenpath.predictors.columns import ACROSS, Words
from gardenpath.predictors.options import Options
from gardenpath.stimuli import Columns
from gardenpath.support.analysis import Analysis, Model
from gardenpath.support.focus import Support, focus

DECIMALS = 9  # beyond these, the size of a batch would show in the last digits


@dataclass(frozen=True)
class Job:
    """What to compute."""

    columns: tuple[str, ...]
    by: str
    named_regions: bool
    options: Options
    model: Model

    def words(self, stimuli: pd.DataFrame) -> Words:
        interpret = any(name not in COLUMNS or COLUMNS[name].interprets for name in self.columns)
        return Words(Analysis(self.model, stimuli, self.named_regions, interpret), self.options)


def predictor_table(job: Job, words: Words) -> Columns:
    """With `sentence` counting this batch's sentences."""
    analysis = words.analysis
    values = {
        name: words[name] if name in COLUMNS else _measured(name, analysis.support, job.options)
        for name in job.columns
    }
    table = analysis.columns | values
    if job.by == "region":
        regions = _by_region(job, analysis, pd.DataFrame(table))
        table = {name: regions[name].array for name in regions}
    return {str(name): _rounded(column) for name, column in table.items()}


def _rounded(column: Any) -> Any:
    if (
        isinstance(column[0], float | np.floating)
        and (values := np.asarray(column)).dtype.kind == "f"
    ):
        return values.round(DECIMALS) + 0.0
    return column


def _measured(name: str, support: Support, options: Options) -> Any:
    if name in COLUMNS and (measure := COLUMNS[name].measure):
        return measure(support, options)
    values = np.asarray(options.measures[name](support))
    if values.shape != support.row.shape:
        raise InputError(
            f"The measure '{name}' has to return one value for each row of the support."
        )
    return values


def _by_region(job: Job, analysis: Analysis, words: pd.DataFrame) -> pd.DataFrame:
    rules = {n: COLUMNS[n].over_region if n in COLUMNS else ACROSS for n in job.columns}
    across = [name for name, rule in rules.items() if rule == ACROSS]
    table = words.groupby("unit", as_index=False).agg(
        sentence=("sentence", "first"),
        region=("region", "first"),
        text=("word", " ".join),
        n_words=("word", "size"),
        **{name: (name, "last" if name in across else rule) for name, rule in rules.items()},
    )
    table.insert(2, "position", table.groupby("sentence").cumcount() + 1)
    if across:
        support = focus(analysis.contests, words["unit"].to_numpy())
        table = table.assign(**{name: _measured(name, support, job.options) for name in across})
    return table
