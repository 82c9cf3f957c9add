"""A study's data: read, cleaned and merged, with an account of every row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import pandas as pd

from gardenpath.errors import InputError, choose
from gardenpath.pipeline import predict
from gardenpath.predictors.batch import BASELINE, COLUMNS, DEFAULT
from gardenpath.predictors.options import PRESETS
from gardenpath.reading.cleaning import clean, with_transforms
from gardenpath.reading.design import design_findings
from gardenpath.reading.merge import merge_times
from gardenpath.reading.raw import read_times
from gardenpath.reading.sentences import as_stimuli, sentences_in
from gardenpath.reading.simulate import simulate_times
from gardenpath.reading.spillover import with_lags
from gardenpath.stats.variables import find_column
from gardenpath.study.spec import Study, Where
from gardenpath.tables import label_key, mapped, origin

LM = "lm_surprisal"


@dataclass(frozen=True)
class Dataset:
    stimuli: pd.DataFrame
    words: pd.DataFrame  # every row read, with `excluded`
    rows: pd.DataFrame  # the same by the unit of analysis
    warnings: list[str]

    @property
    def kept(self) -> pd.DataFrame:
        return self.rows[self.rows["excluded"] == ""]


def predictors_for(
    study: Study,
    stimuli: pd.DataFrame,
    by: str = "word",
    names: Sequence[str] = DEFAULT,
    **options: Any,
) -> pd.DataFrame:
    cache = study.folder / ".gardenpath"
    return predict(stimuli, by, names, study.jobs, cache=cache, **(study.options() | options))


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
    data, analysis = study.spec.data, study.spec.analysis
    tables = [as_stimuli(study.find(name)) for name in data.stimuli]
    stimuli = (as_stimuli(pd.concat(tables)) if tables[1:] else tables[0]) if tables else None
    if data.simulate and stimuli is not None:
        times = simulate_times(predictors_for(study, stimuli), data.simulate, study.spec.seed)
    else:
        times = read_times(
            [study.find(f) for f in data.reading_times],
            data.format,
            data.columns,
            data.pattern,
            data.wide,
            data.keep,
        )
    stimuli = sentences_in(times) if stimuli is None else stimuli
    word = [name for name in ("item", "condition", "position", "region") if name in times]
    if "subject" not in times and times.duplicated(word).any():
        raise InputError(
            f"{origin(times)}: words have several times, but no column 'subject' says whose they "
            'are. Name it under [data], as columns = { subject = "NAME" }.'
        )
    times = clean(times, study.spec.cleaning)
    warnings = design_findings(times[times["excluded"].str[:7] != "removed"], stimuli)

    terms = [
        *analysis.predictors,
        *(analysis.baseline or ()),
        *(m.formula for m in study.spec.models),
    ]
    mentioned = {re.sub(r"_lag\d$", "", name) for term in terms for name in named_in(term)}
    use_lm = LM in mentioned and find_spec("transformers") is not None
    if LM in mentioned and not use_lm:
        warnings.append(f"{LM} is left out, since the extra [lm] is not installed.")

    def predictors(some: pd.DataFrame, by: str) -> pd.DataFrame:
        table = predictors_for(study, some, by, (*DEFAULT, *[LM] * use_lm))
        lagged = {*BASELINE, "n_interpretations", *mentioned.intersection(COLUMNS, table.columns)}
        for theory in analysis.theories:
            columns = theory_columns(theory)
            if PRESETS[theory].options:
                own = predictors_for(
                    study, some, by, list(columns), preset=theory, weights=None, verb_frames=None
                )
                table = table.assign(**{ours: own[name] for name, ours in columns.items()})
            lagged |= set(columns.values())
        return with_lags(table, sorted(lagged), analysis.spillover)

    def merged(rows: pd.DataFrame, by: str) -> pd.DataFrame:
        table = merge_times(rows, stimuli, by, predictors)
        reason = table.get("excluded", pd.Series("", table.index))
        reason = reason.mask((reason == "") & table["length"].isna(), "not among the stimuli")
        reason = reason.mask(
            (reason == "") & table["rt"].isna(), "a word of the region is excluded or missing"
        )
        return with_transforms(table.assign(excluded=reason)).reset_index(drop=True)

    rows = words = merged(times, "word")
    if analysis.by == "region" and "text" not in words:
        rows = merged(
            times.assign(rt=times["rt"].where(times["excluded"] == "")).drop(columns="excluded"),
            "region",
        )
    return Dataset(stimuli, words, rows, warnings)


def select(rows: pd.DataFrame, where: Where) -> pd.DataFrame:
    for name, wanted in where.items():
        labels = mapped(rows[find_column(rows, name)], label_key)
        known = labels.unique().tolist()
        values = [choose(label_key(v), known, f"{name} in 'where':") for v in wanted]
        rows = rows[labels.isin(values)]
    return rows
