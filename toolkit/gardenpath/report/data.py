"""The section on the data: what was kept, the design's flaws, and the measures by region."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from gardenpath import __version__
from gardenpath.errors import counted
from gardenpath.predictors.options import Options
from gardenpath.reading.cleaning import Measure
from gardenpath.reading.rescaling import Rescaling
from gardenpath.report import figures
from gardenpath.report.content import Plot, Section, Table, file_name
from gardenpath.report.labels import Labels
from gardenpath.report.rescaling import rescaling_sentences, rescaling_table

OVER_REGION = {
    "sum": "the sum over its words",
    "first": "that of its first fixated word",
    "min": "1 if it was 1 for all its words",
    "max": "1 if it was 1 for any of its words",
}


@dataclass(frozen=True)
class MeasureAccount:
    measure: Measure
    steps: pd.DataFrame
    read: int
    kept: int
    readers: int | None
    items: int
    winsorised: int | None


@dataclass(frozen=True)
class DataResults:
    accounts: list[MeasureAccount]
    by_word: bool  # as the times were read, and not by phrase
    by_region: bool
    warnings: list[str]
    options: Options
    weights: dict[str, float]
    facet: str | None
    profiles: dict[Any, pd.DataFrame]
    maze_column: str
    maze_errors: pd.DataFrame
    rescalings: list[Rescaling]

    @property
    def timed(self) -> bool:
        return [account.measure.name for account in self.accounts] == ["rt"]


def data_section(results: DataResults, labels: Labels) -> Section:
    steps = {account.measure.name: account.steps for account in results.accounts}
    table = pd.concat(steps, names=["measure"]).reset_index(0, drop=results.timed)
    caption = "Every row read, by the first rule that it fails."
    section = Section("Data", [Table("accounting", caption, table.reset_index(drop=True))])
    for account in results.accounts:
        summary = _summary(account, labels)
        section.findings.append(summary)
        section.methods += [summary, *_rules(account, results.by_region, labels)]
    section.parts += results.warnings or ["The design checks found nothing to report."]
    section.findings += results.warnings
    section.methods.append(_predictors(results.options, results.weights))
    if results.rescalings or results.profiles and results.timed:
        told = rescaling_sentences(results.rescalings, labels)
        section.parts.append(" ".join(told))
        section.methods += told if results.rescalings else []
    if results.rescalings:
        section.parts.append(rescaling_table(results.rescalings))
    section.parts += _profiles(results, labels)
    if len(results.maze_errors):
        _add_error_rates(section, results, labels)
    return section


def _summary(account: MeasureAccount, labels: Labels) -> str:
    name = account.measure.name
    readers = "" if account.readers is None else f" from {counted(account.readers, 'reader')}"
    what, purpose = ("reading time", "") if name == "rt" else ("row", f" for {labels(name)}")
    return (
        f"Of {counted(account.read, what)}, {account.kept:,} "
        f"{'was' if account.kept == 1 else 'were'} kept{purpose}{readers}, on "
        f"{counted(account.items, 'item')}."
    )


def _rules(account: MeasureAccount, by_region: bool, labels: Labels) -> list[str]:
    measure, sentences = account.measure, []
    name, timed = labels.measure(measure.name), measure.name == "rt"
    values = "Times" if timed else f"Values of {name}"
    if bounds := measure.bounds:
        sentences.append(f"{values} outside {bounds[0]:g}–{bounds[1]:g} ms were excluded.")
    steps = account.steps[~account.steps["step"].isin(["read", "formed", "kept"])]
    if reasons := [
        f"{step.removeprefix('excluded: ')} ({counted(count, unit.removesuffix('s'))})"
        for unit, step, count in steps[["unit", "step", "count"]].to_numpy()
    ]:
        whose = "" if timed else f" for {name}"
        sentences.append(f"The exclusions{whose} were: {'; '.join(reasons)}.")
    if account.winsorised is not None:
        sentences.append(
            f"{values} were winsorised at {measure.limits.sd:g} SD within "
            f"{' and '.join(measure.limits.sd_within)}, which moved {account.winsorised:,}."
        )
    if by_region:
        sentences.append(f"A region's {name} was {OVER_REGION[measure.kind.over_region]}.")
    return sentences


def _predictors(options: Options, chosen: dict[str, float]) -> str:
    weights = ", ".join(f"{name} {weight:g}" for name, weight in chosen.items())
    norms = "" if options.norms is None else "our norms and "
    return (
        f"Predictors came from gardenpath {__version__}, which implements the Bayesian model of "
        "Narayanan and Jurafsky (2004) with a semantic module after Padó, Keller and Crocker "
        "(2006). Surprisal (Hale, 2001) was computed exactly (Stolcke, 1995) under "
        f"{'our own' if options.grammar else 'its bundled'} grammar, and thematic fit came from "
        f"{norms}its plausibility model (source weights: {weights or '1 each'}; "
        f"w_flip = {options.w_flip:g}; beam ratio {options.beam:g}; criterion falling by "
        f"{options.criterion:g} a cycle). "
        "Word frequencies were Zipf values from wordfreq (Speer, 2022)."
    )


def _profiles(results: DataResults, labels: Labels) -> list[Table | Plot]:
    facet, parts = results.facet, list[Table | Plot]()
    what = "Each measure's mean"
    if results.timed:
        what = "Mean reading time" + (" of a word" if results.by_word else "")
    prediction = f"the model's {'rescaled ' if results.rescalings else ''}prediction"
    for level, means in results.profiles.items():
        draw: partial[Any]
        if results.timed:
            draw = partial(figures.reading_times, labels.cells(means))
            caption = (
                f"{what} with within-subject 95% intervals, and beneath it {prediction}, with a "
                "millisecond as tall in both."
            )
        else:
            axes = {
                labels(
                    m.name
                ): f"{labels.given.get(m.name, m.kind.label)} ({'ms' if m.bounds else 'share'})"
                for m in (account.measure for account in results.accounts)
            }
            draw = partial(figures.measures, labels.cells(means), labels=axes)
            beside = f", and beside each duration {prediction}" if results.rescalings else ""
            caption = f"{what} with within-subject 95% intervals{beside}."
        name = file_name(f"reading times {level}")
        parts.append(Plot(name, f"{labels(level)}. {caption}" if facet else caption, draw))
    if results.profiles:
        table = pd.concat(results.profiles, names=[facet or "facet"]).reset_index(0, drop=not facet)
        drawn = results.timed or results.rescalings
        table = table.drop(columns=["unit"] if drawn else ["unit", "predicted_ms"])
        parts.append(Table("means", f"{what} by region and condition. Times are in ms.", table))
    return parts


def _add_error_rates(section: Section, results: DataResults, labels: Labels) -> None:
    rates = results.maze_errors
    errors, shown = rates["errors"].sum(), rates["shown"].sum()
    section.findings.append(
        f"In the maze, {errors:,} of {shown:,} choices were wrong ({errors / shown:.1%}), by the "
        f"column '{results.maze_column}'."
    )
    caption = "Wrong choices in the maze, among the words that were shown."
    section.parts += [
        Plot("error-rates", caption, partial(figures.error_rates, labels.cells(rates))),
        Table("error-rates", caption, rates),
    ]
