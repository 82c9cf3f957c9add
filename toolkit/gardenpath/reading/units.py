"""Times in milliseconds. Seconds and microseconds are converted or refused, never mistaken."""

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, choose, counted
from gardenpath.reading.names import DURATIONS, SESSION
from gardenpath.tables import origin

MILLISECONDS = {"s": 1000.0, "ms": 1.0, "us": 0.001}
# A reader's median time, in ms, lies between these.
FASTEST, SLOWEST = 10, 20_000
_ENOUGH = 10  # times to judge one reader by


def in_milliseconds(
    table: pd.DataFrame, stated: str | None, usual: tuple[str, ...], notes: list[str]
) -> pd.DataFrame:
    """`stated` is the user's unit. `usual` are the format's, of which a second is microseconds."""
    names = [name for name in ("rt", *DURATIONS) if name in table]
    if "rt" in table and names[1:] == ["total"] and "skipped" not in table:
        names = ["rt"]
    if not names:
        return table
    factor = np.full(
        len(table), MILLISECONDS[choose(stated or usual[0], MILLISECONDS, "time unit")]
    )
    if not stated:
        times = table[names[0]].astype(float).abs()
        times = times.where(times > 0) * factor
        by_reader = times.groupby(table[SESSION].to_numpy())
        median = by_reader.transform("median").to_numpy()
        if "us" in usual and (in_us := median > SLOWEST).any():
            readers = table[SESSION][in_us].nunique()
            notes.append(f"Converted the times of {counted(readers, 'reader')} from microseconds.")
            factor[in_us], median = MILLISECONDS["us"], np.where(in_us, median / 1000, median)
        elif (few := (by_reader.transform("count") < _ENOUGH).to_numpy()).any():
            median = np.where(few, times[few].median(), median)
        fractional = (times % 1 > 0).groupby(table[SESSION].to_numpy()).transform("any").to_numpy()
        odd = (median < FASTEST) & fractional | (median > SLOWEST)
        if odd.any():
            at = odd.argmax()
            raise InputError(_doubt(origin(table, table.index[at]), median[at] / factor[at], usual))
    for name in names:
        values = table[name] if (factor == 1).all() else (table[name] * factor).round(3)
        table[name] = values
    return table


def _doubt(place: str, median: float, usual: tuple[str, ...]) -> str:
    likely = "s" if median < FASTEST else "us" if median > SLOWEST else "ms"
    return (
        f"{place}: this reader's median time is {median:.6g}, which cannot be in {usual[0]}. Give "
        f'the unit with --time-unit {likely}, or in a study with time_unit = "{likely}".'
    )
