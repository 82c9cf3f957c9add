"""The model's parameters, and the rival theories as named settings of them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from gardenpath.errors import InputError, choose
from gardenpath.tables import Source

SOURCES = ("syntax", "valence", "bigram")


@dataclass(frozen=True)
class Options:
    grammar: str | Path | None = None
    norms: Source | None = None
    weights: Mapping[str, float] = field(default_factory=dict)
    w_flip: float = 2.0
    beam: float = 5.0  # Jurafsky's (1996) ratio
    criterion: float = 0.01  # how far the criterion of competition falls each cycle
    verb_frames: bool = True
    sources: Mapping[str, Source | Callable[..., float]] = field(default_factory=dict)
    measures: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    linking: str | Path | None = None
    lm: str = "openai-community/gpt2"

    def __post_init__(self) -> None:
        for name, weight in self.weights.items():
            _check(f"The weight of {name}", weight, 0, 100)
        _check("w_flip", self.w_flip, 0, math.inf)
        _check("beam", self.beam, 1, math.inf)
        _check("criterion", self.criterion, 1e-4, 1)


def _check(name: str, value: Any, low: float, high: float) -> None:
    if not isinstance(value, int | float) or not math.isfinite(value) or not low <= value <= high:
        bounds = f"from {low:g} to {high:g}" if high < math.inf else f"of at least {low:g}"
        raise InputError(f"{name} is {value!r}. It has to be a number {bounds}.")


@dataclass(frozen=True)
class Preset:
    predictors: tuple[str, ...]
    options: Mapping[str, Any] = field(default_factory=dict)


PRESETS = {
    "narayanan-jurafsky": Preset(("delta", "n_interpretations", "flip", "difficulty")),
    "pado-keller-crocker": Preset(("conflict", "conflict_strength", "preference")),
    "hale": Preset(("surprisal",)),
    # Jurafsky's model has verbs' frames but no thematic fit. Crocker & Brants's has neither.
    "jurafsky": Preset(("pruned",), {"weights": {"valence": 0}}),
    "competition": Preset(("cycles",)),
    "crocker-brants": Preset(("flip",), {"weights": {"valence": 0}, "verb_frames": False}),
}


def make_options(preset: str | None = None, **given: Any) -> Options:
    """What is given overrides the preset. None leaves an option as it is."""
    for name in given:
        choose(name, [f.name for f in fields(Options)], "option")
    base = PRESETS[choose(preset, PRESETS, "preset")].options if preset else {}
    chosen = {**base, **{name: value for name, value in given.items() if value is not None}}
    return Options(
        **{**chosen, "weights": {**base.get("weights", {}), **chosen.get("weights", {})}}
    )
