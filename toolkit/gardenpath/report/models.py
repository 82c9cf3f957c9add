"""The sections on a study's own models."""

from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from gardenpath.report import figures
from gardenpath.report.content import Plot, Printout, Section, Table, file_name
from gardenpath.report.effects import Scale, TermEffect, Wording
from gardenpath.report.findings import (
    MIXED_MODELS,
    Fit,
    coefficient_findings,
    effects,
    left_out,
    outcome,
    term_names,
)
from gardenpath.report.labels import Labels, reworded
from gardenpath.report.posterior import SAMPLER, PosteriorResults, add_posterior
from gardenpath.stats.bayes.posterior import Posterior
from gardenpath.stats.formula import Term

MARGINAL = (
    "Effects are differences of estimated marginal means, turned back into the units of the data, "
    "with intervals by the delta method. Their tests are on the scale of the model."
)


@dataclass(frozen=True)
class ModelResults:
    """One model of one measure."""

    name: str
    measure: str  # empty unless the formula stands for several
    fit: Fit
    account: pd.DataFrame
    unit: str
    contrasts: dict[str, str]
    anova: pd.DataFrame | None = None
    means: pd.DataFrame | None = None
    pairs: pd.DataFrame | None = None
    bootstrap: pd.DataFrame | None = None
    samples: int = 0
    reference: str = ""  # what the means average over
    means_in_units: pd.DataFrame | None = None
    pairs_in_units: pd.DataFrame | None = None
    posterior: PosteriorResults | None = None
    scale: Scale = Scale("", "model")
    term_effects: list[TermEffect] = field(default_factory=list)
    slopes: dict[Term, tuple[str, float, float, float]] = field(default_factory=dict)
    cell_means: pd.DataFrame | None = None

    @property
    def title(self) -> str:
        return f"{self.name}, {self.measure}" if self.measure else self.name

    @property
    def fixed(self) -> pd.DataFrame:
        lower, upper = self.fit.conf_int().to_numpy().T
        return self.fit.fixed.assign(lower=lower, upper=upper)


def model_sections(
    title: str, measures: list[ModelResults], constant: list[str], labels: Labels
) -> list[Section]:
    """Several measures share one figure of the effects, with a panel for each."""
    notes = [
        f"{labels(name)} does not vary in the rows of the model '{title}'." for name in constant
    ]
    sections = [_section(results, labels) for results in measures]
    sections = sections or [Section(f"Model: {title}", list(notes))]
    sections[0].findings += notes
    panels = {
        f"Change in {labels.variable(results.fit.design.formula.response)}"
        if results.fit.gaussian
        else f"Estimate for {labels.variable(results.fit.design.formula.response)}": labels.cells(
            table.drop(columns="variables"), term_names(results.fit, labels)
        )
        for results in measures
        if len(table := effects(results.fit))
    }
    if panels:
        name, draw = (
            f"model-{file_name(measures[0].name)}",
            partial(figures.coefficient_panels, panels),
        )
        sections[0].parts.append(Plot(name, "Fixed effects with 95% intervals.", draw))
    return sections


