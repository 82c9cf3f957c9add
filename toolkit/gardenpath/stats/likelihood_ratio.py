"""Likelihood-ratio comparison, as `anova(a, b)` in lme4."""

import numpy as np
import pandas as pd
from scipy import stats

from gardenpath.errors import InputError
from gardenpath.stats.model import MixedResults
from gardenpath.stats.solver import Estimates, solve


def compare(*fits: MixedResults) -> pd.DataFrame:
    """Test each model against the next smaller one, refitted by ML on the rows they all share.

    >>> fits = [gp.fit(times, f"log(rt) ~ {x} + (1 | subject)") for x in ("1", "position")]
    >>> len(compare(*fits))
    2
    """
    if len(fits) < 2 or len({(len(f.design.used), f.model.family) for f in fits}) > 1:
        raise InputError("A comparison needs two or more fits of one family to the same table.")
    rows = np.logical_and.reduce([fit.design.used for fit in fits])
    refits = sorted((_by_ml(fit.estimates, rows) for fit in fits), key=lambda fit: fit.n_parameters)
    if any(not np.allclose(f.design.response, refits[0].design.response, atol=0) for f in refits):
        raise InputError(
            "The models have different responses, so their likelihoods do not compare."
        )
    if any(not np.allclose(f.design.prior, refits[0].design.prior, atol=0) for f in refits):
        raise InputError("The models have different weights, so their likelihoods do not compare.")
    table = pd.DataFrame(
        [(str(f.design.formula), f.nobs, f.n_parameters, f.aic, f.bic, f.llf) for f in refits],
        columns=["formula", "n", "parameters", "aic", "bic", "loglik"],
    )
    table["chisq"] = (2 * table["loglik"].diff()).clip(lower=0)
    table["df"] = table["parameters"].diff()
    return table.assign(p=stats.chi2.sf(table["chisq"], table["df"]))


def _by_ml(fit: Estimates, rows: np.ndarray) -> Estimates:
    design = fit.design
    if rows.sum() < fit.nobs:
        design = design.take(np.flatnonzero(rows[design.used]))
    elif fit.ml:
        return fit
    return solve(design, ml=True)
