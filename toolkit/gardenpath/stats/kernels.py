"""Compiled loops over the levels of the largest grouping factor.

Level l meets the other columns `columns[index[l] : index[l + 1]]`, in rising order. Rows of
`b` and `c` belong to those pairs, and have one entry for each of the factor's k effects.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})


@kernel
def pattern(level: Ints, levels: int, where: Ints, width: int) -> tuple[Ints, Ints, Ints]:
    """The index and columns, and for each entry of `where` the pair that it falls in."""
    order = np.argsort(level, kind="mergesort")
    index = np.zeros(levels + 1, np.int64)
    columns = np.empty(min(where.size, levels * width), np.int64)
    pair = np.empty_like(where)
    slot = np.full(width, -1)
    start = 0
    for at in range(levels):
        first = used = index[at]
        end = start
        while end < len(order) and level[order[end]] == at:
            for column in where[order[end]]:
                if slot[column] < first:
                    slot[column], columns[used] = used, column
                    used += 1
            end += 1
        columns[first:used].sort()
        for p in range(first, used):
            slot[columns[p]] = p
        for row in order[start:end]:
            for j in range(where.shape[1]):
                pair[row, j] = slot[where[row, j]]
        index[at + 1], start = used, end
    return index, columns[: index[-1]].copy(), pair


@kernel
def cross_products(
    level: Ints,
    z: Floats,
    where: Ints,
    rest: Floats,
    pair: Ints,
    weights: Floats,
    a: Floats,
    b: Floats,
    s: Floats,
) -> None:
    for row in range(len(level)):
        for i in range(z.shape[1]):
            value = weights[row] * z[row, i]
            for j in range(z.shape[1]):
                a[level[row], i, j] += value * z[row, j]
            for j in range(rest.shape[1]):
                b[pair[row, j], i] += value * rest[row, j]
        for i in range(rest.shape[1]):
            value = weights[row] * rest[row, i]
            for j in range(rest.shape[1]):
                s[where[row, i], where[row, j]] += value * rest[row, j]


@kernel
def factor_levels(a: Floats, root: Floats, b: Floats, index: Ints) -> tuple[float, Floats, Floats]:
    """With LL' = Λ'AΛ + I at each level: the log-determinant, F = L⁻¹Λ', and C = FB."""
    k = len(root)
    f, c = np.empty_like(a), np.empty_like(b)
    half, low = np.empty((k, k)), np.empty((k, k))
    log_determinant = 0.0
    for at in range(len(a)):
        for i in range(k):
            for j in range(k):
                half[i, j] = 0.0
                for r in range(j, k):
                    half[i, j] += a[at, i, r] * root[r, j]
        product = 1.0
        for i in range(k):
            for j in range(i + 1):
                value = 1.0 if i == j else 0.0
                for r in range(i, k):
                    value += root[r, i] * half[r, j]
                for r in range(j):
                    value -= low[i, r] * low[j, r]
                low[i, j] = np.sqrt(value) if i == j else value / low[j, j]
            product *= low[i, i]
            for j in range(k):
                value = root[j, i]
                for r in range(i):
                    value -= low[i, r] * f[at, r, j]
                f[at, i, j] = value / low[i, i]
        log_determinant += 2 * np.log(product)
        for p in range(index[at], index[at + 1]):
            for i in range(k):
                value = 0.0
                for j in range(k):
                    value += f[at, i, j] * b[p, j]
                c[p, i] = value
    return log_determinant, f, c


@kernel
def downdate(s: Floats, c: Floats, index: Ints, columns: Ints) -> None:
    """Subtract C'C from the lower triangle of `s`."""
    for at in range(len(index) - 1):
        for p in range(index[at], index[at + 1]):
            row, met, values = s[columns[p]], columns[index[at] : p + 1], c[index[at] :]
            for i in range(c.shape[1]):
                value = c[p, i]
                for q in range(len(met)):
                    row[np.uint64(met[q])] -= value * values[q, i]


@kernel
def mirror(s: Floats) -> Floats:
    """Copy the lower triangle over the upper, in strips that stay in the cache."""
    for strip in range(0, len(s), 16):
        for j in range(min(strip + 16, len(s))):
            for i in range(max(strip, j), min(strip + 16, len(s))):
                s[j, i] = s[i, j]
    return s


@kernel
def times(b: Floats, w: Floats, index: Ints, columns: Ints) -> Floats:
    """BW, at the pairs only."""
    out = np.empty_like(b)
    for at in range(len(index) - 1):
        met, values = columns[index[at] : index[at + 1]], b[index[at] :]
        for p in range(index[at], index[at + 1]):
            row = w[columns[p]]
            for i in range(b.shape[1]):
                value = 0.0
                for q in range(len(met)):
                    value += row[np.uint64(met[q])] * values[q, i]
                out[p, i] = value
    return out


@kernel
def level_blocks(a: Floats, f: Floats, b: Floats, bw: Floats, index: Ints) -> tuple[Floats, Floats]:
    """With M = F'F, T = I − AM and Q = BWB': the sum of TA − TQT', and each level's Q."""
    k = a.shape[1]
    total, q = np.zeros((k, k)), np.zeros_like(a)
    af, t, tq = np.empty((k, k)), np.empty((k, k)), np.empty((k, k))
    for at in range(len(a)):
        for p in range(index[at], index[at + 1]):
            for i in range(k):
                for j in range(k):
                    q[at, i, j] += b[p, i] * bw[p, j]
        for i in range(k):
            for j in range(k):
                af[i, j] = 0.0
                for r in range(k):
                    af[i, j] += a[at, i, r] * f[at, j, r]
            for j in range(k):
                t[i, j] = 1.0 if i == j else 0.0
                for r in range(k):
                    t[i, j] -= af[i, r] * f[at, r, j]
            for j in range(k):
                tq[i, j] = 0.0
                for r in range(k):
                    tq[i, j] += t[i, r] * q[at, r, j]
        for i in range(k):
            for j in range(k):
                for r in range(k):
                    total[i, j] += t[i, r] * a[at, r, j] - tq[i, r] * t[j, r]
    return total, q
