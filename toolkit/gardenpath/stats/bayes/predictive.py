"""Responses that the priors, or the posterior, would give to the rows of the fit."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import expit

from gardenpath.stats.bayes.collapsed import Draw
from gardenpath.stats.bayes.priors import Model
from gardenpath.stats.bayes.spreads import (
    entries_of,
    patterns,
    positions_at,
    roots_of,
    spreads_of,
)
from gardenpath.stats.kernels import Floats

QUANTILES = 400  # that stand for a data set in a figure


def from_prior(model: Model, count: int, rng: np.random.Generator) -> Iterator[Draw]:
    spreads, free = spreads_of(model), patterns(model)
    shapes = np.where(spreads.shapes > 0, spreads.shapes, 1)
    for _ in range(count):
        sds = [sd.prior.draw(rng, positive=True) for own in model.sds for sd in own]
        partial = (2 * rng.beta(shapes, shapes) - 1) * (1 - 1e-12)
        entries = entries_of(positions_at(spreads, sds, partial), spreads.starts)
        parts = zip(model.design.groups, roots_of(entries, free), strict=True)
        yield Draw(
            model.centring @ np.array([own.prior.draw(rng) for own in model.fixed]),
            entries,
            np.array(model.sigma.prior.draw(rng, positive=True) if model.sigma else np.nan),
            [rng.standard_normal((group.size, len(root))) @ root.T for group, root in parts],
        )


def from_posterior(draws: Draw, count: int) -> Iterator[Draw]:
    """Evenly spaced, so that every chain has its share."""
    for at in np.linspace(0, len(draws.beta) - 1, count).astype(int):
        effects = [own[at] for own in draws.effects]
        yield Draw(draws.beta[at], draws.entries[at], draws.sigma[at], effects)


def replicate(model: Model, draw: Draw, rng: np.random.Generator) -> Floats:
    design = model.design
    eta = design.fixed.values @ draw.beta + design.offset
    for group, effects in zip(design.groups, draw.effects, strict=True):
        eta += (group.columns.values * effects[group.codes]).sum(axis=1)
    if model.sigma:
        return rng.normal(eta, draw.sigma)
    return rng.binomial(np.rint(design.prior).astype(int), expit(eta)) / design.prior


def compared(model: Model, replicates: dict[str, Floats]) -> pd.DataFrame:
    """The quantiles of the data and of each replicate: of the response if it is Gaussian, and
    otherwise of the share of successes at each level of the largest grouping factor."""
    design = model.design
    measure, group = design.formula.response, next(iter(design.groups), None)
    if not model.sigma:
        measure = f"Share of successes{f' for each {group.name}' if group else ''}"
    codes = group.codes if group else np.zeros(len(design.response), np.intp)
    tables = []
    for source, sets in {"observed": design.response[None], **replicates}.items():
        for number, values in enumerate(sets):
            if not model.sigma:
                values = np.bincount(codes, values * design.prior) / np.bincount(
                    codes, design.prior
                )
            count = min(len(values), QUANTILES)
            ranks = (np.arange(count) + 0.5) / count
            quantiles = np.quantile(values, ranks, method="inverted_cdf")
            tables.append(pd.DataFrame({"source": source, "draw": number, "value": quantiles}))
    return pd.concat(tables, ignore_index=True).assign(measure=measure, shares=not model.sigma)
