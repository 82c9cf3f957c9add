"""Satterthwaite's degrees of freedom, as in lmerTest (Kuznetsova et al. 2017)."""

import numpy as np
from scipy import special

from gardenpath.stats.kernels import Floats
from gardenpath.stats.solver import Estimates


def t_df(fit: Estimates, contrasts: Floats) -> Floats:
    """For each row of `contrasts`. Infinite unless the model is Gaussian."""
    solution = fit.solution
    if solution.covariance_slopes is None:
        return np.full(len(contrasts), np.inf)
    variance = fit.variances(contrasts)
    slopes = ((contrasts @ solution.covariance_slopes) * contrasts).sum(axis=2)
    from_theta = np.einsum("tr,tu,ur->r", slopes, solution.optimum.inverse_hessian, slopes)
    # The profiled residual variance is orthogonal to θ, and adds a term of its own.
    residual_df = fit.nobs if fit.ml else fit.nobs - len(solution.beta)
    return 1 / (from_theta / variance**2 + 1 / residual_df)


def f_df(fit: Estimates, contrasts: Floats) -> float:
    """The denominator's, for a joint test of the rows (Fai & Cornelius 1996)."""
    axes = np.linalg.eigh(contrasts @ fit.solution.covariance @ contrasts.T)[1]
    df = t_df(fit, axes.T @ contrasts)
    if len(df) == 1:
        return float(df[0])
    if (df <= 2).any():
        return 2.0
    expected = np.sum(df / (df - 2))
    return float(2 * expected / (expected - len(df)))


def two_sided(t: Floats, df: Floats) -> Floats:
    return 2 * special.stdtr(df, -np.abs(t))
