"""Model matrices by R's rules, and an account of the rows and columns left out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gardenpath.errors import InputError
from gardenpath.stats.aliasing import Aliasing, aliasing_of
from gardenpath.stats.checks import check_predictor
from gardenpath.stats.contrasts import Contrasts
from gardenpath.stats.description import Columns, Description, Matrix, describe, side_by_side
from gardenpath.stats.factors import Codes, Factor, Value, combined
from gardenpath.stats.families import Family
from gardenpath.stats.formula import Formula, Term
from gardenpath.stats.ordinal import Ordinal
from gardenpath.stats.responses import GAUSSIAN, read_response, refuse_rows
from gardenpath.stats.variables import Evaluator, columns_of, find_column, is_missing
from gardenpath.tables import origin
from gardenpath.tables.types import EMPTY, as_declared

MOST_NAMED_CELLS = 1000


@dataclass(frozen=True)
class Group:
    """All the random terms of one grouping factor. `blocks` are their widths."""

    variables: Term
    codes: Codes  # each row's level
    keys: tuple[Factor, ...]  # each level's value of each variable
    columns: Columns
    blocks: tuple[int, ...]

    @property
    def name(self) -> str:
        return ":".join(self.variables).replace("`", "")

    @property
    def size(self) -> int:
        return len(self.keys[0].codes)

    @property
    def levels(self) -> list[str]:
        parts = ([key.levels[code] for code in key.codes] for key in self.keys)
        return [":".join(names) for names in zip(*parts, strict=True)]

    @property
    def slices(self) -> list[slice]:
        ends = np.cumsum(self.blocks)
        return [slice(end - width, end) for end, width in zip(ends, self.blocks, strict=True)]

    def locate(self, labels: list[Factor]) -> Codes:
        """The level of each new row, or -1."""
        theirs = [new.among(key.levels).codes for new, key in zip(labels, self.keys, strict=True)]
        ours = pd.MultiIndex.from_arrays([key.codes for key in self.keys])
        return ours.get_indexer(pd.MultiIndex.from_arrays(theirs))

    def take(self, rows: Codes, copies: Iterable[Codes] = ()) -> "Group":
        """In these rows. Rows that differ in `copies` get different levels."""
        codes, first = combined([self.codes[rows], *copies])
        keys = tuple(key[self.codes[rows[first]]] for key in self.keys)
        columns = replace(self.columns, values=self.columns.values[rows])
        return replace(self, codes=codes, keys=keys, columns=columns)


@dataclass(frozen=True)
class Design:
    formula: Formula
    description: Description
    data: pd.DataFrame  # the formula's columns, in every row given
    used: NDArray[np.bool_]
    values: dict[str, Value]  # the predictors, in the rows used
    response: Matrix
    success: str | None  # the level that a binary response counts
    every_column: Columns
    aliasing: Aliasing
    groups: tuple[Group, ...]  # the one with most random effects first
    family: Family = GAUSSIAN
    weights: Matrix | None = None
    trials: Matrix | None = None  # of which a binomial response is the share that succeed

    @cached_property
    def prior(self) -> Matrix:
        """Each row's whole weight."""
        given = (part for part in (self.weights, self.trials) if part is not None)
        return np.prod([np.ones(len(self.response)), *given], axis=0)

    @cached_property
    def offset(self) -> Matrix:
        return offset_of(self.formula, self.values, len(self.response))

    @cached_property
    def fixed(self) -> Columns:
        return self.every_column.take(self.aliasing.kept)

    @property
    def aliased(self) -> list[str]:
        return [self.every_column.names[at] for at in np.flatnonzero(~self.aliasing.kept)]

    @property
    def missing(self) -> dict[str, int]:
        return {str(name): int(count) for name, count in self.data.isna().sum().items() if count}

    def empty_cells(self, term: Term) -> list[str]:
        """The combinations of the term's factors that no row has, if they cost it a column."""
        factors = {n: v for n in term if isinstance(v := self.values[n], Factor)}
        if len(factors) < 2 or self.aliasing.kept[self.every_column.of(term)].all():
            return []
        first = combined([factor.codes for factor in factors.values()])[1]
        seen = set(zip(*(factor.codes[first] for factor in factors.values()), strict=True))
        cells = product(*(range(len(factor.levels)) for factor in factors.values()))
        return [
            " with ".join(
                f"{name} = {factor.levels[code]}"
                for (name, factor), code in zip(factors.items(), cell, strict=True)
            )
            for cell in islice((cell for cell in cells if cell not in seen), MOST_NAMED_CELLS)
        ]

    def take(self, rows: Codes, copies: Mapping[str, list[Codes]] | None = None) -> "Design":
        """The same model on some of the rows used, perhaps repeated. See `Group.take`."""
        columns = replace(self.every_column, values=self.every_column.values[rows])
        return replace(
            self,
            data=self.data.iloc[np.flatnonzero(self.used)[rows]],
            used=np.ones(len(rows), bool),
            values={name: value[rows] for name, value in self.values.items()},
            response=self.response[rows],
            weights=None if self.weights is None else self.weights[rows],
            trials=None if self.trials is None else self.trials[rows],
            every_column=columns,
            aliasing=aliasing_of(columns.values),
            groups=_largest_first(
                g.take(rows, (copies or {}).get(g.name, ())) for g in self.groups
            ),
        )

    def without(self, term: Term) -> "Design":
        """On the same rows, with the other terms coded as they are."""
        columns = self.every_column.take(~self.every_column.of(term))
        formula = replace(self.formula, fixed=tuple(t for t in self.formula.fixed if t != term))
        aliasing = aliasing_of(columns.values)
        return replace(self, formula=formula, every_column=columns, aliasing=aliasing)


