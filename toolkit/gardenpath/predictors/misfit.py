"""The cost of an argument that suits its verb badly, at the word that brings the two together."""

import numpy as np

from gardenpath.predictors.columns import Words, column
from gardenpath.support.fit import WITHOUT_ARGUMENTS
from gardenpath.syntax.choices import Question
from gardenpath.syntax.links import Floats


@column("sum")
def misfit(words: Words) -> Floats:
    """Bits by which this word lowers the expected fit of the open verbs. A good fit is negative."""
    choices, valence = words.analysis.choices, words.analysis.valence.support
    rows = choices.rows_of(Question.READING)
    earlier = np.take_along_axis(valence[rows - 1], choices.inherited(rows - 1), 1)
    earlier[~choices.continued[rows]] = WITHOUT_ARGUMENTS
    # Both by the present syntax, so that a change of reading is not charged here too.
    before, after = ((choices.syntax[rows] * fit).sum(axis=1) + 1e-9 for fit in (earlier, valence))
    bits = np.log2(before / after)
    return np.bincount(choices.word[rows], bits, len(words.analysis.words)).astype(float)
