"""The logistic model's exact posterior density. The sampler moves every effect.

Laplace's approximation is biased where each reader gives few answers, so it is not used. Random
effects are Λ times spherical ones. The fixed effects are measured from where those random effects
put them, so that an intercept need not wait for every reader's to move the other way.
"""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import logit

from gardenpath.stats.bayes.collapsed import Collapsed, Draw
from gardenpath.stats.bayes.distributions import log_density
from gardenpath.stats.bayes.priors import Model
from gardenpath.stats.bayes.spreads import dispersed, entries_of, patterns, pull_back, spreads_of
from gardenpath.stats.kernels import Floats, Ints, kernel

SERIES = 12  # terms of a Pólya-Gamma variable that are drawn; the rest add their mean
# Plain tuples, which numba takes as fast as separate arrays.
Basis = tuple[Ints, Floats, Floats]  # from a position to the effects: links, centre and mixing
Rows = tuple[np.ndarray, Floats, Floats, Floats, Floats]  # as `_likelihood` unpacks them


class BinomialDensity:
    """A position holds the roots, the fixed effects and the spherical random effects."""

    def __init__(self, model: Model) -> None:
        self.model, self.spreads, design = model, spreads_of(model), model.design
        rows = len(design.response)
        self.trials, self.offset = design.prior, design.offset
        self.successes = design.response * self.trials
        self.free = np.flatnonzero(model.students[2])
        self.priors = np.array([model.fixed[at].prior.coded for at in self.free]).reshape(-1, 4)
        self.ends = np.cumsum([0, *(g.size * sum(g.blocks) for g in design.groups)])
        links = _links(model, self.ends)
        x, count = model.x[:, self.free], len(self.free)
        # Each row's columns, as places among the fixed effects followed by the random ones.
        columns = [np.broadcast_to(np.arange(count), x.shape)] + [
            count + start + g.codes[:, None] * sum(g.blocks) + np.arange(sum(g.blocks))
            for g, start in zip(design.groups, self.ends, strict=False)
        ]
        places = np.ascontiguousarray(np.hstack(columns), np.uint32)
        values = np.ascontiguousarray(np.hstack([x, *(g.columns.values for g in design.groups)]))
        starts = np.arange(rows + 1) * values.shape[1]
        self.matrix = sparse.csr_array(
            (values.ravel(), places.ravel(), starts), (rows, count + self.ends[-1])
        )
        share = (self.successes.sum() + 0.5) / (self.trials.sum() + 1)
        weighted = x.T * self.trials * share * (1 - share)
        covariance = np.linalg.inv(weighted @ x + np.diag(self.priors[:, 3] ** -2))
        centre = covariance @ weighted @ (logit(share) - self.offset)
        mixing = np.ascontiguousarray(
            np.hstack(
                [np.linalg.cholesky(covariance), -covariance @ (weighted @ self.matrix)[:, count:]]
            )
        )
        self.basis: Basis = links, centre, mixing
        self.rows: Rows = places, values, self.successes, self.trials, self.offset
        self.size = len(self.spreads.shapes) + self.matrix.shape[1]

    def start(self, rng: np.random.Generator) -> Floats:
        roots = dispersed(self.model, self.spreads, 0.5, [], rng)
        return np.concatenate([roots, rng.uniform(-2, 2, self.size - len(roots))])

    def __call__(self, position: Floats) -> tuple[float, Floats]:
        return _density(position, *self.spreads, self.basis, self.priors, self.rows)

    def _unpacked(self, position: Floats) -> tuple[Floats, Floats, Floats]:
        """The roots' entries, the effects, and every coefficient of the centred columns."""
        entries, centred = (
            entries_of(position, self.spreads.starts),
            np.zeros(len(self.model.fixed)),
        )
        effects = _effects(position[len(entries) :], entries, self.basis)
        centred[self.free] = effects[: len(self.free)]
        return entries, effects, centred

    def draw(self, position: Floats, rng: np.random.Generator) -> Draw:
        entries, effects, centred = self._unpacked(position)
        random = effects[len(self.free) :]
        parts = zip(self.model.design.groups, self.ends, self.ends[1:], strict=False)
        by_group = [random[start:end].reshape(group.size, -1) for group, start, end in parts]
        return Draw(self.model.centring @ centred, entries, np.array(np.nan), by_group)

    @cached_property
    def collapsed(self) -> Collapsed:
        return Collapsed(self.model)

    def conditional(
        self, source: object, position: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats, Floats]:
        """At a position of this model or its null: `Collapsed.corner`, and the priors' SDs.

        Given Pólya-Gamma weights the model is exactly Gaussian (Polson, Scott & Windle 2013).
        """
        assert isinstance(source, BinomialDensity)
        entries, effects, centred = source._unpacked(position)
        weights = polya_gamma(self.trials, source.matrix @ effects + self.offset, rng)
        df, location, scales = self.model.students.copy()
        heavy, seen = np.isfinite(df), source.model.students[2] > 0
        squares = (df + seen * ((centred - location) / scales) ** 2)[heavy]
        scales[heavy] *= np.sqrt(squares / rng.chisquare((df + seen)[heavy]))
        working = (self.successes - self.trials / 2) / weights - self.offset
        products = self.collapsed.products(working, weights)
        factor = self.collapsed.factor(products, np.concatenate([entries, scales]))
        return *self.collapsed.corner(factor, 1.0), scales


