"""Held-out log-likelihood gain per row, with a paired permutation test."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from gardenpath.errors import InputError
from gardenpath.stats.contrasts import Contrasts
from gardenpath.stats.design import Design, build_design
from gardenpath.stats.factors import Codes, as_factor
from gardenpath.stats.families import Normal
from gardenpath.stats.formula import RandomTerm, parse_formula
from gardenpath.stats.kernels import Floats
from gardenpath.stats.ordinal import Ordinal
from gardenpath.stats.prediction import linear_predictor
from gardenpath.stats.preparation import Weights, check_contrasts, table_of, with_weights
from gardenpath.stats.responses import family_of
from gardenpath.stats.solver import Estimates, solve
from gardenpath.stats.varcorr import problems
from gardenpath.stats.variables import find_column
from gardenpath.stats.warm import Near
from gardenpath.tables import Source

PERMUTATIONS = 9999
SIGNS_AT_ONCE = 2_000_000
NO_GAIN = 1e-7  # nats a row: what two fits of one model may differ by
Starts = dict[tuple[tuple[RandomTerm, ...], int], Near]
NODES = np.linspace(-6, 6, 121)  # SDs of the effect of a level that the fit has not seen


def held_out(
    data: Source,
    baseline: str,
    models: Mapping[str, str],
    by: str = "item",
    folds: int = 5,
    seed: int = 0,
    contrasts: Contrasts = None,
    also: Sequence[str] = (),
    family: str = "gaussian",
    link: str | None = None,
    weights: Weights = None,
) -> pd.DataFrame:
    """Each model's gain over the baseline, in nats a row, on levels of `by` that it never saw.

    The test is for a gain. It flips the sign of whole levels, since the rows of one level are not
    independent. It does the same for each column in `also`, and the largest p counts. A row that
    the other folds cannot predict, such as one with a level that they lack, is `left_out`.

    >>> baseline = "log(rt) ~ (1 | subject)"
    >>> len(held_out(times, baseline, {"position": baseline + " + position"}, folds=2))
    1
    """
    formulas = [parse_formula(text) for text in (baseline, *models.values())]
    if len({formula.response for formula in formulas}) > 1:
        raise InputError(
            "The models have different responses, so their likelihoods do not compare."
        )
    named = [f"`{name}`" for name in (by, *also)]
    frame = table_of(data, [*named, *(v for formula in formulas for v in formula.variables)])
    frame, weighting = with_weights(frame, weights)
    designs = [
        build_design(replace(formula, weights=weighting), frame, contrasts, family_of(family, link))
        for formula in formulas
    ]
    check_contrasts(contrasts, designs)
    units = [as_factor(frame[find_column(frame, name)]) for name in (by, *also)]
    rows = np.all([*(unit.codes >= 0 for unit in units), *(d.used for d in designs)], axis=0)
    clusters = [unit[rows].without_unused().codes for unit in units]
    if not 2 <= folds <= (levels := len(np.unique(clusters[0]))):
        raise InputError(f"folds has to be from 2 to the {levels} levels of '{by}'.")
    fold = (np.random.default_rng(seed).permutation(levels) % folds)[clusters[0]]
    starts: Starts = {}
    base, *others = (_log_density(design, rows, fold, starts) for design in designs)
    table = []
    for name, density in zip(models, others, strict=True):
        known = np.isfinite(gains := density - base)
        test = _test(gains[known], [codes[known] for codes in clusters], seed)
        table.append({"model": name, "n": known.sum(), **test, "left_out": (~known).sum()})
    return pd.DataFrame(table)


def _log_density(design: Design, rows: NDArray[np.bool_], fold: Codes, starts: Starts) -> Floats:
    """Each fit starts from the first with the same random terms: of this fold, if there is one."""
    density, random = np.empty(len(fold)), design.formula.random
    places, data = np.flatnonzero(rows[design.used]), design.data[rows]
    for number in range(fold.max() + 1):
        held = fold == number
        training = design.take(places[~held])
        near = starts.get((random, number), starts.get((random, 0)))
        start = near.start(training) if near else None
        # The first Gaussian fit's Hessian guides all the others.
        first = near is None and isinstance(design.family, Normal)
        fit = solve(training, ml=True, start=start, inference=first)
        if all(problem.kind == "singular" for problem in problems(fit)):
            found = Near.of(fit)
            if near and near.places == found.places:
                found = replace(found, inverse_hessian=near.inverse_hessian)
            starts.setdefault((random, number), found)
        mean, variance = linear_predictor(fit, data[held])
        density[held] = _predictive(fit, design, places[held], mean, variance)
    return density


def _predictive(
    fit: Estimates, design: Design, rows: Codes, mean: Floats, variance: Floats
) -> Floats:
    """Up to a constant that all models share, with the unknown effects integrated out."""
    response, prior = design.response[rows], design.prior[rows]
    if fit.gaussian:
        return stats.norm.logpdf(response, mean, np.sqrt(variance + fit.scale / prior))
    family, shape, total = fit.family, fit.solution.shape, np.full(len(rows), -np.inf)
    trials = np.ones(len(rows)) if design.trials is None else design.trials[rows]
    log_shares = stats.norm.logpdf(NODES) + np.log(NODES[1] - NODES[0])
    with np.errstate(all="ignore"):
        for node, log_share in zip(NODES, log_shares, strict=True):
            eta = mean + node * np.sqrt(variance)
            value = trials * family.kernel(response, eta, shape).value
            total = np.logaddexp(total, np.where(family.allows(eta), value + log_share, -np.inf))
    if isinstance(family, Ordinal):
        total[~np.isin(response, fit.design.response)] = np.nan
    return (total + family.constant(response, shape)) * prior / trials


def _test(gains: Floats, clusters: list[Codes], seed: int) -> dict[str, float]:
    units = [np.unique(codes, return_inverse=True)[1] for codes in clusters]
    if len(gains) == 0 or units[0].max() == 0:
        return {"gain": np.nan, "se": np.nan, "p": np.nan}
    deviations = np.bincount(units[0], gains - gains.mean())
    se = np.std(deviations, ddof=1) * np.sqrt(len(deviations)) / len(gains)
    tests = [_flipped(np.bincount(codes, gains), NO_GAIN * len(gains), seed) for codes in units]
    return {"gain": gains.mean(), "se": se, "p": max(tests)}


def _flipped(sums: NDArray, slack: float, seed: int) -> float:
    """The share of random signs that give as large a total."""
    rng, step, reached = np.random.default_rng([seed, 1]), SIGNS_AT_ONCE // len(sums) + 1, 0
    for done in range(0, PERMUTATIONS, step):
        flips = rng.integers(0, 2, (min(step, PERMUTATIONS - done), len(sums)), np.int8)
        reached += int(
            np.sum(flips @ sums <= slack)
        )  # flipping them lowers the total by twice this
    return (1 + reached) / (1 + PERMUTATIONS)
