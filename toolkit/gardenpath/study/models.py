"""The models that a study file spells out."""

from gardenpath.errors import InputError
from gardenpath.report.content import Section
from gardenpath.report.models import ModelResults, model_sections
from gardenpath.stats.fitting import fit
from gardenpath.stats.formula import parse_formula, split
from gardenpath.study.dataset import Dataset
from gardenpath.study.privacy import refuse_sentences
from gardenpath.study.sample import Response, Sample, columns_named, responses, sample_for
from gardenpath.study.spec import Model, Study


def sections_for(study: Study, dataset: Dataset, model: Model) -> list[Section]:
    """A formula with nothing before its ~ is fitted to each of the study's measures."""
    try:
        if split(model.formula, "~")[0].strip():
            named = Response("", "", model.family or "gaussian")
            return model_sections(
                [_fitted(study, model, named, _sample(study, dataset, model, ""))]
            )
        fitted, notes = [], []
        for response in responses(study, dataset):
            sample = _sample(study, dataset, model, response.text)
            values = sample.rows[columns_named(sample.rows, [response.text])[0]]
            if response.label and values.nunique() < 2:
                notes.append(
                    f"{response.label} does not vary in the rows of the model '{model.name}'."
                )
            else:
                fitted.append(_fitted(study, model, response, sample))
    except InputError as error:
        raise InputError(f"{study.path}, model '{model.name}': {error}") from None
    sections = model_sections(fitted) or [Section(f"Model: {model.name}", list(notes))]
    sections[0].findings += notes
    return sections


def _sample(study: Study, dataset: Dataset, model: Model, response: str) -> Sample:
    formula = parse_formula(response + model.formula)
    terms = [*formula.fixed, *(term for random in formula.random for term in random.terms)]
    predictors = [variable for term in terms for variable in term]
    refuse_sentences(study, dataset, predictors)
    sample = sample_for(dataset, formula.response, formula.variables[1:], model.where)
    return sample.complete(formula.variables)


def _fitted(study: Study, model: Model, response: Response, sample: Sample) -> ModelResults:
    if sample.rows.empty:
        reasons = "; ".join(f"{why} ({count:,})" for why, count in sample.left_out.items() if count)
        raise InputError(f"every row is left out: {reasons}. Check 'where' and [cleaning].")
    # One family cannot suit measures that are durations and others that are 0 or 1.
    family = response.family if response.label else model.family or response.family
    formula = response.text + model.formula
    result = fit(sample.rows, formula, model.ml, family, model.contrasts, model.simplify)
    return ModelResults(
        model.name,
        response.label,
        result,
        sample.account,
        sample.unit,
        {name: c if isinstance(c, str) else "custom" for name, c in model.contrasts.items()},
        result.anova() if any(result.design.fixed.terms) else None,
        result.marginal_means(model.pairwise) if model.pairwise else None,
        result.pairwise(model.pairwise) if model.pairwise else None,
        result.bootstrap(model.bootstrap, seed=study.spec.seed, jobs=study.jobs)
        if model.bootstrap
        else None,
        model.bootstrap,
        result.reference(model.pairwise) if model.pairwise else "",
    )
