"""Predicted against observed effects, item by item."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from gardenpath.errors import InputError, some
from gardenpath.predictors.explain import explain
from gardenpath.predictors.linking import LAGS, NEEDS
from gardenpath.reading.effects import Effects as Matched
from gardenpath.reading.effects import match_effects
from gardenpath.reading.raw import read_times
from gardenpath.reading.sentences import as_stimuli
from gardenpath.report import figures
from gardenpath.report.content import Plot, Section, Table
from gardenpath.study.dataset import Dataset, predictors_for, select
from gardenpath.study.spec import Effects, Study
from gardenpath.tables import numbers, read_table
from gardenpath.training.linking import cross_validated_effects, fit_to_times, with_mean_times

OURS = "gardenpath"


def effects_section(study: Study, dataset: Dataset, spec: Effects) -> Section:
    section = Section("Effects by item")
    items = (
        _from_file(study, dataset, spec, section)
        if spec.observed
        else _from_times(dataset, spec, section)
    )
    groups = items[spec.group] if spec.group else pd.Series("all", items.index)
    # The trivial baseline knows each item's group, and nothing of the item.
    by_group = items["observed_ms"].groupby(groups)
    if spec.group and by_group.size().min() > 1:
        others = by_group.transform("sum") - items["observed_ms"]
        items[f"the_{spec.group}'s_other_items_ms"] = others / (by_group.transform("size") - 1)
    models = [name for name in items.columns if name.endswith("_ms") and name != "observed_ms"]
    rows = []
    for name in ["observed_ms", *models]:
        within = items.groupby(groups)[name].corr(items["observed_ms"])
        means = {
            f"{group} (ms)": mean for group, mean in items[name].groupby(groups).mean().items()
        }
        fit = {}
        if name in models:
            error = np.sqrt(((items[name] - items["observed_ms"]) ** 2).mean())
            r = items[name].corr(items["observed_ms"])
            fit = {"error (RMS)": error, "r": r, "mean r within": within.mean()}
        if name.endswith("other_items_ms"):
            del fit["mean r within"]  # −1, only because each item is left out of its own mean
        source = {"observed_ms": "readers", "predicted_ms": OURS}.get(
            name, name.removesuffix("_ms").replace("_", " ")
        )
        rows.append({"source": source, **means, **fit})
    summary = pd.DataFrame(rows).drop(columns=[] if spec.group else ["mean r within"])
    what = f"{spec.levels[0]} minus {spec.levels[1]}"
    section.parts[:0] = [
        Table(
            "effects",
            f"Mean effects ({what}), and their correlation with the readers' over {len(items)} "
            "items.",
            summary,
        ),
        Plot(
            "effects-by-item",
            f"Each item's effect ({what}).",
            partial(figures.item_effects, items, hue=spec.group),
        ),
        Table("effects-by-item", "Each item's effect, in ms.", items),
    ]
    sizes = (
        summary.set_index("source").filter(like="(ms)").map("{:.0f}".format).agg(", ".join, axis=1)
    )
    names = f" on {', '.join(map(str, sorted(groups.unique())))}" if spec.group else ""
    section.findings[:0] = [
        f"Readers lose {sizes['readers']} ms{names} ({what}).",
        *(
            f"{row['source']} predicts {sizes[row['source']]} ms, and r = {row['r']:.2f} over "
            "items."
            for row in rows[1:]
        ),
    ]
    return section


def _from_times(dataset: Dataset, spec: Effects, section: Section) -> pd.DataFrame:
    where = {spec.contrast: list(spec.levels), **({"region": [spec.region]} if spec.region else {})}
    rows = select(dataset.words[dataset.words["excluded"] == ""], where)
    keys = [*filter(None, [spec.group]), "item"]
    lost = rows.groupby(keys, dropna=False)["no_analysis"].transform("max") > 0
    if lost.any():
        items = some(rows.loc[lost, "item"].unique())
        section.parts.append(f"Left out, since the grammar has no analysis of them: items {items}.")
    rows = rows[~lost]
    by_word = (
        read_table(rows, keys)
        .groupby([spec.contrast, *keys, "position"])[["rt", "predicted_ms"]]
        .mean()
    )
    totals = by_word.groupby([spec.contrast, *keys]).sum().rename(index=str, level=0)
    effects = (totals.loc[spec.levels[0]] - totals.loc[spec.levels[1]]).dropna()
    return effects.rename(columns={"rt": "observed_ms"}).reset_index()


def _from_file(study: Study, dataset: Dataset, spec: Effects, section: Section) -> pd.DataFrame:
    words = predictors_for(study, dataset.stimuli)
    effects = match_effects(words, study.find(spec.observed or ""), spec.contrast, spec.levels)
    table = effects.table.rename(columns={"human_ms": "observed_ms"})
    table.insert(0, "predicted_ms", effects.difference(words["predicted_ms"].to_numpy()))
    if spec.ordinary_times:
        if not spec.ordinary_stimuli:
            raise InputError(f"{study.path}: ordinary_times needs ordinary_stimuli.")
        text = predictors_for(study, as_stimuli(study.find(spec.ordinary_stimuli)), names=NEEDS)
        linking = fit_to_times(
            with_mean_times(
                text, read_times(study.find(spec.ordinary_times), columns=spec.ordinary_columns)
            )
        )
        table["predicted_ms"] = cross_validated_effects(linking, words, effects)
        table.insert(
            1, f"{OURS}_fitted_on_ordinary_text_ms", effects.difference(linking.predict(words))
        )
        section.methods.append(
            "Each item's effect was predicted by a linking function whose repair costs were "
            "fitted to the other items. "
            "A second linking function was fitted to ordinary text alone."
        )
    if spec.peer:
        name, refitted = _peer(study.find(spec.peer), words, effects)
        table.insert(1, f"{name}_refitted_ms", refitted)
    critical = (table["offset"] == 0).to_numpy()
    flips = words["flip"].to_numpy()
    soon = np.maximum(flips, np.roll(flips, -1) * (np.roll(words["position"], -1) > 1))
    rates = table.loc[critical, effects.keys].assign(
        **dict(
            zip(
                spec.levels,
                (soon[effects.harder[critical]], soon[effects.easier[critical]]),
                strict=True,
            )
        )
    )
    shares = (
        rates.groupby(spec.group or np.zeros(len(rates)))[list(spec.levels)]
        .mean()
        .reset_index(drop=not spec.group)
    )
    section.parts.append(
        Table(
            "flips",
            "The share of sentences in which flip fires at the critical word or the next.",
            shares,
        )
    )
    harder, easier = (rates[level] for level in spec.levels)
    section.findings.append(
        f"flip fires at the critical word or the next in {harder.sum()} of {len(rates)} "
        f"{spec.levels[0]} sentences, "
        f"and in {easier.sum()} of {len(rates)} {spec.levels[1]} ones."
    )
    if spec.completions:
        section.parts.append(_biases(study, spec))
    return (
        table.groupby(effects.keys)[[name for name in table.columns if name.endswith("_ms")]]
        .sum()
        .reset_index()
    )


def _peer(path: Path, words: pd.DataFrame, effects: Matched) -> tuple[str, np.ndarray]:
    """Another model's surprisal, in the table's last column, fitted to the same effects as ours."""
    keys = ["item", "condition", "position"]
    table = read_table(path, keys)
    name = table.columns[-1]
    bits = words[keys].merge(table.assign(bits=numbers(table, name)), "left", keys)["bits"]
    position = words["position"].to_numpy()
    lagged = np.column_stack([np.roll(bits, lag) * (position > lag) for lag in range(LAGS)])
    x, y = effects.difference(lagged), effects.table["human_ms"].to_numpy()
    if len(bits) != len(words) or np.isnan(x).any():
        raise InputError(f"{path}: it needs one {name} for each item, condition and position.")
    item, predicted = effects.table["item"].to_numpy(), np.empty(len(y))
    for held in (item == one for one in pd.unique(item)):
        predicted[held] = x[held] @ nnls(x[~held], y[~held])[0]
    return name.removesuffix("_surprisal"), predicted


def _biases(study: Study, spec: Effects) -> Table:
    """The needed reading's posterior after each `prefix`, against the table's other numbers."""
    group = spec.group or "condition"
    table = select(
        read_table(study.find(spec.completions or ""), ["prefix", group]),
        {group: list(spec.needed)},
    )
    posteriors = []
    for prefix, name in zip(table["prefix"], table[group], strict=True):
        rows = explain(prefix, shown=0, **study.options())
        last = rows[
            (rows["position"] == rows["position"].max())
            & rows["interpretation"].str.contains(spec.needed[name], regex=False)
        ]
        posteriors.append(last.groupby("pivot_position")["posterior"].sum().max())
    table["posterior"] = posteriors
    norms = table.select_dtypes("float").columns.drop("posterior")
    by_group = table.groupby(group)
    summary = by_group[["posterior", *norms]].median().add_prefix("median ")
    ranks = {
        f"ρ with {name}": by_group["posterior"].corr(table[name], method="spearman")
        for name in norms
    }
    return Table(
        "verb-biases",
        "The needed reading before the critical word, and how it ranks against the norms.",
        summary.assign(**ranks).reset_index(),
    )
