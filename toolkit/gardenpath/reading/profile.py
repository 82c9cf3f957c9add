"""Mean reading time by region and condition, with within-subject intervals."""

import numpy as np
import pandas as pd
from scipy import stats

from gardenpath.reading.cleaning import Cleaning, Limits, clean, measures_in
from gardenpath.reading.rescaling import rescaled_column
from gardenpath.tables import Source, read_table


def profile(merged: Source, level: float = 0.95, measure: str = "rt") -> pd.DataFrame:
    """Cousineau's intervals with Morey's correction, over the conditions of each region.

    Excluded rows are left out, and a table that has not been cleaned gets a study's default rules.
    Sentences without regions line up by `critical_position`, or else by position. The
    prediction is a study's rescaled one, if the table has that.

    >>> sorted(set(profile(times)["condition"]))
    ['ambiguous', 'unambiguous']
    """
    rows = read_table(merged, [measure, "condition", "position"])
    cleaned = measures_in(rows, Cleaning(), {measure: Limits()})[measure]
    if cleaned.excluded not in rows:
        rows = clean(rows, Cleaning(), {measure: cleaned})
    rows = rows[rows[cleaned.excluded].fillna("") == ""].dropna(subset=[measure, "condition"])
    if "length" in rows:
        rows = rows[rows["length"].notna()]  # the others are not among the stimuli
    if rescaled_column(measure) in rows:
        rows = rows.assign(predicted_ms=rows[rescaled_column(measure)])
    return _means(rows.assign(rt=rows[measure].astype(float)), level).rename(
        columns={"rt": measure}
    )


def _means(rows: pd.DataFrame, level: float) -> pd.DataFrame:
    unit, region = "word", rows["position"]
    if "region" in rows and rows["region"].nunique() > 1:
        unit, region = "region", rows["region"]
    elif "critical_position" in rows:
        unit = "words from the critical one"
        region = rows["position"] - rows["critical_position"].astype(int)
    rows = rows.assign(
        region=region,
        subject=rows.get("subject", rows["item"]),
        predicted_ms=rows.get("predicted_ms", np.nan),
    )
    cells = (
        rows.groupby(["region", "condition", "subject"], sort=False)[["rt", "predicted_ms"]]
        .mean()
        .reset_index()
    )
    k = cells.groupby(["region", "subject"])["rt"].transform("size")
    # A region that only one condition has, or a between-subject design, has nothing to pair.
    paired = k.groupby(cells["region"]).transform("median")
    own = cells.groupby(["region", "subject"])["rt"].transform("mean")
    centred = (cells["rt"] - own) * np.sqrt(paired / (paired - 1).clip(lower=1))
    cells["centred"] = centred.where(k > 1).where(paired > 1, cells["rt"])
    table = cells.groupby(["region", "condition"], sort=False, as_index=False).agg(
        rt=("rt", "mean"),
        se=("centred", "sem"),
        n=("centred", "count"),
        predicted_ms=("predicted_ms", "mean"),
    )
    margin = table.pop("se") * stats.t.isf((1 - level) / 2, table["n"] - 1)
    table = table.assign(lower=table["rt"] - margin, upper=table["rt"] + margin, unit=unit)
    table["predicted_ms"] = table.pop("predicted_ms")  # after the interval, which is not its own
    return table.iloc[
        np.lexsort([table["condition"].astype(str), _order(rows, table["region"])])
    ].reset_index(drop=True)


def _order(rows: pd.DataFrame, regions: pd.Series) -> pd.Series:
    """Merge the sentences' own orders, the longest first."""
    if pd.api.types.is_numeric_dtype(regions):
        return regions
    firsts = rows.drop_duplicates(["item", "condition", "region"]).sort_values("position")
    order: list[str] = []
    for sequence in sorted(
        set(firsts.groupby(["item", "condition"])["region"].agg(tuple)), key=lambda s: (-len(s), s)
    ):
        at = 0
        for name in sequence:
            if name not in order:
                order.insert(at, name)
            at = order.index(name) + 1
    return regions.map(order.index)
