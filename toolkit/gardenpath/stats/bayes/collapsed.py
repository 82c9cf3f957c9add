"""The linear model with every coefficient integrated out, fixed as well as random.

Under normal priors the fixed effects are one more grouping factor, of one level, whose covariance
root holds the priors' scales. So the factorisation of `blocks` serves as it stands, and its last
rows give the fixed effects' posterior. A Student prior is a normal whose variance is drawn first.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from gardenpath.stats.bayes.priors import Model
from gardenpath.stats.bayes.spreads import patterns
from gardenpath.stats.blocks import CrossProducts, Factorisation, Layout
from gardenpath.stats.description import side_by_side
from gardenpath.stats.design import Group
from gardenpath.stats.factors import Factor
from gardenpath.stats.kernels import Floats


@dataclass(frozen=True)
class Draw:
    """One value of every parameter, or with a first axis a stack of them."""

    beta: Floats  # of the design's columns
    entries: Floats  # of the covariance roots
    sigma: Floats
    effects: list[Floats]  # by grouping factor


class Collapsed:
    def __init__(self, model: Model) -> None:
        self.model, design = model, model.design
        rows, self.width = model.x.shape
        everyone = np.zeros(rows, np.intp)
        key = (Factor(everyone[:1], ("all",)),)
        columns = replace(design.fixed, values=model.x)
        fixed = Group((), everyone, key, columns, (1,) * self.width)
        nothing = Group((), everyone, key, side_by_side([], rows), ())
        # Blocks of one keep the whitening diagonal, and so a root stays triangular.
        groups = [replace(g, blocks=(1,) * sum(g.blocks)) for g in design.groups] or [nothing]
        free = patterns(model) or [np.empty((0, 0), bool)]
        if self.width:
            groups.append(fixed)
            free.append(np.eye(self.width, dtype=bool))
        self.layout = layout = Layout(tuple(groups), np.zeros((rows, 1)))
        layout.free = free
        diagonals = (white.diagonal()[:, None] for white in layout.whiteners)
        self.units = layout.pack([np.broadcast_to(1 / own, (len(own),) * 2) for own in diagonals])

    def products(self, response: Floats, weights: Floats) -> CrossProducts:
        self.layout.rest[:, -1] = response - self.model.x @ self.model.students[1]
        return self.layout.cross_products(weights)

    def factor(self, products: CrossProducts, relative: Floats) -> Factorisation:
        """`relative` is the roots' entries and then the priors' scales, over σ."""
        return Factorisation(products, self.layout.roots(relative * self.units))

    def solved(self, factor: Factorisation, noise: Floats | float = 0.0) -> Floats:
        """(−u, 1): the spherical effects after the first factor's, at their mean or about it."""
        right = np.empty(self.layout.width)
        right[:-1], right[-1] = noise, factor.lower[-1, -1]
        return lapack.dtrtrs(factor.lower, right, lower=1, trans=1)[0]

    def coefficients(
        self, factor: Factorisation, sigma: float, rng: np.random.Generator
    ) -> tuple[Floats, list[Floats]]:
        """An exact draw of the fixed and random effects, given the spreads."""
        layout, model = self.layout, self.model
        rest = -layout.scale(factor.roots, self.solved(factor, rng.normal(0, sigma, layout.random)))
        noise = rng.normal(0, sigma, factor.l1_inv_lambda.shape[:2])
        first = factor.first_effects(np.zeros_like(noise), rest)
        first += np.einsum("lji,lj->li", factor.l1_inv_lambda, noise)
        parts = zip(layout.by_level(first, rest), layout.whiteners, strict=True)
        effects = [own * white.diagonal() for own, white in parts]
        centred = model.students[1] + (effects[-1][0] if self.width else 0)
        return model.centring @ centred, effects[: len(model.design.groups)]

    def corner(self, factor: Factorisation, sigma: float) -> tuple[Floats, Floats]:
        """The mean and covariance of the fixed effects, in SDs of their priors from their means."""
        inverse = np.linalg.inv(factor.lower[-self.width - 1 : -1, -self.width - 1 : -1])
        return factor.lower[-1, -self.width - 1 : -1] @ inverse / sigma, inverse.T @ inverse
