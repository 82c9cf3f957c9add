"""The section on the data: every row accounted for, the design checked, the measures drawn."""

from functools import partial

import pandas as pd

from gardenpath import __version__
from gardenpath.predictors.options import make_options
from gardenpath.reading.answers import choice_column, error_rates
from gardenpath.reading.cleaning import Measure, set_aside
from gardenpath.reading.design import counted
from gardenpath.reading.profile import profile
from gardenpath.report import figures
from gardenpath.report.content import Plot, Section, Table, file_name
from gardenpath.stats.variables import find_column
from gardenpath.study.dataset import Dataset
from gardenpath.study.sample import analysed_measures
from gardenpath.study.spec import Study
from gardenpath.support.sources import default_weights
from gardenpath.syntax.parser import load_parser

MOST_WORDS_DRAWN = 40
OVER_REGION = {
    "sum": "the sum over its words",
    "first": "that of its first fixated word",
    "min": "1 if it was 1 for all its words",
    "max": "1 if it was 1 for any of its words",
}


def data_section(study: Study, dataset: Dataset) -> Section:
    measures = [dataset.measures[name] for name in analysed_measures(study, dataset)]
    several = [measure.name for measure in measures] != ["rt"]
    accounts = {measure.name: _account(dataset, measure) for measure in measures}
    account = pd.concat(accounts, names=["measure"]).reset_index(0, drop=not several)
    caption = "Every row read, by the first rule that it fails."
    section = Section("Data", [Table("accounting", caption, account.reset_index(drop=True))])
    for measure in measures:
        summary = _summary(dataset.words, measure)
        section.findings.append(summary)
        section.methods += [summary, *_rules(dataset, measure, accounts[measure.name])]
    section.parts += dataset.warnings or ["The design checks found nothing to report."]
    section.findings += dataset.warnings
    section.methods.append(_predictors(study))
    section.parts += _profiles(study, dataset, measures)
    _add_error_rates(section, dataset)
    return section


def _account(dataset: Dataset, measure: Measure) -> pd.DataFrame:
    tables = [("rows", "read", dataset.words)]
    if dataset.rows is not dataset.words:
        tables.append(("regions", "formed", dataset.rows))
    steps = []
    for unit, first, rows in tables:
        reasons = rows[measure.excluded].value_counts(sort=False)
        counts = {f"excluded: {reason}": count for reason, count in reasons.items() if reason}
        counts = {first: len(rows), **counts, "kept": int(reasons.get("", 0))}
        steps += [(unit, step, count, 100 * count / len(rows)) for step, count in counts.items()]
    return pd.DataFrame(steps, columns=["unit", "step", "count", "percent"])


def _summary(words: pd.DataFrame, measure: Measure) -> str:
    kept = words[words[measure.excluded] == ""]
    readers = f" from {counted(kept['subject'].nunique(), 'reader')}" if "subject" in kept else ""
    what = "reading times," if measure.name == "rt" else "rows,"
    purpose = "" if measure.name == "rt" else f" for {measure.name}"
    return (
        f"Of {len(words):,} {what} {len(kept):,} were kept{purpose}{readers}, on "
        f"{counted(kept['item'].nunique(), 'item')}."
    )


def _rules(dataset: Dataset, measure: Measure, account: pd.DataFrame) -> list[str]:
    name, words, sentences = measure.name, dataset.words, []
    values = "Times" if name == "rt" else f"Values of {name}"
    if bounds := measure.bounds:
        sentences.append(f"{values} outside {bounds[0]:g}–{bounds[1]:g} ms were excluded.")
    steps = account[~account["step"].isin(["read", "formed", "kept"])]
    if reasons := [
        f"{step.removeprefix('excluded: ')} ({counted(count, unit.removesuffix('s'))})"
        for unit, step, count in steps[["unit", "step", "count"]].to_numpy()
    ]:
        whose = "" if name == "rt" else f" for {name}"
        sentences.append(f"The exclusions{whose} were: {'; '.join(reasons)}.")
    if bounds and measure.limits.sd and measure.limits.sd_action == "winsorise":
        moved = (words[name] != words[f"{name}_raw"]) & (words[measure.excluded] == "")
        sentences.append(
            f"{values} were winsorised at {measure.limits.sd:g} SD within "
            f"{' and '.join(measure.limits.sd_within)}, which moved {moved.sum():,}."
        )
    if dataset.rows is not words:
        sentences.append(f"A region's {name} was {OVER_REGION[measure.kind.over_region]}.")
    return sentences


def _predictors(study: Study) -> str:
    options = make_options(**study.options())
    chosen = default_weights(load_parser(options.grammar)) | dict(options.weights)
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


def _profiles(study: Study, dataset: Dataset, measures: list[Measure]) -> list[Table | Plot]:
    """Reading times are drawn for a word, and eye-tracking in the unit of the analysis."""
    timed = [measure.name for measure in measures] == ["rt"]
    rows, facet = dataset.words if timed else dataset.rows, study.spec.analysis.facet
    if "condition" not in rows:
        return []
    in_use = rows[set_aside(rows, dataset.rules) == ""]
    varied = in_use[in_use.groupby("item")["condition"].transform("nunique") > 1]
    facets = varied[find_column(varied, facet)] if facet else pd.Series("", varied.index)
    parts: list[Table | Plot] = []
    means = {}
    for level, some in varied.groupby(facets):
        tables = {
            measure: profile(some, measure=measure.name)
            for measure in measures
            if (some[measure.excluded] == "").any()
        }
        if not tables or max(t["region"].nunique() for t in tables.values()) > MOST_WORDS_DRAWN:
            continue
        if timed:
            means[level] = tables[measures[0]]
            draw = partial(figures.reading_times, means[level])
            caption = (
                "Mean reading time with within-subject 95% intervals, and beneath it the model's "
                "prediction."
            )
        else:
            means[level] = pd.concat(
                {m.name: table.rename(columns={m.name: "mean"}) for m, table in tables.items()},
                names=["measure"],
            ).reset_index(0)
            labels = {m.name: f"{m.kind.label} ({'ms' if m.bounds else 'share'})" for m in tables}
            draw = partial(figures.measures, means[level], labels=labels)
            caption = "Each measure's mean with within-subject 95% intervals."
        name = file_name(f"reading times {level}")
        parts.append(Plot(name, f"{level}. {caption}" if facet else caption, draw))
    if means:
        table = pd.concat(means, names=[facet or "facet"]).reset_index(0, drop=not facet)
        what = "Mean reading time" if timed else "Each measure's mean"
        caption = f"{what} by region and condition. Times are in ms."
        parts.append(
            Table(
                "means",
                caption,
                table.drop(columns=["unit"] if timed else ["unit", "predicted_ms"]),
            )
        )
    return parts


def _add_error_rates(section: Section, dataset: Dataset) -> None:
    """Over the trials in use, wrong answers and all."""
    words = dataset.words
    if not {"rt", "position"} <= set(words.columns) or not (choice := choice_column(words)):
        return
    rules = dataset.rules.model_copy(update={"correct_only": False})
    rates = error_rates(words[set_aside(words, rules, words=False) == ""], choice)
    if rates.empty:
        return
    errors, shown = rates["errors"].sum(), rates["shown"].sum()
    section.findings.append(
        f"In the maze, {errors:,} of {shown:,} choices were wrong ({errors / shown:.1%}), by the "
        f"column '{choice}'."
    )
    caption = "Wrong choices in the maze, among the words that were shown."
    section.parts += [
        Plot("error-rates", caption, partial(figures.error_rates, rates)),
        Table("error-rates", caption, rates),
    ]
