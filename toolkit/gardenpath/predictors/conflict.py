"""Disagreement between syntax and the semantic module (PKC, Figs. 4 and 5)."""

from functools import lru_cache

import numpy as np

from gardenpath.constants import ALIVE, CLEAR_FIT, OFFERED
from gardenpath.predictors.columns import measure
from gardenpath.predictors.options import Options
from gardenpath.support.contests import TIE
from gardenpath.support.focus import Support
from gardenpath.syntax.choices import shares
from gardenpath.syntax.links import Floats, Ints


def picks(support: Support) -> tuple[Ints, Ints]:
    """What syntax prefers, and what thematic fit does. Each breaks the other's ties.

    As in Fig. 5, the module may cling to an interpretation that this very word has ruled out.
    """
    syntax, fit = shares(support.sources["syntax"]), support.sources["valence"]
    least = ALIVE if support.as_printed else OFFERED
    offered = fit * (np.maximum(syntax, support.syntax_before) >= least)
    best_fit = offered >= offered.max(axis=1, keepdims=True) * (1 - TIE)
    best_syntax = syntax >= syntax.max(axis=1, keepdims=True) * (1 - TIE)
    ours = np.where(best_syntax, fit, -1).argmax(axis=1)
    liked = np.where(syntax >= least, 1 + syntax, syntax + support.syntax_before / 2)
    its = np.where(best_fit, liked, -1).argmax(axis=1)
    return ours, np.where(support.stance[ours] == support.stance[its], ours, its)


@lru_cache(maxsize=1)
def _margins(support: Support) -> tuple[Floats, Floats]:
    """Each module's margin for its own pick over the other's."""
    pair = np.column_stack(picks(support))
    syntax, fit = (
        shares(np.take_along_axis(support.sources[name], pair, 1)) for name in ("syntax", "valence")
    )
    return syntax[:, 0] - syntax[:, 1], fit[:, 1] - fit[:, 0]


@measure("max")
def conflict(support: Support, _: Options) -> Ints:
    syntax, fit = _margins(support)
    clear = TIE if support.as_printed else (CLEAR_FIT - 1) / (CLEAR_FIT + 1)
    return ((syntax > TIE) & (fit > clear)).astype(np.int64)


@measure("max")
def conflict_strength(support: Support, _: Options) -> Floats:
    """The product of the two margins, from 0 to 1."""
    syntax, fit = _margins(support)
    return (syntax * fit).clip(min=0)
