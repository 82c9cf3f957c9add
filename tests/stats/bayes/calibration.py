"""Simulation-based calibration (Talts et al. 2018). The simulator shares no code with the fit."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit

import gardenpath as gp

PRIORS = {
    "Intercept": "normal(0.5, 1)",
    "b": "student_t(5, 0, 0.5)",
    "sd": "normal(0, 1)",
    "sd_item": "exponential(2)",
    "cor": "lkj(2)",
}
FORMULA = "y ~ x + (x | subject) + (1 | item)"
DRAWS, THIN = 50, 5


def simulated(family, rng):
    subject, item = np.divmod(np.arange(8 * 6), 6)
    x = rng.normal(1, 1, len(item))
    centre, slope = rng.normal(0.5, 1), 0.5 * rng.standard_t(5)
    sds, sd_item, cor = np.abs(rng.normal(size=2)), rng.exponential(0.5), 2 * rng.beta(2, 2) - 1
    own = rng.multivariate_normal([0, 0], np.outer(sds, sds) * [[1, cor], [cor, 1]], 8)[subject]
    eta = centre + slope * (x - x.mean()) + own[:, 0] + own[:, 1] * x
    eta += rng.normal(0, sd_item, 6)[item]
    truth = {
        "b_Intercept": centre - slope * x.mean(),
        "b_x": slope,
        "sd_subject__Intercept": sds[0],
        "sd_subject__x": sds[1],
        "cor_subject__Intercept__x": cor,
        "sd_item__Intercept": sd_item,
    }
    if family == "gaussian":
        truth["sigma"] = rng.lognormal(0, 0.3)
    y = rng.normal(eta, truth["sigma"]) if "sigma" in truth else rng.binomial(1, expit(eta))
    return pd.DataFrame({"subject": subject, "item": item, "x": x, "y": y}), pd.Series(truth)


def ranks(family, count, seed=0):
    """Each true value's rank among its posterior draws, spread evenly over (0, 1)."""
    rng, rows = np.random.default_rng(seed), []
    priors = PRIORS | ({"sigma": "lognormal(0, 0.3)"} if family == "gaussian" else {})
    while len(rows) < count:
        data, truth = simulated(family, rng)
        if data["y"].nunique() == 1:  # leaving out data sets for their data biases no rank
            continue
        sampling = {"chains": 2, "draws": DRAWS, "seed": len(rows)}
        fit = gp.fit(data, FORMULA, family=family, bayes=True, priors=priors, **sampling)
        draws = fit.draws[truth.index].iloc[::THIN]
        rows.append(((draws < truth).sum() + rng.random(len(truth))) / (len(draws) + 1))
    return pd.DataFrame(rows)


def uniformity(table):
    """Kolmogorov-Smirnov p for each parameter's ranks, and for their distances from the middle,
    which show a posterior that is too wide or too narrow."""
    both = table.join((2 * table - 1).abs().add_suffix(" folded"))
    return both.apply(lambda column: stats.kstest(column, "uniform").pvalue)
