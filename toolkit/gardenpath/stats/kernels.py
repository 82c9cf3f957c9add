"""Compiled loops over the levels of the largest grouping factor.

Level l meets the other columns `columns[index[l] : index[l + 1]]`, in rising order. Rows of
`z1_r` and `l21` belong to those pairs, and have one entry for each of the factor's k effects.
The names are those of `blocks`.
"""

import numpy as np
from numpy.typing import NDArray

from gardenpath.caches import compiled

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
kernel = compiled(nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})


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
    z1: Floats,
    where: Ints,
    rest: Floats,
    pair: Ints,
    weights: Floats,
    z1_z1: Floats,
    z1_r: Floats,
    r_r: Floats,
) -> None:
    for row in range(len(level)):
        for i in range(z1.shape[1]):
            value = weights[row] * z1[row, i]
            for j in range(z1.shape[1]):
                z1_z1[level[row], i, j] += value * z1[row, j]
            for j in range(rest.shape[1]):
                z1_r[pair[row, j], i] += value * rest[row, j]
        for i in range(rest.shape[1]):
            value = weights[row] * rest[row, i]
            for j in range(rest.shape[1]):
                r_r[where[row, i], where[row, j]] += value * rest[row, j]


@kernel
def factor_levels(
    z1_z1: Floats, root: Floats, z1_r: Floats, index: Ints
) -> tuple[float, Floats, Floats]:
    """With L₁L₁' = Λ₁'Z₁'Z₁Λ₁ + I at each level: the log-determinant, L₁⁻¹Λ₁', and L₂₁."""
    k = len(root)
    l1_inv_lambda, l21 = np.empty_like(z1_z1), np.empty_like(z1_r)
    z1_z1_lambda, l1 = np.empty((k, k)), np.empty((k, k))
    log_determinant = 0.0
    for at in range(len(z1_z1)):
        for i in range(k):
            for j in range(k):
                z1_z1_lambda[i, j] = 0.0
                for r in range(j, k):
                    z1_z1_lambda[i, j] += z1_z1[at, i, r] * root[r, j]
        product = 1.0
        for i in range(k):
            for j in range(i + 1):
                value = 1.0 if i == j else 0.0
                for r in range(i, k):
                    value += root[r, i] * z1_z1_lambda[r, j]
                for r in range(j):
                    value -= l1[i, r] * l1[j, r]
                l1[i, j] = np.sqrt(value) if i == j else value / l1[j, j]
            product *= l1[i, i]
            for j in range(k):
                value = root[j, i]
                for r in range(i):
                    value -= l1[i, r] * l1_inv_lambda[at, r, j]
                l1_inv_lambda[at, i, j] = value / l1[i, i]
        log_determinant += 2 * np.log(product)
        for p in range(index[at], index[at + 1]):
            for i in range(k):
                value = 0.0
                for j in range(k):
                    value += l1_inv_lambda[at, i, j] * z1_r[p, j]
                l21[p, i] = value
    return log_determinant, l1_inv_lambda, l21


@kernel
def downdate(schur: Floats, l21: Floats, index: Ints, columns: Ints) -> None:
    """Subtract L₂₁L₂₁' from the lower triangle."""
    for at in range(len(index) - 1):
        for p in range(index[at], index[at + 1]):
            row, met, values = schur[columns[p]], columns[index[at] : p + 1], l21[index[at] :]
            for i in range(l21.shape[1]):
                value = l21[p, i]
                for q in range(len(met)):
                    row[np.uint64(met[q])] -= value * values[q, i]


@kernel
def spread(pairs: Floats, index: Ints, columns: Ints, width: int) -> Floats:
    k = pairs.shape[1]
    full = np.zeros(((len(index) - 1) * k, width))
    for at in range(len(index) - 1):
        for p in range(index[at], index[at + 1]):
            for i in range(k):
                full[at * k + i, columns[p]] = pairs[p, i]
    return full


@kernel
def at_pairs(full: Floats, index: Ints, columns: Ints) -> Floats:
    """The reverse of `spread`."""
    k = len(full) // (len(index) - 1)
    pairs = np.empty((len(columns), k))
    for at in range(len(index) - 1):
        for p in range(index[at], index[at + 1]):
            for i in range(k):
                pairs[p, i] = full[at * k + i, columns[p]]
    return pairs


