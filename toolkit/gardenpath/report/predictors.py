"""The section on the tests of predictors."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import pandas as pd

from gardenpath.report import figures
from gardenpath.report.content import Plot, Printout, Section, Table, file_name
from gardenpath.report.effects import ALPHA, Scale
from gardenpath.report.findings import MIXED_MODELS, left_out, outcome
from gardenpath.report.labels import Labels
from gardenpath.report.models import wording_for
from gardenpath.report.tables import p_text
from gardenpath.stats.model import MixedResults

PER_SD = (
    "Each predictor's effect per standard deviation, summed over its spillover, with 95% intervals."
)
UNTESTED = {"constant": "does not vary in these data", "aliased": "is determined by the baseline"}


@dataclass
class PredictorTests:
    """The results for one measure."""

    measure: str  # empty where a study has only the one
    account: pd.DataFrame
    unit: str
    spillover: int
    baseline: MixedResults
    fits: dict[str, MixedResults] = field(default_factory=dict)
    tests: list[dict[str, Any]] = field(default_factory=list)
    estimates: list[pd.DataFrame] = field(default_factory=list)
    untested: dict[str, Literal["constant", "aliased"]] = field(default_factory=dict)
    folds: int = 0
    held_out: dict[str, pd.DataFrame] = field(default_factory=dict)
    scale: Scale = Scale("", "model")
    sizes: dict[str, tuple[float, float, float]] = field(default_factory=dict)  # per SD, on `scale`
    partial: dict[str, pd.DataFrame] = field(default_factory=dict)

    def file(self, name: str) -> str:
        return file_name(f"{name} {self.measure}")

    def titled(self, text: str) -> str:
        return f"{self.measure}: {text}" if self.measure else text


def predictor_sections(measures: list[PredictorTests], labels: Labels) -> list[Section]:
    """Several measures share one figure of the effects, with a panel for each."""
    sections = [_section(results, labels) for results in measures]
    panels = {
        f"Change in {labels.variable(_scale(results.baseline))} per SD": labels.cells(
            pd.DataFrame(results.tests)
        )
        for results in measures
        if results.tests
    }
    if panels:
        draw = partial(figures.coefficient_panels, panels)
        sections[0].parts.insert(2, Plot("coefficients", PER_SD, draw))
    return sections


def _scale(fit: MixedResults) -> str:
    response = fit.design.formula.response
    return response if fit.gaussian else f"log odds of {response}"


def _section(results: PredictorTests, labels: Labels) -> Section:
    baseline = results.baseline
    section = Section(f"Predictors: {results.measure}" if results.measure else "Predictors")
    section.parts.append(
        Table(results.file("analysed"), "The rows in these models.", results.account)
    )
    section.fits = {results.titled(k): v for k, v in {"baseline": baseline, **results.fits}.items()}
    findings = left_out(results.account, results.unit, "the tests of predictors")
    findings += [
        f"{labels.variable(name)} {UNTESTED[why]}, so it is not tested."
        for name, why in results.untested.items()
    ]
    findings += [_finding(test, results, labels) for test in results.tests]
    section.methods = [MIXED_MODELS, _method(results)]
    if results.tests:
        caption = f"{PER_SD} r is its plain correlation with the mean of each {results.unit}."
        section.parts += [
            Table(results.file("likelihood-ratios"), caption, pd.DataFrame(results.tests)),
            Table(
                results.file("coefficients"),
                "The added terms, in their own units.",
                pd.concat(results.estimates),
            ),
        ]
    if results.partial:
        curves = [
            table.rename(columns={table.columns[0]: labels(table.columns[0])})
            for table in results.partial.values()
        ]
        caption = (
            f"Each predictor's partial effect on its own {results.unit}, with 95% intervals. The "
            "other covariates are at their means."
        )
        panels = partial(figures.partial_effects, curves, results.scale.axis(labels))
        section.parts.append(Plot(results.file("partial-effects"), caption, panels))
    for kind, table in results.held_out.items():
        name = results.file(f"held-out-{kind}")
        caption = f"Held-out log-likelihood gain of the {kind} over the baseline"
        draw = partial(figures.comparison, labels.cells(table))
        section.parts += [
            Table(name, f"{caption}, in nats a row.", table),
            Plot(name, f"{caption}, with standard errors by item.", draw),
        ]
        findings.append(_held_out_finding(kind, labels.cells(table)))
        section.methods.append(
            f"Held-out likelihood used {results.folds} folds by item. A gain had a one-sided "
            "paired permutation test over items and over readers, and the larger p is given."
        )
    section.findings = [results.titled(finding) for finding in findings]
    section.parts.append(Printout(baseline.summary()))
    if baseline.gaussian:
        diagnostics = partial(figures.residuals, baseline)
        section.parts.append(
            Plot(results.file("residuals"), "Residuals of the baseline model.", diagnostics)
        )
    return section


def _method(results: PredictorTests) -> str:
    baseline, count = results.baseline, results.spillover
    previous = f"{count} {results.unit}s" if count > 1 else results.unit
    lags = f", with its values on the previous {previous}," if count else ""
    random = baseline.design.formula.random
    slopes = any(fit.design.formula.random != random for fit in results.fits.values())
    both = ", with uncorrelated slopes by reader in both models for its part beyond the baseline"
    return (
        f"The baseline model was {baseline.formula}. Each predictor{lags} was added to it in turn "
        f"and tested by likelihood ratio{both if slopes else ''}."
    )


def _finding(test: dict[str, Any], results: PredictorTests, labels: Labels) -> str:
    name, model = labels.variable(test["predictor"]), results.fits[test["predictor"]]
    statistic = f"χ²({test['df']:.0f}) = {test['chisq']:.1f}, {p_text(test['p'])}"
    remarks = "" if model.converged else " The fit did not converge."
    if missing := results.baseline.nobs - model.nobs:
        remarks += f" It has no value in {missing:,} of the rows, which are left out."
    if not test["p"] < ALPHA:
        return f"{name} does not reliably improve on the baseline ({statistic}).{remarks}"
    direction = "shows no clear net change"
    if test["lower"] > 0 or test["upper"] < 0:
        direction = "rises with it" if test["estimate"] > 0 else "falls with it"
    wording, what = wording_for(model, results.scale, labels), outcome(model, labels)
    if size := results.sizes.get(test["predictor"]):
        per = "SD, with its spillover" if results.spillover else "SD"
        what, remarks = wording.outcome, wording.slope(per, *size) + remarks
    return f"{name} improves on the baseline ({statistic}), and {what} {direction}.{remarks}"


def _held_out_finding(kind: str, table: pd.DataFrame) -> str:
    if not (table["gain"] > 0).any():
        return f"On held-out items, none of the {kind} does better than the baseline."
    best = table.loc[table["gain"].idxmax()]
    gain = f"{1000 * best['gain']:.2f} nats per 1,000 rows, {p_text(best['p'])}"
    among = f", the most among the {kind}" if len(table) > 1 else ""
    verb = "gains" if best["p"] < ALPHA else "does not reliably gain"
    return f"On held-out items, {best['model']} {verb} over the baseline ({gain}{among})."
