"""What the fit loses without each term that no other term contains, as R's `drop1`."""

import numpy as np
import pandas as pd
from scipy import special
from scipy.linalg import null_space

from gardenpath.errors import InputError, choose
from gardenpath.stats.anova import joint_test
from gardenpath.stats.formula import Term
from gardenpath.stats.solver import Estimates, solve


def drop_one(fit: Estimates, test: str | None = None) -> pd.DataFrame:
    """By Satterthwaite's F if Gaussian, as in lmerTest, and otherwise by likelihood ratio."""
    test = choose((test or ("f" if fit.gaussian else "chisq")).lower(), ("f", "chisq"), "test")
    if test == "f" and not fit.gaussian:
        raise InputError("Only a Gaussian model has F tests. Ask for the test 'chisq'.")
    fixed = fit.design.formula.fixed
    terms = [term for term in fixed if term and not any(set(term) < set(t) for t in fixed)]
    if test == "chisq" and not fit.ml:
        fit = solve(fit.design, ml=True)
    rows = [{"term": ":".join(t), **(_f if test == "f" else _ratio)(fit, t)} for t in terms]
    return pd.DataFrame(rows, columns=None if rows else ["term", "p"])


def _f(fit: Estimates, term: Term) -> dict[str, float]:
    design = fit.design
    others = design.aliasing.widened(np.eye(len(fit.solution.beta)))[
        :, ~design.every_column.of(term)
    ]
    return joint_test(fit, null_space(others.T, rcond=1e-10).T)


def _ratio(fit: Estimates, term: Term) -> dict[str, float]:
    smaller = solve(fit.design.without(term), ml=True)
    df, chisq = fit.n_parameters - smaller.n_parameters, max(2 * (fit.llf - smaller.llf), 0)
    p = special.chdtrc(df, chisq) if df else np.nan
    return {"num_df": df, "aic": smaller.aic, "chisq": chisq, "p": p}
