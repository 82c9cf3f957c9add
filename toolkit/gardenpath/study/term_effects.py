"""A fit's main effects, interactions and partial effects, in the units of the data."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.reading.cleaning import Measure
from gardenpath.report.effects import Contrast, Scale, TermEffect
from gardenpath.report.predictors import PredictorTests
from gardenpath.stats.formula import Term
from gardenpath.stats.model import MixedResults
from gardenpath.stats.multiplicity import critical
from gardenpath.stats.ordinal import Ordinal
from gardenpath.stats.partial_effects import covariate_means, partial_effect
from gardenpath.stats.scales import measured, response_inverse
from gardenpath.stats.variables import columns_of, find_column, is_comparison

MOST_PAIRED, MOST_CELLS = 4, 48
TIMES = ("rt", "rt_raw", "residual_rt")


def scale_of(fit: MixedResults, measures: Mapping[str, Measure]) -> Scale:
    durations = [name for name, measure in measures.items() if measure.bounds]
    design = fit.design
    response, columns = design.formula.response, columns_of(design.formula.response)
    if design.family.name == "binomial":
        return Scale(columns[0], "probability")
    if design.formula.offsets:  # the effects are then on a rate
        return Scale(response, "model")
    if isinstance(design.family, Ordinal) or len(columns) > 1 or not response_inverse(response):
        return Scale(response, "model")
    column = find_column(design.data, columns[0])
    return Scale(column, "ms" if column in (*TIMES, *durations) else "data")


def _levels(fit: MixedResults, variable: str) -> tuple[str, ...]:
    """Empty unless it is a factor with a level for each value of one column."""
    levels, columns = fit.design.description.variables[variable].levels, columns_of(variable)
    if not levels or len(columns) > 1 or is_comparison(variable):
        return ()
    values = fit.design.data[find_column(fit.design.data, columns[0])][fit.design.used]
    return levels if values.nunique() == len(levels) else ()


def factorial_terms(fit: MixedResults) -> list[Term]:
    """Those of factors alone that have all their lower terms, and so are no nested effects."""
    terms = {frozenset(term) for term in fit.design.formula.fixed}
    return [
        term
        for term in fit.design.formula.fixed
        if term
        and all(_levels(fit, name) for name in term)
        and all(frozenset(p) in terms for n in range(len(term)) for p in combinations(term, n))
        and np.prod([len(_levels(fit, name)) for name in term]) <= MOST_CELLS
    ]


def cell_means(fit: MixedResults, scale: Scale) -> pd.DataFrame | None:
    """Of the largest factorial term with up to three factors."""
    terms = [term for term in factorial_terms(fit) if len(term) <= 3]
    if not terms:
        return None
    means = fit.marginal_means(max(terms, key=len), type=scale.kind)
    return means if means["estimate"].notna().any() else None


def term_effects(
    fit: MixedResults, scale: Scale, anova: pd.DataFrame, planned: Collection[str] = ()
) -> list[TermEffect]:
    """`planned` factors have contrasts of the user's own, which pairs do not replace."""
    effects = []
    for term in factorial_terms(fit):
        means = fit.marginal_means(term, type=scale.kind)
        sizes = [len(_levels(fit, name)) for name in term]
        # A factor that is nested in the data brings its parent into the grid.
        if means["estimate"].isna().any() or list(means).index("estimate") != len(term):
            continue
        outer = (other for other in fit.design.formula.fixed if set(term) < set(other))
        others = list(dict.fromkeys(v for other in outer for v in other if v not in term))
        over = fit.design.description.factors(others)
        if max(sizes) == 2:
            test, contrasts = None, list(_differences(fit, scale, term, means))
        else:
            (test,) = anova[anova["term"] == ":".join(term)].to_dict("records")
            paired = len(term) == 1 and sizes[0] <= MOST_PAIRED and term[0] not in planned
            contrasts = list(_pairs(fit, scale, term[0], means)) if paired else []
        held = [name for name in others if name not in over]
        effects.append(TermEffect(term, list(over), held, test, contrasts))
    return effects


