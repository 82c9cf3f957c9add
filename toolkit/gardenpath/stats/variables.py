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

from gardenpath.errors import InputError, choose, suggestion
from gardenpath.stats.formula import NAME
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
_MATHS = {
    name: getattr(np, name) for name in ["log", "log2", "log10", "log1p", "exp", "sqrt", "abs"]
}
FUNCTIONS = (*_MATHS, "I", "scale", "poly", "factor", "as.factor", "as.numeric", "relevel")
_CONSTANTS = {"TRUE": True, "FALSE": False}


@dataclass(frozen=True)
class Factor:
    codes: NDArray[np.intp]  # -1 where missing
    levels: tuple[str, ...]
    ordered: bool = False


Value = NDArray[Any] | Factor


def as_factor(values: Any) -> Factor:
    """Levels in R's order: numbers by size, text as an English locale sorts it."""
    if isinstance(values, Factor):
        return values
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        names = tuple(map(level_name, values.cat.categories))
        return Factor(values.cat.codes.to_numpy(np.intp), names, values.cat.ordered)
    codes, distinct = pd.factorize(values)
    levels = list(distinct.tolist())
    order = sorted(range(len(levels)), key=lambda i: _collation(levels[i]))
    rank = np.append(np.argsort(order), -1)
    return Factor(rank[codes], tuple(level_name(levels[i]) for i in order))


def _collation(level: Any) -> tuple:
    if not isinstance(level, str):
        return (0, level)
    return (1, [(c.isalnum(), c != "_", c) for c in level.lower()], level.swapcase())


def level_name(level: Any) -> str:
    if isinstance(level, bool | np.bool_):
        return str(level).upper()
    return f"{level:.15g}" if isinstance(level, float) else str(level)


@lru_cache(maxsize=1024)
def _syntax(variable: str) -> tuple[ast.expr, dict[str, str]]:
    """R's names become placeholders, so that Python's parser can read the expression."""
    names: dict[str, str] = {}

    def placeholder(match: re.Match[str]) -> str:
        if match[1]:
            return match[0]
        if match[0] == "^":
            return "**"
        names[key := f"v{len(names)}"] = match[0].strip("`")
        return key

    text = re.sub(rf"(\"[^\"]*\"|\d[\d.]*(?:e[-+]?\d+)?)|\^|{NAME}", placeholder, variable)
    try:
        return ast.parse(text, mode="eval").body, names
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError(f"Cannot read '{variable}' in the formula.") from None


def columns_of(variable: str) -> list[str]:
    tree, names = _syntax(variable)
    functions = {id(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
    found = (n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and id(n) not in functions)
    return [names[key] for key in found if names[key] not in _CONSTANTS]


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


@dataclass
class Evaluator:
    """`learned` keeps the centres and bases found in the first data, to apply to new data."""

    learned: dict[str, Any] = field(default_factory=dict)

    def evaluate(self, variable: str, data: pd.DataFrame) -> Value:
        tree, names = _syntax(variable)
        with np.errstate(all="ignore"):
            value = _Walk(variable, names, data, self.learned).value(tree)
        if not isinstance(value, np.ndarray | Factor):
            raise InputError(f"'{variable}' in the formula names no column.")
        return value


@dataclass
class _Walk:
    variable: str
    names: dict[str, str]
    data: pd.DataFrame
    learned: dict[str, Any]

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=str() as text):
                return text
            case ast.Constant(value=int() | float() as number):
                return np.float64(number)
            case ast.Name(id=key):
                return self.column(self.names[key])
            case ast.BinOp(op=op) if type(op) in _OPERATORS:
                result = _OPERATORS[type(op)](self.number(node.left), self.number(node.right))
                return self.finite(result, node)
            case ast.UnaryOp(op=op) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](self.number(node.operand))
            case ast.Compare(ops=[op], comparators=[right]) if type(op) in _COMPARISONS:
                return self.compare(_COMPARISONS[type(op)], node.left, right)
            case ast.Call(func=ast.Name(id=key), args=[_, *_]):
                return self.call(choose(self.names[key], FUNCTIONS, "formula function"), node)
        raise InputError(f"'{self.variable}' is not allowed in a formula. {_ALLOWED}")

    def column(self, name: str) -> Any:
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        values = self.data[find_column(self.data, name)]
        if pd.api.types.is_bool_dtype(values):
            return as_factor(values)
        if pd.api.types.is_numeric_dtype(values):
            return self.finite(values.to_numpy(float, na_value=np.nan), ast.Name(name))
        return as_factor(values)

    def number(self, node: ast.expr) -> Any:
        value = self.value(node)
        if isinstance(value, Factor) and set(value.levels) <= set(_CONSTANTS):
            truth = np.array([float(_CONSTANTS[level]) for level in value.levels] + [np.nan])
            return truth[value.codes]
        if isinstance(value, Factor) and isinstance(node, ast.Name):
            return numbers(self.data, find_column(self.data, self.names[node.id])).to_numpy(float)
        if isinstance(value, Factor | str):
            raise InputError(f"'{self.variable}' needs numbers, but was given text.")
        return value

    def compare(self, test: Callable[..., Any], left: ast.expr, right: ast.expr) -> Factor:
        first, second = self.value(left), self.value(right)
        if isinstance(first, Factor) and isinstance(second, str):
            choose(second, first.levels, f"level in '{self.variable}':")
            truth, missing = test(np.array(first.levels), second)[first.codes], first.codes < 0
        else:
            first, second = self.number(left), self.number(right)
            truth, missing = test(first, second), np.isnan(first + second)
        return Factor(np.where(missing, -1, truth), ("FALSE", "TRUE"))

    def finite(self, values: Any, node: ast.expr) -> Any:
        """R would drop these rows as missing, and a negative time should not vanish like that."""
        if not isinstance(values, np.ndarray) or np.isfinite(values).all():
            return values
        sources = [find_column(self.data, name) for name in columns_of(self.variable)]
        bad = ~np.isfinite(values).reshape(len(values), -1).all(axis=1)
        if (bad := bad & self.data[sources].notna().all(axis=1).to_numpy()).any():
            row = self.data[sources].iloc[[bad.argmax()]]
            held = ", ".join(f"{name} is {row[name].iloc[0]}" for name in row.columns.unique())
            raise InputError(
                f"{origin(self.data, row.index[0])}: {self.variable} is not a finite number, since "
                f"{held} ({bad.sum()} rows in all). Exclude those rows, or change the formula."
            )
        return values

    def call(self, name: str, node: ast.Call) -> Any:
        first, *rest = node.args
        options = [self.value(arg) for arg in rest]
        named = {self.names.get(k.arg or "", ""): self.value(k.value) for k in node.keywords}
        try:
            if name in _MATHS:
                return self.finite(_maths(name, self.number(first), *options, **named), node)
            if name in ("scale", "poly"):
                learned = self.learned.setdefault(f"{self.variable} {node.col_offset}", {})
                transform = _scale if name == "scale" else _poly
                return transform(self.variable, self.number(first), learned, *options, **named)
            return _CONVERSIONS[name](self.value(first), *options, **named)
        except TypeError:
            raise InputError(f"'{self.variable}' has an argument that is not supported.") from None


