"""P-values and intervals for a family of contrasts, by emmeans's rules."""

import numpy as np
from scipy import stats

from gardenpath.errors import InputError, choose
from gardenpath.stats.kernels import Floats
from gardenpath.stats.satterthwaite import two_sided

ADJUSTMENTS = {"holm": "holm", "bonferroni": "bonferroni", "fdr": "fdr_bh", "tukey": "", "none": ""}


def critical(level: float, df: Floats, tests: int = 1) -> Floats:
    if not 0 < level < 1:
        raise InputError(f"The level of an interval is between 0 and 1, and {level} is not.")
    return stats.t.isf((1 - level) / 2 / tests, df)


def adjusted(t: Floats, df: Floats, means: int, adjust: str, level: float) -> tuple[Floats, Floats]:
    """Each p, and the |t| at the end of each interval. Stepwise methods have no intervals of their
    own, and take Bonferroni's."""
    choose(adjust, ADJUSTMENTS, "adjustment")
    p, ends, known = two_sided(t, df), critical(level, df), np.isfinite(t)
    if adjust == "none" or len(t) == 1 or not known.any():
        return p, ends
    if adjust == "tukey":
        p[known] = stats.studentized_range.sf(np.abs(t[known]) * np.sqrt(2), means, df[known])
        ends[known] = _range_quantile(level, means, df[known]) / np.sqrt(2)
        return p, ends
    from statsmodels.stats.multitest import multipletests

    p[known] = multipletests(p[known], method=ADJUSTMENTS[adjust])[1]
    return p, critical(level, df, int(known.sum()))


def _range_quantile(level: float, means: int, df: Floats) -> Floats:
    """scipy's takes a fifth of a second for each df. statsmodels interpolates in a table."""
    from statsmodels.stats.libqsturng import qsturng

    tabled = 0.9 <= level <= 0.999 and means <= 200 and df.min() >= 2
    distinct, place = np.unique(df.round(2), return_inverse=True)
    quantile = qsturng if tabled else stats.studentized_range.ppf
    return np.array([quantile(level, means, value) for value in distinct], float)[place]
