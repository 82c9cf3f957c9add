"""A printed value beside ours."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd


def beside(
    ours: Mapping[str, Iterable[float]],
    printed: Mapping[str, Any],
    stages: Iterable[str],
) -> pd.DataFrame:
    """`ours` and `printed` each have a list of values over the stages for every row's name."""
    stages = list(stages)
    rows = [
        (row, stage, theirs, value)
        for row, values in ours.items()
        for stage, theirs, value in zip(
            stages, printed.get(row, [float("nan")] * len(stages)), values, strict=True
        )
    ]
    table = pd.DataFrame(rows, columns=["case", "stage", "printed", "ours"])
    return table.assign(difference=table["ours"] - table["printed"])
