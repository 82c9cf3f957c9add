"""From cleaned words to regions, each measure in its own way."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from gardenpath.reading.answers import choice_column, choices
from gardenpath.reading.cleaning import SKIPPED, Measure, first_failed
from gardenpath.reading.levels import group_numbers, trial_numbers

PARTIAL = "a word of the region is excluded or missing"


def by_region(
    words: pd.DataFrame,
    measures: Mapping[str, Measure],
    merge: Callable[[pd.DataFrame], pd.DataFrame],
) -> pd.DataFrame:
    """`region_unit` tells a sentence's regions apart, and `merge` makes one row of each.

    A word that is skipped adds nothing to its region, and one that is excluded loses it.
    """
    number = group_numbers(words, pd.Series(trial_numbers(words)), "region_unit")
    reasons = {"excluded", *(measure.excluded for measure in measures.values())}
    own = [*reasons, *measures, *(f"{name}_raw" for name in measures), "region_unit"]
    regions = merge(words.drop(columns=own, errors="ignore").assign(rt=1.0, region_row=number))
    row, incomplete = regions.pop("region_row").to_numpy(), regions.pop("rt").isna().to_numpy()
    in_order = np.argsort(words["position"].to_numpy(), kind="stable")

    def combined(values: pd.Series, rule: str) -> np.ndarray:
        return values.iloc[in_order].groupby(number[in_order]).agg(rule).to_numpy()[row]

    def shared(reason: pd.Series) -> np.ndarray:
        """A reason that every word of the region has is the region's."""
        return np.where(combined(reason, "nunique") == 1, combined(reason, "first"), "")

    regions["excluded"] = shared(words["excluded"])
    if "rt" in words and (choice := choice_column(words)):
        regions["maze_correct"] = regions[choice] = combined(choices(words, choice), "min")
    for name, measure in measures.items():
        reason = words[measure.excluded]
        lost = combined(~reason.isin(["", SKIPPED]), "max") | incomplete
        regions[measure.excluded] = found = first_failed({PARTIAL: lost}, shared(reason))
        values = combined(words[name].astype(float).where(reason == ""), measure.kind.over_region)
        regions[name] = np.where(found == "", values, np.nan)
    return regions
