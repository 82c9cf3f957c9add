"""Each figure draws a finished table on the axes given, or on new ones, and returns the axes."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy import stats

from gardenpath.errors import InputError
from gardenpath.report.findings import Fit, term_names
from gardenpath.report.findings import effects as effects_of
from gardenpath.report.labels import PLAIN
from gardenpath.report.nets import bayes_net as bayes_net
from gardenpath.report.theme import (
    COLOURS,
    MARKERS,
    ONE_COLUMN,
    TWO_COLUMNS,
    legend_beside,
    new_axes,
    themed,
    wrapped,
)
from gardenpath.stats import partial_effects as along
from gardenpath.stats.factors import level_name
from gardenpath.stats.variables import columns_of

GUIDE: dict[str, Any] = {"color": "0.6", "linewidth": 0.7, "zorder": 0}
MOST_POINTS = 4000


def _styles(names: Sequence[Any]) -> list[tuple[Any, dict[str, Any]]]:
    looks = zip(names, cycle(COLOURS), cycle(MARKERS))
    return [
        (name, {"color": colour, "marker": marker, "markersize": 4})
        for name, colour, marker in looks
    ]


def _label_x(ax: Axes, labels: Sequence[Any], room: int = 90) -> None:
    crowded = max(len(str(label)) for label in labels) * len(labels) > room
    slant: dict[str, Any] = (
        {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    )
    ax.set_xticks(range(len(labels)), [wrapped(label, 22) for label in labels], **slant)


def _by_condition(
    ax: Axes, table: pd.DataFrame, column: str, regions: Any, conditions: list, intervals: bool
) -> None:
    for at, (condition, style) in enumerate(_styles(conditions)):
        rows = table[table["condition"] == condition]
        dodge = (at - (len(conditions) - 1) / 2) * min(0.07, 0.4 / len(conditions))
        x = pd.Index(regions).get_indexer(pd.Index(rows["region"])) + dodge
        if intervals:
            ax.vlines(x, rows["lower"], rows["upper"], color=style["color"], linewidth=1)
        label = wrapped(condition, 24)
        sns.lineplot(x=x, y=rows[column].to_numpy(), ax=ax, label=label, legend=False, **style)


def _panels(count: int, columns: int, height: float, **shared: bool) -> Sequence[Axes]:
    columns = min(count, columns)
    rows = -(-count // columns)
    size = (TWO_COLUMNS, 0.5 + height * rows)
    axes = new_axes(*size, nrows=rows, ncols=columns, squeeze=False, **shared).ravel()
    for spare in axes[count:]:
        spare.remove()
    return axes[:count]


def _same_span(*axes: Axes) -> None:
    """A millisecond is as tall in each, so that a small predicted effect looks small."""
    limits = np.array([ax.get_ylim() for ax in axes])
    half = np.ptp(limits, axis=1).max() / 2
    for ax, middle in zip(axes, limits.mean(axis=1), strict=True):
        ax.set_ylim(middle - half, middle + half)


@themed
def reading_times(profile: pd.DataFrame, axes: Sequence[Axes] | None = None) -> Sequence[Axes]:
    """From `gardenpath.profile`. A second axes gets the model's prediction, on the same scale."""
    if axes is None:
        panels = 1 + profile["predicted_ms"].notna().any()
        layout = {
            "nrows": panels,
            "sharex": True,
            "squeeze": False,
        }
        axes = new_axes(TWO_COLUMNS, 1.3 + 1.7 * panels, **layout)[:, 0]
    regions, conditions = profile["region"].unique(), sorted(profile["condition"].unique())
    for ax, column in zip(axes, ("rt", "predicted_ms"), strict=False):
        _by_condition(ax, profile, column, regions, conditions, intervals=column == "rt")
    for ax, label in zip(axes, ("Reading time (ms)", "Predicted (ms)"), strict=False):
        ax.set_ylabel(label)
    if len(axes) > 1:
        _same_span(*axes[:2])
    _label_x(axes[-1], list(regions))
    axes[-1].set_xlabel(profile["unit"].iloc[0].capitalize())
    axes[0].figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right upper")
    return axes


