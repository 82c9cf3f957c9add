"""A larger or smaller experiment, whose subjects and items copy the design of a pilot's."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gardenpath.stats.design import Design, Group
from gardenpath.stats.factors import Codes, as_factor, combined

OWN_SHARE = 0.5  # a level that fewer of the units have belongs to them, and not to the design


@dataclass(frozen=True)
class Unit:
    """The subjects or the items."""

    codes: Codes  # each row's unit
    cells: Codes  # each unit's cell of the design, by the factors that vary only between units

    @property
    def size(self) -> int:
        return len(self.cells)

    def draw(self, count: int, rng: np.random.Generator) -> pd.DataFrame:
        """Whole rounds of the pilot's units. A part of a round has every cell, in proportion."""
        shuffled = rng.permutation(self.size)
        cells = self.cells[shuffled]
        rank = pd.Series(cells).groupby(cells).cumcount().to_numpy()
        due = np.where(rank == 0, 0, (rank + 0.5) / np.bincount(cells)[cells])
        order = shuffled[np.argsort(due, kind="stable")]
        return pd.DataFrame(
            {"unit": np.resize(order, count), "round": np.arange(count) // self.size}
        )

    def spans(self, group: Group) -> Codes:
        """How many units each of the group's levels occurs with."""
        return np.bincount(group.codes[combined([group.codes, self.codes])[1]])


def unit_of(design: Design, labels: Codes) -> Unit:
    codes, first = combined([labels])
    between = [np.zeros(len(first), np.intp)]
    for name, value in design.values.items():
        if design.description.factors([name]) or len(np.unique(np.asarray(value))) == 2:
            levels = as_factor(value).codes
            if (levels == levels[first][codes]).all():
                between.append(levels[first])
    return Unit(codes, combined(between)[0])


def growth(group: Group, units: dict[str, Unit]) -> dict[str, np.ndarray]:
    """The units whose copies get new levels of a grouping factor, and which levels those are.

    New items bring new words, but not a new "the", and no new positions.
    """
    spans = {name: unit.spans(group) for name, unit in units.items() if unit.size > 1}
    nested = [name for name, span in spans.items() if span.max() == 1]
    if nested:
        itself = [name for name in nested if group.size == units[name].size]
        return {name: np.ones(group.size, bool) for name in itself or nested}
    if not spans:
        return {}
    shares = {name: span / units[name].size for name, span in spans.items()}
    nearest = min(shares, key=lambda name: shares[name].mean())
    own = (shares[nearest] < OWN_SHARE) | (spans[nearest] == 1)
    return {nearest: own} if own.any() else {}


@dataclass(frozen=True)
class Pilot:
    design: Design
    units: dict[str, Unit]

    @cached_property
    def grows(self) -> dict[str, dict[str, np.ndarray]]:
        return {group.name: growth(group, self.units) for group in self.design.groups}

    def experiment(
        self, sizes: Mapping[str, int], rng: np.random.Generator
    ) -> tuple[Design, Codes]:
        """With so many of each unit. Also gives the pilot's row that each row copies."""
        rows = pd.DataFrame({"row": np.arange(len(self.design.response))})
        for name, unit in self.units.items():
            drawn = unit.draw(sizes[name], rng).rename(columns={"round": name})
            rows = rows.assign(unit=unit.codes[rows["row"]]).merge(drawn, on="unit")
        copied = rows["row"].to_numpy()
        copies = {
            group.name: [
                np.where(own[group.codes[copied]], rows[name], 0)
                for name, own in self.grows[group.name].items()
            ]
            for group in self.design.groups
        }
        return self.design.take(copied, copies), copied
