"""The valence net (N&J Fig. 12): Verb → Frame, (Verb, Arg) → Fit, (Frame, Fit) → Interpretation."""

import numpy as np
from numpy.typing import NDArray

from gardenpath.nets.conjunction import probability_of_all


def valence_support(frame: NDArray[np.float64], fits: NDArray[np.float64]) -> NDArray[np.float64]:
    """N&J eqs. 43–45, for cases that each fix a verb, its arguments and an interpretation.

    `frame` is P(a frame that the interpretation allows | verb), and each column of `fits` is
    P(the role that it assigns | verb, argument).
    """
    return probability_of_all(np.column_stack([frame, fits]))
