import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def trials():
    """Simulated, with slopes by subject and by item."""
    rng = np.random.default_rng(3)
    s, i = np.divmod(np.arange(30 * 24), 24)
    table = pd.DataFrame(
        {
            "subject": s,
            "item": i,
            "x": rng.normal(size=len(s)),
            "word.length": rng.integers(2, 9, len(s)),
        }
    )
    table["a"] = np.array(["high", "Low", "mid"])[(s + i) % 3]
    table["b"] = np.array(["no", "yes"])[(s // 3 + i // 3) % 2]
    table["list"], table["trial no"] = s % 5, rng.integers(1, 60, len(s))
    slope = 0.3 + 0.3 * rng.normal(size=30)[s] + 0.25 * rng.normal(size=24)[i]
    eta = 0.7 * rng.normal(size=30)[s] + 0.5 * rng.normal(size=24)[i] + slope * table["x"]
    eta += (
        0.3 * (table["a"] == "mid")
        + (table["b"] == "yes") * 0.5 * rng.normal(size=30)[s]
        + 0.5 * rng.normal(size=5)[s % 5]
    )
    table["y"] = eta + rng.normal(size=len(s))
    table["rt"], table["hit"] = (
        np.exp(6 + 0.2 * table["y"]),
        (eta + rng.logistic(size=len(s)) > 0) * 1,
    )
    return table.sample(frac=0.9, random_state=0).reset_index(drop=True)
