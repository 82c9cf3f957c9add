"""The Gaussian model's posterior density. The sampler moves only its spreads."""

import numpy as np

from gardenpath.errors import InputError
from gardenpath.stats.bayes.collapsed import Collapsed, Draw
from gardenpath.stats.bayes.distributions import Prior
from gardenpath.stats.bayes.priors import Model
from gardenpath.stats.bayes.spreads import dispersed, entries_of, pull_back, spreads_of
from gardenpath.stats.blocks import Factorisation
from gardenpath.stats.kernels import Floats


def _refuse_exact_fit(model: Model, response: Floats) -> None:
    """σ would sink towards 0 for ever."""
    name, columns = model.design.formula.response, model.x / np.abs(model.x).max(axis=0)
    residuals = response - columns @ np.linalg.lstsq(columns, response)[0]
    if not residuals @ residuals > 1e-20 * (response @ response):
        raise InputError(f"The fixed effects fit '{name}' exactly.")
    for group in model.design.groups:
        example = np.empty(group.size)
        example[group.codes] = response
        if np.array_equal(example[group.codes], response):
            raise InputError(
                f"'{name}' has one value for each {group.name}, which leaves no residual. "
                f"Keep one row for each {group.name}, and remove its random term."
            )


class GaussianDensity:
    """A position holds the roots, a variance for each Student coefficient, and σ."""

    def __init__(self, model: Model) -> None:
        assert model.sigma
        self.model, self.collapsed = model, Collapsed(model)
        self.response = model.design.response - model.design.offset
        _refuse_exact_fit(model, self.response)
        self.products = self.collapsed.products(self.response, np.ones(len(self.response)))
        df, _, self.scales = model.students
        self.heavy = np.flatnonzero(np.isfinite(df))
        variances = [Prior("inv_gamma", (own / 2, own / 2)) for own in df[self.heavy]]
        self.spreads = spreads_of(model, [*variances, model.sigma.prior])
        self.size = len(self.spreads.shapes)
        self.roots = self.size - len(self.heavy) - 1

    def start(self, rng: np.random.Generator) -> Floats:
        sd = self.response.std()
        return dispersed(self.model, self.spreads, sd / 4, [*np.ones(len(self.heavy)), sd], rng)

    def _relative(self, entries: Floats) -> Floats:
        relative = np.concatenate([entries[: self.roots], self.scales]) / entries[-1]
        if len(self.heavy):
            relative[self.roots + self.heavy] *= np.sqrt(entries[self.roots : -1])
        return relative

    def __call__(self, position: Floats) -> tuple[float, Floats]:
        collapsed, rows = self.collapsed, len(self.response)
        entries = entries_of(position, self.spreads.starts)
        relative, sigma = self._relative(entries), entries[-1]
        factor = collapsed.factor(self.products, relative)
        misfit, solved = (factor.lower[-1, -1] / sigma) ** 2, collapsed.solved(factor) / sigma
        inverse = factor.inverse(collapsed.layout.random)
        inverse += solved[:, None] * solved
        deviance = (
            factor.log_determinant(collapsed.layout.random) + 2 * rows * position[-1] + misfit
        )
        by_relative = factor.derivative(inverse).gradient * collapsed.units / -2
        slopes = np.empty(self.size)
        slopes[: self.roots] = by_relative[: self.roots] / sigma
        if len(self.heavy):
            by_log_scale = (by_relative * relative)[self.roots + self.heavy]
            slopes[self.roots : -1] = by_log_scale / (2 * entries[self.roots : -1])
        slopes[-1] = (misfit - rows - by_relative @ relative) / sigma
        prior, gradient = pull_back(position, entries, slopes, *self.spreads)
        return prior - deviance / 2, gradient

    def draw(self, position: Floats, rng: np.random.Generator) -> Draw:
        entries = entries_of(position, self.spreads.starts)
        beta, effects = self.collapsed.coefficients(self._factor(entries), entries[-1], rng)
        return Draw(beta, entries[: self.roots], entries[-1], effects)

    def _factor(self, entries: Floats) -> Factorisation:
        return self.collapsed.factor(self.products, self._relative(entries))

    def conditional(
        self, source: object, position: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Floats]:
        """At a position of this model or its null: `Collapsed.corner`, and the priors' SDs."""
        entries = entries_of(position, self.spreads.starts)
        mean, covariance = self.collapsed.corner(self._factor(entries), entries[-1])
        return mean, covariance, self._relative(entries)[self.roots :] * entries[-1]
