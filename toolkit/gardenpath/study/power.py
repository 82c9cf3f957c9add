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
from gardenpath.tables import Source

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
    `scheduler` set the simulation.
    """
    if isinstance(source, MixedResults):
        scenario = from_pilot(source, term, effect, subject, item)
    elif formula:
        scenario = from_pilot(fit(source, formula, family=family), term, effect, subject, item)
    elif term or effect is not None:
        raise InputError("A term or an effect needs a pilot and its formula.")
    else:
        words = predict(source, predictors="predicted_ms")
        words = select(words, {"condition": list(conditions)} if conditions else {})
        critical = critical_words(words, region)
        if not region and "critical_position" in words:
            critical = (words["position"] - words["critical_position"]).between(0, SPILLOVER)
        means = (
            words[critical]
            .groupby(["item", "condition"], as_index=False)
            .agg(mean=("predicted_ms", "mean"))
        )
        scenario = from_means(means, subject_sd, slope_sd, residual_sd)
    return power_curve(scenario, subjects, items, **simulation)
