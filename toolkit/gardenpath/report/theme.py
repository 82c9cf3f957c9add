"""One colour-blind-safe look, at journal column widths."""

import textwrap
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import matplotlib as mpl
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from gardenpath.errors import choose
from gardenpath.files import atomic

ONE_COLUMN, TWO_COLUMNS = 3.35, 6.9  # inches
FORMATS = (".svg", ".pdf", ".png")
# Okabe & Ito's palette. Markers repeat the distinction for print in grey.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
MARKERS = "os^DvPX*h<>"
STYLE: dict[Any, Any] = {
    **sns.axes_style("ticks"),
    **sns.plotting_context("paper", font_scale=0.85),
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "font.sans-serif": ["DejaVu Sans"],
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
    "svg.hashsalt": "gardenpath",
    "text.parse_math": False,
}
P = ParamSpec("P")
T = TypeVar("T")


def themed(function: Callable[P, T]) -> Callable[P, T]:
    @wraps(function)
    def within(*args: P.args, **options: P.kwargs) -> T:
        with mpl.rc_context(STYLE):
            return function(*args, **options)

    return within


def new_axes(width: float, height: float, **layout: Any) -> Any:
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=(width, height), **layout)[1]


def wrapped(label: object, width: int) -> str:
    """A legend would hide a label that begins with an underscore."""
    text = str(label)
    if len(text) > width or text.startswith("_"):
        text = text.replace("_", " ").replace(":", ": ")
    return "\n".join(textwrap.wrap(text, width, break_long_words=len(text) > 3 * width))


def legend_beside(ax: Axes, title: str | None = None) -> None:
    ax.legend(
        loc="upper left", bbox_to_anchor=(1.01, 1), borderaxespad=0, title=title, alignment="left"
    )


@themed
def save_figure(figure: Figure, path: str | Path) -> None:
    """With no date inside, so that a rerun gives the same file."""
    suffix = choose(Path(path).suffix.lower(), FORMATS, "figure format")
    metadata: dict[str, Any] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}
    with atomic(path) as scratch:
        figure.savefig(scratch, metadata=metadata.get(suffix))
