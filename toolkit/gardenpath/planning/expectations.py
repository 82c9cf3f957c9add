"""From what a user says of a planned experiment to its design and cell means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, choose, some
from gardenpath.planning.factorial import Factorial
from gardenpath.stats.kernels import Floats
from gardenpath.stimuli import is_filler, read_stimuli
from gardenpath.tables import Source, origin, refuse

# Names of the stimuli's columns, or each factor's levels. With no levels, it is a column.
Factors: TypeAlias = Sequence[str] | Mapping[str, Sequence[Any]]
# In the order of the cells, or by condition or by the cell's levels joined with "/".
Means: TypeAlias = Sequence[float] | Mapping[str, float]
USUAL_ITEMS = 24


@dataclass(frozen=True)
class Plan:
    design: Factorial
    items: int
    conditions: dict[str, dict[str, str]] = field(default_factory=dict)  # their factors' levels


def planned(
    stimuli: Source | None,
    factors: Factors,
    between: Sequence[str],
    between_items: Sequence[str],
    conditions: Sequence[str],
) -> Plan:
    between, between_items = _names(between), _names(between_items)
    given = factors if isinstance(factors, Mapping) else dict.fromkeys(_names(factors), ())
    levels = {name: [str(level) for level in _names(own)] for name, own in given.items()}
    if stimuli is None:
        if not levels:
            raise InputError(
                "Power needs a design, stimuli, or a pilot and its formula. Give a design as "
                "--factors load=high/low,length=long/short --means 480,430,420,400."
            )
        design = Factorial(levels, between, between_items)
        cells = design.size([*design.rotated, *between_items])
        return Plan(design, cells * max(-(-USUAL_ITEMS // cells), 2))
    table = read_stimuli(stimuli)
    table = table[~is_filler(table)].astype({"condition": "str"})
    if conditions:
        known = table["condition"].unique()
        table = table[table["condition"].isin([choose(c, known, "condition") for c in conditions])]
    levels = levels or {"condition": []}
    columns = [name for name, own in levels.items() if not own or name in table]
    for name in columns:
        refuse(table, table[choose(name, table.columns, "column")].isna(), name, "but is a factor.")
        table[name] = table[name].astype("str")
        found = table[name].unique().tolist()
        levels[name] = [
            choose(level, found, f"level of {name}:") for level in levels[name]
        ] or found
    for name in columns:
        table = table[table[name].isin(levels[name])]
    if unplaced := [name for name in levels if name not in (*columns, *between)]:
        raise InputError(
            f"{origin(table)} has no column '{unplaced[0]}'. If it is a property of readers, "
            "name it with --between."
        )
    constant = [name for name in columns if table.groupby("item")[name].nunique().max() == 1]
    design = Factorial(levels, between, list(dict.fromkeys([*between_items, *constant])))
    if len(table.drop_duplicates(columns or None)) < design.size(columns):
        raise InputError(f"{origin(table)} lacks some combinations of {some(columns)}.")
    named = {
        str(condition): {name: rows[name].iloc[0] for name in columns if rows[name].nunique() == 1}
        for condition, rows in table.groupby("condition")
    }
    return Plan(design, table["item"].nunique(), named)


def _names(given: Any) -> list[Any]:
    return [given] if isinstance(given, str) else list(given)


def expected_means(plan: Plan, means: Means, effects: Mapping[str, float], usual: float) -> Floats:
    """Effects are laid around the task's `usual` time, or around one mean that is given."""
    if effects and (isinstance(means, Mapping) and means or len(means) > 1):
        raise InputError("Give the cells' means or the effects, but not both.")
    if effects:
        return plan.design.means_from(effects, np.array([*means, usual], float)[0])
    cells = plan.design.cells
    labels = ["/".join(cell) for cell in cells.to_numpy()]
    if len(means) == 0:
        raise InputError(
            "Say what you expect, in ms: --effect for the tested term, or --means for "
            f"{some(labels, 8)}."
        )
    if not isinstance(means, Mapping):
        return np.array(means, float)
    known = plan.conditions | dict(zip(labels, cells.to_dict("records"), strict=True))
    found = np.full(len(cells), np.nan)
    for name, ms in means.items():
        levels = pd.Series(known[choose(str(name), known, "cell")], dtype="str")
        found[(cells[levels.index] == levels).all(axis=1)] = ms
    return found
