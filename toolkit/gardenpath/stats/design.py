"""Model matrices by R's rules, and an account of the rows and columns left out."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gardenpath.errors import InputError, choose
from gardenpath.stats.contrasts import Contrast, contrast_matrix
from gardenpath.stats.formula import Formula, Term
from gardenpath.stats.variables import (
    Evaluator,
    Factor,
    Value,
    as_factor,
    columns_of,
    find_column,
)
from gardenpath.tables import TEXT, numbers, origin, refuse

Matrix = NDArray[np.float64]
MOST_COLUMNS = 1000
MOSTLY = 0.8


@dataclass(frozen=True)
class Columns:
    values: Matrix
    names: list[str]
    terms: list[Term]  # the term of each column

    def take(self, keep: NDArray[np.bool_]) -> "Columns":
        at = np.flatnonzero(keep)
        return Columns(self.values[:, at], [self.names[i] for i in at], [self.terms[i] for i in at])


@dataclass(frozen=True)
class Group:
    """All the random terms of one grouping factor. `blocks` are their widths."""

    variables: Term
    factor: Factor
    columns: Columns
    blocks: tuple[int, ...]

    @property
    def name(self) -> str:
        return ":".join(self.variables).replace("`", "")

    @property
    def slices(self) -> list[slice]:
        ends = np.cumsum(self.blocks)
        return [slice(end - width, end) for end, width in zip(ends, self.blocks, strict=True)]


@dataclass
class Coder:
    """Turns variables into columns, for new data in the same way as for the fitted data."""

    contrasts: Mapping[str, Contrast]
    evaluator: Evaluator = field(default_factory=Evaluator)
    levels: dict[str, tuple[str, ...]] = field(default_factory=dict)

    def values(self, variables: list[str], data: pd.DataFrame) -> dict[str, Value]:
        return {variable: self.evaluator.evaluate(variable, data) for variable in variables}

    def contrast(self, variable: str) -> Contrast | None:
        return next(filter(None, map(self.contrasts.get, (variable, *columns_of(variable)))), None)

    def columns(self, terms: tuple[Term, ...], values: Mapping[str, Value], n: int) -> Columns:
        names: list[str] = []
        parts, owners = [], []
        spanned = () in terms
        for at, term in enumerate(terms):
            product, labels = np.ones((n, 1)), [""]
            for variable in term:
                margin = set(term) - {variable}
                contrasted = not margin or any(margin <= set(t) for t in terms[:at])
                if isinstance(values[variable], Factor) and not spanned:
                    contrasted, spanned = False, True
                block, suffixes = self._coded(variable, values[variable], contrasted)
                labels = [f"{a}:{variable}{b}" for b in suffixes for a in labels]
                if len(names) + len(labels) > MOST_COLUMNS:
                    raise InputError(_too_wide(variable, len(labels)))
                product = (block[:, :, None] * product[:, None, :]).reshape(n, -1)
            parts.append(product)
            names += [label[1:] or "(Intercept)" for label in labels]
            owners += [term] * len(labels)
        return Columns(np.hstack(parts) if parts else np.empty((n, 0)), names, owners)

    def _coded(self, variable: str, value: Value, contrasted: bool) -> tuple[Matrix, list[str]]:
        if not isinstance(value, Factor):
            wide = value.ndim > 1 and value.shape[1] > 1
            suffixes = [str(i + 1) for i in range(value.shape[1])] if wide else [""]
            return value.reshape(len(value), -1), suffixes
        levels = self.levels.setdefault(variable, value.levels)
        if len(levels) > MOST_COLUMNS:
            raise InputError(_too_wide(variable, len(levels)))
        places = [levels.index(choose(name, levels, f"{variable} level")) for name in value.levels]
        matrix, suffixes = np.eye(len(levels)), list(levels)
        if contrasted:
            contrast = self.contrast(variable) or ("poly" if value.ordered else "treatment")
            matrix, suffixes = contrast_matrix(variable, levels, contrast)
        rows = np.vstack([matrix[places], np.full(matrix.shape[1], np.nan)])
        return rows[value.codes], suffixes


def _too_wide(variable: str, count: int) -> str:
    return (
        f"'{variable}' would take {count:,} columns, and a model may have {MOST_COLUMNS:,}. "
        f"Make it a grouping factor, as in (1 | {variable})."
    )


@dataclass(frozen=True)
class Design:
    formula: Formula
    coder: Coder
    data: pd.DataFrame  # the formula's columns, in every row given
    used: NDArray[np.bool_]
    values: dict[str, Value]  # in the rows used
    response: Matrix
    fixed: Columns
    groups: tuple[Group, ...]  # the one with most random effects first
    missing: dict[str, int]
    aliased: list[str]


def build_design(
    formula: Formula,
    data: pd.DataFrame,
    contrasts: Mapping[str, Contrast] | None = None,
    binary: bool = False,
    rows: NDArray[np.bool_] | None = None,
) -> Design:
    """As in R, `scale` and `poly` see every row, and incomplete rows go afterwards."""
    names = [find_column(data, c) for v in formula.variables for c in columns_of(v)]
    data = data[list(dict.fromkeys(names))]
    coder = Coder(contrasts or {})
    values = coder.values(formula.variables, data)
    absent = data.isna()
    missing = {str(name): int(count) for name, count in absent.sum().items() if count}
    used = ~absent.to_numpy().any(axis=1) & (True if rows is None else rows)
    n = int(used.sum())
    if n == 0:
        raise InputError(
            f"{origin(data)}: no row has a value for all of {', '.join(data.columns)}."
        )
    values = {name: _rows_of(value, used) for name, value in values.items()}
    _check_predictors(formula, values, data, coder.contrasts)
    fixed = coder.columns(formula.fixed, values, n)
    independent = independent_columns(fixed.values)
    aliased = [name for name, keep in zip(fixed.names, independent, strict=True) if not keep]
    if n <= independent.sum():
        raise InputError(f"{n} rows are too few to estimate {len(fixed.names)} fixed effects.")
    return Design(
        formula,
        coder,
        data,
        used,
        values,
        _response(formula.response, values[formula.response], data, binary),
        fixed.take(independent),
        _groups(formula, coder, values, n, binary),
        missing,
        aliased,
    )


def _rows_of(value: Value, rows: NDArray[np.bool_]) -> Value:
    if not isinstance(value, Factor):
        return value[rows]
    codes = value.codes[rows]
    seen = np.bincount(codes, minlength=len(value.levels)) > 0
    levels = tuple(level for level, keep in zip(value.levels, seen, strict=True) if keep)
    return replace(value, codes=(np.cumsum(seen) - 1)[codes], levels=levels)


def _check_predictors(
    formula: Formula, values: dict[str, Value], data: pd.DataFrame, contrasts: Mapping[str, Any]
) -> None:
    terms = [*formula.fixed, *(term for r in formula.random for term in r.terms)]
    factors = []
    for variable in dict.fromkeys(v for term in terms for v in term):
        value = values[variable]
        if len(value.levels) < 2 if isinstance(value, Factor) else np.ptp(value) == 0:
            raise InputError(
                f"{origin(data)}: '{variable}' is constant in the rows used, so its effect "
                "cannot be estimated. Remove it from the formula."
            )
        if isinstance(value, Factor):
            factors += [variable, *columns_of(variable)]
            parsed = pd.to_numeric(np.array(value.levels, object), errors="coerce")
            # One stray word in a column of numbers must not turn it into a factor.
            text = variable in data and not isinstance(data[variable].dtype, pd.CategoricalDtype)
            if text and len(parsed) > 5 and np.isfinite(parsed).mean() >= MOSTLY:
                numbers(data, variable)
            if text and variable not in TEXT:
                _refuse_stray_spellings(variable, value, data)
    for name in contrasts:
        if name not in factors:
            raise InputError(
                f"Contrasts are given for '{name}', which is not a factor in the formula. "
                f"Check the name, or write factor({name}) if it holds numbers."
            )


def _refuse_stray_spellings(variable: str, factor: Factor, data: pd.DataFrame) -> None:
    """A few rows of "Reduced" among many of "reduced" are a slip, not a level."""
    rows = dict(zip(factor.levels, np.bincount(factor.codes), strict=True))
    commonest: dict[str, str] = {}
    for level in sorted(rows, key=lambda level: -rows[level]):
        usual = commonest.setdefault(
            unicodedata.normalize("NFKC", level).casefold().rstrip(". "), level
        )
        if rows[level] < (1 - MOSTLY) * rows[usual]:
            fix = "Spell it one way, or rename it if it is a level of its own."
            refuse(data, data[variable] == level, variable, f"but mostly '{usual}'. {fix}")


def independent_columns(x: Matrix) -> NDArray[np.bool_]:
    """Like R, keep each column unless earlier ones already span it."""
    r = np.linalg.qr(x, mode="r")
    keep = np.zeros(x.shape[1], bool)
    basis = np.empty((len(r), 0))
    for at, column in enumerate(np.transpose(r)):
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)
        if (size := np.linalg.norm(rest)) > 1e-7 * np.linalg.norm(column):
            keep[at], basis = True, np.column_stack([basis, rest / size])
    return keep


def _response(name: str, value: Value, data: pd.DataFrame, binary: bool) -> Matrix:
    if isinstance(value, Factor):
        if not (binary or value.levels == ("FALSE", "TRUE")) or len(value.levels) > 2:
            numbers(data, find_column(data, columns_of(name)[0]))
            raise InputError(f"The response '{name}' is text. It has to be a column of numbers.")
        value = value.codes.astype(float)
    if value.size != len(value) or np.ptp(value) == 0:
        raise InputError(f"The response '{name}' has to be one column, and to vary.")
    if binary and not np.isin(value, (0, 1)).all():
        raise InputError(f"A binomial response is 0 or 1, and '{name}' has other values.")
    return value.ravel()


def grouping(variables: Term, values: Mapping[str, Value]) -> Factor:
    factor, *others = (as_factor(values[variable]) for variable in variables)
    for other in others:
        width = len(other.levels)
        pairs = np.where(other.codes < 0, -1, factor.codes * width + other.codes)
        distinct, codes = np.unique(pairs, return_inverse=True)
        names = (f"{factor.levels[p // width]}:{other.levels[p % width]}" for p in distinct)
        factor = Factor(np.where(pairs < 0, -1, codes), tuple(names))
    return factor


def random_columns(
    formula: Formula, variables: Term, coder: Coder, values: Mapping[str, Value], n: int
) -> list[Columns]:
    return [coder.columns(r.terms, values, n) for r in formula.random if r.group == variables]


def _groups(
    formula: Formula, coder: Coder, values: dict[str, Value], n: int, binary: bool
) -> tuple[Group, ...]:
    groups = []
    for variables in dict.fromkeys(r.group for r in formula.random):
        blocks = random_columns(formula, variables, coder, values, n)
        columns = Columns(
            np.hstack([block.values for block in blocks]),
            [name for block in blocks for name in block.names],
            [term for block in blocks for term in block.terms],
        )
        widths = tuple(len(block.names) for block in blocks)
        group = Group(variables, grouping(variables, values), columns, widths)
        levels = len(group.factor.levels)
        if levels < 2:
            raise InputError(
                f"The grouping factor '{group.name}' has only one level. Remove its random term."
            )
        if levels * max(widths) >= n + binary:
            raise InputError(
                f"'{group.name}' would have {levels * max(widths):,} random effects for {n:,} "
                "rows, so they cannot be told from the residuals. Simplify its random term."
            )
        groups.append(group)
    return tuple(sorted(groups, key=lambda g: -len(g.factor.levels) * len(g.columns.names)))
