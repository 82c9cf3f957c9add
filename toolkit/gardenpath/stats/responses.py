"""Choose a family, and read the response as that family needs it."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gardenpath.errors import InputError, choose, some
from gardenpath.stats.factors import Factor, Value, as_factor
from gardenpath.stats.families import Binomial, Family, Gamma, InverseGaussian, Normal, Poisson
from gardenpath.stats.kernels import Floats
from gardenpath.stats.ordinal import Ordinal
from gardenpath.stats.variables import columns_of, find_column, lists_levels
from gardenpath.tables import numbers, origin

FAMILIES: dict[str, type[Family]] = {
    kind.name: kind for kind in (Normal, Binomial, Gamma, InverseGaussian, Poisson, Ordinal)
}
MOST_RATINGS = 101
ROUNDED = 0.05  # of a success: how far a printed proportion may be from a whole count


def family_of(name: str = "gaussian", link: str | None = None) -> Family:
    """R's spellings, Gamma and inverse.gaussian, count too."""
    kind = FAMILIES[choose(re.sub(r"[._ ]", "-", str(name).lower()), FAMILIES, "family")]
    links = {known.name: known for known in kind.links}
    if link is not None and link not in links:
        raise InputError(f"The {kind.name} family has no link '{link}'. Use {' or '.join(links)}.")
    return kind(links[link] if link else kind.links[0])


GAUSSIAN = family_of()


@dataclass(frozen=True)
class Response:
    family: Family
    values: Floats
    weights: Floats | None = None
    trials: Floats | None = None
    success: str | None = None


def refuse_rows(
    data: pd.DataFrame, bad: NDArray[np.bool_], name: str, values: Floats, cause: str
) -> None:
    if bad.any():
        count = f" ({bad.sum():,} rows in all)" if bad.sum() > 1 else ""
        place = origin(data, data.index[bad.argmax()])
        held = ", ".join(f"{value:g}" for value in np.atleast_1d(values[bad.argmax()]))
        raise InputError(f"{place}: {name} is {held}{count}, {cause}")


def read_response(
    name: str, value: Value, weights: Floats | None, data: pd.DataFrame, family: Family
) -> Response:
    """`data` has the rows used."""
    if isinstance(family, Ordinal):
        rating = _rating(name, value, data)
        found = Response(replace(family, levels=rating.levels), rating.codes.astype(float), weights)
    elif isinstance(family, Binomial):
        found = _successes(name, value, weights, data, family)
    else:
        found = Response(family, _numbers(name, value, data), weights)
    values = found.values
    if np.ptp(values) == 0:
        raise InputError(f"The response '{name}' has to be one column, and to vary.")
    if isinstance(family, Gamma | InverseGaussian):
        cause = f"but the {family.name} family needs values above 0. Exclude such rows."
        refuse_rows(data, values <= 0, name, values, cause)
    if isinstance(family, Poisson):
        cause = "but the poisson family needs counts: 0, 1, 2 and so on. For a rate, fit the count "
        refuse_rows(data, _not_counts(values), name, values, f"{cause}with offset(log(exposure)).")
    return found


def _not_counts(values: Floats, slack: float = 1e-8) -> NDArray[np.bool_]:
    return (values < 0) | (np.abs(values - values.round()) > slack)


def _column(name: str, value: Floats) -> Floats:
    if value.size != len(value):
        raise InputError(
            f"The response '{name}' has to be one column, and to vary. Only the binomial family "
            "takes two, as cbind(successes, failures)."
        )
    return value.ravel()


def _numbers(name: str, value: Value, data: pd.DataFrame) -> Floats:
    if not isinstance(value, Factor):
        return _column(name, value)
    if not value.logical:
        numbers(data, find_column(data, columns_of(name)[0]))
        raise InputError(
            f"The response '{name}' is text or a categorical. It has to be a column of numbers."
        )
    return value.codes.astype(float)


def _successes(
    name: str, value: Value, weights: Floats | None, data: pd.DataFrame, family: Family
) -> Response:
    """As in R, the second of two levels is the success, and whole weights count trials."""
    success = "1"
    if isinstance(value, Factor):
        if len(value.levels) > 2:
            raise InputError(
                f"A binomial response has two levels, and '{name}' has {len(value.levels)}. "
                f'Name the success, as in I({name} == "{value.levels[-1]}").'
            )
        success, value = value.levels[-1], value.codes.astype(float)
    if value.shape[1:] == (2,):
        cause = "but successes and failures are counts: 0, 1, 2 and so on. Mend the row."
        refuse_rows(data, _not_counts(value).max(axis=1), name, value, cause)
        trials = value.sum(axis=1).round()
        return Response(family, value[:, 0].round() / trials, weights, trials, "its first column")
    shares = _column(name, value)
    if shares.min() < 0 or shares.max() > 1:
        raise InputError(
            f"A binomial response is 0 or 1, and '{name}' has other values. Name the success, as "
            f"in I({name} == {shares.max():g}), or give counts as cbind(successes, failures)."
        )
    if weights is None or _not_counts(weights).any():
        cause = "but a binomial response is 0 or 1. For a proportion, give its trials as weights."
        refuse_rows(data, _not_counts(shares), name, shares, cause)
        return Response(family, shares, weights, None, success)
    cause = "which is no whole number of successes out of the row's weight. Give trials as weights."
    refuse_rows(data, _not_counts(shares * weights, ROUNDED), name, shares, cause)
    return Response(family, (shares * weights).round() / weights, None, weights.round(), success)


def _rating(name: str, value: Value, data: pd.DataFrame) -> Factor:
    """Numbers order themselves. Words need an order from the user, since R's is the alphabet's."""
    rating = value if isinstance(value, Factor) else as_factor(_column(name, value))
    column = find_column(data, columns_of(name)[0])
    points = pd.to_numeric(np.array(rating.levels, object), errors="coerce").astype(float)
    if not lists_levels(name) and not getattr(data[column].dtype, "ordered", False):
        if not np.isnan(points).any():
            rating = rating.among(tuple(rating.levels[at] for at in np.argsort(points)))
        elif not (rating.logical or pd.api.types.is_numeric_dtype(data[column])):
            if (
                np.isnan(points).sum() == 1 < np.isfinite(points).sum()
            ):  # a stray word among numbers
                numbers(data, column)
            raise InputError(
                f"{origin(data)}: the rating '{name}' has no order: its levels are "
                f"{some(rating.levels, 9)}. List them from lowest to highest, as in "
                f'ordered({column}, levels = c("low", "mid", "high")), or use numbers.'
            )
    if len(rating.levels) > MOST_RATINGS:
        raise InputError(
            f"The rating '{name}' has {len(rating.levels):,} levels, and the limit is "
            f"{MOST_RATINGS}. Fit so fine a scale with the gaussian family."
        )
    return rating
