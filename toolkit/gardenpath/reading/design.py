"""Checks of an experiment's design. Each finding is a sentence."""

import pandas as pd

from gardenpath.errors import some
from gardenpath.predictors.stimuli import word_table


def design_findings(times: pd.DataFrame, stimuli: pd.DataFrame) -> list[str]:
    findings = _regions(stimuli)
    if "subject" not in times:
        return findings
    place = "position" if "position" in times else "region"
    shown = times.assign(condition=times.get("condition", "")).fillna({"condition": ""})
    trials = shown.groupby(["subject", "item", "condition", place]).size()
    trials = trials.groupby(["subject", "item", "condition"]).max().rename("n").reset_index()
    seen = trials.groupby(["subject", "item"])["n"].sum()
    if len(twice := seen[seen > 1]):
        pairs = (f"{subject} saw {item}" for subject, item in twice.index)
        findings.append(
            f"A reader saw an item more than once in {len(twice)} cases: {some(pairs, 3)}."
        )
    return findings + _balance(trials[trials.groupby("item")["condition"].transform("nunique") > 1])


def _balance(trials: pd.DataFrame) -> list[str]:
    findings = []
    readers = trials.groupby(["item", "condition"])["n"].sum().groupby("item").agg(["min", "max"])
    if len(
        uneven := readers[readers["max"] - readers["min"] > (0.1 * readers["max"]).clip(lower=1)]
    ):
        low, high = uneven.iloc[0]
        findings.append(
            f"The lists are unbalanced for {len(uneven)} items: one condition of {uneven.index[0]} "
            f"has {high} readers and another {low}."
        )
    cells = pd.crosstab(trials["subject"], trials["condition"], trials["n"], aggfunc="sum").fillna(
        0
    )
    gaps = (cells - cells.median()).abs().max(axis=1)
    if len(odd := gaps[gaps > 1]):
        findings.append(
            f"{len(odd)} readers saw the conditions in unusual numbers: {some(odd.index)}."
        )
    return findings


def _regions(stimuli: pd.DataFrame) -> list[str]:
    """Named regions may be missing from a condition, but those that are there keep one order."""
    names = (
        word_table(stimuli, named=False)
        .drop_duplicates("unit")
        .groupby("sentence")["region"]
        .agg(list)
    )
    askew = []
    for item, versions in names.groupby(stimuli["item"].to_numpy()):
        longest = max(versions, key=len)
        numbered = isinstance(longest[0], int)
        if any(
            v != (longest if numbered else [name for name in longest if name in v])
            for v in versions
        ):
            askew.append(item)
    return [
        f"The regions do not line up across the conditions of {len(askew)} items: {some(askew)}."
    ] * bool(askew)
