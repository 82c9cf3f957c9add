"""The models that a study file spells out."""

import re
from functools import partial

from gardenpath.errors import InputError
from gardenpath.report import figures
from gardenpath.report.content import Plot, Printout, Section, Table
from gardenpath.report.tables import p_text
from gardenpath.stats.fitting import fit
from gardenpath.stats.formula import parse_formula
from gardenpath.stats.model import MixedResults
from gardenpath.study.accounting import file_name
from gardenpath.study.dataset import Dataset, select
from gardenpath.study.predictor_tests import ALPHA, MIXED_MODELS
from gardenpath.study.spec import Model, Study

MOST_FINDINGS = 4


def model_section(study: Study, dataset: Dataset, model: Model) -> Section:
    try:
        rows = select(dataset.kept, model.where)
        if parse_formula(model.formula).response == "correct":
            # A trial has one answer, however many words it has.
            rows = rows.drop_duplicates(
                [c for c in ("subject", "trial", "item", "condition") if c in rows]
            )
        result = fit(rows, model.formula, model.ml, model.family, model.contrasts, model.simplify)
    except InputError as error:
        raise InputError(f"{study.path}, model '{model.name}': {error}") from None
    name, intervals = f"model-{file_name(model.name)}", result.conf_int().to_numpy()
    fixed = result.fixed.assign(lower=intervals[:, 0], upper=intervals[:, 1])
    effects = fixed[fixed["term"] != "(Intercept)"]
    section = Section(
        f"Model: {model.name}", [Printout(result.summary())], fits={f"model {model.name}": result}
    )
    section.parts += [
        Table(name, f"Fixed effects of {result.formula}.", fixed),
        Table(f"{name}-random", "Variance components.", result.random),
    ]
    if len(effects):
        section.parts += [
            Table(f"{name}-anova", "Type III tests.", result.anova()),
            Plot(name, "Fixed effects with 95% intervals.", partial(figures.coefficients, effects)),
        ]
    if model.pairwise:
        section.parts += [
            Table(
                f"{name}-means", "Estimated marginal means.", result.marginal_means(model.pairwise)
            ),
            Table(
                f"{name}-pairs",
                "Pairwise contrasts, with Tukey's adjustment.",
                result.pairwise(model.pairwise),
            ),
        ]
    if model.bootstrap:
        table = result.bootstrap(model.bootstrap, seed=study.spec.seed, jobs=study.jobs)
        section.parts.append(
            Table(
                f"{name}-bootstrap",
                f"95% intervals from {model.bootstrap} parametric-bootstrap samples.",
                table,
            )
        )
    section.findings = [
        _finding(model.name, row, result) for row in effects.head(MOST_FINDINGS).to_dict("records")
    ]
    section.findings += [f"Model '{model.name}'. {problem}" for problem in result.problems]
    method = (
        "Laplace approximation"
        if not result.gaussian
        else "maximum likelihood"
        if model.ml
        else "REML"
    )
    coding = "".join(
        f", with {c if isinstance(c, str) else 'custom'} contrasts for {f}"
        for f, c in model.contrasts.items()
    )
    section.methods = [
        MIXED_MODELS,
        f"The model '{model.name}' was {result.formula}, fitted by {method} to {result.nobs:,} "
        f"rows{coding}.",
        *result.simplification,
    ]
    return section


def _spoken(name: str, result: MixedResults) -> str:
    """R's conditionreduced:length, as "condition [reduced] × length"."""
    term = result.design.fixed.terms[result.design.fixed.names.index(name)]
    levels = re.fullmatch(":".join(f"{re.escape(variable)}(.*?)" for variable in term), name)
    pairs = zip(term, levels.groups() if levels else [""] * len(term), strict=True)
    return " × ".join(f"{variable} [{level}]" if level else variable for variable, level in pairs)


def _finding(name: str, row: dict, result: MixedResults) -> str:
    statistic = f"t({row['df']:.1f}) = {row['t']:.2f}" if result.gaussian else f"z = {row['z']:.2f}"
    change = (
        ("raises" if row["estimate"] > 0 else "lowers")
        if row["p"] < ALPHA
        else "does not reliably change"
    )
    return (
        f"In the model '{name}', {_spoken(row['term'], result)} {change} "
        f"{result.design.formula.response} "
        f"(b = {row['estimate']:.3g}, SE = {row['se']:.2g}, {statistic}, {p_text(row['p'])})."
    )
