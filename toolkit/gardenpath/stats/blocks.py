"""The penalised least-squares system of Bates et al. (2015), factored in blocks.

The largest grouping factor is block-diagonal and is eliminated level by level. What is left is one
dense matrix over the other factors' effects and any further columns (X and y). After the
cross-products, nothing here costs anything in the number of rows.

    Z₁         the columns of the largest factor's random effects, and Λ₁ their covariance root
    R, Λ       the rest: the other factors' columns, then X and y; and their root, 1 for X and y
    z1_z1      Z₁'WZ₁, one small block a level; z1_r and r_r are Z₁'WR and R'WR
    L₁L₁'      Λ₁'Z₁'WZ₁Λ₁ + I, so l1_inv_lambda is L₁⁻¹Λ₁'
    l21        R'WZ₁Λ₁L₁⁻ᵀ, the factor's block below L₁, before Λ scales it
    schur      R'WR − L₂₁L₂₁', what the elimination leaves; `lower` factors Λ'·schur·Λ + I
    V          Λ(Λ'·schur·Λ + I)⁻¹Λ', the rest's conditional covariance, as v_rest
"""

from dataclasses import dataclass, field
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
        rows = len(further)
        self.whiteners = [_whitener(group) for group in groups]
        self.z = [g.columns.values @ white for g, white in zip(groups, self.whiteners, strict=True)]
        self.codes = [group.codes.astype(np.int64) for group in groups]
        self.free = [_lower_blocks(group) for group in groups]
        self.levels = [group.size for group in groups]
        if not groups:
            # An empty first factor leaves ordinary regression.
            self.z, self.codes = [np.empty((rows, 0))], [np.zeros(rows, np.int64)]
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
        return np.concatenate(
            [matrix[free] for matrix, free in zip(matrices, self.free, strict=True)]
        )

    def cross_products(self, weights: Floats) -> "CrossProducts":
        effects = self.z[0].shape[1]
        z1_z1, z1_r = (
            np.zeros((self.levels[0], effects, effects)),
            np.zeros((len(self.columns), effects)),
        )
        r_r = np.zeros((self.width, self.width))
        kernels.cross_products(
            self.codes[0], self.z[0], self.where, self.rest, self.pair, weights, z1_z1, z1_r, r_r
        )
        return CrossProducts(self, z1_z1, z1_r, r_r)

    def spread(self, pairs: Floats) -> Floats:
        """Values at the pairs as a full matrix: (level, effect) by columns."""
        return kernels.spread(pairs, self.index, self.columns, self.width)

    def scale(self, roots: list[Floats], matrix: Floats, transpose: bool = False) -> Floats:
        """Λ or Λ' of the later factors times a matrix; further rows pass through."""
        if {len(root) for root in roots[1:]} == {1}:
            # Intercepts alone make Λ diagonal, and one pass does.
            counts = [*self.levels[1:], len(matrix) - self.random]
            return (matrix.T * np.repeat([*(root[0, 0] for root in roots[1:]), 1.0], counts)).T
        matrix, out = np.ascontiguousarray(matrix), np.empty(matrix.shape)
        out[self.random :] = matrix[self.random :]
        for root, start, end in zip(roots[1:], self.starts, self.starts[1:], strict=False):
            shape = (end - start) // len(root), len(root), -1
            part, scaled = matrix[start:end].reshape(shape), out[start:end].reshape(shape)
            product = np.multiply if len(root) == 1 else np.matmul
            product(root.T if transpose else root, part, out=scaled)
        return out

    def by_level(self, first: Floats, rest: Floats) -> list[Floats]:
        ends = zip(self.starts, self.starts[1:], self.levels[1:], strict=False)
        return [first, *(rest[start:end].reshape(count, -1) for start, end, count in ends)]

    def gather(self, effects: list[Floats]) -> Floats:
        """Zb."""
        total = np.zeros(len(self.rest))
        for z, codes, own in zip(self.z, self.codes, effects, strict=True):
            kernels.gather(z, codes, np.ascontiguousarray(own), total)
        return total

    def scatter(self, values: Floats) -> list[Floats]:
        """Z'v."""
        parts = zip(self.z, self.codes, self.levels, strict=True)
        return [kernels.scatter(*part, np.ascontiguousarray(values, float)) for part in parts]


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
    z1_z1: Floats  # first factor with itself
    z1_r: Floats  # first factor with the rest
    r_r: Floats  # the rest with itself
    _latest: dict[bytes, tuple[float, Floats, Floats]] = field(default_factory=dict, init=False)

    @cached_property
    def full_z1_r(self) -> Floats:
        return self.layout.spread(self.z1_r)

    def eliminated(self, root: Floats) -> tuple[float, Floats, Floats]:
        """The first factor's log-determinant, l1_inv_lambda and schur. The last are kept, since
        the steps that give the Hessian often leave Λ₁ as it was."""
        if (found := self._latest.get(root.tobytes())) is None:
            self._latest.clear()
            layout = self.layout
            determinant, l1_inv_lambda, l21 = kernels.factor_levels(
                self.z1_z1, root, self.z1_r, layout.index
            )
            if layout.dense:
                schur = blas.dsyrk(-1.0, layout.spread(l21).T, 1.0, self.r_r.T).T
            else:
                kernels.downdate(schur := self.r_r.copy(), l21, layout.index, layout.columns)
            found = self._latest[root.tobytes()] = determinant, l1_inv_lambda, kernels.mirror(schur)
        return found


