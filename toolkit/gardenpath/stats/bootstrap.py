"""Parametric-bootstrap intervals."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from gardenpath.errors import InputError
from gardenpath.parallel import run_tasks
from gardenpath.stats.kernels import Floats
from gardenpath.stats.prediction import simulate, spreads
from gardenpath.stats.solver import Estimates, solve
from gardenpath.stats.varcorr import components

BATCH = 25


def intervals(
    fit: Estimates, samples: int, level: float, seed: int, jobs: int, scheduler: str | None
) -> pd.DataFrame:
    """Percentile intervals for the fixed effects, standard deviations and correlations."""
    if samples < 2 or not 0 < level < 1:
        raise InputError("A bootstrap needs at least 2 samples, and a level between 0 and 1.")
    batches = [range(start, min(start + BATCH, samples)) for start in range(0, samples, BATCH)]
    draws = np.vstack(
        list(run_tasks(partial(_refit, fit, seed), batches, "Bootstrap", jobs, scheduler))
    )
    names = [_name(row) for row in components(fit)]
    lower, upper = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0)
    terms = [*fit.design.fixed.names, *names]
    return pd.DataFrame({"term": terms, "estimate": _values(fit), "lower": lower, "upper": upper})


def _name(row: dict) -> str:
    if "with" in row:
        return f"cor({row['term']}, {row['with']} | {row['group']})"
    return f"sd({row['term']} | {row['group']})" if "term" in row else f"sd({row['group']})"


def _values(fit: Estimates) -> Floats:
    return np.concatenate(
        [fit.solution.beta, [row["sd_or_correlation"] for row in components(fit)]]
    )


def _refit(fit: Estimates, seed: int, samples: range) -> Floats:
    mean, draws = fit.design.fixed.values @ fit.solution.beta, []
    for sample in samples:
        response = simulate(fit.design, mean, *spreads(fit), np.random.default_rng([seed, sample]))
        design = replace(fit.design, response=response)
        draws.append(_values(solve(design, fit.family, fit.ml, inference=False)))
    return np.array(draws)
