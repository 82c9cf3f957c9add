"""The models that a study file spells out."""

from dataclasses import replace
from typing import Any

from gardenpath.errors import InputError
from gardenpath.report.models import ModelResults
from gardenpath.report.posterior import PosteriorResults
from gardenpath.stats.bayes.posterior import Posterior
from gardenpath.stats.fitting import fit
from gardenpath.stats.formula import parse_formula, split
from gardenpath.stats.model import MixedResults
from gardenpath.stats.scales import response_inverse
from gardenpath.stats.variables import bare_column
from gardenpath.study.dataset import Dataset
from gardenpath.study.privacy import refuse_sentences
from gardenpath.study.sample import Response, Sample, columns_named, responses, sample_for
from gardenpath.study.spec import Model, Study
from gardenpath.study.term_effects import cell_means, scale_of, slopes, term_effects

FIT_OPTIONS = {
    *("ml", "link", "weights", "contrasts", "hypotheses", "split_factors", "simplify"),
    *("bayes", "priors", "draws", "chains"),
}


def fit_model(study: Study, dataset: Dataset, model: Model) -> tuple[list[ModelResults], list[str]]:
    """The fits, and the measures that do not vary. A formula with nothing before its ~ is fitted
    to each of the study's measures."""
    try:
        if split(model.formula, "~")[0].strip():
            named = Response("", "", model.family or "gaussian")
            return [_fitted(study, dataset, model, named, _sample(study, dataset, model, ""))], []
        fitted, constant, measures = [], [], responses(study, dataset)
        if model.priors and len({response.family for response in measures}) > 1:
            raise InputError(
                "one set of priors cannot suit both durations and measures that are 0 or 1. "
                "Write a model for each measure, with its response before the ~."
            )
        for response in measures:
            sample = _sample(study, dataset, model, response.text)
            values = sample.rows[columns_named(sample.rows, [response.text])[0]]
            if response.label and values.nunique() < 2:
                constant.append(response.label)
            else:
                fitted.append(_fitted(study, dataset, model, response, sample))
    except InputError as error:
        raise InputError(f"{study.path}, model '{model.name}': {error}") from None
    return fitted, constant


def _sample(study: Study, dataset: Dataset, model: Model, response: str) -> Sample:
    formula = parse_formula(response + model.formula)
    if weights := model.weights:
        formula = replace(formula, weights=f"`{weights}`" if weights in dataset.rows else weights)
    terms = [*formula.fixed, *(term for random in formula.random for term in random.terms)]
    predictors = [variable for term in terms for variable in term]
    refuse_sentences(study, dataset, predictors)
    sample = sample_for(dataset, formula.response, formula.variables[1:], model.where)
    return sample.complete(formula.variables)


def _fitted(
    study: Study, dataset: Dataset, model: Model, response: Response, sample: Sample
) -> ModelResults:
    if sample.rows.empty:
        reasons = "; ".join(f"{why} ({count:,})" for why, count in sample.left_out.items() if count)
        raise InputError(f"every row is left out: {reasons}. Check 'where' and [cleaning].")
    # One family cannot suit measures that are durations and others that are 0 or 1.
    family = response.family if response.label else model.family or response.family
    formula = response.text + model.formula
    options: dict[str, Any] = model.model_dump(include=FIT_OPTIONS)
    result = fit(sample.rows, formula, family=family, seed=study.spec.seed, **options)
    codings = {name: c if isinstance(c, str) else "custom" for name, c in model.contrasts.items()}
    codings |= dict.fromkeys(model.hypotheses, "hypothesis")
    found = ModelResults(model.name, response.label, result, sample.account, sample.unit, codings)
    if model.pairwise:
        found = replace(found, **_means(result, model.pairwise))
    if isinstance(result, Posterior):
        factors = result.bayes_factors(model.bayes_factors) if model.bayes_factors else None
        return replace(found, posterior=PosteriorResults(result, result.predictive(), factors))
    if model.bootstrap:
        intervals = result.bootstrap(model.bootstrap, seed=study.spec.seed, jobs=study.jobs)
        found = replace(found, bootstrap=intervals, samples=model.bootstrap)
    if not any(result.design.fixed.terms):
        return found
    anova, scale = result.anova(), scale_of(result, dataset.measures)
    if scale.unit == "model":
        return replace(found, anova=anova)
    return replace(
        found,
        anova=anova,
        scale=scale,
        term_effects=term_effects(result, scale, anova, codings),
        slopes=slopes(result, scale),
        cell_means=cell_means(result, scale),
    )


def _means(result: MixedResults | Posterior, factors: list[str]) -> dict[str, Any]:
    """On the model's scale, and also in the data's units if those differ and can be had."""
    found = {
        "means": result.marginal_means(factors),
        "pairs": result.pairwise(factors),
        "reference": result.reference(factors),
    }
    design, response = result.design, result.design.formula.response
    transformed = not bare_column(response) and response_inverse(response)
    linked = design.family.link.name != "identity"
    if transformed or linked and (bare_column(response) or design.success):
        found["means_in_units"] = result.marginal_means(factors, type="response")
        found["pairs_in_units"] = result.pairwise(factors, type="response")
    return found
