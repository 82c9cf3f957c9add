"""The NOISY-AND interpretation net (N&J Fig. 15)."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from gardenpath.nets.conjunction import probability_of_all


def combined_support(
    sources: Mapping[str, NDArray[np.float64]], weights: Mapping[str, float]
) -> NDArray[np.float64]:
    """Eq. 48, for sources by rows and interpretations. Eq. 50 is this normalised by row.

    A weight is the source's exponent: as the factor that eq. 47 prints, it would cancel.
    """
    stacked = np.stack(list(sources.values()), axis=-1)
    exponents = np.array([weights.get(name, 1.0) for name in sources])
    # An interpretation that no source supports does not exist, whatever the weights.
    cases = stacked.any(axis=-1) & (sources["syntax"] > 0 if "syntax" in sources else True)
    top = stacked.max(axis=1, keepdims=True)
    relative = np.divide(stacked, top, out=np.zeros_like(stacked), where=top > 0)
    support = np.zeros(cases.shape)
    support[cases] = probability_of_all(relative[cases] ** exponents)
    return support
