"""The reference grid of emmeans (Lenth), without ever building the whole of it.

Each column of the data is an axis. A column of X is a product over variables, so its mean over
unrelated axes is the product of its means over each. Only axes that share a variable, or are
nested, have to be crossed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from gardenpath.errors import InputError, choose
from gardenpath.stats.design import Design
from gardenpath.stats.factors import Codes, Factor, as_factor, combined, level_name, places_of
from gardenpath.stats.formula import variables_in
from gardenpath.stats.kernels import Floats
from gardenpath.stats.variables import columns_of, find_column, is_comparison

MOST_KEPT_VALUES = 2  # a covariate with so few is treated as a factor
MOST_NAMED_VALUES = 10  # and with so few, if its own means are asked for
MOST_POINTS = 1_000_000
At: TypeAlias = Mapping[str, Any] | None  # a predictor's value in the grid, or several


@dataclass(frozen=True)
class Axis:
    points: pd.Series
    codes: Codes | None = None  # each row's point; None for a covariate held at its points
    chosen: Codes | None = None  # the places of the points that the user asked for

    @property
    def places(self) -> Codes:
        return np.arange(len(self.points)) if self.chosen is None else self.chosen


@dataclass(frozen=True)
class Grid:
    design: Design
    axes: dict[str, Axis]
    parents: dict[str, list[str]]  # of each nested axis
    sources: dict[str, list[str]]  # the axes of each variable
    named: list[str]

    def __str__(self) -> str:
        others = {name: axis for name, axis in self.axes.items() if name not in self.named}
        averaged = [
            f"{name} (within {', '.join(self.parents[name])})" if name in self.parents else name
            for name, axis in others.items()
            if len(axis.places) > 1
        ]
        parts = [f"Averaged over {', '.join(averaged)}, with equal weights."] if averaged else []
        parts += [
            f"{name} is held at its mean, {axis.points.iloc[0]:.6g}."
            for name, axis in self.axes.items()
            if axis.codes is None and axis.chosen is None
        ]
        parts += [
            f"{name} is set to {', '.join(map(level_name, axis.points.iloc[axis.chosen]))}."
            for name, axis in self.axes.items()
            if axis.chosen is not None
        ]
        return " ".join(parts)

    def means(self) -> tuple[pd.DataFrame, Floats, Floats]:
        """The cells of the named axes, the first varying fastest, and each one's mean row of X
        and mean offset."""
        width = len(self.design.aliasing.kept)
        cells, rows = (
            pd.DataFrame(index=[0]),
            np.ones((1, width + len(self.design.formula.offsets))),
        )
        for linked in self._linked():
            part, part_rows = self._means_over(linked)
            _limit(len(cells) * len(part), self.named)
            left, right = np.divmod(np.arange(len(cells) * len(part)), len(part))
            cells = (
                cells.iloc[left]
                .reset_index(drop=True)
                .join(part.iloc[right].reset_index(drop=True))
            )
            rows = rows[left] * part_rows[right]
        order = cells.sort_values(self.named[::-1]).index
        rows, offsets = rows[order, :width], rows[order, width:].sum(axis=1)
        return self._values(cells.loc[order, self.named]), rows, offsets

    def _linked(self) -> list[list[str]]:
        names = list(self.axes)
        held = [name for name in names if self.axes[name].codes is None]
        links = np.zeros((len(names), len(names)), bool)
        nests = ([name, *parents] for name, parents in self.parents.items())
        for together in (held, *self.sources.values(), *nests):
            places = [names.index(name) for name in together]
            links[np.ix_(places, places)] = True
        count, part = connected_components(links)
        return [[names[at] for at in np.flatnonzero(part == number)] for number in range(count)]

    def _points(self, linked: list[str]) -> tuple[pd.DataFrame, Floats]:
        """Every combination of the axes, a nested one's only where they occur, and its weight."""
        points, weights = pd.DataFrame(index=[0]), np.ones(1)
        order = TopologicalSorter({name: self.parents.get(name, []) for name in linked})
        for name in order.static_order():
            if parents := self.parents.get(name):
                seen = pd.DataFrame({n: self.axes[n].codes for n in (*parents, name)})
                seen = seen[seen[name].isin(self.axes[name].places)].drop_duplicates()
                # An empty nest stays, so that a mean over it is known to lack it.
                points = points.reset_index(drop=True).reset_index(names=0)
                points = points.merge(seen, "left", parents).fillna(-1).astype(int)
                before = points.pop(0).to_numpy()
                weights = (weights / np.bincount(before))[before]
            else:
                size = len(self.axes[name].places)
                _limit(len(points) * size, linked)
                before, place = np.divmod(np.arange(len(points) * size), size)
                points, weights = points.iloc[before].copy(), weights[before]
                points[name] = self.axes[name].places[place]
        return points.reset_index(drop=True), weights

    def _values(self, points: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(
            {name: self.axes[name].points.reindex(points[name]).array for name in points},
            pd.RangeIndex(len(points)),
        )

    def _means_over(self, linked: list[str]) -> tuple[pd.DataFrame, Floats]:
        named = [name for name in linked if name in self.named]
        points, weights = self._points(linked)
        exists = (points[named] >= 0).all(axis=1).to_numpy()
        points, weights = points[exists], weights[exists]
        description = self.design.description
        variables = [name for name, axes in self.sources.items() if axes[0] in linked]
        values = description.values(variables, self._values(points))
        rows = description.columns(self.design.formula.systematic, values, len(points)).values
        cell, first = combined([np.zeros(len(points), np.intp), *points[named].to_numpy().T])
        shares = weights / np.bincount(cell, weights)[cell]
        averaging = sparse.csr_array((shares, (cell, np.arange(len(cell)))))
        return points.iloc[first][named], averaging @ rows


def _limit(points: int, axes: Sequence[str]) -> None:
    if points > MOST_POINTS:
        raise InputError(
            f"The means need {points:,} combinations of {', '.join(axes)}, and the limit is "
            f"{MOST_POINTS:,}. Put the factor in a column of its own, or ask for fewer at once."
        )


def axis_name(design: Design, name: str) -> str:
    """The column that a name stands for: itself, in any case, or a variable made from it."""
    variables = variables_in(design.formula.systematic)
    spellings = {v: columns_of(v)[0] for v in variables if len(set(columns_of(v))) == 1}
    spellings |= {column: column for v in variables for column in columns_of(v)}
    by_case = {spelling.lower(): spelling for spelling in spellings}
    spelling = name if name in spellings else by_case.get(name.lower(), name)
    return find_column(design.data, spellings[choose(spelling, spellings, "predictor")])


def reference_grid(design: Design, names: Sequence[str], at: At = None) -> Grid:
    named = list(dict.fromkeys(axis_name(design, name) for name in names))
    data, description = design.data[design.used], design.description
    variables = variables_in(design.formula.systematic)
    sources = {v: [find_column(data, name) for name in columns_of(v)] for v in variables}
    # factor(x) makes levels of a number, but as in emmeans I(x > 6) is read at the mean of x.
    made_factors = {
        c for v in description.factors(variables) if not is_comparison(v) for c in sources[v]
    }
    axes = {}
    for name in dict.fromkeys(name for v in variables for name in columns_of(v)):
        column, value = find_column(data, name), description.evaluator.read(name, data)
        most = MOST_NAMED_VALUES if column in named else MOST_KEPT_VALUES
        if isinstance(value, Factor) or column in made_factors or len(pd.unique(value)) <= most:
            codes, first = combined([as_factor(value).codes])
            axes[column] = Axis(data[column].iloc[first].reset_index(drop=True), codes)
        else:
            axes[column] = Axis(pd.Series([value.mean()]))
    # Each value of a measure that is cut into levels may well occur in one cell only.
    cut = {
        column
        for name in description.factors(variables)
        for column in sources[name]
        if len(axes[column].points)
        > max(len(description.variables[name].suffixes(False)), MOST_NAMED_VALUES)
    }
    for name, values in (at or {}).items():
        column = axis_name(design, name)
        numeric = column not in made_factors and pd.api.types.is_numeric_dtype(data[column])
        axes[column] = _set_to(axes[column], column, values, numeric)
    parents = _nesting(design, {n: axis for n, axis in axes.items() if n not in cut}, sources)
    named += dict.fromkeys(p for name in named for p in parents.get(name, []) if p not in named)
    return Grid(design, axes, parents, sources, named)


def _set_to(axis: Axis, column: str, values: Any, numeric: bool) -> Axis:
    given = list(dict.fromkeys([values] if np.isscalar(values) else values))
    if not given:
        raise InputError(f"No value is given for {column}. Give one or more.")
    if numeric:
        points = pd.to_numeric(pd.Series(given, dtype=object), errors="coerce").astype(float)
        if not np.isfinite(points).all():
            raise InputError(f"{column} is a covariate, so set it to numbers, and not to {values}.")
        return Axis(points, None, np.arange(len(points)))
    levels, names = list(map(level_name, axis.points)), list(map(level_name, given))
    places = places_of(names, levels)
    for name in np.array(names, object)[places < 0]:
        choose(name, levels, f"level of {column}:")
    return replace(axis, chosen=places)


def _nesting(
    design: Design, axes: Mapping[str, Axis], sources: Mapping[str, list[str]]
) -> dict[str, list[str]]:
    """An axis is nested in another if the data say so, or the formula does, as in a/b."""
    codes = {name: axis.codes for name, axis in axes.items() if axis.codes is not None}
    parents: dict[str, set[str]] = {name: set() for name in codes}
    for name, own in codes.items():
        example = combined([own])[1][own]  # for each row, the first with the same level
        for other, theirs in codes.items():
            if other != name and name not in parents[other] and (theirs == theirs[example]).all():
                parents[name].add(other)
    terms = design.formula.fixed
    alone = {column for term in terms if len(term) == 1 for column in sources[term[0]]}
    for name in set(codes) - alone:
        parents[name] |= _written_within(name, design, sources) & set(codes)
    for name in codes:  # Warshall's closure
        for above in parents.values():
            if name in above:
                above |= parents[name]
    return {
        name: [other for other in codes if other in above]
        for name, above in parents.items()
        if above and name not in above
    }


def _written_within(column: str, design: Design, sources: Mapping[str, list[str]]) -> set[str]:
    """The factors that take no contrasts in the smallest terms where this column takes them."""
    description, found = design.description, []
    for term, contrasted in description.contrasted(design.formula.fixed).items():
        if any(column in sources[name] for name in contrasted):
            found.append(
                {c for v in description.factors(term) if v not in contrasted for c in sources[v]}
            )
    return {name for outer in found if not any(other < outer for other in found) for name in outer}
