"""The linking function: from predictors to milliseconds, with spillover over three words.

Every word pays the ordinary costs. A word that brings bad news pays for a repair, at one price a
bit whatever the construction, and for a reanalysis if the structure has to go.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gardenpath.constants import HARD_WORD, LONGEST_READ, MOST_BITS
from gardenpath.errors import InputError
from gardenpath.files import NORMS, read_manifest
from gardenpath.predictors.columns import Words, column, earlier
from gardenpath.syntax.links import Floats

LAGS = 3


class Cost(NamedTuple):
    needs: tuple[str, ...]
    of: Callable[..., Any] = np.asarray
    spills: bool = True


def _times_bits(size: Floats, bits: Floats) -> Floats:
    return size * bits.clip(max=MOST_BITS)


def _bad_news(revision: Floats, surprisal: Floats, *other_bits: Floats) -> Floats:
    return _times_bits(revision, surprisal) / HARD_WORD + sum(other_bits)


ORDINARY = {
    "length": Cost(("length",), lambda length: length.clip(max=LONGEST_READ)),
    "length_squared": Cost(("length",), lambda length: length.clip(max=LONGEST_READ) ** 2),
    "log_frequency": Cost(("log_frequency",)),
    "surprisal": Cost(("surprisal",)),
    "bigram_surprisal": Cost(("bigram_surprisal",)),
    "first_word": Cost(("position",), lambda position: position == 1, spills=False),
    "wrap_up": Cost(("wrap_up",), spills=False),
}
REPAIRS = {
    "repair": Cost(("revision", "surprisal", "reattachment", "disagreement", "misfit"), _bad_news),
    "reanalysis": Cost(("reanalysis", "surprisal"), _times_bits),
    "intervention": Cost(("intervention",), spills=False),
}
COSTS = {
    **ORDINARY,
    **REPAIRS,
    "lm_surprisal": Cost(("lm_surprisal",)),
    "revision": Cost(("revision", "surprisal"), _times_bits),  # in functions that 0.1.0 stored
}
OURS = (*ORDINARY, *REPAIRS)
WITH_LM = (*ORDINARY, "lm_surprisal", *REPAIRS)


def needs(*names: str) -> list[str]:
    """The predictors that these costs are made of."""
    return [*dict.fromkeys(n for name in names for n in COSTS[name].needs if n != "position")]


def cost(words: Any, name: str) -> Floats:
    return np.asarray(COSTS[name].of(*(np.asarray(words[n]) for n in COSTS[name].needs)), float)


def lagged(words: Any, names: Sequence[str], means: Floats) -> Floats:
    """[word, cost, lag]. Costs are centred, so that no word before the first counts as easy."""
    position = words["position"]
    now = np.array([cost(words, name) - mean for name, mean in zip(names, means, strict=True)])
    return np.array([earlier(now, position, lag) for lag in range(LAGS)]).T


@dataclass(frozen=True)
class Linking:
    intercept: float
    names: tuple[str, ...]
    means: Floats
    weights: Floats  # [cost, lag]

    def predict(self, words: Any) -> Floats:
        return self.charge(lagged(words, self.names, self.means))

    def charge(self, costs: Floats) -> Floats:
        return self.intercept + (costs * self.weights).sum((1, 2))


def load_linking(folder: str | Path) -> Linking:
    stored = read_manifest(Path(folder), "linking")
    names = tuple(stored["ms_by_lag"])
    if unknown := [name for name in names if name not in COSTS]:
        raise InputError(f"{folder} has the unknown cost '{unknown[0]}'. Upgrade gardenpath.")
    means = [stored["means"].get(name, 0) for name in names]
    weights = np.array([*stored["ms_by_lag"].values()])
    return Linking(stored["intercept"], names, np.array(means), weights)


@lru_cache
def _bundled(name: str) -> Linking:
    return load_linking(NORMS / name)


def _in_use(words: Words) -> tuple[Linking, Floats]:
    """The user's function or the bundled one, and its lagged costs."""
    own = words.options.linking
    linking = load_linking(own) if own else _bundled("linking")
    return linking, lagged(words, linking.names, linking.means)


@column("sum")
def predicted_ms(words: Words) -> Floats:
    linking, costs = words.once(_in_use)
    return linking.charge(costs)


@column("sum")
def immediate_ms(words: Words) -> Floats:
    """With each word's spillover charged at the word itself, as in a maze."""
    linking, costs = words.once(_in_use)
    return linking.intercept + costs[:, :, 0] @ linking.weights.sum(axis=1)


@column("sum", default=False)
def lm_predicted_ms(words: Words) -> Floats:
    """Under the function that was fitted with GPT-2's surprisal as one more ordinary cost."""
    return _bundled("linking-lm").predict(words)
