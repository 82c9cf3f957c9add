"""Checks of an experiment's design."""

from dataclasses import dataclass

import pandas as pd

from gardenpath.errors import counted
from gardenpath.stimuli import word_table


@dataclass(frozen=True)
class Flaw:
    """`text` can be shared: the readers and items are only in `cases`."""

    name: str
    text: str
    cases: pd.DataFrame


def design_flaws(times: pd.DataFrame, stimuli: pd.DataFrame) -> list[Flaw]:
    flaws = _regions(stimuli)
    if "subject" not in times:
        return flaws
    place = "position" if "position" in times else "region"
    shown = times.assign(condition=times["condition"].astype("str") if "condition" in times else "")
    trials = shown.fillna({"condition": ""}).groupby(["subject", "item", "condition", place]).size()
    trials = trials.groupby(["subject", "item", "condition"]).max().rename("n").reset_index()
    seen = trials.groupby(["subject", "item"])["n"].sum()
    if len(twice := seen[seen > 1]):
        text = f"A reader saw an item more than once in {counted(len(twice), 'case')}."
        flaws.append(Flaw("repeats", text, twice.reset_index()))
    return flaws + _balance(trials[trials.groupby("item")["condition"].transform("nunique") > 1])


def _balance(trials: pd.DataFrame) -> list[Flaw]:
    flaws = []
    readers = trials.groupby(["item", "condition"])["n"].sum().groupby("item").agg(["min", "max"])
    uneven = readers[readers["max"] - readers["min"] > (0.1 * readers["max"]).clip(lower=1)]
    if len(uneven):
        low, high = uneven.iloc[0]
        text = (
            f"The lists are unbalanced for {counted(len(uneven), 'item')}: in the first, one "
            f"condition has {counted(high, 'reader')} and another {low}."
        )
        flaws.append(Flaw("lists", text, uneven.reset_index()))
    # With a factor between readers, each lacks some conditions altogether.
    cells = trials.groupby(["subject", "condition"])["n"].sum().unstack()
    totals, kinds = cells.sum(axis=1), cells.count(axis=1)
    unusual = (cells - cells.median()).abs().max(axis=1) > 1
    if len(odd := cells[unusual | ((totals - totals.median()).abs() > kinds)]):
        text = f"{counted(len(odd), 'reader')} saw the conditions in unusual numbers."
        flaws.append(Flaw("readers", text, trials[trials["subject"].isin(odd.index)]))
    return flaws


def _regions(stimuli: pd.DataFrame) -> list[Flaw]:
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
    text = f"The regions do not line up across the conditions of {counted(len(askew), 'item')}."
    return [Flaw("regions", text, pd.DataFrame({"item": askew}))] if askew else []
