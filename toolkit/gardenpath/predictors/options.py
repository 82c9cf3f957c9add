"""The model's parameters, and the rival theories as named settings of them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from gardenpath.errors import InputError, choose


def _option(default: Any, kind: str, help: str = "") -> Any:
    """`kind` says how the command line and a study file spell it. Without `help`, there is no flag.

    The kinds are path, number, flag, text, numbers and paths (both by name), and Python.
    """
    factory = dict if isinstance(default, dict) else lambda: default
    return field(default_factory=factory, metadata={"kind": kind, "help": help})


@dataclass(frozen=True)
class Options:
    grammar: str | Path | None = _option(
        None, "path", "A PCFG in NLTK's format, or a folder from `train grammar`."
    )
    norms: Any = _option(
        None, "path", "Your ratings and verb biases, which override the bundled models."
    )
    weights: Mapping[str, float] = _option(
        {}, "numbers", "The sources' weights, as syntax=1,valence=2. Default: as fitted to trees."
    )
    sources: Mapping[str, Any] = _option({}, "paths", "Your own sources, as context=context.csv.")
    w_flip: float = _option(2.0, "number", "What a flip multiplies difficulty by. Default: 2.")
    beam: float = _option(
        5.0, "number", "The ratio beyond which an interpretation is pruned. Default: 5."
    )
    criterion: float = _option(
        0.01, "number", "How far competition's criterion falls each cycle. Default: 0.01."
    )
    alpha: float = _option(2.0, "number", "The order of the Rényi divergence. Default: 2.")
    linking: str | Path | None = _option(None, "path", "A folder from `train linking`.")
    lm: str = _option(
        "openai-community/gpt2", "text", "The Hugging Face model for lm_surprisal. Default: GPT-2."
    )
    verb_frames: bool = _option(True, "flag")
    measures: Mapping[str, Callable[..., Any]] = _option({}, "Python")

    def __post_init__(self) -> None:
        for name, weight in self.weights.items():
            _check(f"The weight of {name}", weight, 0, 100)
        _check("w_flip", self.w_flip, 0, math.inf)
        _check("beam", self.beam, 1, math.inf)
        _check("alpha", self.alpha, 0.01, 100)
        _check("criterion", self.criterion, 1e-4, 1)


KINDS = {option.name: option.metadata["kind"] for option in fields(Options)}
HELP = {option.name: text for option in fields(Options) if (text := option.metadata["help"])}


def _check(name: str, value: Any, low: float, high: float) -> None:
    if not isinstance(value, int | float) or not math.isfinite(value) or not low <= value <= high:
        bounds = f"from {low:g} to {high:g}" if high < math.inf else f"of at least {low:g}"
        raise InputError(f"{name} is {value!r}. It has to be a number {bounds}.")


@dataclass(frozen=True)
class Preset:
    predictors: tuple[str, ...]
    options: Mapping[str, Any] = field(default_factory=dict)


_SYNTAX_ALONE = dict.fromkeys(("valence", "prepositions", "reference", "concord"), 0)
PRESETS = {
    "narayanan-jurafsky": Preset(("delta", "n_interpretations", "flip", "difficulty")),
    "pado-keller-crocker": Preset(("conflict", "conflict_strength", "preference")),
    "hale": Preset(("surprisal",)),
    # Jurafsky's model has verbs' frames but no thematic fit. Crocker & Brants's has neither.
    "jurafsky": Preset(("pruned",), {"weights": _SYNTAX_ALONE}),
    "competition": Preset(("cycles",)),
    "gibson": Preset(("integration", "storage")),
    "lewis-vasishth": Preset(("interference",)),
    "belief-update": Preset(("renyi",)),
    "crocker-brants": Preset(("flip",), {"weights": _SYNTAX_ALONE, "verb_frames": False}),
}


def make_options(preset: str | None = None, **given: Any) -> Options:
    """What is given overrides the preset. None leaves an option as it is."""
    for name in given:
        choose(name, KINDS, "option")
    base = PRESETS[choose(preset, PRESETS, "preset")].options if preset else {}
    chosen = {**base, **{name: value for name, value in given.items() if value is not None}}
    return Options(
        **{**chosen, "weights": {**base.get("weights", {}), **chosen.get("weights", {})}}
    )
