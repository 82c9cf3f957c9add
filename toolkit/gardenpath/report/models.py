"""The sections on a study's own models."""

from dataclasses import dataclass
from functools import partial

import pandas as pd

from gardenpath.report import figures
from gardenpath.report.content import Plot, Printout, Section, Table, file_name
from gardenpath.report.findings import MIXED_MODELS, Fit, coefficient_findings, effects, left_out
from gardenpath.report.posterior import SAMPLER, PosteriorResults, add_posterior
from gardenpath.stats.bayes.posterior import Posterior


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

    @property
    def title(self) -> str:
        return f"{self.name}, {self.measure}" if self.measure else self.name

    @property
    def fixed(self) -> pd.DataFrame:
        lower, upper = self.fit.conf_int().to_numpy().T
        return self.fit.fixed.assign(lower=lower, upper=upper)


def model_sections(measures: list[ModelResults]) -> list[Section]:
    """Several measures share one figure of the effects, with a panel for each."""
    sections = [_section(results) for results in measures]
    panels = {
        results.fit.design.formula.response if results.measure else "Estimate": table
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


def _section(results: ModelResults) -> Section:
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
    section = Section(f"Model: {title}", [Printout(fit.summary())], fits={f"model {title}": fit})
    section.parts += [
        Table(name + ending, caption, frame)
        for ending, (caption, frame) in tables.items()
        if frame is not None
    ]
    section.findings = [
        *(f"In the model '{title}', {text}" for text in coefficient_findings(fit, results.anova)),
        *left_out(results.account, results.unit, f"the model '{title}'"),
    ]
    unmixed = fit.problems if isinstance(fit, Posterior) else []
    for note in fit.notes:
        (section.alarms if note in unmixed else section.findings).append(f"Model '{title}'. {note}")
    section.methods = _methods(results)
    if results.posterior:
        add_posterior(section, name, title, results.posterior)
    return section


def _methods(results: ModelResults) -> list[str]:
    fit, design = results.fit, results.fit.design
    if isinstance(fit, Posterior):
        general, method, steps = SAMPLER, "sampling", []
    else:
        method = "maximum likelihood" if fit.model.ml else "REML"
        method = method if fit.gaussian else "Laplace approximation"
        general, steps = MIXED_MODELS, fit.simplification
    details = [f", with {c} contrasts for {factor}" for factor, c in results.contrasts.items()]
    if not fit.gaussian:
        details.append(
            f", in the {design.family.name} family with the {design.family.link.name} link"
        )
    if design.formula.weights:
        details.append(f", weighted by {design.formula.weights.strip('`')}")
    return [
        general,
        f"The model '{results.title}' was {fit.formula}, fitted by {method} to {fit.nobs:,} rows, "
        f"one for each {results.unit}{''.join(details)}.",
        *steps,
    ]
