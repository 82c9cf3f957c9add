"""Tables of draws: the coefficients, also in ms, and the spreads."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit

from gardenpath.errors import InputError
from gardenpath.stats.bayes.collapsed import Draw
from gardenpath.stats.bayes.priors import Model
from gardenpath.stats.bayes.spreads import patterns, roots_of
from gardenpath.stats.kernels import Floats
from gardenpath.stats.scales import response_inverse
from gardenpath.stats.variables import bare_column


def described(draws: Floats, level: float) -> dict[str, Floats]:
    """Each column's mean, SD and central interval."""
    if not 0 < level < 1:
        raise InputError(f"The level of an interval is {level}. Give one between 0 and 1, as 0.95.")
    lower, upper = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return {"estimate": draws.mean(0), "se": draws.std(0, ddof=1), "lower": lower, "upper": upper}


def natural_scale(model: Model) -> tuple[str, Callable[[Floats], Floats]] | None:
    """The unit, ms or probability, that the linear predictor hides, and the way back to it."""
    if not model.sigma:
        return "probability", expit
    response = model.design.formula.response
    inverse = None if bare_column(response) else response_inverse(response)
    return ("ms", inverse) if inverse else None


def _natural(model: Model, upper: Floats, lower: Floats | None, level: float) -> dict[str, Floats]:
    """Values, or differences, taken back draw by draw. The median withstands a long tail."""
    if not (scale := natural_scale(model)):
        return {}
    unit, back = scale
    with np.errstate(all="ignore"):
        draws = back(upper) - (0 if lower is None else back(lower))
        found, median = described(draws, level), np.median(draws, axis=0)
    return {unit: median, f"{unit}_lower": found["lower"], f"{unit}_upper": found["upper"]}


def coefficients(model: Model, beta: Floats, level: float) -> pd.DataFrame:
    """In ms, an effect is that of a step of 1 in its column, centred on the data's mean."""
    columns = model.design.fixed
    middle = (beta @ columns.values.mean(axis=0))[:, None] + model.design.offset.mean()
    steps = _natural(model, middle + beta / 2, middle - beta / 2, level)
    values = _natural(model, beta, None, level)
    natural = {name: np.where(columns.of(()), values[name], steps[name]) for name in steps}
    return pd.DataFrame({"term": columns.names, **described(beta, level), **natural})


def spreads(model: Model, draws: Draw) -> list[tuple[str, dict[str, str], Floats]]:
    """Each SD and correlation: its name in brms, its labels in lme4's table, and its draws."""
    found = []
    parts = zip(
        model.design.groups, model.sds, roots_of(draws.entries, patterns(model)), strict=True
    )
    for group, sds, root in sorted(parts, key=lambda part: -part[0].size):
        covariance, names = root @ root.swapaxes(1, 2), group.columns.names
        sd = np.sqrt(np.einsum("dii->di", covariance))
        for number, block in enumerate(group.slices):
            owner = {"group": f"{group.name}.{number}" if number else group.name}
            members = range(block.start, block.stop)
            found += [(sds[i].name, owner | {"term": names[i]}, sd[:, i]) for i in members]
            for i, j in combinations(members, 2):
                name = f"cor_{group.name}__{sds[i].coefficient}__{sds[j].coefficient}"
                labels = owner | {"term": names[i], "with": names[j]}
                found.append((name, labels, covariance[:, i, j] / (sd[:, i] * sd[:, j])))
    if model.sigma:
        found.append(("sigma", {"group": "Residual"}, draws.sigma))
    return found
