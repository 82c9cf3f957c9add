"""Contrast matrices, with the column names that R gives them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gardenpath.errors import InputError, choose
from gardenpath.stats.factors import level_name, places_of

# A scheme's name, or weights: one column or several, in level order or labelled by level.
Contrast: TypeAlias = str | Mapping[Any, Any] | Sequence[Any] | NDArray | pd.Series | pd.DataFrame
Contrasts: TypeAlias = Mapping[str, Contrast] | None
SCHEMES = ("treatment", "sum", "half", "helmert", "poly")


@dataclass(frozen=True)
class Coding:
    matrix: NDArray[np.float64]  # levels by columns
    names: list[str]


def coding_of(variable: str, levels: tuple[str, ...], contrast: Contrast) -> Coding:
    if not isinstance(contrast, str):
        return _custom(variable, levels, _named_columns(contrast))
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
    if scheme == "helmert":
        steps = np.diag(np.arange(count)) - np.triu(np.ones((count, count)), 1)
        return Coding(steps[:, 1:], numbered)
    basis, triangle = np.linalg.qr(np.vander(np.arange(count) - (count - 1) / 2, increasing=True))
    basis[np.abs(basis) < 1e-14] = 0  # or rounding would pass for data in an empty cell
    names = [".L", ".Q", ".C", *(f"^{i}" for i in range(4, count))]
    return Coding((basis * np.sign(np.diag(triangle)))[:, 1:], names[: count - 1])


def _named_columns(weights: Any) -> dict[str, Any]:
    if isinstance(weights, pd.DataFrame) and isinstance(weights.columns, pd.RangeIndex):
        weights = weights.rename(columns=lambda number: number + 1)
    if isinstance(weights, Mapping | pd.DataFrame):
        columns = {str(name): column for name, column in weights.items()}
        return {"1": weights} if all(map(np.isscalar, columns.values())) else columns
    if np.ndim(np.asarray(weights, object)) == 2:
        return {str(number): column for number, column in enumerate(np.transpose(weights), 1)}
    return {"1": weights}


def _in_level_order(variable: str, levels: tuple[str, ...], name: str, weights: Any) -> NDArray:
    """A Series that has only pandas' own numbering has no labels."""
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


def _custom(variable: str, levels: tuple[str, ...], columns: Mapping[str, Any]) -> Coding:
    given = [_in_level_order(variable, levels, name, weights) for name, weights in columns.items()]
    spanned = np.column_stack([np.ones(len(levels)), *given])
    if np.linalg.matrix_rank(spanned) <= len(given):
        raise InputError(f"The contrasts for {variable} are not independent. Remove one.")
    # As in R, too few contrasts are filled up with ones orthogonal to them.
    rest = np.linalg.qr(spanned, "complete")[0][:, len(given) + 1 :]
    names = [*columns, *(str(i) for i in range(len(given) + 1, len(levels)))]
    return Coding(np.hstack([spanned[:, 1:], rest]), names)
