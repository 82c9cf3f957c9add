"""Held-out log-likelihood gain per row, with a paired permutation test."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import stats

from gardenpath.errors import InputError
from gardenpath.stats.design import build_design
from gardenpath.stats.fitting import Contrasts, model_of
from gardenpath.stats.formula import Formula, parse_formula
from gardenpath.stats.kernels import Floats
from gardenpath.stats.prediction import linear_predictor
from gardenpath.stats.variables import as_factor, find_column
from gardenpath.tables import Source, read_table

PERMUTATIONS = 9999


def held_out(
    data: Source,
    baseline: str,
    models: Mapping[str, str],
    by: str = "item",
    folds: int = 5,
    seed: int = 0,
    contrasts: Contrasts = None,
) -> pd.DataFrame:
    """Each model's gain over the baseline, in nats a row, on levels of `by` that it never saw.

    The test flips the sign of whole levels, since the rows of one level are not independent.
    """
    frame = read_table(data)
    formulas = [parse_formula(text) for text in (baseline, *models.values())]
    if len({formula.response for formula in formulas}) > 1:
        raise InputError(
            "The models have different responses, so their likelihoods do not compare."
        )
    level = as_factor(frame[find_column(frame, by)]).codes
    rows = np.logical_and.reduce([level >= 0, *(build_design(f, frame).used for f in formulas)])
    distinct, cluster = np.unique(level[rows], return_inverse=True)
    if not 2 <= folds <= len(distinct):
        raise InputError(f"folds has to be from 2 to the {len(distinct)} levels of '{by}'.")
    rng = np.random.default_rng(seed)
    fold = (rng.permutation(len(distinct)) % folds)[cluster]
    base, *others = (_log_density(f, frame[rows], fold, contrasts) for f in formulas)
    signs = rng.choice(np.array([-1, 1], np.int8), (PERMUTATIONS, len(distinct)))
    table = []
    for name, density in zip(models, others, strict=True):
        sums, gain = np.bincount(cluster, density - base), np.mean(density - base)
        spread = np.std(sums - gain * np.bincount(cluster), ddof=1) * np.sqrt(len(sums)) / len(base)
        p = (1 + np.sum(np.abs(signs @ sums) >= abs(sums.sum()) - 1e-9)) / (1 + PERMUTATIONS)
        table.append({"model": name, "n": len(base), "gain": gain, "se": spread, "p": p})
    return pd.DataFrame(table)


def _log_density(
    formula: Formula, data: pd.DataFrame, fold: np.ndarray, contrasts: Contrasts
) -> Floats:
    density, start = np.empty(len(data)), None
    for held in (fold == k for k in range(fold.max() + 1)):
        fit = model_of(formula, data, True, "gaussian", contrasts, ~held).fit(
            start, inference=False
        )
        start = None if fit.singular else fit.theta
        mean, variance = linear_predictor(fit, data[held])
        response = fit.design.coder.evaluator.evaluate(formula.response, data[held])
        density[held] = stats.norm.logpdf(
            np.asarray(response).ravel(), mean, np.sqrt(variance + fit.scale)
        )
    return density