def offset_of(formula: Formula, values: Mapping[str, Value], rows: int) -> Matrix:
    return sum((np.ravel(np.asarray(values[name])) for name in formula.offsets), np.zeros(rows))


def columns_in(variables: Iterable[str], data: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys(find_column(data, c) for v in variables for c in columns_of(v)))


def typed_columns(variables: Iterable[str], data: pd.DataFrame) -> pd.DataFrame:
    """A caller's table under its own index, with these columns typed as by `read_table`."""
    if not data.columns.is_unique:
        raise InputError(
            f"{origin(data)}: two columns are named "
            f"'{data.columns[data.columns.duplicated()][0]}'. Rename one."
        )
    untyped = [name for name in columns_in(variables, data) if _may_change(data[name])]
    if untyped:
        data = data.copy(deep=False)
    for name in untyped:
        data[name] = as_declared(data[name], name).array
    return data


def _may_change(values: pd.Series) -> bool:
    """Typing takes longer than a small fit, and leaves plain labels as they are."""
    if not isinstance(values.dtype, pd.StringDtype):
        return values.dtype == object
    cells = (cell for cell in values.unique().tolist() if isinstance(cell, str))
    return any(not cell.isascii() or cell != cell.strip() or cell in EMPTY for cell in cells)


def build_design(
    formula: Formula,
    data: pd.DataFrame,
    contrasts: Contrasts = None,
    family: Family = GAUSSIAN,
    check_groups: bool = True,
) -> Design:
    """As in R, `scale` and `poly` see every row, and incomplete rows go afterwards."""
    data = data[columns_in(formula.variables, data)]
    evaluator = Evaluator()
    response = evaluator.evaluate(formula.response, data)
    values = {name: evaluator.evaluate(name, data) for name in formula.predictors}
    values |= {name: evaluator.numbers(name, data) for name in formula.offsets}
    labels = {name: evaluator.labels(name, data) for name in formula.grouping}
    used = ~np.any([is_missing(v) for v in (response, *values.values(), *labels.values())], axis=0)
    weights = _weights(formula.weights, evaluator, data) if formula.weights else None
    if weights is not None:
        used &= weights > 0
    if not isinstance(response, Factor) and response.shape[1:] == (2,):
        used &= response.any(axis=1)  # no trials
    if (rows := int(used.sum())) == 0:
        raise InputError(
            f"{origin(data)}: no row has a value for all of {', '.join(data.columns)}."
        )
    values = {name: _in_rows(value, used) for name, value in values.items()}
    for name, value in values.items():
        if name not in formula.offsets:
            check_predictor(name, value, data)
    description = describe(evaluator, values, contrasts)
    columns = description.columns(formula.fixed, values, rows)
    aliasing = aliasing_of(columns.values)
    if rows <= aliasing.kept.sum():
        raise InputError(f"{rows} rows are too few to estimate {len(columns.names)} fixed effects.")
    outcome = read_response(
        formula.response,
        _in_rows(response, used),
        None if weights is None else weights[used],
        data if used.all() else data[used],
        family,
    )
    if isinstance(family, Ordinal) and () not in formula.fixed:
        raise InputError("An ordinal model's thresholds are its intercepts. Remove the 0 or -1.")
    groups = _largest_first(
        _group(formula, variables, [labels[v][used] for v in variables], description, values)
        for variables in dict.fromkeys(term.group for term in formula.random)
    )
    for group in groups if check_groups else ():
        _check_group(group, rows, family)
    return Design(
        formula,
        description,
        data,
        used,
        values,
        outcome.values,
        outcome.success,
        columns,
        aliasing,
        groups,
        outcome.family,
        outcome.weights,
        outcome.trials,
    )


def _weights(name: str, evaluator: Evaluator, data: pd.DataFrame) -> Matrix:
    weights = evaluator.numbers(name, data)
    refuse_rows(data, weights < 0, name, weights, "but a weight cannot be negative. Mend the row.")
    return weights


def _in_rows(value: Value, rows: NDArray[np.bool_]) -> Value:
    return value[rows].without_unused() if isinstance(value, Factor) else value[rows]


def random_blocks(
    formula: Formula, group: Term, description: Description, values: Mapping[str, Value], rows: int
) -> list[Columns]:
    return [description.columns(r.terms, values, rows) for r in formula.random if r.group == group]


def _group(
    formula: Formula,
    variables: Term,
    labels: list[Factor],
    description: Description,
    values: Mapping[str, Value],
) -> Group:
    codes, first = combined([factor.codes for factor in labels])
    blocks = random_blocks(formula, variables, description, values, len(codes))
    widths: list[int] = []
    for term, block in zip(
        (r for r in formula.random if r.group == variables), blocks, strict=True
    ):
        widths += [1 for _ in block.names] if term.diagonal else [len(block.names)]
    keys = tuple(factor[first] for factor in labels)
    return Group(variables, codes, keys, side_by_side(blocks, len(codes)), tuple(widths))


def _check_group(group: Group, rows: int, family: Family) -> None:
    if group.size < 2:
        raise InputError(
            f"The grouping factor '{group.name}' has only one level. Remove its random term."
        )
    # A family with no dispersion can have an effect for every row.
    effects = group.size * max(group.blocks)
    if effects > rows or effects == rows and family.dispersed:
        raise InputError(
            f"'{group.name}' would have {effects:,} random effects for {rows:,} "
            "rows, so they cannot be told from the residuals. Simplify its random term."
        )


def _largest_first(groups: Iterable[Group]) -> tuple[Group, ...]:
    return tuple(sorted(groups, key=lambda group: -group.size * len(group.columns.names)))