@themed
def measures(
    profiles: pd.DataFrame,
    axes: Sequence[Axes] | None = None,
    labels: Mapping[str, str] | None = None,
) -> Sequence[Axes]:
    """A panel for each `measure` in a study's table `means`. Unless the axes are given, one with a
    prediction has that beside it, on the same scale."""
    tables = dict(iter(profiles.groupby("measure", sort=False)))
    predicted = [
        name
        for name, table in tables.items()
        if axes is None and "predicted_ms" in table and table["predicted_ms"].notna().any()
    ]
    panels = [(name, column) for name in predicted for column in ("mean", "predicted_ms")]
    panels += [(name, "mean") for name in tables if name not in predicted]
    axes = _panels(len(panels), 2, 1.75) if axes is None else axes
    regions, conditions = profiles["region"].unique(), sorted(profiles["condition"].unique())
    for ax, (name, column) in zip(axes, panels, strict=False):
        _by_condition(ax, tables[name], column, regions, conditions, intervals=column == "mean")
        _label_x(ax, list(regions), room=30)
        label = (labels or {}).get(str(name), name) if column == "mean" else "Predicted (ms)"
        ax.set(xlabel="", ylabel=wrapped(label, 24))
    for row in range(len(predicted)):
        _same_span(*axes[2 * row : 2 * row + 2])
    axes[0].figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right upper")
    return axes


