"""The section on the data: every row accounted for, the design checked, the times drawn."""

import re
from functools import partial

import pandas as pd

from gardenpath import __version__
from gardenpath.predictors.options import make_options
from gardenpath.reading.profile import profile
from gardenpath.report import figures
from gardenpath.report.content import Plot, Section, Table
from gardenpath.stats.variables import find_column
from gardenpath.study.dataset import Dataset
from gardenpath.study.spec import Study

MOST_WORDS_DRAWN = 40


def file_name(text: object) -> str:
    return re.sub(r"[^\w]+", "-", str(text).lower()).strip("-")[:60]


def _account(rows: pd.DataFrame, unit: str, first: str) -> list[tuple[str, str, int]]:
    reasons = rows["excluded"].value_counts(sort=False)
    excluded = [(unit, f"excluded: {reason}", count) for reason, count in reasons.items() if reason]
    return [(unit, first, len(rows)), *excluded, (unit, "kept", int(reasons.get("", 0)))]


def data_section(study: Study, dataset: Dataset) -> Section:
    words, rules = dataset.words, study.spec.cleaning
    steps = _account(words, "rows", "read")
    if dataset.rows is not words:
        steps += _account(dataset.rows, "regions", "formed")
    account = pd.DataFrame(steps, columns=["unit", "step", "count"])
    account["percent"] = (
        100 * account["count"] / account.groupby("unit")["count"].transform("first")
    )
    kept = words[words["excluded"] == ""]
    readers = f" from {kept['subject'].nunique():,} readers" if "subject" in kept else ""
    summary = (
        f"Of {len(words):,} reading times, {len(kept):,} were kept{readers}, on "
        f"{kept['item'].nunique():,} items."
    )
    section = Section(
        "Data",
        [Table("accounting", "Every row read, by the first rule that it fails.", account)],
        [summary],
    )
    section.parts += dataset.warnings or ["The design checks found nothing to report."]
    section.findings += dataset.warnings
    if "rt_raw" in words:
        section.parts.append(
            f"{(kept['rt'] != kept['rt_raw']).sum():,} times were winsorised at {rules.sd:g} SD."
        )
    reasons = [
        f"{step.removeprefix('excluded: ')} ({count:,})"
        for _, step, count in steps
        if step.startswith("excluded")
    ]
    options = make_options(**study.options())
    weights = (
        ", ".join(f"{name} {weight:g}" for name, weight in options.weights.items()) or "1 each"
    )
    section.methods = [
        summary,
        f"Times outside {rules.min_rt:g}–{rules.max_rt:g} ms were excluded.",
        *[f"The exclusions were: {'; '.join(reasons)}."] * bool(reasons),
        *[f"Times were winsorised at {rules.sd} SD within {' and '.join(rules.sd_within)}."]
        * ("rt_raw" in words),
        f"Predictors came from gardenpath {__version__}, which implements the Bayesian model of "
        "Narayanan and Jurafsky "
        "(2004) with a semantic module after Padó, Keller and Crocker (2006). Surprisal (Hale, "
        "2001) was computed "
        f"exactly (Stolcke, 1995) under {'our own' if options.grammar else 'its bundled'} "
        "grammar, and thematic fit came "
        f"from {'our norms and ' * (options.norms is not None)}its plausibility model (source "
        f"weights: {weights}; "
        f"w_flip = {options.w_flip:g}; beam ratio {options.beam:g}; criterion falling by "
        f"{options.criterion:g} a cycle). "
        "Word frequencies were Zipf values from wordfreq (Speer, 2022).",
    ]
    section.parts += _profiles(kept, study.spec.analysis.facet)
    return section


def _profiles(kept: pd.DataFrame, facet: str | None) -> list[Table | Plot]:
    if "condition" not in kept:
        return []
    varied = kept[kept.groupby("item")["condition"].transform("nunique") > 1]
    groups = varied.groupby(
        varied[find_column(varied, facet)] if facet else pd.Series("", varied.index)
    )
    tables = {name: profile(rows) for name, rows in groups}
    tables = {
        name: table
        for name, table in tables.items()
        if table["region"].nunique() <= MOST_WORDS_DRAWN
    }
    caption = (
        "Mean reading time with within-subject 95% intervals, and beneath it the model's "
        "prediction."
    )
    parts: list[Table | Plot] = [
        Plot(
            file_name(f"reading times {name}"),
            f"{name}. " * bool(facet) + caption,
            partial(figures.reading_times, table),
        )
        for name, table in tables.items()
    ]
    if tables:
        means = (
            pd.concat(tables, names=[facet or "facet"])
            .reset_index(0, drop=not facet)
            .drop(columns="unit")
        )
        parts.append(Table("means", "Mean reading time by region and condition, in ms.", means))
    return parts
