"""Parametric-bootstrap intervals."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from gardenpath.errors import InputError
from gardenpath.parallel import run_tasks
from gardenpath.stats.coefficients import coefficients_of
from gardenpath.stats.kernels import Floats
from gardenpath.stats.prediction import check_simulable, fitted_predictor, simulate, spreads
from gardenpath.stats.solver import Estimates, solve
from gardenpath.stats.varcorr import component_name, components

BATCH = 25


def intervals(
    fit: Estimates, samples: int, level: float, seed: int, jobs: int, scheduler: str | None
) -> pd.DataFrame:
    """Percentile intervals for the fixed effects, standard deviations and correlations."""
    if samples < 2 or not 0 < level < 1:
        raise InputError("A bootstrap needs at least 2 samples, and a level between 0 and 1.")
    check_simulable(fit.design)
    batches = [range(start, min(start + BATCH, samples)) for start in range(0, samples, BATCH)]
    draws = np.vstack(
        list(run_tasks(partial(_refit, fit, seed), batches, "Bootstrap", jobs, scheduler))
    )
    names = [component_name(row) for row in components(fit)]
    lower, upper = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0)
    terms = [*coefficients_of(fit.design).names, *names]
    return pd.DataFrame({"term": terms, "estimate": _values(fit), "lower": lower, "upper": upper})


def _values(fit: Estimates) -> Floats:
    spread = [row["sd_or_correlation"] for row in components(fit)]
    return np.concatenate([coefficients_of(fit.design).values(fit.solution), spread])


def _refit(fit: Estimates, seed: int, samples: range) -> Floats:
    mean, draws = fitted_predictor(fit, random=False), []
    for sample in samples:
        response = simulate(fit.design, mean, *spreads(fit), np.random.default_rng([seed, sample]))
        if np.ptp(response) > 0:
            refit = solve(replace(fit.design, response=response), fit.ml, inference=False)
            draws.append(_values(refit))
    return np.reshape(draws, (-1, len(_values(fit))))
