import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.stats.power import from_means, from_pilot


def experiment(table, formula, subjects, items, seed=0):
    pilot = from_pilot(gp.fit(table, formula).estimates, table).pilot
    return pilot.experiment({"subjects": subjects, "items": items}, np.random.default_rng(seed))[0]


def test_new_items_bring_new_words_but_no_new_positions(trials):
    words = (trials["item"].astype(str) + trials["b"]).mask(trials["subject"] < 2, "the")
    table = trials.assign(word=words, position=trials["word.length"])
    formula = "y ~ x + (1 | subject) + (1 | item) + (1 | word) + (1 | item:a) + (1 | position)"
    sizes = {group.name: group.size for group in experiment(table, formula, 60, 72).groups}
    assert sizes == {"subject": 60, "item": 72, "word": 145, "item:a": 216, "position": 7}


def test_items_are_counted_even_if_the_formula_lacks_them(trials):
    assert len(experiment(trials, "y ~ x + (1 | subject)", 30, 48).response) == 2 * len(trials)
    with pytest.raises(gp.InputError, match="Numbers of items need"):
        gp.power(gp.fit(trials, "y ~ x + (1 | subject)"), items=[8])


@pytest.mark.parametrize("seed", range(5))
def test_a_small_sample_has_every_group_of_readers_in_proportion(trials, seed):
    table = trials.assign(group=np.where(trials["subject"] < 5, "L2", "L1"))
    design = experiment(table, "y ~ group + (1 | subject)", 6, 24, seed)
    assert design.data.groupby("group")["subject"].nunique().to_dict() == {"L1": 5, "L2": 1}


def test_a_term_is_tested_as_a_main_effect_whatever_the_coding(trials):
    table = trials.assign(y=trials["y"] + (trials["b"] == "yes") * (trials["a"] == "mid"))
    formula, options = (
        "y ~ b * a + (1 | subject) + (1 | item)",
        {"subjects": [8], "simulations": 20},
    )
    found = gp.power(table, formula, term="b", **options).iloc[0]
    half = gp.fit(table, formula, contrasts={"a": "half", "b": "half"})
    assert found["effect"] == pytest.approx(half.params["byes"], abs=1e-5)
    assert found["power"] == gp.power(half, term="byes", **options)["power"][0]
    assert "averaged over a" in found["assumed"]
    assert gp.power(table, formula, term="b", effect=0, **options)["power"][0] < 0.25
    assert gp.power(table, formula, term="a:b", **options)["term"][0] == "b:a"


def test_conditions_that_the_model_cannot_tell_apart_get_no_power():
    means = pd.DataFrame({"item": [1, 1, 2, 2], "condition": list("pqpq"), "mean": [9, 8, 5, 7]})
    with pytest.raises(gp.InputError, match="cannot tell these conditions apart"):
        from_means(means, 1, 1, 1)
    scenario = from_means(means, 1, 1, 1, effect=30)
    assert scenario.mean @ [-0.5, 0.5, -0.5, 0.5] == pytest.approx(scenario.effect) == 30


def test_the_command_prints_the_effect_assumed(trials, command, tmp_path):
    trials.to_csv(tmp_path / "pilot.csv", index=False)
    options = "--subjects", 6, "--simulations", 2, "--effect", 0.25
    done = command("power", "pilot.csv", "y ~ x + (1 | subject)", *options)
    assert "Assumed effect of x, the whole term, on y: 0.25 (as given)." in done.stderr
    assert ",0.25," in done.stdout
