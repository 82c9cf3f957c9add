"""Disagreement between syntax and the semantic module (PKC, Figs. 4 and 5)."""

import numpy as np

from gardenpath.predictors.support import TIE, Floats, Ints, Support, shares

CONTENDER = 0.01  # the syntactic support at which the parser offers an interpretation to others


def choices(support: Support) -> tuple[Ints, Ints]:
    """What syntax prefers, and what thematic fit does. Each breaks the other's ties.

    As in Fig. 5, the module may cling to an interpretation that this very word has ruled out.
    """
    syntax, fit = shares(support.sources["syntax"]), support.sources["valence"]
    offered = fit * (np.maximum(syntax, support.syntax_before) >= CONTENDER)
    best_fit = offered >= offered.max(axis=1, keepdims=True) * (1 - TIE)
    best_syntax = syntax >= syntax.max(axis=1, keepdims=True) * (1 - TIE)
    return np.where(best_syntax, fit, -1).argmax(axis=1), np.where(best_fit, syntax, -1).argmax(
        axis=1
    )


def conflict_strength(support: Support) -> Floats:
    """The product of each module's margin for its own choice over the other's, from 0 to 1."""
    pair = np.column_stack(choices(support))
    syntax, fit = (
        shares(np.take_along_axis(support.sources[name], pair, 1)) for name in ("syntax", "valence")
    )
    return ((syntax[:, 0] - syntax[:, 1]) * (fit[:, 1] - fit[:, 0])).clip(min=0)


def conflict(support: Support) -> Ints:
    return (conflict_strength(support) > TIE).astype(np.int64)
