"""Predicted against observed effects, item by item."""

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, choose
from gardenpath.predictors.explain import explain
from gardenpath.predictors.linking import OURS, needs
from gardenpath.reading.effects import Effects as Matched
from gardenpath.reading.effects import match_effects, two_levels
from gardenpath.reading.raw import Layout, read_times
from gardenpath.reading.rescaling import rescaled_column
from gardenpath.reading.sentences import as_stimuli
from gardenpath.report.item_effects import GROUP_MEAN, OBSERVED, ON_TEXT, PREDICTED, ItemEffects
from gardenpath.study.dataset import Dataset, predictors_for, select
from gardenpath.study.spec import Effects, Study
from gardenpath.tables import origin, read_table
from gardenpath.training.linking import cross_validated_effects, fit_to_times, with_mean_times


def item_effects(study: Study, dataset: Dataset, spec: Effects) -> ItemEffects:
    if spec.group:
        choose(spec.group, dataset.words.columns, "column")
    if not spec.observed:
        items, unparsed = _from_times(dataset, spec)
        found = scored(items, spec.group)
        rescaled = rescaled_column("rt") in dataset.words
        return ItemEffects(spec.levels, spec.group, *found, unparsed, rescaled=rescaled)
    words = predictors_for(study, dataset.stimuli, names=[*needs(*OURS), PREDICTED, "flip"])
    effects = match_effects(words, study.find(spec.observed), spec.contrast, spec.levels)
    require_group(effects, spec.group)
    items = by_item(effects, _predicted(study, spec, words, effects))
    return ItemEffects(
        spec.levels,
        spec.group,
        *scored(items, spec.group),
        flips=_flips(words, effects, spec),
        biases=_biases(study, spec) if spec.completions else None,
    )


def require_group(effects: Matched, group: str | None) -> None:
    if group and group not in effects.keys:
        raise InputError(f"{origin(effects.table)} and its stimuli both need the column '{group}'.")


def by_item(effects: Matched, predicted: dict[str, np.ndarray]) -> pd.DataFrame:
    """Summed over the words, with the effects' other columns in ms."""
    given = effects.table.rename(columns={"human_ms": OBSERVED})
    table = pd.concat([pd.DataFrame(predicted, given.index), given.filter(regex="_ms$")], axis=1)
    return table.groupby([given[key] for key in effects.keys]).sum().reset_index()


def scored(
    items: pd.DataFrame, group: str | None
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The items with the trivial baseline, each source's mean by group, and its accuracy."""
    groups = items[group] if group else pd.Series("all", items.index)
    observed = items[OBSERVED].groupby(groups)
    if group and observed.size().min() > 1:
        others = observed.transform("sum") - items[OBSERVED]
        items = items.assign(**{GROUP_MEAN: others / (observed.transform("size") - 1)})
    models = items.filter(regex="_ms$").drop(columns=OBSERVED)
    within = models.groupby(groups).apply(lambda rows: rows.corrwith(items[OBSERVED]))
    accuracy = pd.DataFrame(
        {
            "error": (models.sub(items[OBSERVED], axis=0) ** 2).mean() ** 0.5,
            "r": models.corrwith(items[OBSERVED]),
            # The baseline's is −1, only because each item is left out of its own mean.
            **within.drop(columns=GROUP_MEAN, errors="ignore").T.add_prefix("within "),
        }
    ).loc[models.columns]
    return items, items[[OBSERVED, *models]].groupby(groups).mean().T, accuracy


def _from_times(dataset: Dataset, spec: Effects) -> tuple[pd.DataFrame, list]:
    """And the items that the grammar has no analysis of."""
    kept = dataset.words[dataset.words["excluded"] == ""]
    rows = select(kept, {"region": [spec.region]} if spec.region else {}, "[effects]")
    harder, easier = two_levels(rows, choose(spec.contrast, rows.columns, "column"), spec.levels)
    rows = rows.assign(**{spec.contrast: harder})[harder | easier]
    keys = [*filter(None, [spec.group]), "item"]
    rows = rows.assign(**{PREDICTED: rows.get(rescaled_column("rt"), rows[PREDICTED])})
    lost = rows.groupby(keys, dropna=False)["no_analysis"].transform("max") > 0
    by_word = (
        read_table(rows[~lost], keys)
        .groupby([spec.contrast, *keys, "position"])[["rt", PREDICTED]]
        .mean()
    )
    totals = by_word.groupby([spec.contrast, *keys]).sum()
    is_harder = totals.index.get_level_values(0).to_numpy(bool)
    effects = (totals[is_harder].droplevel(0) - totals[~is_harder].droplevel(0)).dropna()
    if effects.empty:
        raise InputError(
            f"[effects] compares an item's two versions, but no item has times and an analysis as "
            f"both {' and '.join(spec.levels)}. For a factor between items, use [[models]]."
        )
    return effects.rename(columns={"rt": OBSERVED}).reset_index(), [
        *rows.loc[lost, "item"].unique()
    ]


def _predicted(
    study: Study, spec: Effects, words: pd.DataFrame, effects: Matched
) -> dict[str, np.ndarray]:
    if not spec.ordinary_times:
        return {PREDICTED: effects.difference(words[PREDICTED].to_numpy())}
    if not spec.ordinary_stimuli:
        raise InputError(f"{study.path}: ordinary_times needs ordinary_stimuli.")
    text = predictors_for(study, as_stimuli(study.find(spec.ordinary_stimuli)), names=needs(*OURS))
    times = read_times(study.find(spec.ordinary_times), Layout(columns=spec.ordinary_columns))
    linking = fit_to_times(with_mean_times(text, times))
    return {
        PREDICTED: cross_validated_effects(linking, words, effects),
        ON_TEXT: effects.difference(linking.predict(words)),
    }


def _flips(words: pd.DataFrame, effects: Matched, spec: Effects) -> pd.DataFrame:
    """For each item and level, whether flip fires at the critical word or the next."""
    critical, flips = (effects.table["offset"] == 0).to_numpy(), words["flip"].to_numpy()
    soon = np.maximum(flips, np.roll(flips * (words["position"] > 1), -1))
    fired = soon[effects.harder[critical]], soon[effects.easier[critical]]
    return effects.table.loc[critical, effects.keys].assign(
        **dict(zip(spec.levels, fired, strict=True))
    )


def _biases(study: Study, spec: Effects) -> pd.DataFrame:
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
    return summary.assign(**ranks).reset_index()
