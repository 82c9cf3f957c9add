"""Contrast matrices, with the column names that R gives them."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from gardenpath.errors import InputError, choose

# A scheme's name, or named columns, each a list in level order or a weight for each level.
Contrast = str | Mapping[str, Sequence[float] | Mapping[str, float]]
SCHEMES = ("treatment", "sum", "half", "helmert", "poly")


def contrast_matrix(
    variable: str, levels: tuple[str, ...], contrast: Contrast
) -> tuple[NDArray[np.float64], list[str]]:
    k = len(levels)
    if not isinstance(contrast, str):
        return _custom(variable, levels, contrast)
    scheme, _, reference = contrast.partition(":")
    numbered = [str(i) for i in range(1, k)]
    match choose(scheme, SCHEMES, f"contrast for {variable}:"):
        case "treatment":
            base = levels.index(choose(reference, levels, "reference level")) if reference else 0
            return np.delete(np.eye(k), base, 1), [*levels[:base], *levels[base + 1 :]]
        case "sum":
            return np.vstack([np.eye(k - 1), -np.ones(k - 1)]), numbered
        case "half":
            return np.eye(k)[:, 1:] - 1 / k, list(levels[1:])
        case "helmert":
            return (np.diag(np.arange(k)) - np.triu(np.ones((k, k)), 1))[:, 1:], numbered
    q, r = np.linalg.qr(np.vander(np.arange(k) - (k - 1) / 2, increasing=True))
    names = [".L", ".Q", ".C", *(f"^{i}" for i in range(4, k))]
    return (q * np.sign(np.diag(r)))[:, 1:], names[: k - 1]


def _custom(
    variable: str, levels: tuple[str, ...], columns: Mapping
) -> tuple[NDArray[np.float64], list[str]]:
    rows = []
    for name, weights in columns.items():
        if isinstance(weights, Mapping):
            given = {choose(str(k), levels, f"level of {variable}:"): v for k, v in weights.items()}
            weights = [given.get(level, 0.0) for level in levels]
        if np.ndim(weights) != 1 or len(weights) != len(levels):
            raise InputError(
                f"The contrast '{name}' needs a weight for each of {', '.join(levels)}."
            )
        rows.append(weights)
    spanned = np.vstack([np.ones(len(levels)), *rows]).T
    if np.linalg.matrix_rank(spanned) <= len(rows):
        raise InputError(f"The contrasts for {variable} are not independent. Remove one.")
    # As in R, too few contrasts are filled up with ones orthogonal to them.
    rest = np.linalg.qr(spanned, "complete")[0][:, len(rows) + 1 :]
    names = [*columns, *(str(i) for i in range(len(rows) + 1, len(levels)))]
    return np.hstack([spanned[:, 1:], rest]), names
