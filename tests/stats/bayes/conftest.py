import pytest

import gardenpath as gp

pytest.importorskip("nutpie", reason="the extra [bayes] is absent")


@pytest.fixture(scope="session")
def times(trials):
    priors = {"b": "normal(0, 0.1)", "sd_item": "exponential(5)"}
    formula = "log(rt) ~ a + x + (x | subject) + (1 | item)"
    return gp.fit(trials, formula, bayes=True, priors=priors, chains=2, draws=800)
