"""Every built-in column, in the order of a table."""

from collections.abc import Container
from importlib import import_module

from gardenpath.predictors.columns import REGISTER

_FILES = (
    "lexical",
    "surprisal",
    "delta",
    "information",
    "ranking",
    "conflict",
    "competition",
    "reanalysis",
    "misfit",
    "memory",
    "retrieval",
    "linking",
    "preferred",
    "language_model",
)
_ORDER = [import_module(f"gardenpath.predictors.{name}").__name__ for name in _FILES]

COLUMNS = dict(
    sorted(REGISTER.items(), key=lambda c: _ORDER.index((c[1].measure or c[1].compute).__module__))
)
BASELINE = ("length", "log_frequency")
DEFAULT = tuple(name for name, c in COLUMNS.items() if c.default and name not in BASELINE)
# What experimenters call their factors, too.
GIVE_WAY = frozenset(
    (
        *("integration", "storage", "intervention", "interference"),
        *("reattachment", "disagreement", "misfit", "wrap_up"),
    )
)


def default_beside(*tables: Container[str]) -> list[str]:
    """A formula that names the user's factor must not get a predictor that nobody asked for."""
    return [n for n in DEFAULT if n not in GIVE_WAY or not any(n in table for table in tables)]
