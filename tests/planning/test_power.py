import numpy as np
import pandas as pd
import pytest
from scipy import stats

import gardenpath as gp
from gardenpath.planning.factorial import Factorial, scenario_of
from gardenpath.planning.noise import PRESETS

LEVELS = {"load": ["high", "low"], "length": ["long", "short"]}


def experiment(design, subjects, items):
    means = 400.0 + np.arange(len(design.cells))
    scenario = scenario_of(design, means, design.terms[-1], PRESETS["spr"])
    sizes = {"subjects": subjects, "items": items}
    built, copied = scenario.pilot.experiment(sizes, np.random.default_rng(0))
    cells = design.cells.iloc[(np.exp(scenario.mean[copied]) - 400).round().astype(int)]
    return cells.assign(**{group.name: group.codes for group in built.groups}), built


@pytest.mark.parametrize(
    ("between", "between_items", "widths"),
    [
        ([], [], {"subject": 4, "item": 4}),
        (["load"], [], {"subject": 2, "item": 4}),
        (["load"], ["length"], {"subject": 2, "item": 2}),
        (["load", "length"], [], {"subject": 1, "item": 4}),
    ],
)
def test_each_reader_sees_each_item_once_with_the_slopes_that_vary(between, between_items, widths):
    trials, built = experiment(Factorial(LEVELS, between, between_items), 16, 8)
    trials = trials.reset_index(drop=True)  # for the crosstab of pandas 3.0
    assert (pd.crosstab(trials["subject"], trials["item"]) == 1).to_numpy().sum() == 128
    assert trials.groupby(list(LEVELS)).size().tolist() == [32] * 4
    assert {group.name: len(group.columns.names) for group in built.groups} == widths
    for name in LEVELS:
        assert set(trials.groupby("subject")[name].nunique()) == {1 if name in between else 2}
        assert set(trials.groupby("item")[name].nunique()) == {1 if name in between_items else 2}


def test_an_interaction_is_a_difference_of_differences():
    design = Factorial(LEVELS)
    means = design.means_from({"load": 40, "length:load": 20}, 400)
    assert means == pytest.approx([425, 415, 375, 385])
    assert design.sizes_of(("load", "length"), np.array([500, 420, 430, 400])) == pytest.approx(
        [50]
    )


def test_power_is_that_of_the_noncentral_t():
    noise, subjects, items = PRESETS["spr"], 32, 24
    by_subject, by_item = noise.slope**2 / subjects, noise.item_slope**2 / items
    error = 4 * noise.residual**2 / (1 - noise.lost) / (subjects * items)
    shift = np.log(425 / 400) / np.sqrt(by_subject + by_item + error)
    expected = stats.nct.sf(stats.t.isf(0.025, 22), 22, shift)
    found = gp.power(
        factors={"load": ["high", "low"]}, means=[425, 400], subjects=[subjects], simulations=200
    )
    assert found["lower"][0] < expected < found["upper"][0]


def test_the_search_ends_on_whole_lists_just_above_the_target():
    found = gp.power(factors=LEVELS, term="load", effect=45, target=0.8, simulations=30)
    (answer,) = found[found["smallest"]].itertuples()
    assert answer.power >= 0.8 and answer.subjects % 4 == 0
    below = found[found["subjects"] < answer.subjects]
    assert (below["power"] < 0.8).all() and below["subjects"].max() == answer.subjects - 4


def test_stimuli_give_the_levels_the_items_and_the_conditions_names(root):
    means = {"patient_reduced": 420, "agent_reduced": 470, "unambiguous/good agent": 400}
    found = gp.power(
        root / "stimuli/reduced-relatives.csv",
        factors=["ambiguity", "subject_fit"],
        means=means | {"patient_unreduced": 400},
        subjects=[8],
        simulations=2,
    )
    assert found.loc[0, ["items", "effect", "term"]].tolist() == [16, 50, "ambiguity:subject_fit"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"means": [400, 410]}, "a mean above 0 ms for each"),
        ({}, "Say what you expect"),
        ({"effect": 20, "term": "lode"}, "Did you mean 'load'"),
        ({"effect": 20, "factors": {"load": ["a", "b", "c"]}}, "over two levels"),
        ({"effect": 20, "target": 80}, "Give a share"),
        ({"effect": 20, "residual_sd": 0}, "above 0"),
    ],
)
def test_a_design_that_is_not_whole_is_refused(options, message):
    with pytest.raises(gp.InputError, match=message):
        gp.power(**{"factors": LEVELS} | options)
