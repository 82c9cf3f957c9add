"""Which columns the others determine, and so which means and predictions the data cannot give.

Every judgement here is relative to a column's own size, so that no unit can change it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
DEPENDENT = 1e-7  # R's tolerance
ESTIMABLE = 1e-6


def independent_columns(matrix: Matrix, sizes: Matrix | None = None) -> NDArray[np.bool_]:
    """Like R, keep each column unless earlier ones span all but a trace of its size."""
    sizes = np.linalg.norm(matrix, axis=0) if sizes is None else sizes
    keep = np.zeros(matrix.shape[1], bool)
    basis, rank = np.empty((min(matrix.shape), len(matrix))), 0
    for at, column in enumerate(matrix.T):
        known = basis[:rank]
        rest = column - known @ column @ known
        rest -= known @ rest @ known
        if (size := np.linalg.norm(rest)) > DEPENDENT * sizes[at] and rank < len(basis):
            keep[at], basis[rank], rank = True, rest / size, rank + 1
    return keep


@dataclass(frozen=True)
class Aliasing:
    kept: NDArray[np.bool_]
    sizes: Matrix  # of every column
    recipes: Matrix  # each dropped column, as a sum of the kept ones

    def widened(self, rows: Matrix) -> Matrix:
        """Rows over the kept columns, as the same sums over every column."""
        wide = np.empty((len(rows), len(self.kept)))
        wide[:, self.kept], wide[:, ~self.kept] = rows, rows @ self.recipes
        return wide

    def gaps(self, rows: Matrix) -> tuple[Matrix, Matrix]:
        """How far rows of X stray from the recipes, and how far rounding could take them."""
        kept, dropped = rows[:, self.kept], rows[:, ~self.kept]
        reach = np.linalg.norm(kept / self.sizes[self.kept], axis=1, keepdims=True)
        slack = ESTIMABLE * (reach * self.sizes[~self.kept] + np.abs(dropped))
        return dropped - kept @ self.recipes, slack

    def estimable(self, rows: Matrix, minus: Matrix | None = None) -> NDArray[np.bool_]:
        """Whether the data determine each row's prediction, or its difference from `minus`."""
        if self.kept.all():
            return np.ones(len(rows), bool)
        gap, slack = self.gaps(rows)
        if minus is not None:
            other_gap, other_slack = self.gaps(minus)
            gap, slack = gap - other_gap, slack + other_slack
        return np.asarray((np.abs(gap) <= slack).all(axis=1))


def aliasing_of(matrix: Matrix) -> Aliasing:
    triangle = np.asarray(np.linalg.qr(matrix, "r"))
    sizes, kept = np.linalg.norm(triangle, axis=0), independent_columns(triangle)
    if kept.all():
        return Aliasing(kept, sizes, np.empty((len(kept), 0)))
    recipes = np.linalg.lstsq(triangle[:, kept] / sizes[kept], triangle[:, ~kept])[0]
    return Aliasing(kept, sizes, recipes / sizes[kept, None])
