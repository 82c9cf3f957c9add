import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from gardenpath.reading.cleaning import Cleaning, measures_in
from gardenpath.reading.rescaling import rescale


def readings(slope, items=10, first=0, noise=20, regions=False):
    """Simulated times of 900 ms, 200 more at the end, and `slope` for each predicted ms."""
    rng = np.random.default_rng(first)
    words = pd.MultiIndex.from_product(
        [range(first, first + items), ["a", "b"], range(1, 7)],
        names=["item", "condition", "position"],
    ).to_frame(index=False)
    size = rng.integers(1, 4, len(words)) if regions else 1
    beyond, last = rng.normal(0, 30, len(words)), words["position"] == 6
    words = words.assign(
        predicted_ms=340 * size + beyond,
        ends_sentence=1 * last,
        rt=900 + 200 * last + slope * beyond + rng.normal(0, noise, len(words)),
        excluded="",
    )
    return words.assign(n_words=size) if regions else words


def rescaled(rows, fillers=None):
    return rescale(rows, measures_in(rows, Cleaning())["rt"], fillers)


def test_each_item_gets_the_regression_on_the_others():
    rows = readings(4)
    times, fit = rescaled(rows)
    formula, own = "rt ~ ends_sentence + predicted_ms", rows["item"] == 3
    assert times[own] == pytest.approx(smf.ols(formula, rows[~own]).fit().predict(rows[own]))
    clusters = {"groups": rows["item"], "use_correction": False}
    whole = smf.ols(formula, rows).fit(cov_type="cluster", cov_kwds=clusters)
    assert fit.slope == pytest.approx(whole.params["predicted_ms"])
    margin = 2.262157 * whole.bse["predicted_ms"] * np.sqrt(10 / 9)
    assert fit.upper - fit.slope == pytest.approx(margin)


@pytest.mark.parametrize("slope", [4, 0.1, -2])
def test_an_items_own_times_never_move_its_prediction(slope):
    rows = readings(slope)
    own = rows["item"] == 3
    changed = rows.assign(rt=rows["rt"].mask(own, 8 * rows["predicted_ms"]))
    assert rescaled(changed)[0][own] == pytest.approx(rescaled(rows)[0][own])


def test_fillers_alone_set_the_scale():
    rows, fillers = readings(-2), readings(3, first=100, noise=0)
    times, fit = rescaled(rows, fillers)
    assert fit.on_fillers
    expected = 900 + 200 * rows["ends_sentence"] + 3 * (rows["predicted_ms"] - 340)
    assert times == pytest.approx(expected)


@pytest.mark.parametrize(
    "fillers", [readings(3, 7, 100), readings(3, 9, 100).query("position < 2")]
)
def test_a_few_fillers_or_undivided_ones_give_way_to_the_other_items(fillers):
    assert not rescaled(readings(4), fillers)[1].on_fillers


@pytest.mark.parametrize("slope", [0, -2])
def test_a_flat_or_falling_fit_moves_only_the_level(slope):
    rows = readings(slope)
    times, fit = rescaled(rows)
    assert (fit.scaled, fit.shifted) == (0, 10)
    assert times.mean() == pytest.approx(rows["rt"].mean(), abs=5)
    assert np.diff(times[:5]) == pytest.approx(np.diff(rows["predicted_ms"][:5]))


def test_a_regions_first_fixation_does_not_grow_with_its_words():
    rows = readings(0.5, noise=0, regions=True)
    assert rescaled(rows)[0] == pytest.approx(rows["rt"])


def test_three_items_are_too_few_to_rescale_on():
    assert rescaled(readings(4, items=3)) is None
