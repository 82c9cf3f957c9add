"""An explanation, as a table for the terminal."""

import sys
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gardenpath.report.html import VISIBLE, marks


def print_explanation(explained: pd.DataFrame) -> None:
    columns = explained.columns
    given = explained[columns[columns.get_loc("syntax") : columns.get_loc("posterior")]]
    choice = [explained[name] for name in ("position", "pivot_position", "choice")]
    speaks = given.groupby(choice).transform("std").max() > 1e-9
    sources = [name for name in given if speaks[name] or name in ("syntax", "valence")]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in ("word", "bits", "δ", "interpretation", *sources, "posterior", ""):
        table.add_column(
            Text(name),
            justify="left" if name in ("word", "interpretation", "") else "right",
            no_wrap=name != "interpretation",
        )
    focused = explained[explained["live"]].sort_values("focus", ascending=False, kind="stable")
    # An interpretation is worth a line at the word that kills it, too.
    before = explained.groupby(["pivot_position", "interpretation"])["posterior"].shift()
    for _, rows in focused[
        (focused["posterior"] >= VISIBLE) | (before[focused.index] > 0.1)
    ].groupby("position"):
        row: Any
        for rank, (row, supports) in enumerate(
            zip(rows.itertuples(), rows[[*sources, "posterior"]].to_numpy(), strict=True)
        ):
            word = ["", "", ""] if rank else [row.word, f"{row.surprisal:.1f}", f"{row.delta:.2f}"]
            label = Text(
                f"{row.pivot}: " * bool(row.pivot) + row.interpretation, "bold" * row.preferred
            )
            if row.roles and (row.preferred or row.conflict and row.fits_best):
                label.append(
                    f"\n  {row.roles}" + " [norm]" * (row.valence_source == "norm"), "dim not bold"
                )
            table.add_row(
                *map(Text, word),
                label,
                *(f"{p:.3f}" for p in supports),
                Text(marks(row) * (not rank), "bold red"),
            )
    Console(width=None if sys.stdout.isatty() else 150).print(table)
