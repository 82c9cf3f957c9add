"""The register of columns. Each is declared once, where it is defined."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from gardenpath.predictors.options import Options
from gardenpath.support.analysis import Analysis
from gardenpath.support.focus import Support

ACROSS = "across"  # not an aggregate: compare the region's end with its start
Measure = Callable[[Support, Options], Any]
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


@dataclass
class Words:
    """A batch's columns by word, each computed when it is first asked for."""

    analysis: Analysis
    options: Options
    _done: dict[Any, Any] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Any:
        if name not in self._done:
            given = name not in REGISTER
            self._done[name] = (
                self.analysis.columns[name] if given else REGISTER[name].compute(self)
            )
        return self._done[name]

    def once(self, compute: Callable[["Words"], T]) -> T:
        """What several columns need."""
        if compute not in self._done:
            self._done[compute] = compute(self)
        return self._done[compute]


def earlier(values: Any, position: Any, lag: int = 1) -> Any:
    """The value of an earlier word of the same stimulus, or 0. Words are the last axis."""
    before = np.take(values, np.arange(len(position)) - lag, axis=-1, mode="clip")
    return before * (np.asarray(position) > lag)


@dataclass(frozen=True)
class Column:
    compute: Callable[[Words], Any]
    over_region: str  # ACROSS, or an aggregate by pandas's name
    interprets: bool  # it needs more of the parser than the prefix probabilities
    default: bool
    measure: Measure | None = None  # it is a function of the support alone


REGISTER: dict[str, Column] = {}


def column(over_region: str, interprets: bool = True, default: bool = True) -> Callable[[F], F]:
    def register(compute: F) -> F:
        REGISTER[compute.__name__] = Column(compute, over_region, interprets, default)
        return compute

    return register


def measure(over_region: str) -> Callable[[F], F]:
    def register(of: F) -> F:
        def compute(words: Words) -> Any:
            return of(words.analysis.support, words.options)

        REGISTER[of.__name__] = Column(compute, over_region, True, True, of)
        return of

    return register