def _estimated(fit: MixedResults, scale: Scale, term: Term, weights: np.ndarray) -> dict[str, Any]:
    """The test is on the model's scale. The interval has its df, so that the two agree."""
    link, own = (
        fit.contrast(term, {"effect": weights.tolist()}, type=kind).iloc[0]
        for kind in ("link", scale.kind)
    )
    margin = own["se"] * critical(0.95, link["df"])
    bounds = {"lower": own["estimate"] - margin, "upper": own["estimate"] + margin}
    return {"estimate": own["estimate"], **bounds, **link[["df", "t", "p"]]}


def _differences(
    fit: MixedResults, scale: Scale, term: Term, means: pd.DataFrame
) -> Iterator[Contrast]:
    """The term's one contrast, and for two factors the first one's effect at each level of the
    second. Each is turned so that it is positive, or for simple effects their sum is."""
    cells, values = means.iloc[:, : len(term)], means["estimate"].to_numpy()
    pairs = [tuple(cells[column].unique()) for column in cells]
    signs = [np.where(cells[column] == cells[column].iloc[0], 1.0, -1.0) for column in cells]
    if signs[0] @ values < 0:
        pairs[0], signs[0] = pairs[0][::-1], -signs[0]
    if reduce(np.multiply, signs) @ values < 0:
        pairs[-1], signs[-1] = pairs[-1][::-1], -signs[-1]
    whole = _estimated(fit, scale, term, reduce(np.multiply, signs))
    yield Contrast(dict(zip(term, pairs, strict=True)), {}, **whole)
    for level in pairs[1] if len(term) == 2 else ():
        simple = _estimated(fit, scale, term, signs[0] * (cells.iloc[:, 1] == level).to_numpy())
        yield Contrast({term[0]: pairs[0]}, {term[1]: level}, **simple)


def _pairs(fit: MixedResults, scale: Scale, name: str, means: pd.DataFrame) -> Iterator[Contrast]:
    link, own = (fit.pairwise(name, type=kind) for kind in ("link", scale.kind))
    for at, levels in enumerate(combinations(means.iloc[:, 0], 2)):
        test, size = link.iloc[at], own.iloc[at]
        margin = size["se"] * (test["upper"] - test["estimate"]) / test["se"]
        sign = 1 if size["estimate"] >= 0 else -1
        estimate = sign * size["estimate"]
        interval = estimate - margin, estimate + margin
        yield Contrast(
            {name: levels[::sign]}, {}, estimate, *interval, test["df"], sign * test["t"], test["p"]
        )


def slopes(fit: MixedResults, scale: Scale) -> dict[Term, tuple[str, float, float, float]]:
    """In ms a unit, for each covariate that is a plain column and in no other term."""
    terms, found = fit.design.formula.fixed, {}
    used = [column for term in terms for name in term for column in columns_of(name)]
    for term in terms if scale.unit == "ms" else ():
        plain = len(term) == 1 and used.count(term[0]) == 1 and columns_of(term[0])[0] == term[0]
        if plain and term[0] in (at := covariate_means(fit.design)):
            row = fit.trends(term[0], type="response", at=at).iloc[0]
            found[term] = (term[0], row["estimate"], row["lower"], row["upper"])
    return found


def with_sizes(results: PredictorTests, measures: Mapping[str, Measure]) -> PredictorTests:
    """Adds each predictor's partial effect, and its effect per SD in the units of the data."""
    scale = scale_of(results.baseline, measures)
    sizes, partial = {}, {}
    for test in results.tests if scale.unit != "model" else ():
        name = test["predictor"]
        fit = results.fits[name]
        centre = (fit.design.fixed.values @ fit.estimates.solution.beta).mean()
        half = np.array([test["estimate"], test["lower"], test["upper"]]) / 2
        above, below = (measured(fit.estimates, centre + s * half).values for s in (1, -1))
        size, *bounds = above - below
        sizes[name] = (size, min(bounds), max(bounds))
        columns = columns_of(name) if (name,) in fit.design.formula.fixed else ()
        if len(columns) == 1 and columns[0] in covariate_means(fit.design):
            partial[name] = partial_effect(fit, columns[0], scale.kind)
    return replace(results, scale=scale, sizes=sizes, partial=partial)
