"""The penalised least-squares system of Bates et al. (2015), factored in blocks.

The largest grouping factor is block-diagonal and is eliminated level by level. What is left is one
dense matrix over the other factors' effects and any further columns (X and y). After the
cross-products, nothing here costs anything in the number of rows.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from gardenpath.errors import InputError
from gardenpath.stats import kernels
from gardenpath.stats.design import Group
from gardenpath.stats.kernels import Floats

MOST_CROSSED_EFFECTS = 12_000
BLAS_ADVANTAGE = 16  # how many dense operations cost as much as one scattered one


class Layout:
    """Where each row's effects stand. Random-effect columns are whitened within each term."""

    def __init__(self, groups: tuple[Group, ...], further: Floats) -> None:
        n = len(further)
        self.whiteners = [_whitener(group) for group in groups]
        self.z = [g.columns.values @ w for g, w in zip(groups, self.whiteners, strict=True)]
        self.codes = [group.factor.codes.astype(np.int64) for group in groups]
        self.free = [_lower_blocks(group) for group in groups]
        self.levels = [len(group.factor.levels) for group in groups]
        if not groups:
            # An empty first factor leaves ordinary regression.
            self.z, self.codes = [np.empty((n, 0))], [np.zeros(n, np.int64)]
            self.free, self.levels = [np.empty((0, 0), bool)], [1]
        sizes = [count * z.shape[1] for count, z in zip(self.levels, self.z, strict=True)][1:]
        self.starts = np.cumsum([0, *sizes])
        self.random = int(self.starts[-1])
        if self.random > MOST_CROSSED_EFFECTS:
            raise InputError(
                f"The grouping factors after '{groups[0].name}' have {self.random:,} random "
                f"effects, and the limit is {MOST_CROSSED_EFFECTS:,}. Remove a term or a factor."
            )
        self.width = self.random + further.shape[1]
        where = [
            start + codes[:, None] * z.shape[1] + np.arange(z.shape[1])
            for start, codes, z in zip(self.starts, self.codes[1:], self.z[1:], strict=False)
        ]
        where.append(np.broadcast_to(np.arange(self.random, self.width), further.shape))
        self.where = np.ascontiguousarray(np.hstack(where), np.int64)
        self.rest = np.ascontiguousarray(np.hstack([*self.z[1:], further]))
        self.index, self.columns, self.pair = kernels.pattern(
            self.codes[0], self.levels[0], self.where, self.width
        )
        counts = np.diff(self.index)
        self.owner = np.repeat(np.arange(self.levels[0]), counts)
        self.dense = BLAS_ADVANTAGE * (counts @ counts) > self.levels[0] * self.width**2 > 2e5

    def roots(self, theta: Floats) -> list[Floats]:
        """Each factor's relative covariance factor Λ."""
        roots, at = [], 0
        for free in self.free:
            roots.append(root := np.zeros(free.shape))
            root[free] = theta[at : (at := at + int(free.sum()))]
        return roots

    def pack(self, matrices: list[Floats]) -> Floats:
        return np.concatenate([m[free] for m, free in zip(matrices, self.free, strict=True)])

    def cross_products(self, weights: Floats) -> "CrossProducts":
        k = self.z[0].shape[1]
        a, b = np.zeros((self.levels[0], k, k)), np.zeros((len(self.columns), k))
        s = np.zeros((self.width, self.width))
        kernels.cross_products(
            self.codes[0], self.z[0], self.where, self.rest, self.pair, weights, a, b, s
        )
        return CrossProducts(self, a, b, s)

    def spread(self, pairs: Floats) -> Floats:
        """Values at the pairs as a full matrix: columns by (level, effect)."""
        full = np.zeros((self.width, self.levels[0], pairs.shape[1]))
        full[self.columns, self.owner] = pairs
        return full.reshape(self.width, -1)

    def scale(self, roots: list[Floats], matrix: Floats, transpose: bool = False) -> Floats:
        """Λ or Λ' of the later factors times a matrix; further rows pass through."""
        if {len(root) for root in roots[1:]} == {1}:
            # Intercepts alone make Λ diagonal, and one pass does.
            counts = [*self.levels[1:], len(matrix) - self.random]
            return (matrix.T * np.repeat([*(root[0, 0] for root in roots[1:]), 1.0], counts)).T
        out = matrix.copy()
        for root, start, end in zip(roots[1:], self.starts, self.starts[1:], strict=False):
            part = matrix[start:end].reshape((end - start) // len(root), len(root), -1)
            scaled = part * root[0, 0] if len(root) == 1 else (root.T if transpose else root) @ part
            out[start:end] = scaled.reshape(out[start:end].shape)
        return out

    def by_level(self, first: Floats, rest: Floats) -> list[Floats]:
        ends = zip(self.starts, self.starts[1:], self.levels[1:], strict=False)
        return [first, *(rest[start:end].reshape(count, -1) for start, end, count in ends)]

    def gather(self, effects: list[Floats]) -> Floats:
        """Zb."""
        parts = zip(self.z, self.codes, effects, strict=True)
        return np.sum([np.einsum("ij,ij->i", z, b[codes]) for z, codes, b in parts], axis=0)

    def scatter(self, values: Floats) -> list[Floats]:
        """Z'v."""
        return [
            np.array([np.bincount(codes, c * values, count) for c in z.T], float)
            .reshape(-1, count)
            .T
            for z, codes, count in zip(self.z, self.codes, self.levels, strict=True)
        ]


def _whitener(group: Group) -> Floats:
    whitener = np.zeros((len(group.columns.names),) * 2)
    for block in group.slices:
        z = group.columns.values[:, block]
        gram = z.T @ z / len(z)
        ridge = 1e-6 * np.diag(np.diag(gram) + (np.diag(gram) == 0))
        whitener[block, block] = np.linalg.inv(np.linalg.cholesky(gram + ridge)).T
    return whitener


def _lower_blocks(group: Group) -> np.ndarray:
    block = np.repeat(np.arange(len(group.blocks)), group.blocks)
    return np.tril(block[:, None] == block)


@dataclass(frozen=True)
class CrossProducts:
    layout: Layout
    a: Floats  # first factor with itself
    b: Floats  # first factor with the rest
    s: Floats  # the rest with itself

    @cached_property
    def full_b(self) -> Floats:
        return self.layout.spread(self.b)


class Factorisation:
    """The Cholesky factor of Λ'Z'ZΛ + I, extended over the further columns."""

    def __init__(self, products: CrossProducts, roots: list[Floats]) -> None:
        self.products, self.roots = products, roots
        self.layout = layout = products.layout
        # eliminate the first factor
        self.first_determinant, self.f, c = kernels.factor_levels(
            products.a, roots[0], products.b, layout.index
        )
        if layout.dense:
            s = blas.dsyrk(-1.0, layout.spread(c).T, 1.0, products.s.T, trans=1).T
        else:
            kernels.downdate(s := products.s.copy(), c, layout.index, layout.columns)
        # scale what is left, add the penalty, and factor it
        self.scaled = layout.scale(roots, kernels.mirror(s), transpose=True)
        system = _by_rows(layout.scale(roots, self.scaled.T, transpose=True))
        system.flat[: layout.random * (layout.width + 1) : layout.width + 1] += 1
        self.lower, failed = lapack.dpotrf(system.T, lower=1, clean=1, overwrite_a=1)
        if failed:
            raise np.linalg.LinAlgError

    def log_determinant(self, size: int) -> float:
        """Over the first factor and the next `size` columns."""
        return self.first_determinant + 2 * np.log(self.lower.diagonal()[:size]).sum()

    def inverse(self, size: int) -> Floats:
        """The inverse of the leading block, padded with zeros."""
        inverse = np.zeros_like(self.lower)
        if size:
            inverse[:size, :size] = lapack.dpotri(self.lower[:size, :size], lower=1)[0]
        return _by_rows(kernels.mirror(inverse))

    def first_effects(self, right: Floats, rest: Floats) -> Floats:
        """The first factor's effects M(right − B·rest), given those of the other columns."""
        layout, weighted = self.layout, self.products.b * rest[self.layout.columns, None]
        if len(weighted):
            right = right - np.add.reduceat(weighted, layout.index[:-1])
        return np.einsum("lji,lj->li", self.f, np.einsum("lij,lj->li", self.f, right))

    def solve(self, right: list[Floats]) -> list[Floats]:
        """Λ(Λ'Z'ZΛ + I)⁻¹Λ' times a vector, in a system with no further columns."""
        layout, rest = self.layout, np.zeros(self.layout.width)
        if layout.width:
            alone = self.first_effects(right[0], rest)
            taken = (self.products.b * alone[layout.owner]).sum(axis=1)
            rest = np.concatenate([r.ravel() for r in right[1:]])
            rest = rest - np.bincount(layout.columns, taken, layout.width)
            rest = lapack.dpotrs(self.lower, layout.scale(self.roots, rest, True), lower=1)[0]
            rest = layout.scale(self.roots, rest)
        return layout.by_level(self.first_effects(right[0], rest), rest)

    def derivative(self, inverse: Floats) -> "Derivative":
        """The gradient in θ of any function whose derivative in the dense system is `inverse`."""
        layout, products = self.layout, self.products
        half = layout.scale(self.roots, inverse)
        w = _by_rows(layout.scale(self.roots, half.T))
        if layout.dense:
            bw = (w @ products.full_b).reshape(layout.width, layout.levels[0], -1)
            bw = bw[layout.columns, layout.owner]
        else:
            bw = kernels.times(products.b, w, layout.index, layout.columns)
        total, q = kernels.level_blocks(products.a, self.f, products.b, bw, layout.index)
        slopes = [total @ self.roots[0]]
        for root, start, end in zip(self.roots[1:], layout.starts, layout.starts[1:], strict=False):
            left = self.scaled[:, start:end].reshape(-1, len(root))
            slopes.append(left.T @ inverse[:, start:end].reshape(-1, len(root)))
        return Derivative(2 * layout.pack(slopes), w, bw, q)


@dataclass(frozen=True)
class Derivative:
    gradient: Floats
    w: Floats  # Λ·inverse·Λ'
    bw: Floats
    q: Floats


def _by_rows(symmetric: Floats) -> Floats:
    """The same matrix in row order, with no copy."""
    return symmetric.T if symmetric.flags.f_contiguous else symmetric
