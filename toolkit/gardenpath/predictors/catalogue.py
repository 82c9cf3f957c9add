"""Every built-in column, in the order of a table."""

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
