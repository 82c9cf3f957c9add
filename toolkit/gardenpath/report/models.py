"""The sections on a study's own models."""

from dataclasses import dataclass
from functools import partial

import pandas as pd

from gardenpath.report import figures
from gardenpath.report.content import Plot, Printout, Section, Table, file_name
from gardenpath.report.findings import MIXED_MODELS, coefficient_findings, left_out
from gardenpath.stats.model import MixedResults


@dataclass(frozen=True)
class ModelResults:
    """One model of one measure."""

    name: str
    measure: str  # empty unless the formula stands for several
    fit: MixedResults
    account: pd.DataFrame
    unit: str
    contrasts: dict[str, str]
    anova: pd.DataFrame | None = None
    means: pd.DataFrame | None = None
    pairs: pd.DataFrame | None = None
    bootstrap: pd.DataFrame | None = None
    samples: int = 0
    reference: str = ""  # what the means average over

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
        results.fit.design.formula.response if results.measure else "Estimate": effects
        for results in measures
        if len(effects := results.fixed.query("term != '(Intercept)'"))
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
    tables = {
        "": (f"Fixed effects of {fit.formula}.", results.fixed),
        "-random": ("Variance components.", fit.random),
        "-anova": ("Type III tests.", results.anova),
        "-means": (f"Estimated marginal means. {results.reference}".strip(), results.means),
        "-pairs": ("Pairwise contrasts, with Tukey's adjustment.", results.pairs),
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
        *(f"Model '{title}'. {note}" for note in fit.notes),
    ]
    method = "maximum likelihood" if fit.model.ml else "REML"
    coding = "".join(f", with {c} contrasts for {f}" for f, c in results.contrasts.items())
    section.methods = [
        MIXED_MODELS,
        f"The model '{title}' was {fit.formula}, fitted by "
        f"{method if fit.gaussian else 'Laplace approximation'} to {fit.nobs:,} rows, one for each "
        f"{results.unit}{coding}.",
        *fit.simplification,
    ]
    return section
