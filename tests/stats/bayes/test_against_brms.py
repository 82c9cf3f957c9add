import json

import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from stats.bayes.calibration import ranks, uniformity


@pytest.mark.parametrize("name", ["slopes", "maximal", "accuracy"])
def test_the_posterior_is_brmss_within_monte_carlo_error(name, data):
    folder = data / "reference/brms"
    case = next(c for c in json.loads((folder / "cases.json").read_text()) if c["name"] == name)
    family = case["family"].replace("bernoulli", "binomial")
    model = {"family": family, "bayes": True, "priors": case["priors"], "chains": 2, "draws": 500}
    ours = gp.fit(folder / case["data"], case["formula"], **model).table
    theirs = pd.DataFrame(case["posterior"]).set_index("variable")
    assert set(ours.index) == set(theirs.index)
    ours = ours.loc[theirs.index]
    error = np.hypot(theirs["mcse_mean"], ours["se"] / np.sqrt(ours["ess"]))
    assert ((ours["estimate"] - theirs["mean"]).abs() < 3.5 * error).all()
    assert ((ours["se"] - theirs["sd"]).abs() < 3.5 * error).all()
    # A normal's 2.5% point has 2.7 times the error of its mean, and a skewed tail's has more.
    for bound, column in ("lower", "2.5%"), ("upper", "97.5%"):
        assert ((ours[bound] - theirs[column]).abs() < 3.5 * 4 * error).all()


def test_true_values_rank_evenly_among_their_posterior_draws():
    table = ranks("binomial", 24)
    assert uniformity(table).min() > 0.001
    assert uniformity(table.melt()[["value"]]).min() > 0.005
