"""Evaluate a formula's variables by walking their syntax trees. Only listed functions exist."""

import ast
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from gardenpath.errors import InputError, choose, suggestion
from gardenpath.stats.factors import LOGICAL, Factor, Value, as_factor, level_name, places_of
from gardenpath.stats.formula import NAME
from gardenpath.stats.transforms import FUNCTIONS, OF_NUMBERS, Call
from gardenpath.tables import numbers, origin

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_COMPARISONS: dict[type, Callable[..., Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_CONSTANTS = {"TRUE": True, "FALSE": False}
_WITH_LEVELS = ("factor", "ordered")
_SHORT = {"T": "TRUE", "F": "FALSE"}
_RANGE = r"(?<=[(,=] )(-?\d+):(-?\d+)"  # as in levels = 1:7
_ALLOWED = f"It may use columns, numbers, arithmetic, comparisons and {', '.join(FUNCTIONS)}."


@lru_cache(maxsize=1024)
def syntax(variable: str) -> tuple[ast.expr, dict[str, str]]:
    """R's names become placeholders, so that Python's parser can read the expression."""
    names: dict[str, str] = {}

    def placeholder(match: re.Match[str]) -> str:
        if match[1]:
            return match[0]
        if match[0] == "^":
            return "**"
        names[key := f"v{len(names)}"] = match[0].strip("`")
        return key

    text = re.sub(
        rf'("[^"]*"|`[^`]*`)|{_RANGE}', lambda m: m[1] or f"seq({m[2]}, {m[3]})", variable
    )
    text = re.sub(rf"(\"[^\"]*\"|\d[\d.]*(?:e[-+]?\d+)?)|\^|{NAME}", placeholder, text)
    try:
        tree = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(f"Cannot read '{variable}' in the formula.") from None
    # T and F may be columns, except as a function's options.
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        if names.get(getattr(call.func, "id", "")) != "cbind":
            options = [*call.args[1:], *(keyword.value for keyword in call.keywords)]
            for option in (node for node in options if isinstance(node, ast.Name)):
                names[option.id] = _SHORT.get(names[option.id], names[option.id])
    return tree, names


def lists_levels(variable: str) -> bool:
    """Whether the user has written out its levels, and so their order."""
    tree, names = syntax(variable)
    if not isinstance(tree, ast.Call) or names[getattr(tree.func, "id", "")] not in _WITH_LEVELS:
        return False
    return len(tree.args) > 1 or any(names.get(k.arg or "") == "levels" for k in tree.keywords)


def columns_of(variable: str) -> list[str]:
    tree, names = syntax(variable)
    functions = {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    found = (n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and id(n) not in functions)
    return [names[key] for key in found if names[key] not in _CONSTANTS]


def bare_column(variable: str) -> str | None:
    """The column, if the variable is nothing more than that."""
    tree, names = syntax(variable)
    return names[tree.id] if isinstance(tree, ast.Name) else None


def is_comparison(variable: str) -> bool:
    """Whether its value is TRUE or FALSE, and no factor made of those."""
    tree, names = syntax(variable)
    while isinstance(tree, ast.Call) and names[getattr(tree.func, "id", "")] == "I":
        tree = tree.args[0]
    return isinstance(tree, ast.Compare)


def find_column(data: pd.DataFrame, name: str) -> str:
    if name in data.columns:
        return name
    matches = [c for c in data.columns if str(c).lower() == name.lower()]
    if len(matches) != 1:
        raise InputError(
            f"{origin(data)}: the formula names '{name}', which is not a column. "
            + suggestion(name, data.columns)
        )
    return matches[0]


def is_missing(value: Value) -> NDArray[np.bool_]:
    if isinstance(value, Factor):
        return value.codes < 0
    return np.isnan(value if value.ndim == 1 else value.sum(axis=1))


@dataclass(frozen=True)
class ColumnType:
    levels: tuple[str, ...] | None = None  # None for numbers
    ordered: bool = False


@dataclass(frozen=True)
class Evaluator:
    """Takes each column's type, and whatever a function learns, from the first data that it sees.

    Later data is read in the same way, whatever its own types, levels and means are.
    """

    types: dict[str, ColumnType] = field(default_factory=dict)
    memories: dict[str, dict[str, Any]] = field(default_factory=dict)

    def evaluate(self, variable: str, data: pd.DataFrame) -> Value:
        tree, names = syntax(variable)
        with np.errstate(all="ignore"):
            try:
                value = _Walk(variable, names, data, self).value(tree)
            except InputError:
                raise
            except (TypeError, ValueError, AttributeError):
                raise InputError(f"'{variable}' has an argument that is not supported.") from None
        if not isinstance(value, np.ndarray | Factor) or not columns_of(variable):
            raise InputError(f"'{variable}' in the formula names no column.")
        return value

    def numbers(self, variable: str, data: pd.DataFrame) -> NDArray[np.float64]:
        """One column, as an offset or weights have to be."""
        value = self.evaluate(f"+{variable}" if bare_column(variable) else variable, data)
        if isinstance(value, Factor) or value.size != len(value):
            raise InputError(f"'{variable}' has to be one column of numbers.")
        return value.ravel()

    def read(self, name: str, data: pd.DataFrame) -> Value:
        column = find_column(data, name)
        values, known = data[column], self.types.get(name)
        if known is None and (is_bool_dtype(values) or not is_numeric_dtype(values)):
            factor = as_factor(values)
            self.types[name] = ColumnType(factor.levels, factor.ordered)
            return factor
        known = self.types.setdefault(name, ColumnType())
        if known.levels is None:
            values = values if is_numeric_dtype(values) else numbers(data, column)
            return values.to_numpy(float, na_value=np.nan)
        return as_factor(values).among(known.levels, known.ordered)

    def labels(self, variable: str, data: pd.DataFrame) -> Factor:
        """A grouping variable. Its values are only names, so new data may hold any."""
        name = bare_column(variable)
        return as_factor(data[find_column(data, name)] if name else self.evaluate(variable, data))


@dataclass(frozen=True)
class _Walk:
    variable: str
    names: dict[str, str]
    data: pd.DataFrame
    evaluator: Evaluator

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=str() as text):
                return text
            case ast.Constant(value=int() | float() as number):
                return np.float64(number)
            case ast.Name(id=key) if self.names[key] in _CONSTANTS:
                return _CONSTANTS[self.names[key]]
            case ast.Name(id=key):
                return self.finite(self.read(self.names[key]))
            case ast.BinOp(op=op) if type(op) in _OPERATORS:
                left, right = self.number(node.left), self.number(node.right)
                if np.ndim(left) + np.ndim(right) == 3:  # a matrix and a column go row by row
                    return self.finite(_OPERATORS[type(op)](left.T, right.T).T)
                return self.finite(_OPERATORS[type(op)](left, right))
            case ast.UnaryOp(op=op) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](self.number(node.operand))
            case ast.Compare(ops=[op], comparators=[right]) if type(op) in _COMPARISONS:
                return self.compare(_COMPARISONS[type(op)], node.left, right)
            case ast.Call(func=ast.Name(id=key), args=[_, *_]):
                return self.call(choose(self.names[key], FUNCTIONS, "formula function"), node)
        raise InputError(f"'{self.variable}' is not allowed in a formula. {_ALLOWED}")

    def read(self, name: str) -> Value:
        return self.evaluator.read(name, self.data)

    def number(self, node: ast.expr) -> Any:
        value = self.value(node)
        if isinstance(value, Factor) and value.logical:
            return FUNCTIONS["as.numeric"](None, value)
        if isinstance(value, Factor) and isinstance(node, ast.Name):
            # Arithmetic declares a column of text to be one of numbers.
            self.evaluator.types[self.names[node.id]] = ColumnType()
            return self.value(node)
        if isinstance(value, Factor | str):
            raise InputError(f"'{self.variable}' needs numbers, but was given text.")
        return value

    def compare(self, test: Callable[..., Any], left: ast.expr, right: ast.expr) -> Factor:
        sides = self.value(left), self.value(right)
        factor = next((s for s in sides if isinstance(s, Factor) and not s.logical), None)
        if factor and (factor.ordered or test in (operator.eq, operator.ne)):
            first, second = (self.place(side, factor) for side in sides)
        else:
            first, second = self.number(left), self.number(right)
        return Factor(np.where(np.isnan(first + second), -1, test(first, second)), LOGICAL)

    def place(self, side: Any, factor: Factor) -> Any:
        """One side of a comparison, as places among the levels of `factor`."""
        if isinstance(side, Factor | np.ndarray):
            codes = as_factor(side).among(factor.levels).codes
            return np.where(codes < 0, np.nan, codes)
        if (place := places_of([level_name(side)], factor.levels)[0]) < 0:
            choose(level_name(side), factor.levels, f"level in '{self.variable}':")
        return place

    def finite(self, values: Any) -> Any:
        """R would drop these rows as missing, and a negative time should not vanish like that."""
        if not isinstance(values, np.ndarray) or np.isfinite(values).all():
            return values
        sources = [find_column(self.data, name) for name in columns_of(self.variable)]
        bad = ~np.isfinite(values).reshape(len(values), -1).all(axis=1)
        for name in columns_of(self.variable):
            bad &= ~is_missing(self.read(name))
        if bad.any():
            row = self.data[sources].iloc[[bad.argmax()]]
            held = ", ".join(f"{name} is {row[name].iloc[0]}" for name in row.columns.unique())
            raise InputError(
                f"{origin(self.data, row.index[0])}: {self.variable} is not a finite number, since "
                f"{held} ({bad.sum()} rows in all). Exclude those rows, or change the formula."
            )
        return values

    def call(self, name: str, node: ast.Call) -> Any:
        first, *rest = node.args
        options = [self.number(arg) if name in OF_NUMBERS else self.value(arg) for arg in rest]
        named = {
            self.names.get(k.arg or "", "").lower().replace(".", "_"): self.value(k.value)
            for k in node.keywords
        }
        numeric = name in OF_NUMBERS or name == "as.numeric" and self.spells_numbers(first)
        argument = self.number(first) if numeric else self.value(first)
        memory = self.evaluator.memories.setdefault(f"{self.variable} {node.col_offset}", {})
        call = Call(self.variable, memory)
        return self.finite(FUNCTIONS[name](call, argument, *options, **named))

    def spells_numbers(self, node: ast.expr) -> bool:
        """R's `as.numeric` reads the text 05 as 5, and a factor as the places of its levels."""
        if not isinstance(node, ast.Name) or self.names[node.id] in self.evaluator.types:
            return False
        values = self.data[find_column(self.data, self.names[node.id])].dropna()
        is_text = isinstance(values.dtype, pd.StringDtype)
        return is_text and pd.to_numeric(values.drop_duplicates(), errors="coerce").notna().all()
