"""Predicted against observed effects, in words. study/item_effects.py computes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.errors import some
from gardenpath.report import figures
from gardenpath.report.content import Plot, Section, Table

OBSERVED, PREDICTED = "observed_ms", "predicted_ms"
ON_TEXT = "gardenpath_fitted_on_ordinary_text_ms"
GROUP_MEAN = "the_group's_other_items_ms"
WITH_PEER, PEER = "lm_predicted_ms", "lm_ms"
_SOURCES = {
    OBSERVED: "readers",
    PREDICTED: "gardenpath",
    WITH_PEER: "gardenpath with the language model",
    PEER: "the language model",
    GROUP_MEAN: "the mean of the group's other items",
}


@dataclass(frozen=True)
class ItemEffects:
    levels: tuple[str, str]
    group: str | None
    items: pd.DataFrame  # the keys, and a column in ms for each source
    means: pd.DataFrame  # [source, group]
    accuracy: pd.DataFrame  # [source]: `error`, `r`, and r `within` each group
    unparsed: Sequence[Any] = ()
    flips: pd.DataFrame | None = None  # the keys, and a column for each level
    biases: pd.DataFrame | None = None
    rescaled: bool = False


def source_name(column: str) -> str:
    return _SOURCES.get(column, column.removesuffix("_ms").replace("_", " "))


def effects_section(effects: ItemEffects) -> Section:
    section, what = Section("Effects by item"), " minus ".join(effects.levels)
    means, accuracy = effects.means, effects.accuracy
    fit = accuracy[["error", "r"]].rename(columns={"error": "error (RMS)"})
    if effects.group:
        fit["mean r within"] = accuracy.filter(like="within").mean(axis=1)
    summary = means.add_suffix(" (ms)").join(fit).rename(index=source_name)
    section.parts += [
        Table(
            "effects",
            f"Mean effects ({what}), and their correlation with the readers' over "
            f"{len(effects.items)} items.",
            summary.rename_axis(index="source", columns=None).reset_index(),
        ),
        Plot(
            "effects-by-item",
            f"Each item's effect ({what}).",
            partial(figures.item_effects, effects.items, hue=effects.group),
        ),
        Table("effects-by-item", "Each item's effect, in ms.", effects.items),
    ]
    sizes = means.map("{:.0f}".format).agg(", ".join, axis=1)
    names = f" on {', '.join(map(str, means.columns))}" if effects.group else ""
    section.findings.append(f"Readers lose {sizes[OBSERVED]} ms{names} ({what}).")
    unit = "ms when rescaled to this task" if effects.rescaled else "ms"
    section.findings += [
        f"{source_name(str(name))} predicts {sizes[name]} {unit}, and r = {r:.2f} over items."
        for name, r in accuracy["r"].items()
    ]
    if effects.unparsed:
        items = some(effects.unparsed)
        section.parts.append(f"Left out, since the grammar has no analysis of them: items {items}.")
    if ON_TEXT in effects.items:
        section.methods.append(
            "Each item's effect was predicted by a linking function whose repair costs were "
            "fitted to the other items. A second one was fitted to ordinary text alone."
        )
    if effects.flips is not None:
        _add_flips(section, effects.flips, effects.levels, effects.group)
    if effects.biases is not None:
        caption = "The needed reading before the critical word, and how it ranks against the norms."
        section.parts.append(Table("verb-biases", caption, effects.biases))
    return section


def _add_flips(
    section: Section, flips: pd.DataFrame, levels: tuple[str, str], group: str | None
) -> None:
    shares = flips.groupby(group or np.zeros(len(flips)))[list(levels)].mean()
    caption = "The share of sentences in which flip fires at the critical word or the next."
    section.parts.append(Table("flips", caption, shares.reset_index(drop=not group)))
    harder, easier = (f"{flips[level].sum()} of {len(flips)} {level}" for level in levels)
    section.findings.append(
        f"flip fires at the critical word or the next in {harder} sentences, and in {easier} ones."
    )
