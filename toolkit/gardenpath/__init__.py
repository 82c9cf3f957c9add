"""Bayesian sentence-processing predictors, tested against reading times."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each name is imported on first use, so that no verb pays for another's libraries.
_HOMES = {
    "InputError": "errors",
    "by_hand": "predictors.by_hand",
    "check": "pipeline",
    "clean": "study.notebook",
    "compare": "stats.likelihood_ratio",
    "explain": "predictors.explain",
    "fit": "stats.fitting",
    "fit_weights": "predictors.by_hand",
    "held_out": "stats.heldout",
    "init": "study.template",
    "lists": "planning.lists",
    "interpretation_net": "predictors.word_nets",
    "load_roles": "semantics.roles",
    "merge": "pipeline",
    "plausibility": "semantics.plausibility",
    "power": "planning.power",
    "predict": "pipeline",
    "profile": "reading.profile",
    "read": "reading.raw",
    "run": "study.run",
    "spillover": "reading.spillover",
    "tree_net": "predictors.word_nets",
    "valence_net": "predictors.word_nets",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gardenpath' has no attribute '{name}'")
    return getattr(import_module(f"gardenpath.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
