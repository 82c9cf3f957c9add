"""Bayesian sentence-processing predictors, tested against reading times."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # for editors and type checkers, which do not run __getattr__
    from gardenpath.errors import InputError as InputError
    from gardenpath.pipeline import check as check
    from gardenpath.pipeline import merge as merge
    from gardenpath.pipeline import predict as predict
    from gardenpath.planning.lists import lists as lists
    from gardenpath.planning.power import power as power
    from gardenpath.predictors.by_hand import by_hand as by_hand
    from gardenpath.predictors.by_hand import fit_weights as fit_weights
    from gardenpath.predictors.explain import explain as explain
    from gardenpath.predictors.word_nets import interpretation_net as interpretation_net
    from gardenpath.predictors.word_nets import tree_net as tree_net
    from gardenpath.predictors.word_nets import valence_net as valence_net
    from gardenpath.reading.profile import profile as profile
    from gardenpath.reading.raw import read as read
    from gardenpath.reading.spillover import spillover as spillover
    from gardenpath.report import figures as figures
    from gardenpath.semantics.plausibility import plausibility as plausibility
    from gardenpath.semantics.roles import load_roles as load_roles
    from gardenpath.stats.fitting import fit as fit
    from gardenpath.stats.heldout import held_out as held_out
    from gardenpath.stats.likelihood_ratio import compare as compare
    from gardenpath.study.notebook import clean as clean
    from gardenpath.study.run import run as run
    from gardenpath.study.template import init as init

__version__ = "0.2.0"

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


if not TYPE_CHECKING:  # or else a misspelt name would pass as Any

    def __getattr__(name: str) -> Any:
        if name == "figures":
            return import_module("gardenpath.report.figures")
        if name not in _HOMES:
            raise AttributeError(f"module 'gardenpath' has no attribute '{name}'")
        return getattr(import_module(f"gardenpath.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "figures"]
