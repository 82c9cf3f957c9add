"""The best interpretation in words, and where its evidence came from."""

import numpy as np

from gardenpath.predictors.columns import Words, column
from gardenpath.semantics.plausibility import SOURCES


@column("last")
def preferred(words: Words) -> list[str]:
    analysis, support = words.analysis, words.analysis.support
    pivots = [f"{token}: " for token in analysis.parses.tokens] + [""]
    return [
        pivots[analysis.choices.pivot[row]] + analysis.interpretation(row, option).label
        for row, option in zip(support.row.tolist(), support.option.tolist(), strict=True)
    ]


@column("last")
def valence_source(words: Words) -> np.ndarray:
    """Of the verb in focus. The readings' rows come first among the choices."""
    source, row = words.analysis.valence.source, words.analysis.support.row
    return np.array(SOURCES)[np.append(source, 0)[np.minimum(row, len(source))]]