@kernel
def column_products(left: Floats, right: Floats, start: int, end: int, k: int) -> Floats:
    """Each level's k columns of `left`, transposed, times those of `right`, summed."""
    total = np.zeros((k, k))
    for row in range(len(left)):
        ours, theirs = left[row, start:end], right[row, start:end]
        for i in range(k):
            for j in range(k):
                value = 0.0
                for at in range((end - start) // k):
                    value += ours[at * k + i] * theirs[at * k + j]
                total[i, j] += value
    return total


@kernel
def mirror(matrix: Floats) -> Floats:
    """Copy the lower triangle over the upper, in strips that stay in the cache."""
    for strip in range(0, len(matrix), 16):
        for j in range(min(strip + 16, len(matrix))):
            for i in range(max(strip, j), min(strip + 16, len(matrix))):
                matrix[j, i] = matrix[i, j]
    return matrix


@kernel
def times(z1_r: Floats, v_rest: Floats, index: Ints, columns: Ints) -> Floats:
    """Z₁'RV, at the pairs only."""
    out = np.empty_like(z1_r)
    for at in range(len(index) - 1):
        met, values = columns[index[at] : index[at + 1]], z1_r[index[at] :]
        for p in range(index[at], index[at + 1]):
            row = v_rest[columns[p]]
            for i in range(z1_r.shape[1]):
                value = 0.0
                for q in range(len(met)):
                    value += row[np.uint64(met[q])] * values[q, i]
                out[p, i] = value
    return out


@kernel
def level_blocks(
    z1_z1: Floats, l1_inv_lambda: Floats, z1_r: Floats, z1_r_v: Floats, index: Ints
) -> tuple[Floats, Floats]:
    """Half the gradient in Λ₁ is Σ(TZ₁'Z₁ − TST')Λ₁ over the levels. Gives that sum, and each S.

    T = I − Z₁'Z₁Λ₁(L₁L₁')⁻¹Λ₁' is what a level's own effects leave over; S = Z₁'RVR'Z₁.
    """
    k = z1_z1.shape[1]
    total, sandwich = np.zeros((k, k)), np.zeros_like(z1_z1)
    z1_z1_lambda_l1, leftover, leftover_sandwich = (
        np.empty((k, k)),
        np.empty((k, k)),
        np.empty((k, k)),
    )
    for at in range(len(z1_z1)):
        for p in range(index[at], index[at + 1]):
            for i in range(k):
                for j in range(k):
                    sandwich[at, i, j] += (
                        z1_r[p, i] * z1_r_v[p, j] + z1_r[p, j] * z1_r_v[p, i]
                    ) / 2
        for i in range(k):
            for j in range(k):
                z1_z1_lambda_l1[i, j] = 0.0
                for r in range(k):
                    z1_z1_lambda_l1[i, j] += z1_z1[at, i, r] * l1_inv_lambda[at, j, r]
            for j in range(k):
                leftover[i, j] = 1.0 if i == j else 0.0
                for r in range(k):
                    leftover[i, j] -= z1_z1_lambda_l1[i, r] * l1_inv_lambda[at, r, j]
            for j in range(k):
                leftover_sandwich[i, j] = 0.0
                for r in range(k):
                    leftover_sandwich[i, j] += leftover[i, r] * sandwich[at, r, j]
        for i in range(k):
            for j in range(k):
                for r in range(k):
                    total[i, j] += (
                        leftover[i, r] * z1_z1[at, r, j] - leftover_sandwich[i, r] * leftover[j, r]
                    )
    return total, sandwich


@kernel
def gather(z: Floats, level: Ints, effects: Floats, total: Floats) -> None:
    """Add Zb for one factor."""
    for row in range(len(level)):
        for i in range(z.shape[1]):
            total[row] += z[row, i] * effects[level[row], i]


@kernel
def scatter(z: Floats, level: Ints, levels: int, values: Floats) -> Floats:
    """Z'v for one factor."""
    sums = np.zeros((levels, z.shape[1]))
    for row in range(len(level)):
        for i in range(z.shape[1]):
            sums[level[row], i] += z[row, i] * values[row]
    return sums


@kernel
def leverage(
    level: Ints,
    z1: Floats,
    where: Ints,
    rest: Floats,
    pair: Ints,
    v_first: Floats,
    v_rest: Floats,
    z1_r_v: Floats,
    z1_r_v_r_z1: Floats,
) -> Floats:
    """z'Λ(Λ'Z'WZΛ + I)⁻¹Λ'z for each row, where `v_first` is Λ₁(L₁L₁')⁻¹Λ₁' at each level."""
    k = z1.shape[1]
    out, v_z = np.empty(len(level)), np.empty(k)
    for row in range(len(level)):
        at, total = level[row], 0.0
        for i in range(k):
            v_z[i] = 0.0
            for j in range(k):
                v_z[i] += v_first[at, i, j] * z1[row, j]
        for i in range(k):
            value = z1[row, i]
            for j in range(k):
                value += z1_r_v_r_z1[at, i, j] * v_z[j]
            for j in range(rest.shape[1]):
                value -= 2 * z1_r_v[pair[row, j], i] * rest[row, j]
            total += v_z[i] * value
        for i in range(rest.shape[1]):
            for j in range(rest.shape[1]):
                total += rest[row, i] * v_rest[where[row, i], where[row, j]] * rest[row, j]
        out[row] = total
    return out
