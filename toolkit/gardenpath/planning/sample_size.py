"""The smallest number of subjects that reaches a given power."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from gardenpath.errors import InputError
from gardenpath.stats.power import Runs, Scenario, power_curve

FIRST, MOST_SUBJECTS = 24, 800
CLOSE = 0.05  # the search stops at this share of the answer, well within the simulation's error


def smallest_sample(
    scenario: Scenario, target: float, items: Sequence[int] | None, step: int, runs: Runs
) -> pd.DataFrame:
    """Every size tried, in multiples of `step`. `smallest` marks the answer for each number of
    items, and marks nothing if MOST_SUBJECTS are too few."""
    if not 0 < target < 1:
        raise InputError(f"The target power is {target:g}. Give a share, such as 0.8.")
    counts = [None] if items is None or len(items) == 0 else [[count] for count in items]
    searches = [_search(scenario, target, count, step, runs) for count in counts]
    return pd.concat(searches, ignore_index=True)


def _search(scenario: Scenario, target: float, items: Any, step: int, runs: Runs) -> pd.DataFrame:
    """Double until there are enough, then bisect. Sizes are counted in steps."""
    tried = []
    too_few, enough, most = max(3 // step, 0), None, max(MOST_SUBJECTS // step, 1)
    size = max(FIRST // step, 1)
    while True:
        tried.append(power_curve(scenario, [size * step], items, runs))
        if tried[-1]["power"].iloc[0] >= target:
            enough = size
        else:
            too_few = size
        if too_few == most or enough and enough - too_few <= max(1, CLOSE * enough):
            break
        size = (too_few + enough) // 2 if enough else min(2 * size, most)
    table = pd.concat(tried).sort_values("subjects")
    return table.assign(smallest=table["subjects"] == (enough or 0) * step)