_ALLOWED = f"It may use columns, numbers, arithmetic, comparisons and {', '.join(FUNCTIONS)}."


def _maths(name: str, x: Any, base: float | None = None) -> Any:
    return _MATHS[name](x) / (np.log(base) if base else 1)


def _scale(name: str, x: Any, learned: dict, center: Any = True, scale: Any = True) -> Any:
    if not learned:
        learned["center"] = np.nanmean(x) if center is True else float(center)
        spread = np.sqrt(np.nansum((x - learned["center"]) ** 2) / (np.isfinite(x).sum() - 1))
        learned["scale"] = spread if scale is True else float(scale) or 1.0
    if not learned["scale"] > 0:
        raise InputError(f"'{name}' is constant, so its effect cannot be estimated. Remove it.")
    return (x - learned["center"]) / learned["scale"]


def _poly(name: str, x: Any, learned: dict, degree: float = 1, raw: bool = False) -> Any:
    """Orthogonal polynomials, with R's signs and unit length."""
    if not learned:
        known = x[np.isfinite(x)]
        if not 1 <= degree < min(len(np.unique(known)), 20):
            raise InputError(f"'{name}' needs a degree below its number of distinct values.")
        learned["center"] = known.mean()
        r = np.linalg.qr(np.vander(known - known.mean(), int(degree) + 1, increasing=True), "r")
        learned["basis"] = np.linalg.inv(r * np.sign(np.diag(r))[:, None])
    powers = np.vander(x - (0 if raw else learned["center"]), int(degree) + 1, increasing=True)
    return (powers if raw else powers @ learned["basis"])[:, 1:]


def _relevel(values: Value, ref: Any) -> Factor:
    factor = as_factor(values)
    if level_name(ref) not in factor.levels and len(factor.levels) == 1:
        return factor
    first = factor.levels.index(choose(level_name(ref), factor.levels, "reference level"))
    order = [first, *(i for i in range(len(factor.levels)) if i != first)]
    rank = np.append(np.argsort(order), -1)
    return Factor(rank[factor.codes], tuple(factor.levels[i] for i in order))


def _as_numeric(values: Value) -> NDArray[np.float64]:
    if not isinstance(values, Factor):
        return values
    return np.where(values.codes < 0, np.nan, values.codes + (values.levels[0] not in _CONSTANTS))


_CONVERSIONS: dict[str, Callable[..., Any]] = {
    "I": lambda value: value,
    "factor": as_factor,
    "as.factor": as_factor,
    "as.numeric": _as_numeric,
    "relevel": _relevel,
}
