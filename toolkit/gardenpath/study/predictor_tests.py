"""Each predictor against a baseline, by likelihood ratio and on held-out items."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.errors import InputError
from gardenpath.reading.levels import group_numbers
from gardenpath.report.predictors import PredictorTests
from gardenpath.stats.formula import expand, parse_formula
from gardenpath.stats.heldout import held_out
from gardenpath.stats.likelihood_ratio import compare
from gardenpath.stats.model import MixedModel, MixedResults
from gardenpath.stats.preparation import design_of
from gardenpath.stats.warm import Near
from gardenpath.study.dataset import ON_REQUEST, Dataset, named_in, theory_columns
from gardenpath.study.formulas import Formulas, companion, tamed
from gardenpath.study.sample import Response, Sample, sample_for
from gardenpath.study.spec import Analysis

FEWEST_ITEMS = 4  # to hold any out


def compare_predictors(
    dataset: Dataset, analysis: Analysis, response: Response, seed: int
) -> PredictorTests:
    absent = ON_REQUEST.difference(dataset.rows)
    wanted = [tamed(term) for term in analysis.predictors if absent.isdisjoint(named_in(term))]
    theories = {t: [*map(tamed, theory_columns(t).values())] for t in analysis.theories}
    sample = _sample(dataset, analysis, response, [*wanted, *sum(theories.values(), [])])
    formulas = Formulas(analysis, response.text, sample.rows)
    tester = _Tester(formulas, response)
    results = PredictorTests(
        response.label, sample.account, sample.unit, analysis.spillover, tester.baseline
    )
    blocks = {}
    for name in wanted:
        if not (terms := formulas.terms(name)):
            results.untested[name] = "constant"
        elif outcome := tester.test(name, terms):
            results.fits[name], row, added = outcome
            results.tests.append(row)
            results.estimates.append(added)
            blocks[name] = terms
        else:
            results.untested[name] = "aliased"
    items = sample.rows["item"].nunique()
    results.folds = min(analysis.folds, items)
    if results.folds > 1 and items >= FEWEST_ITEMS and response.family == "gaussian":
        rivals = {name: formulas.terms(*terms) for name, terms in theories.items()}
        kinds = {"predictors": blocks, "theories": rivals}
        results.held_out = tester.held_out(kinds, results.folds, seed)
    return results


def _variables(terms: list[str]) -> list[str]:
    return [variable for text in terms for term in expand(text) for variable in term]


def _sample(dataset: Dataset, analysis: Analysis, response: Response, terms: list[str]) -> Sample:
    """One set of rows for every predictor, less those in which one of its own is missing."""
    lagged = Formulas(analysis, response.text, dataset.rows).spelled_out
    named = _variables(lagged(*terms, *(analysis.baseline or ())))
    sample = sample_for(dataset, response.text, named, analysis.where)
    if sample.unit not in ("word", "region"):
        raise InputError(
            f"'{response.text}' has one value for each {sample.unit}, and predictors are tested "
            "word by word. Give it a formula of its own under [[models]]."
        )
    early = sample.rows["position"] <= analysis.spillover
    sample = sample.without("too early in the sentence for spillover", early)
    if len(sample.rows):
        baseline = Formulas(analysis, response.text, sample.rows).formula()
        sample = sample.complete(parse_formula(baseline).variables)
    if sample.rows.empty:
        raise InputError(
            f"no row is left to analyse {response.text}. Check [cleaning], and spillover under "
            "[analysis]."
        )
    return sample


@dataclass(frozen=True)
class _Tester:
    formulas: Formulas
    response: Response

    def fit(
        self, rows: pd.DataFrame, *added: str, near: MixedResults | None = None
    ) -> MixedResults:
        """Starting from the variances of a model that is `near` saves most of the time."""
        design = design_of(rows, self.formulas.formula(*added), self.response.family)
        if near is None or self.response.family != "gaussian":
            return MixedModel(design, True).fit()
        return MixedModel(design, True).fit(Near.of(near.estimates).start(design))

    @cached_property
    def baseline(self) -> MixedResults:
        return self.fit(self.formulas.rows)

    def beside(self, name: str) -> list[str]:
        return self.formulas.terms(other) if (other := companion(name)) else []

    def test(
        self, name: str, terms: list[str]
    ) -> tuple[MixedResults, dict[str, Any], pd.DataFrame] | None:
        """The larger model, the test, and the added coefficients. None if it adds none."""
        beside, rows = self.beside(name), self.formulas.rows
        new = [term for term in terms if term not in (*self.formulas.baseline, *beside)]
        known = np.column_stack(
            [self.baseline.design.fixed.values, *map(self.formulas.values, beside)]
        )
        slopes, columns = self.formulas.slopes(new, known, self.response.label)
        rows, shared = rows.assign(**columns), [*beside, *slopes]
        smaller = self.fit(rows, *shared, near=self.baseline) if shared else self.baseline
        larger = self.fit(rows, *shared, *new, near=smaller) if new else smaller
        added = ~larger.params.index.isin(smaller.params.index)
        if larger.n_parameters <= smaller.n_parameters:
            return None
        test = compare(smaller, larger).iloc[1]
        first = larger.design.fixed.values[:, added][:, 0]
        summed = larger.t_test(added * first.std())
        used = rows[larger.design.used]
        response = used["rt"] if "rt" in named_in(self.formulas.response) else larger.model.endog
        means = pd.DataFrame({"x": first, "y": response}).groupby(group_numbers(used, "word_token"))
        row = {
            "predictor": name,
            "estimate": summed.effect.item(),
            **dict(zip(("lower", "upper"), summed.conf_int()[0], strict=True)),
            **test[["chisq", "df", "p"]],
            "r": means.mean().corr().iloc[0, 1],
            "n": larger.nobs,
        }
        return larger, row, larger.fixed[added].assign(predictor=name)

    def held_out(
        self, kinds: dict[str, dict[str, list[str]]], folds: int, seed: int
    ) -> dict[str, pd.DataFrame]:
        """A table for each kind of model, with each distinct formula fitted once. They have no
        readers' slopes, which would take up a real effect in the baseline too."""
        formula, rows = self.formulas.formula, self.formulas.rows
        pairs: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
        by_baseline: dict[str, dict[str, str]] = defaultdict(dict)
        for kind, models in kinds.items():
            for name, terms in models.items():
                beside = self.beside(name)
                pairs[kind][name] = baseline, larger = formula(*beside), formula(*beside, *terms)
                by_baseline[baseline][larger] = larger
        readers = [name for name in self.formulas.groups if name == "subject"]
        gains = {
            (baseline, row["model"]): row
            for baseline, models in by_baseline.items()
            for row in held_out(
                rows, baseline, models, folds=folds, seed=seed, also=readers
            ).to_dict("records")
        }
        return {
            kind: pd.DataFrame([gains[pair] | {"model": name} for name, pair in named.items()])
            for kind, named in pairs.items()
        }
