"""What is recorded at a word: a reading time, or one of the measures of eye-tracking."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True)
class Kind:
    label: str
    bounds: tuple[float, float] | None  # in ms. A measure that is 0 or 1 has none
    over_region: str  # how its words' values combine
    first_pass: bool = False  # a word that was skipped has none, even if it was read later


SELF_PACED = Kind("Reading time", (100, 3000), "sum")
MAZE = Kind("Reading time", (100, 5000), "sum")
FIXATIONS = Kind("Reading time", (80, 4000), "sum")
EYE = {
    "first_fixation": Kind("First fixation", (80, 1000), "first", first_pass=True),
    "first_pass": Kind("First pass", (80, 2000), "sum", first_pass=True),
    "go_past": Kind("Go-past", (80, 4000), "sum", first_pass=True),
    "total": Kind("Total time", (80, 4000), "sum"),
    "skipped": Kind("Skipping", None, "min"),
    "regression": Kind("Regressions", None, "max", first_pass=True),
}
TASKS = {"self-paced": SELF_PACED, "maze": MAZE, "eye-tracking": FIXATIONS}
SHORTEST_TYPICAL = 100  # ms: a column whose usual value is below this is no duration


def is_binary(values: pd.Series) -> bool:
    return bool(values.dropna().isin((0, 1)).all())


def is_duration(values: pd.Series) -> bool:
    """By its values, for a column that no one has described."""
    if not pd.api.types.is_numeric_dtype(values) or (values < 0).any():
        return False
    return bool(values[values > 0].astype(float).median() >= SHORTEST_TYPICAL)


def kind_of(name: str, values: pd.Series) -> Kind:
    if name in EYE:
        return EYE[name]
    return Kind(name, None, "max") if is_binary(values) else Kind(name, FIXATIONS.bounds, "sum")


def skipped_on_first_pass(times: pd.DataFrame) -> pd.Series:
    if "skipped" in times:
        return times["skipped"].astype(float) == 1
    for name in ("first_pass", "first_fixation"):
        if name in times:
            return ~(times[name].astype(float) > 0)
    return pd.Series(False, times.index)
