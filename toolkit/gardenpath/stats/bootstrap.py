"""Parametric-bootstrap intervals."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gardenpath.errors import InputError
from gardenpath.parallel import run_tasks
from gardenpath.stats.kernels import Floats
from gardenpath.stats.prediction import simulate, spreads
from gardenpath.stats.varcorr import components

if TYPE_CHECKING:
    from gardenpath.stats.model import MixedResults

BATCH = 25


def intervals(
    fit: "MixedResults",
    samples: int = 1000,
    level: float = 0.95,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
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
    terms = [*fit.params.index, *names]
    return pd.DataFrame({"term": terms, "estimate": _values(fit), "lower": lower, "upper": upper})


def _name(row: dict) -> str:
    if "with" in row:
        return f"cor({row['term']}, {row['with']} | {row['group']})"
    return f"sd({row['term']} | {row['group']})" if "term" in row else f"sd({row['group']})"


def _values(fit: "MixedResults") -> Floats:
    return np.concatenate([fit.params, fit.random["sd_or_correlation"]])


def _refit(fit: "MixedResults", seed: int, samples: range) -> Floats:
    mean, draws = fit.design.fixed.values @ fit.solution.beta, []
    for sample in samples:
        response = simulate(fit.design, mean, *spreads(fit), np.random.default_rng([seed, sample]))
        model = type(fit.model)(
            replace(fit.design, response=response), fit.model.ml, fit.model.family
        )
        draws.append(_values(model.fit(inference=False)))
    return np.array(draws)