def polya_gamma(trials: Floats, eta: Floats, rng: np.random.Generator) -> Floats:
    half = np.maximum(np.abs(eta), 1e-8) / 2
    weights = trials * np.tanh(half) / (4 * half)  # the mean
    for term in range(SERIES):
        weights += (rng.gamma(trials) - trials) / (2 * (np.pi * (term + 0.5)) ** 2 + 2 * half**2)
    return weights


def _links(model: Model, starts: Ints) -> Ints:
    """Rows of (effect, spherical effect, entry of Λ that joins them)."""
    links, first = [np.empty((0, 3), np.int64)], 0
    for group, pattern, start in zip(model.design.groups, patterns(model), starts, strict=False):
        levels = start + np.arange(group.size) * len(pattern)
        for row, column in zip(*np.nonzero(pattern), strict=True):
            links.append(
                np.column_stack([levels + row, levels + column, np.full_like(levels, first)])
            )
            first += 1
    return np.vstack(links)


@kernel
def _effects(moved: Floats, entries: Floats, basis: Basis) -> Floats:
    links, centre, mixing = basis
    fixed = len(centre)
    effects, beta = np.zeros(len(moved)), centre.copy()
    effects[:fixed] = moved[:fixed]
    for at in range(len(links)):
        effects[fixed + links[at, 0]] += entries[links[at, 2]] * moved[fixed + links[at, 1]]
    for row in range(fixed):
        for column in range(len(effects)):
            beta[row] += mixing[row, column] * effects[column]
    effects[:fixed] = beta
    return effects


@kernel
def _likelihood(effects: Floats, rows: Rows) -> tuple[float, Floats]:
    places, values, successes, trials, offset = rows
    total, product, slopes = 0.0, 1.0, np.zeros(len(effects))
    for row in range(len(places)):
        eta = offset[row]
        for at in range(places.shape[1]):
            eta += values[row, at] * effects[places[row, at]]
        odds = np.exp(-abs(eta))  # of the less likely outcome
        total += successes[row] * eta - trials[row] * max(eta, 0.0)
        if trials[row] == 1 and product < 1e300:
            product *= 1 + odds  # one logarithm then serves a thousand rows
        else:
            total -= trials[row] * np.log1p(odds) + np.log(product)
            product = 1.0
        residual = successes[row] - trials[row] * (1.0 if eta > 0 else odds) / (1 + odds)
        for at in range(places.shape[1]):
            slopes[places[row, at]] += values[row, at] * residual
    return total - np.log(product), slopes


@kernel
def _density(
    position: Floats,
    starts: Ints,
    sd_priors: Floats,
    shapes: Floats,
    basis: Basis,
    priors: Floats,
    rows: Rows,
) -> tuple[float, Floats]:
    links, centre, mixing = basis
    entries, moved, fixed = entries_of(position, starts), position[starts[-1] :], len(centre)
    effects = _effects(moved, entries, basis)
    total, slopes = _likelihood(effects, rows)
    by_beta = slopes[:fixed].copy()
    slopes[:fixed] = 0
    for row in range(fixed):
        value, slope = log_density(priors[row], effects[row])
        total += value
        for column in range(len(slopes)):
            slopes[column] += mixing[row, column] * (by_beta[row] + slope)
    by_moved, by_entry = -moved, np.zeros(len(entries))
    by_moved[:fixed] = slopes[:fixed]
    for at in range(len(links)):
        slope = slopes[fixed + links[at, 0]]
        by_moved[fixed + links[at, 1]] += slope * entries[links[at, 2]]
        by_entry[links[at, 2]] += slope * moved[fixed + links[at, 1]]
    prior, by_position = pull_back(position, entries, by_entry, starts, sd_priors, shapes)
    return total + prior - np.sum(moved[fixed:] ** 2) / 2, np.concatenate((by_position, by_moved))