def _section(results: ModelResults, labels: Labels) -> Section:
    fit, title = results.fit, results.title
    name = "-".join(filter(None, ["model", file_name(results.name), file_name(results.measure)]))
    adjusted = "" if results.posterior else ", with Tukey's adjustment"
    tables = {
        "": (f"Fixed effects of {fit.formula}.", results.fixed),
        "-random": ("Variance components.", fit.random if len(fit.random) else None),
        "-anova": ("Type III tests.", results.anova),
        "-means": (f"Estimated marginal means. {results.reference}".strip(), results.means),
        "-pairs": (f"Pairwise contrasts{adjusted}.", results.pairs),
        "-means-response": ("Those means in the data's own units.", results.means_in_units),
        "-pairs-response": (f"Their differences{adjusted}.", results.pairs_in_units),
        "-bootstrap": (
            f"95% intervals from {results.samples} parametric-bootstrap samples.",
            results.bootstrap,
        ),
        "-rows": ("The rows in this model.", results.account),
    }
    section = Section(f"Model: {title}", fits={f"model {title}": fit})
    wording, names = wording_for(fit, results.scale, labels), term_names(fit, labels)
    slopes = term_names(fit, labels, placed=False)
    section.parts += _effect_parts(results, name, wording)
    section.parts += [
        Table(
            name + ending,
            f"Model '{title}'. {caption}",
            frame,
            slopes if ending == "-random" else names,
        )
        for ending, (caption, frame) in tables.items()
        if frame is not None
    ]
    section.parts.append(Printout(fit.summary()))
    told = [effect.term for effect in results.term_effects if effect.contrasts]
    sizes = {
        term: wording.slope(f"unit of {labels(column)}", *size)
        for term, (column, *size) in results.slopes.items()
    }
    # Where a term has its own test, its coefficients need not repeat it.
    tested = [":".join(effect.term) for effect in results.term_effects]
    anova = None if results.anova is None else results.anova[~results.anova["term"].isin(tested)]
    factorial = [*map(wording.finding, results.term_effects)]
    others = coefficient_findings(fit, anova, labels, told, sizes)
    section.findings = [
        *(f"In the model '{title}', {text}" for text in factorial[:1]),
        *(text[0].upper() + text[1:] for text in factorial[1:]),
        *(f"In the model '{title}', {text}" for text in others),
        *left_out(results.account, results.unit, f"the model '{title}'"),
    ]
    unmixed = fit.problems if isinstance(fit, Posterior) else []
    for note in _notes(fit):
        (section.alarms if note in unmixed else section.findings).append(
            f"Model '{title}'. {reworded(note, slopes)}"
        )
    section.methods = _methods(results, slopes)
    if results.posterior:
        add_posterior(section, name, title, results.posterior)
    return section


def _notes(fit: Fit) -> list[str]:
    """Several steps of simplification are told as one. The methods have each."""
    if isinstance(fit, Posterior) or len(fit.simplification) < 2:
        return fit.notes
    steps = fit.simplification
    told = f"{len(steps)} random slopes could not be estimated and were dropped: see the methods."
    return [told, *(note for note in fit.notes if note not in steps)]


def wording_for(fit: Fit, scale: Scale, labels: Labels) -> Wording:
    design, model_scale = fit.design, outcome(fit, labels)
    if scale.unit == "probability":
        odds = "log odds" if design.family.link.name == "logit" else design.family.link.name
        return Wording(scale, labels, model_scale, f"the {odds}")
    same = model_scale == labels(scale.column)
    return Wording(scale, labels, labels.measure(scale.column), "" if same else model_scale)


def _effect_parts(results: ModelResults, name: str, wording: Wording) -> list[Table | Plot]:
    parts: list[Table | Plot] = []
    axis = results.scale.axis(wording.labels)
    if results.cell_means is not None:
        caption = f"Model '{results.title}'. The mean in each cell, with 95% intervals."
        means = wording.labels.cells(results.cell_means)
        factors = list(means)[: list(means).index("estimate")]
        means = means.rename(columns={factor: wording.labels(factor) for factor in factors})
        parts += [
            Plot(f"{name}-cells", caption, partial(figures.cell_means, means, label=axis)),
            Table(f"{name}-cells", f"{caption} {axis}.", results.cell_means),
        ]
    if len(table := wording.table(results.term_effects)):
        tests = f" The tests are on {wording.tested_on}." if wording.tested_on else ""
        caption = f"Model '{results.title}'. Effects with 95% intervals. {axis}.{tests}"
        parts.append(Table(f"{name}-effects", caption, table))
    return parts


def _methods(results: ModelResults, names: dict[str, str]) -> list[str]:
    fit, design = results.fit, results.fit.design
    if isinstance(fit, Posterior):
        general, method, steps = SAMPLER, "sampling", []
    else:
        method = "maximum likelihood" if fit.model.ml else "REML"
        method = method if fit.gaussian else "Laplace approximation"
        general, steps = MIXED_MODELS, [reworded(step, names) for step in fit.simplification]
    codings = [f"{coding} contrasts for {factor}" for factor, coding in results.contrasts.items()]
    details = [f", with {' and '.join(codings)}"] if codings else []
    if not fit.gaussian:
        details.append(
            f", in the {design.family.name} family with the {design.family.link.name} link"
        )
    if results.term_effects:
        steps = [*steps, MARGINAL]
    if design.formula.weights:
        details.append(f", weighted by {design.formula.weights.strip('`')}")
    return [
        general,
        f"The model '{results.title}' was {fit.formula}, fitted by {method} to {fit.nobs:,} rows, "
        f"one for each {results.unit}{''.join(details)}.",
        *steps,
    ]