@themed
def error_rates(rates: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """From a maze study's table `error-rates`."""
    ax = ax or new_axes(TWO_COLUMNS, 2.4)
    conditions = rates.get("condition", pd.Series("", rates.index)).astype("str").fillna("")
    for name, style in _styles(sorted(conditions.unique())):
        rows, label = rates[conditions == name], wrapped(name, 24) or None
        sns.lineplot(rows, x="position", y="error_rate", ax=ax, label=label, **style)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Position", ylabel="Share of wrong choices")
    if conditions.any():
        legend_beside(ax)
    return ax


@themed
def posteriors(explained: pd.DataFrame, ax: Axes | None = None, pivot: int | None = None) -> Axes:
    """From `gardenpath.explain`, for the word at position `pivot` or else the most revised one."""
    words = explained.drop_duplicates("position")
    ax = ax or new_axes(TWO_COLUMNS, 2.8)
    keys = ["pivot_position", "choice"]
    focused = explained[explained["focus"]].drop_duplicates("position")
    candidates = explained if pivot is None else explained[explained["pivot_position"] == pivot]
    interest = candidates["focus"] * (1 + candidates["kl"] + 100 * candidates["flip"])
    chosen = candidates.loc[(interest * (candidates["pivot"] != "")).idxmax(), keys]
    rows = explained[(explained[keys] == chosen).all(axis=1)]
    wide = rows.pivot_table("posterior", "position", "interpretation")
    # An interpretation's line goes on as that of its likeliest refinement.
    forms = [
        name
        for name in wide.columns
        if any(other.startswith(f"{name}, ") for other in wide.columns)
    ]
    for form in forms:
        heirs = wide.loc[wide[form].isna(), wide.columns.str.startswith(f"{form}, ")]
        heir = heirs.iloc[0].idxmax()
        wide[heir] = wide[heir].fillna(wide[form])
    for name, style in _styles(
        wide.drop(columns=forms).max().sort_values(ascending=False).index[: len(COLOURS)].tolist()
    ):
        values = wide[name].fillna(0).where(wide[name].notna().cummax())
        sns.lineplot(x=wide.index - 1, y=values.to_numpy(), ax=ax, label=wrapped(name, 26), **style)
    here = focused[(focused[keys] == chosen).all(axis=1)]
    for column, height, marker in (("flip", 1.09, "v"), ("conflict", 1.17, "x")):
        if len(marked := here.loc[here[column] == 1, "position"]):
            ax.scatter(
                marked - 1, [height] * len(marked), marker=marker, color="black", s=18, label=column
            )
    _label_x(ax, words["word"].tolist())
    ax.set(
        xlim=(-0.4, len(words) - 0.6),
        ylim=(-0.04, 1.23),
        yticks=[0, 0.5, 1],
        xlabel="",
        ylabel="Posterior",
    )
    legend_beside(ax, rows["pivot"].iloc[0] or None)
    return ax


@themed
def item_effects(effects: pd.DataFrame, ax: Axes | None = None, hue: str | None = None) -> Axes:
    """`observed_ms` against `predicted_ms`, with the line where they agree."""
    ax = ax or new_axes(ONE_COLUMN, 3.3)
    groups = effects[hue] if hue else pd.Series("", effects.index)
    for name, style in _styles(groups.unique().tolist()):
        rows, look = (
            effects[groups == name],
            {"color": style["color"], "marker": style["marker"], "s": 20},
        )
        sns.scatterplot(
            rows, x="predicted_ms", y="observed_ms", ax=ax, label=wrapped(name, 16) or None, **look
        )
    ax.axline((0, 0), slope=1, **GUIDE)
    low, high = min(*ax.get_xlim(), *ax.get_ylim(), 0), max(*ax.get_xlim(), *ax.get_ylim())
    ax.set(
        xlabel="Predicted effect (ms)",
        ylabel="Observed effect (ms)",
        xlim=(low, high),
        ylim=(low, high),
    )
    if hue:
        ax.legend(
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=3,
            borderaxespad=0,
            handletextpad=0,
            columnspacing=1,
        )
    return ax


@themed
def coefficients(
    table: pd.DataFrame | Fit, ax: Axes | None = None, label: str = "Estimate"
) -> Axes:
    """A fit's effects, or a table's `estimate`, `lower` and `upper` by its first column."""
    if not isinstance(table, pd.DataFrame):
        table = PLAIN.cells(effects_of(table).drop(columns="variables"), term_names(table))
    if table.empty:
        raise InputError("There is no effect to draw. Fit a model with a predictor.")
    names = [wrapped(name, 32) for name in table.iloc[:, 0]]
    height = 0.8 + 0.13 * len(names) * (1 + max(name.count("\n") + 0.7 for name in names))
    ax = ax or new_axes(ONE_COLUMN if max(map(len, names)) < 22 else TWO_COLUMNS * 0.75, height)
    y = np.arange(len(table))
    ax.axvline(0, **GUIDE)
    ax.hlines(y, table["lower"], table["upper"], color=COLOURS[0], linewidth=1)
    sns.scatterplot(x=table["estimate"].to_numpy(), y=y, ax=ax, color=COLOURS[0], s=22, zorder=3)
    ax.set_yticks(y, names)
    ax.set(ylim=(len(y) - 0.4, -0.6), xlabel=wrapped(label, 34))
    ax.xaxis.set_major_locator(MaxNLocator(4))
    return ax


@themed
def coefficient_panels(tables: Mapping[str, pd.DataFrame]) -> Sequence[Axes]:
    """`coefficients` for each table, under its label, with the names in the same rows."""
    if len(tables) == 1:
        return [coefficients(table, label=label) for label, table in tables.items()]
    named = {label: table.set_index(table.columns[0]) for label, table in tables.items()}
    names = pd.Index(dict.fromkeys(name for table in named.values() for name in table.index).keys())
    axes = _panels(len(tables), 3, 0.7 + 0.3 * len(names), sharey=True)
    for ax, (label, table) in zip(axes, named.items(), strict=True):
        coefficients(table.reindex(names).reset_index(), ax)
        ax.set_xlabel(textwrap.fill(label, 24))
    return axes


@themed
def cell_means(
    means: pd.DataFrame, axes: Axes | Sequence[Axes] | None = None, label: str = "Mean"
) -> Sequence[Axes]:
    """From a fit's `marginal_means`. Its first factor is along x, the second has a line for each
    level, and any others have a panel for each."""
    factors = list(means.columns[: list(means).index("estimate")])
    means = means.assign(**{name: means[name].astype(object).map(level_name) for name in factors})
    panels = means.groupby(factors[2:] or np.zeros(len(means)), sort=False)
    if axes is None:
        one = len(panels) == 1
        axes = [new_axes(ONE_COLUMN * 1.2, 2.5)] if one else _panels(len(panels), 3, 2, sharey=True)
    axes = [axes] if isinstance(axes, Axes) else axes
    levels = means[factors[0]].unique()
    lines = means[factors[1]] if factors[1:] else pd.Series("", means.index)
    cells = means.assign(region=means[factors[0]], condition=lines)
    for ax, (_, rows) in zip(axes, panels, strict=False):
        _by_condition(ax, cells.loc[rows.index], "estimate", levels, list(lines.unique()), True)
        _label_x(ax, list(levels), room=30)
        title = ", ".join(f"{name}: {rows[name].iloc[0]}" for name in factors[2:])
        ax.set(xlabel=factors[0], ylabel=label, title=title, xlim=(-0.4, len(levels) - 0.6))
    if factors[1:]:
        handles = axes[0].get_legend_handles_labels()
        axes[0].figure.legend(
            *handles, loc="outside right upper", title=factors[1], alignment="left"
        )
    return axes


@themed
def partial_effect(
    source: Any, covariate: str | None = None, ax: Axes | None = None, label: str | None = None
) -> Axes:
    """A fit's mean response along a covariate, in the units of the data. Or a table whose first
    column is the covariate, with `estimate`, `lower` and `upper`."""
    if not isinstance(source, pd.DataFrame):
        design = source.design
        label = label or PLAIN.measure(columns_of(design.formula.response)[0]).capitalize()
        source = along.partial_effect(
            source, covariate or next(iter(along.covariate_means(design)), "")
        )
    ax, x = ax or new_axes(ONE_COLUMN, 2.5), source.iloc[:, 0].to_numpy(float)
    ends = len(x) == 2  # it has no values between them
    if ends:
        ax.vlines(x, source["lower"], source["upper"], color=COLOURS[0], linewidth=1)
        ax.set_xticks(x)
        ax.margins(x=0.3)
    else:
        ax.fill_between(
            x, source["lower"], source["upper"], color=COLOURS[0], alpha=0.15, linewidth=0
        )
    look: dict[str, Any] = {"color": COLOURS[0], "marker": "o" if ends else ""}
    sns.lineplot(x=x, y=source["estimate"].to_numpy(), ax=ax, **look)
    ax.set(xlabel=wrapped(source.columns[0], 30), ylabel=label or "Mean")
    return ax


@themed
def partial_effects(tables: Sequence[pd.DataFrame], label: str = "Mean") -> Sequence[Axes]:
    """`partial_effect` for each table, on one scale."""
    if len(tables) == 1:
        return [partial_effect(tables[0], label=label)]
    axes = _panels(len(tables), 4, 1.7, sharey=True)
    for at, (ax, table) in enumerate(zip(axes, tables, strict=True)):
        partial_effect(table, ax=ax, label=label).yaxis.label.set_visible(at % 4 == 0)
    return axes


def comparison(held_out: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """From `gardenpath.held_out`, with bars of one standard error."""
    rows = held_out.sort_values("gain", ascending=False)
    gain, se = 1000 * rows["gain"], 1000 * rows["se"]
    table = pd.DataFrame(
        {"model": rows["model"], "estimate": gain, "lower": gain - se, "upper": gain + se}
    )
    return coefficients(table, ax, "Held-out gain (nats/1,000 rows)")


@themed
def residuals(fit: Any, axes: Sequence[Axes] | None = None) -> Sequence[Axes]:
    """Residuals against fitted values, and a normal quantile plot."""
    axes = new_axes(TWO_COLUMNS, 2.5, ncols=2) if axes is None else axes
    scaled, step = fit.resid.to_numpy() / np.sqrt(fit.scale), 1 + fit.nobs // MOST_POINTS
    dots: dict[str, Any] = {"s": 4, "linewidth": 0, "color": COLOURS[0], "rasterized": True}
    sns.scatterplot(
        x=fit.fittedvalues.to_numpy()[::step], y=scaled[::step], ax=axes[0], alpha=0.4, **dots
    )
    axes[0].axhline(0, **GUIDE)
    axes[0].set(xlabel="Fitted value", ylabel="Scaled residual")
    expected, ordered = stats.probplot(scaled, fit=False)
    shown = (np.arange(len(scaled)) % step == 0) | (np.abs(expected) > 2.5)
    sns.scatterplot(x=expected[shown], y=ordered[shown], ax=axes[1], **dots)
    axes[1].axline((0, 0), slope=1, **GUIDE)
    axes[1].set(xlabel="Normal quantile", ylabel="Scaled residual")
    return axes


@themed
def power_curve(power: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """From `gardenpath.power`."""
    ax = ax or new_axes(ONE_COLUMN, 2.5)
    for items, style in _styles(power["items"].unique().tolist()):
        rows = power[power["items"] == items].sort_values("subjects")
        ax.fill_between(
            rows["subjects"],
            rows["lower"],
            rows["upper"],
            color=style["color"],
            alpha=0.15,
            linewidth=0,
        )
        sns.lineplot(rows, x="subjects", y="power", ax=ax, label=str(items), **style)
    ax.axhline(0.8, **GUIDE)
    ax.set(xlabel="Subjects", ylabel="Power (simulated)", ylim=(0, 1.03))
    legend_beside(ax, "Items")
    return ax


@themed
def stages(table: pd.DataFrame, ax: Axes | None = None, label: str = "") -> Axes:
    """One line for each column, over the stages in the index."""
    ax = ax or new_axes(TWO_COLUMNS * 0.75, 2.4)
    for name, style in _styles(table.columns.tolist()):
        sns.lineplot(
            x=np.arange(len(table)),
            y=table[name].to_numpy(),
            ax=ax,
            label=wrapped(name, 24),
            **style,
        )
    _label_x(ax, table.index.tolist())
    ax.set(xlabel=table.index.name or "", ylabel=wrapped(label, 30))
    legend_beside(ax)
    return ax
