"""Type III tests of the fixed terms, whatever contrasts the fit used."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import stats

from gardenpath.stats import satterthwaite
from gardenpath.stats.design import Coder, independent_columns

if TYPE_CHECKING:
    from gardenpath.stats.model import MixedResults


def type_three(fit: "MixedResults") -> pd.DataFrame:
    """F tests with Satterthwaite's df, or Wald χ² tests for a binomial model."""
    design = fit.design
    centred = Coder(dict.fromkeys(design.values, "half"))
    columns = centred.columns(design.formula.fixed, design.values, fit.nobs)
    columns = columns.take(independent_columns(columns.values))
    recoding = np.linalg.lstsq(columns.values, design.fixed.values)[0].astype(float)
    rows = []
    for term in filter(None, dict.fromkeys(columns.terms)):
        contrasts = recoding[[owner == term for owner in columns.terms]]
        effect, q = contrasts @ fit.solution.beta, len(contrasts)
        wald = effect @ np.linalg.solve(contrasts @ fit.solution.covariance @ contrasts.T, effect)
        row = {"term": ":".join(term), "num_df": q}
        if fit.gaussian:
            df = satterthwaite.f_df(fit, contrasts)
            row |= {"den_df": df, "sum_sq": wald * fit.scale, "F": wald / q}
            rows.append(row | {"p": stats.f.sf(wald / q, q, df)})
        else:
            rows.append(row | {"chisq": wald, "p": stats.chi2.sf(wald, q)})
    return pd.DataFrame(rows)
