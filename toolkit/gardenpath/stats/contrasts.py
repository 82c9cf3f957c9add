"""Contrast matrices, with the column names that R gives them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from formulaic.errors import FormulaicError
from formulaic.utils.constraints import LinearConstraints
from numpy.typing import NDArray

from gardenpath.errors import InputError, choose, some
from gardenpath.stats.factors import level_name, places_of


@dataclass(frozen=True)
class Comparisons:
    """Weights that say what each coefficient compares: a hypothesis matrix (Schad et al. 2020)."""

    weights: Any


# A scheme's name, or weights: one column or several, in level order or labelled by level.
Contrast: TypeAlias = (
    str | Mapping[Any, Any] | Sequence[Any] | NDArray | pd.Series | pd.DataFrame | Comparisons
)
Contrasts: TypeAlias = Mapping[str, Contrast] | None
SCHEMES = ("treatment", "sum", "half", "helmert", "poly", "sdif")


@dataclass(frozen=True)
class Coding:
    matrix: NDArray[np.float64]  # levels by columns
    names: list[str]


def coding_of(variable: str, levels: tuple[str, ...], contrast: Contrast) -> Coding:
    if isinstance(contrast, Comparisons):
        return _inverted(variable, weights_of(variable, levels, contrast.weights))
    if not isinstance(contrast, str):
        return _custom(variable, weights_of(variable, levels, contrast))
    count = len(levels)
    scheme, _, reference = contrast.partition(":")
    choose(scheme, SCHEMES, f"contrast for {variable}:")
    if scheme in ("treatment", "half"):
        base = levels.index(choose(reference, levels, "reference level")) if reference else 0
        centre = 1 / count if scheme == "half" else 0
        others = [*levels[:base], *levels[base + 1 :]]
        return Coding(np.delete(np.eye(count), base, 1) - centre, others)
    if reference:
        raise InputError(f"The contrast '{scheme}' has no reference level. Remove ':{reference}'.")
    numbered = [str(i) for i in range(1, count)]
    if scheme == "sum":
        return Coding(np.vstack([np.eye(count - 1), -np.ones(count - 1)]), numbered)
    if scheme == "sdif":
        later = np.tri(count, count - 1, -1)
        return Coding(later - later.mean(axis=0), [f"{i + 1}-{i}" for i in range(1, count)])
    if scheme == "helmert":
        steps = np.diag(np.arange(count)) - np.triu(np.ones((count, count)), 1)
        return Coding(steps[:, 1:], numbered)
    basis, triangle = np.linalg.qr(np.vander(np.arange(count) - (count - 1) / 2, increasing=True))
    basis[np.abs(basis) < 1e-14] = 0  # or rounding would pass for data in an empty cell
    names = [".L", ".Q", ".C", *(f"^{i}" for i in range(4, count))]
    return Coding((basis * np.sign(np.diag(triangle)))[:, 1:], names[: count - 1])


def weights_of(variable: str, levels: tuple[str, ...], weights: Any) -> Coding:
    """A user's weights over the levels, from any container or from text such as "b - a; c - b"."""
    columns = {
        name: _in_level_order(variable, levels, name, column)
        for name, column in _named_columns(weights).items()
    }
    if not columns:
        raise InputError(f"The contrasts for {variable} are empty. Give a weight for each level.")
    return Coding(np.column_stack(list(columns.values())), list(columns))


def _written(variable: str, levels: tuple[str, ...], text: str) -> NDArray:
    try:
        parsed = LinearConstraints.from_spec(text, list(levels))
        if parsed.n_constraints == 1 and not parsed.constraint_values.any():
            return parsed.constraint_matrix[0]
    except (FormulaicError, KeyError, ValueError, RuntimeError, ZeroDivisionError):
        pass
    raise InputError(
        f"Cannot read '{text}' as a comparison of the levels of {variable}: {some(levels, 12)}. "
        "Write it as (a + b)/2 - c, with back quotes around a level that is not a plain word."
    )


def _named_columns(weights: Any) -> dict[str, Any]:
    if isinstance(weights, str):
        return {text.strip(): text for text in weights.split(";") if text.strip()}
    if isinstance(weights, pd.DataFrame) and isinstance(weights.columns, pd.RangeIndex):
        weights = weights.rename(columns=lambda number: number + 1)
    if isinstance(weights, Mapping | pd.DataFrame):
        columns = {str(name): column for name, column in weights.items()}
        single = all(isinstance(weight, Number) for weight in columns.values())
        return {"1": weights} if single else columns
    if np.ndim(np.asarray(weights, object)) == 2:
        return {str(number): column for number, column in enumerate(np.transpose(weights), 1)}
    return {"1": weights}


def _in_level_order(variable: str, levels: tuple[str, ...], name: str, weights: Any) -> NDArray:
    """A Series that has only pandas' own numbering has no labels."""
    if isinstance(weights, str):
        weights = _written(variable, levels, weights)
    if isinstance(weights, pd.Series) and isinstance(weights.index, pd.RangeIndex):
        labelled = set(map(str, weights.index)) == set(levels)
        weights = weights if labelled else weights.tolist()
    if isinstance(weights, Mapping | pd.Series):
        given = {level_name(label): weight for label, weight in weights.items() if weight != 0}
        weights = [0.0] * len(levels)
        for label, place in zip(given, places_of(list(given), levels), strict=True):
            if place < 0:
                choose(label, levels, f"level of {variable}:")
            weights[place] = given[label]
    column = pd.to_numeric(np.ravel(np.asarray(weights, object)), errors="coerce").astype(float)
    if len(column) != len(levels) or not np.isfinite(column).all():
        raise InputError(
            f"The contrast '{name}' for {variable} needs a weight for each of {', '.join(levels)}."
        )
    return column


def _independent(variable: str, given: Coding) -> NDArray:
    spanned = np.column_stack([np.ones(len(given.matrix)), given.matrix])
    if np.linalg.matrix_rank(spanned) <= len(given.names):
        raise InputError(f"The contrasts for {variable} are not independent. Remove one.")
    return spanned


def _custom(variable: str, given: Coding) -> Coding:
    # As in R, too few contrasts are filled up with ones orthogonal to them.
    count = len(given.names)
    rest = np.linalg.qr(_independent(variable, given), "complete")[0][:, count + 1 :]
    names = [*given.names, *(str(i) for i in range(count + 1, len(rest)))]
    return Coding(np.hstack([given.matrix, rest]), names)


def _inverted(variable: str, given: Coding) -> Coding:
    """The coding under which each coefficient is its own weighted sum of the levels' means."""
    for name, column in zip(given.names, given.matrix.T, strict=True):
        if abs(column.sum()) > 1e-8 * np.abs(column).sum():
            raise InputError(
                f"The hypothesis '{name}' for {variable} compares levels, so its weights have to "
                f"add up to 0. They add up to {column.sum():g}."
            )
    _independent(variable, given)
    coding: NDArray = np.linalg.pinv(given.matrix.T)
    coding[np.abs(coding) < 1e-14 * np.abs(coding).max()] = 0
    return _custom(variable, Coding(coding, given.names))
