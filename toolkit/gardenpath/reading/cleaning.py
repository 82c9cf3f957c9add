"""Exclusions and transformations. No row is removed: each gets the first rule that it fails."""

from fnmatch import fnmatch
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from gardenpath.settings import Settings
from gardenpath.tables import label_key, mapped, read_table, with_columns

TRANSFORMS = ("log_rt", "reciprocal_rt", "residual_rt")


class Cleaning(Settings):
    remove: list[str] = ["practice*"]  # items or conditions, with * as a wildcard
    min_rt: float = Field(default=100, gt=0)
    max_rt: float = Field(default=3000, gt=0)
    min_accuracy: float = Field(default=0, ge=0, le=1)
    correct_only: bool = False
    sd: float | None = Field(default=None, gt=0)
    sd_within: list[str] = ["subject"]
    sd_action: Literal["trim", "winsorise"] = "trim"


def clean(times: pd.DataFrame, rules: Cleaning) -> pd.DataFrame:
    """Adds `excluded`, the rule's name or "", and `rt_raw` if times are winsorised."""
    needs = ["subject"] * (rules.min_accuracy > 0) + ["correct"] * (
        rules.min_accuracy > 0 or rules.correct_only
    )
    times = read_table(times, ["rt", *needs, *(rules.sd_within if rules.sd else ())])
    rt, reason = times["rt"].to_numpy(float, na_value=np.nan), np.full(len(times), "", object)

    def exclude(name: str, failing: pd.Series | np.ndarray) -> None:
        reason[(reason == "") & np.asarray(failing)] = name

    for pattern in rules.remove:
        for column in {"item", "condition"} & set(times.columns):
            exclude(f"removed as {pattern}", mapped(times[column], partial(_matches, pattern)))
    if rules.min_accuracy:
        trials = times.drop_duplicates(
            [c for c in ("subject", "trial", "item", "condition") if c in times]
        )
        accuracy = trials["correct"].astype(float).groupby(trials["subject"]).mean()
        exclude(
            f"reader's accuracy below {rules.min_accuracy:.0%}",
            times["subject"].map(accuracy) < rules.min_accuracy,
        )
    if rules.correct_only:
        exclude("question answered wrongly", times["correct"].astype(float) == 0)
    if "maze_correct" in times:
        exclude("wrong choice in the maze", times["maze_correct"].astype(float) == 0)
    exclude("no time recorded", np.isnan(rt))
    exclude(f"faster than {rules.min_rt:g} ms", rt < rules.min_rt)
    exclude(f"slower than {rules.max_rt:g} ms", rt > rules.max_rt)
    added = {}
    if rules.sd:
        cells = pd.Series(np.where(reason == "", rt, np.nan), times.index).groupby(
            [times[c] for c in rules.sd_within], dropna=False
        )
        mean, reach = (
            cells.transform("mean").to_numpy(),
            rules.sd * cells.transform("std").to_numpy(),
        )
        beyond = (np.abs(rt - mean) > reach) & (reason == "")
        if rules.sd_action == "trim":
            exclude(f"beyond {rules.sd:g} SD within {' and '.join(rules.sd_within)}", beyond)
        else:
            added["rt_raw"] = rt
            times["rt"] = np.where(beyond, mean + np.sign(rt - mean) * reach, rt)
    return with_columns(times, {**added, "excluded": reason})


def _matches(pattern: str, label: object) -> bool:
    return fnmatch(label_key(label).lower(), label_key(pattern).lower())


def with_transforms(times: pd.DataFrame) -> pd.DataFrame:
    """Log times, words a second, and residuals of each reader's own regression on length."""
    rt = times["rt"].astype(float).where(times["excluded"] == "")
    size = times["length"]
    both = pd.DataFrame({"x": size.astype(float), "y": rt}).where(rt.notna() & size.notna(), axis=0)
    reader = times["subject"].to_numpy() if "subject" in times else np.zeros(len(times))
    centred = both - both.groupby(reader).transform("mean")
    sums = centred.mul(centred["x"], axis=0).groupby(reader).transform("sum")
    residual = centred["y"] - (sums["y"] / sums["x"]).fillna(0) * centred["x"]
    return with_columns(
        times, dict(zip(TRANSFORMS, (np.log(rt), 1000 / rt, residual), strict=True))
    )