class Factorisation:
    """The Cholesky factor of Λ'Z'ZΛ + I, extended over the further columns."""

    def __init__(self, products: CrossProducts, roots: list[Floats]) -> None:
        self.products, self.roots = products, roots
        self.layout = layout = products.layout
        self.first_determinant, self.l1_inv_lambda, schur = products.eliminated(roots[0])
        # scale what is left, add the penalty, and factor it
        self.scaled = layout.scale(roots, schur, transpose=True)
        system = _by_rows(layout.scale(roots, self.scaled.T, transpose=True))
        system.flat[: layout.random * (layout.width + 1) : layout.width + 1] += 1
        self.lower, failed = lapack.dpotrf(system.T, lower=1, clean=1, overwrite_a=1)
        if failed or not np.isfinite(self.first_determinant):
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
        """The first factor's effects Λ₁(L₁L₁')⁻¹Λ₁'(right − Z₁'WR·rest), given the others."""
        layout, weighted = self.layout, self.products.z1_r * rest[self.layout.columns, None]
        if len(weighted):
            right = right - np.add.reduceat(weighted, layout.index[:-1])
        return np.einsum(
            "lji,lj->li", self.l1_inv_lambda, np.einsum("lij,lj->li", self.l1_inv_lambda, right)
        )

    def solve(self, right: list[Floats]) -> list[Floats]:
        """Λ(Λ'Z'ZΛ + I)⁻¹Λ' times a vector, in a system with no further columns."""
        layout, rest = self.layout, np.zeros(self.layout.width)
        if layout.width:
            alone = self.first_effects(right[0], rest)
            taken = (self.products.z1_r * alone[layout.owner]).sum(axis=1)
            rest = np.concatenate([part.ravel() for part in right[1:]])
            rest = rest - np.bincount(layout.columns, taken, layout.width)
            rest = lapack.dpotrs(self.lower, layout.scale(self.roots, rest, True), lower=1)[0]
            rest = layout.scale(self.roots, rest)
        return layout.by_level(self.first_effects(right[0], rest), rest)

    def derivative(self, inverse: Floats, for_leverage: bool = False) -> "Derivative":
        """The gradient in θ of any function whose derivative in the dense system is `inverse`."""
        layout, products = self.layout, self.products
        half = layout.scale(self.roots, inverse)
        v_rest = _by_rows(layout.scale(self.roots, half.T))
        if layout.dense:
            if for_leverage:
                full = products.full_z1_r @ v_rest
            else:
                # Z₁'RVR'Z₁ is symmetric, so one triangle of V, doubled, gives it in half the time.
                np.fill_diagonal(triangle := v_rest.copy(), v_rest.diagonal() / 2)
                full = blas.dtrmm(2.0, triangle.T, products.full_z1_r.T).T
            z1_r_v = kernels.at_pairs(full, layout.index, layout.columns)
        else:
            z1_r_v = kernels.times(products.z1_r, v_rest, layout.index, layout.columns)
        total, z1_r_v_r_z1 = kernels.level_blocks(
            products.z1_z1, self.l1_inv_lambda, products.z1_r, z1_r_v, layout.index
        )
        slopes = [total @ self.roots[0]]
        for root, start, end in zip(self.roots[1:], layout.starts, layout.starts[1:], strict=False):
            slopes.append(kernels.column_products(self.scaled, inverse, start, end, len(root)))
        return Derivative(2 * layout.pack(slopes), v_rest, z1_r_v, z1_r_v_r_z1)

    def leverage(self, derivative: "Derivative") -> Floats:
        """z'Λ(Λ'Z'WZΛ + I)⁻¹Λ'z for each row, from the log-determinant's `for_leverage`."""
        layout = self.layout
        return kernels.leverage(
            layout.codes[0],
            layout.z[0],
            layout.where,
            layout.rest,
            layout.pair,
            self.l1_inv_lambda.mT @ self.l1_inv_lambda,
            derivative.v_rest,
            np.ascontiguousarray(derivative.z1_r_v),
            derivative.z1_r_v_r_z1,
        )


@dataclass(frozen=True)
class Derivative:
    gradient: Floats
    v_rest: Floats  # V
    z1_r_v: Floats
    z1_r_v_r_z1: Floats


def _by_rows(symmetric: Floats) -> Floats:
    """The same matrix in row order, with no copy."""
    return symmetric.T if symmetric.flags.f_contiguous else symmetric
