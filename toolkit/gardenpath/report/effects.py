"""Main effects and interactions as a results section gives them: in ms, with intervals.

study/term_effects.py computes them. Each finding begins in lower case.
"""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from gardenpath.report.labels import Labels
from gardenpath.report.tables import p_text, rounded
from gardenpath.stats.formula import Term

ALPHA = 0.05


@dataclass(frozen=True)
class Scale:
    """What effects are measured in. "model" is the linear predictor's own scale."""

    column: str
    unit: Literal["ms", "probability", "data", "model"]

    @property
    def kind(self) -> str:
        return "link" if self.unit == "model" else "response"

    def axis(self, labels: Labels) -> str:
        name = labels.measure(self.column)
        title = f"probability of {name}" if self.unit == "probability" else name
        return title[:1].upper() + title[1:] + (" (ms)" if self.unit == "ms" else "")


@dataclass(frozen=True)
class Contrast:
    levels: dict[str, tuple[Any, ...]]  # each factor's first less its second
    where: dict[str, Any]
    estimate: float
    lower: float
    upper: float
    df: float
    t: float
    p: float


@dataclass(frozen=True)
class TermEffect:
    term: Term
    over: list[str]  # the factors that it interacts with
    held: list[str]  # and the covariates, which are at their means
    omnibus: dict[Any, Any] | None  # its row of the anova, if it has several columns
    contrasts: list[Contrast]


@dataclass(frozen=True)
class Wording:
    scale: Scale
    labels: Labels
    outcome: str  # what was higher or lower
    tested_on: str  # the model's scale, if it is not that of the effects

    def finding(self, effect: TermEffect) -> str:
        names = [self.labels.variable(name) for name in effect.term]
        what = f"interaction of {_listed(names)}" if names[1:] else f"effect of {names[0]}"
        what = f"main {what}" if effect.over and not names[1:] else what
        scopes = {"averaged over": effect.over, "at the mean of": effect.held}
        scope = "".join(
            f", {words} {_listed([*map(self.labels.variable, variables)])}"
            for words, variables in scopes.items()
            if variables
        )
        scope += f", tested on {self.tested_on}" if self.tested_on and names[1:] else ""
        p = effect.omnibus["p"] if effect.omnibus else effect.contrasts[0].p
        claim = f"there was {'a' if p < ALPHA else 'no'} reliable {what}{scope}"
        if effect.omnibus:
            reliable = [pair for pair in effect.contrasts if pair.p < ALPHA]
            told = list(map(self._difference, reliable))
            if len(reliable) < len(effect.contrasts):
                told.append(f"no {'other ' if reliable else ''}pair differed reliably")
            pairs = f" With Tukey's adjustment, {'; '.join(told)}." if told else ""
            return f"{claim} ({omnibus_test(effect.omnibus)}).{pairs}"
        whole, *simple = effect.contrasts
        if not names[1:]:
            return f"{claim}: {self._difference(whole)}."
        larger, smaller = map(self.labels, whole.levels[effect.term[-1]])
        size = f"{self._size(whole.estimate)} larger for {larger} than for {smaller}"
        size += f" {self._test(whole)}"
        if not simple:
            inner = replace(whole, levels={name: whole.levels[name] for name in effect.term[:-1]})
            return f"{claim}: the interaction {self._name(inner)} was {size}."
        pair = " − ".join(map(self.labels, whole.levels[effect.term[0]]))
        parts = (
            f"{self._size(part.estimate)} for {level} {self._test(part)}"
            for part, level in zip(simple, (larger, smaller), strict=True)
        )
        return f"{claim}: the difference {pair} was {size}. It was {' and '.join(parts)}."

    def slope(self, per: str, estimate: float, lower: float, upper: float) -> str:
        """A sentence to follow a covariate's test."""
        interval = f"95% CI [{self._number(lower)}, {self._number(upper)}]"
        return f" That is {self._size(estimate)} for each {per} ({interval})."

    def table(self, effects: list[TermEffect]) -> pd.DataFrame:
        rows = [
            {
                "effect": _kind(effect, contrast),
                "comparison": self._name(contrast),
                **{n: getattr(contrast, n) for n in ("estimate", "lower", "upper", "df", "t", "p")},
            }
            for effect in effects
            for contrast in effect.contrasts
        ]
        table = pd.DataFrame(rows)
        if rows and np.isinf(table["df"]).all():
            return table.drop(columns="df").rename(columns={"t": "z"})
        return table

    def _name(self, contrast: Contrast) -> str:
        parts = [
            f"{self.labels.variable(name)} ({' − '.join(map(self.labels, levels))})"
            for name, levels in contrast.levels.items()
        ]
        return " × ".join(parts) + "".join(
            f" for {self.labels(v)}" for v in contrast.where.values()
        )

    def _difference(self, contrast: Contrast) -> str:
        ((higher, lower),) = (map(self.labels, levels) for levels in contrast.levels.values())
        more = "longer" if self.scale.unit == "ms" else "higher"
        return (
            f"{self.outcome} was {self._size(contrast.estimate)} {more} for {higher} than for "
            f"{lower} {self._test(contrast)}"
        )

    def _number(self, value: float) -> str:
        if self.scale.unit == "ms":
            return rounded(value, 0 if abs(value) >= 9.95 else 1 if abs(value) >= 1 else 2)
        return rounded(100 * value, 1) if self.scale.unit == "probability" else rounded(value)

    def _size(self, value: float) -> str:
        unit = {"ms": " ms", "probability": " percentage points"}.get(self.scale.unit, "")
        return self._number(value) + unit

    def _test(self, contrast: Contrast) -> str:
        interval = f"95% CI [{self._number(contrast.lower)}, {self._number(contrast.upper)}]"
        name = f"t({contrast.df:.1f})" if np.isfinite(contrast.df) else "z"
        return f"({interval}, {name} = {rounded(contrast.t, 2)}, {p_text(contrast.p)})"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _kind(effect: TermEffect, contrast: Contrast) -> str:
    if contrast.where:
        return "simple effect"
    if effect.omnibus:
        return "pair"
    return "interaction" if effect.term[1:] else "main effect"


def omnibus_test(row: dict[Any, Any]) -> str:
    if "F" in row:
        return f"F({row['num_df']:.0f}, {row['den_df']:.1f}) = {row['F']:.2f}, {p_text(row['p'])}"
    return f"χ²({row['num_df']:.0f}) = {row['chisq']:.1f}, {p_text(row['p'])}"
