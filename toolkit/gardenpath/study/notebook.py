"""A study's cleaning, for a table in hand."""

from pathlib import Path
from typing import Any

import pandas as pd

from gardenpath.reading import cleaning
from gardenpath.study.spec import checked, read_study
from gardenpath.tables import Source, plain, read_table


def clean(data: Source, study: str | Path | None = None, **rules: Any) -> pd.DataFrame:
    """Apply a study's exclusions to reading times, before or after `merge`. No row is removed.

    The rules are those of the `study` file, or the defaults, with any key of its [cleaning] given
    here in their place. A time that fails one is made missing, so that no fit or mean uses it:
    `excluded` says why, and `rt_raw` keeps it. Each eye-tracking measure has its own
    `excluded_NAME` and `NAME_raw`.

    >>> cleaned = gp.clean(times, max_rt=500)
    >>> bool(cleaned["rt"].max() <= 500 < cleaned["rt_raw"].max())
    True
    """
    spec = read_study(Path(study)) if study else None
    given = (spec.cleaning.model_dump(exclude_unset=True) if spec else {}) | rules
    settings = checked(cleaning.Cleaning, given, "clean")
    table = read_table(data)
    measures = cleaning.measures_in(table, settings, spec.measures if spec else None)
    for name, measure in measures.items():
        if f"{name}_raw" in table and measure.excluded in table:  # cleaned before: start again
            table[name] = table.pop(f"{name}_raw")
            table = table.drop(columns=measure.excluded)
    table = cleaning.clean(table, settings, measures)
    for name, measure in measures.items():
        table[f"{name}_raw"] = table.get(f"{name}_raw", table[name])
        table[name] = table[name].astype(float).where(table[measure.excluded] == "")
    return plain(cleaning.with_transforms(table) if {"rt", "length"} <= {*table} else table)
