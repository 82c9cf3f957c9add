"""Whether the chains have mixed, by the rules of Vehtari et al. (2021), and the priors fit."""

import numpy as np
import pandas as pd
from scipy import stats

from gardenpath.errors import some
from gardenpath.stats.bayes.distributions import COEFFICIENTS
from gardenpath.stats.bayes.priors import Model
from gardenpath.stats.bayes.sampling import libraries
from gardenpath.stats.kernels import Floats

HIGHEST_RHAT = 1.01
FEWEST_EFFECTIVE = 400
SURPRISING = 1e-4  # the prior chance of lying so far out


def mixing(draws: Floats, chains: int) -> pd.DataFrame:
    """For each column: the bulk and tail effective sizes, and the rank-normalised split R-hat."""
    arviz = libraries()[1]
    rows = [
        (arviz.ess(own), arviz.ess(own, method="tail"), arviz.rhat(own))
        for own in (column.reshape(chains, -1) for column in draws.T)
    ]
    return pd.DataFrame(rows, columns=["ess", "ess_tail", "rhat"], dtype=float)


def problems(table: pd.DataFrame, divergences: int) -> list[str]:
    """`table` is `mixing`'s, by parameter. A figure that cannot be computed counts as bad."""
    causes = []
    if len(apart := table["rhat"][~(table["rhat"] <= HIGHEST_RHAT)]):
        causes.append(
            f"R-hat is above {HIGHEST_RHAT} (up to {apart.max():.3f}) for {some(apart.index, 3)}"
        )
    sizes = table[["ess", "ess_tail"]].min(axis=1, skipna=False)
    if len(few := sizes[~(sizes >= FEWEST_EFFECTIVE)]):
        causes.append(
            f"there are under {FEWEST_EFFECTIVE} effective draws (down to {few.min():.0f}) "
            f"of {some(few.index, 3)}"
        )
    found = []
    if causes:
        found.append(
            f"The chains have not mixed, so do not rely on this fit: {'; '.join(causes)}. "
            "Ask for more draws, or give narrower priors."
        )
    if divergences:
        found.append(
            f"The chains have not mixed everywhere: {divergences:,} of the draws diverged, even "
            "with small steps, so the fit may be biased. Give narrower priors or a simpler model."
        )
    return found


def conflicts(model: Model, beta: Floats, means: pd.Series) -> list[str]:
    """Parameters far out in their priors' tails, as when a prior on log times meets raw ones."""
    spreads = filter(None, [*(sd for own in model.sds for sd in own), model.sigma])
    estimates = [
        *zip(model.fixed, np.linalg.solve(model.centring, beta), strict=True),
        *((own, means[own.name]) for own in spreads if own.prior.name in COEFFICIENTS),
    ]
    far = []
    for own, estimate in estimates:
        df, location, scale = own.prior.student
        if 2 * stats.t.sf(abs(estimate - location) / scale, df) < SURPRISING:
            far.append(own.name)
    if not far:
        return []
    return [
        f"The data are at odds with the priors on {some(far)}, which hold the estimates back. "
        f"Check that the priors are in the units of {model.design.formula.response}"
        f"{'' if model.sigma else ', as log-odds'}."
    ]
