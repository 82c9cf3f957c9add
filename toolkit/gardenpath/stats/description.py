"""What a fit freezes about its variables: types, levels, order, coding and learned transforms.

Every later use of the model turns rows into columns through this one description, and so none
of them looks at a table's types again.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gardenpath.errors import InputError, choose
from gardenpath.stats.contrasts import Coding, Contrasts, coding_of
from gardenpath.stats.factors import Factor, Value
from gardenpath.stats.formula import Term
from gardenpath.stats.variables import Evaluator, columns_of

Matrix = NDArray[np.float64]
MOST_COLUMNS = 1000


@dataclass(frozen=True)
class Columns:
    values: Matrix
    names: list[str]
    terms: list[Term]  # the term of each column

    def take(self, keep: NDArray[np.bool_]) -> "Columns":
        if keep.all():
            return self
        at = np.flatnonzero(keep)
        return Columns(self.values[:, at], [self.names[i] for i in at], [self.terms[i] for i in at])

    def of(self, term: Term) -> NDArray[np.bool_]:
        return np.array([owner == term for owner in self.terms], bool)


def side_by_side(parts: list[Columns], rows: int) -> Columns:
    return Columns(
        np.hstack([np.empty((rows, 0)), *(part.values for part in parts)]),
        [name for part in parts for name in part.names],
        [term for part in parts for term in part.terms],
    )


@dataclass(frozen=True)
class Variable:
    """A factor with its levels and coding, or `width` columns of numbers."""

    name: str
    levels: tuple[str, ...] | None = None
    coding: Coding | None = None
    width: int = 1

    def conform(self, value: Value) -> Value:
        if self.levels is None or not isinstance(value, Factor):
            return value
        factor = value.among(self.levels)
        for level in factor.levels[len(self.levels) :]:
            choose(level, self.levels, f"{self.name} level")
        return factor

    def suffixes(self, contrasted: bool) -> list[str]:
        if self.levels is None:
            return [str(i + 1) for i in range(self.width)] if self.width > 1 else [""]
        return self.coding.names if self.coding and contrasted else list(self.levels)

    def coded(self, value: Value, contrasted: bool) -> Matrix:
        if not isinstance(value, Factor):
            return value.reshape(len(value), self.width)
        matrix = self.coding.matrix if self.coding and contrasted else np.eye(len(value.levels))
        return np.vstack([matrix, np.full(matrix.shape[1], np.nan)])[value.codes]


@dataclass(frozen=True)
class Description:
    evaluator: Evaluator
    variables: Mapping[str, Variable]  # the predictors

    def values(self, names: Iterable[str], data: pd.DataFrame) -> dict[str, Value]:
        return {
            name: self.variables[name].conform(self.evaluator.evaluate(name, data))
            for name in dict.fromkeys(names)
        }

    def factors(self, term: Iterable[str]) -> list[str]:
        return [name for name in term if self.variables[name].levels is not None]

    def contrasted(self, terms: tuple[Term, ...]) -> dict[Term, set[str]]:
        """R's rule: a factor takes contrasts where an earlier term spans the rest of its term."""
        found: dict[Term, set[str]] = {}
        spanned = () in terms
        for at, term in enumerate(terms):
            found[term] = set()
            for name in self.factors(term):
                margin = set(term) - {name}
                if spanned and (not margin or any(margin <= set(t) for t in terms[:at])):
                    found[term].add(name)
                spanned = True
        return found

    def width(self, term: Term, contrasted: Collection[str]) -> int:
        widths = (len(self.variables[name].suffixes(name in contrasted)) for name in term)
        return int(np.prod(list(widths), dtype=object))

    def term_columns(
        self, term: Term, contrasted: Collection[str], values: Mapping[str, Value], rows: int
    ) -> Columns:
        """The product of its variables' columns. One that `values` lacks counts as ones."""
        product, labels = np.ones((rows, 1)), [""]
        for name in term:
            variable = self.variables[name]
            suffixes = variable.suffixes(name in contrasted)
            labels = [f"{label}:{name}{suffix}" for suffix in suffixes for label in labels]
            if name in values:
                block = variable.coded(values[name], name in contrasted)
                product = (block[:, :, None] * product[:, None, :]).reshape(rows, len(labels))
            else:
                product = np.tile(product, len(suffixes))
        return Columns(product, [s[1:] or "(Intercept)" for s in labels], [term] * len(labels))

    def columns(self, terms: tuple[Term, ...], values: Mapping[str, Value], rows: int) -> Columns:
        plan, total = self.contrasted(terms), 0
        for term, contrasted in plan.items():
            if (total := total + self.width(term, contrasted)) > MOST_COLUMNS:
                raise InputError(_too_wide(":".join(term), self.width(term, contrasted)))
        return side_by_side([self.term_columns(*pair, values, rows) for pair in plan.items()], rows)

    def with_treatment_coding(self) -> "Description":
        variables = {
            name: replace(v, coding=coding_of(name, v.levels, "treatment")) if v.levels else v
            for name, v in self.variables.items()
        }
        return replace(self, variables=variables)


def describe(
    evaluator: Evaluator, values: Mapping[str, Value], contrasts: Contrasts
) -> Description:
    """From the predictors' values in the rows of the fit."""
    variables = {}
    for name, value in values.items():
        if not isinstance(value, Factor):
            variables[name] = Variable(name, width=value.size // len(value))
            continue
        if len(value.levels) > MOST_COLUMNS:
            raise InputError(_too_wide(name, len(value.levels)))
        given = [contrasts[key] for key in contrast_keys(name) if contrasts and key in contrasts]
        contrast = given[0] if given else "poly" if value.ordered else "treatment"
        variables[name] = Variable(name, value.levels, coding_of(name, value.levels, contrast))
    return Description(evaluator, variables)


def contrast_keys(variable: str) -> list[str]:
    """A factor's contrasts may be given under its name in the formula, or under its column's."""
    return [variable, *columns_of(variable)]


def _too_wide(variable: str, count: int) -> str:
    return (
        f"'{variable}' would take {count:,} columns, and a model may have {MOST_COLUMNS:,}. "
        f"Make it a grouping factor, as in (1 | {variable})."
    )
