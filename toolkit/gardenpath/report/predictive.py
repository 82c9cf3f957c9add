"""Figures of a Bayesian fit: its predictive checks, and its Bayes factors by the prior's width."""

from itertools import cycle

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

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


@themed
def predictive_checks(table: pd.DataFrame) -> Axes:
    """The data among simulations from the priors and from the posterior. Takes a fit's
    `predictive()`. Shares pile up on a few values, and so are drawn cumulatively."""
    shares, observed = table["shares"].iloc[0], table.loc[table["source"] == "observed", "value"]
    curve = sns.ecdfplot if shares else sns.kdeplot
    panels = new_axes(TWO_COLUMNS, 2.4, ncols=2)
    for ax, source in zip(panels, ("prior", "posterior"), strict=True):
        simulated = table[table["source"] == source]
        for number, values in simulated.groupby("draw")["value"]:
            label = None if number else "simulated"
            curve(x=values.to_numpy(), ax=ax, color=COLOURS[5], alpha=0.6, lw=0.6, label=label)
        curve(x=observed.to_numpy(), ax=ax, color="black", lw=1.4, label="observed")
        ax.set(title=f"{source.capitalize()} predictive", xlabel=table["measure"].iloc[0])
        if shares:
            ax.set(xlim=(-0.02, 1.02), ylabel="Cumulative proportion")
        else:  # one wild draw from a long-tailed prior would flatten all the others
            low, high = np.quantile(simulated["value"], [0.01, 0.99])
            ax.set_xlim(min(low, observed.min()), max(high, observed.max()))
    panels[1].legend()
    return panels[0]


@themed
def prior_sensitivity(table: pd.DataFrame) -> Axes:
    """Takes a fit's `bayes_factors()`."""
    ax = new_axes(ONE_COLUMN * 1.4, 2.4)
    for (term, rows), marker in zip(table.groupby("term", sort=False), cycle(MARKERS)):
        errors, label = 2 * rows["log10_error"], wrapped(term, 24)
        ax.errorbar(rows["width"], rows["log10_bf10"], errors, marker=marker, ms=4, label=label)
    ax.axhline(0, color="0.6", linewidth=0.7, zorder=0)
    ax.set_xscale("log")
    ax.minorticks_off()
    widths = table["width"].unique()
    ax.set_xticks(widths, [f"×{width:g}" for width in widths])
    ax.set(xlabel="Scale of the prior", ylabel="log₁₀ Bayes factor for the effect")
    legend_beside(ax)
    return ax
