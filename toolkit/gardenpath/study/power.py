"""Power by simulation, from a pilot or from the model's predictions for new stimuli."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from gardenpath.errors import InputError
from gardenpath.pipeline import predict
from gardenpath.predictors.check import critical_words
from gardenpath.stats.fitting import fit
from gardenpath.stats.model import MixedResults
from gardenpath.stats.power import from_means, from_pilot, power_curve
from gardenpath.study.dataset import select
from gardenpath.tables import Source, read_table

SPILLOVER = 2


def power(
    source: Source | MixedResults,
    formula: str | None = None,
    subjects: Sequence[int] = (20, 40, 60, 80),
    items: Sequence[int] | None = None,
    *,
    term: str | None = None,
    effect: float | None = None,
    family: str = "gaussian",
    subject: str = "subject",
    item: str = "item",
    region: str | None = None,
    conditions: Sequence[str] = (),
    subject_sd: float = 120,
    slope_sd: float = 45,
    residual_sd: float = 120,
    **simulation: Any,
) -> pd.DataFrame:
    """`source` is a fit, pilot data for `formula`, or stimuli.

    With stimuli, the effect is that of `conditions` on the mean `predicted_ms` of the critical
    `region`, under noise with the given SDs in ms. `simulations`, `alpha`, `seed`, `jobs` and
    `scheduler` set the simulation. The columns `effect` and `assumed` say what was taken as true.
    """
    if isinstance(source, MixedResults):
        scenario = from_pilot(source.estimates, source.design.data, term, effect, subject, item)
    elif formula:
        table = read_table(source)
        pilot = fit(table, formula, family=family)
        scenario = from_pilot(pilot.estimates, table, term, effect, subject, item)
    elif term:
        raise InputError("A term needs a pilot and its formula.")
    else:
        means = _predicted_means(source, region, conditions)
        scenario = from_means(means, subject_sd, slope_sd, residual_sd, effect)
    return power_curve(scenario, subjects, items, **simulation)


def _predicted_means(
    stimuli: Source, region: str | None, conditions: Sequence[str]
) -> pd.DataFrame:
    words = predict(stimuli, predictors="predicted_ms")
    words = select(words, {"condition": list(conditions)} if conditions else {})
    critical = critical_words(words, region)
    if not region and "critical_position" in words:
        critical = (words["position"] - words["critical_position"]).between(0, SPILLOVER)
    cells = words[critical].groupby(["item", "condition"], as_index=False)
    return cells.agg(mean=("predicted_ms", "mean"))
