import numpy as np
import pandas as pd
import pytest

import gardenpath as gp


def table(*main_clause, **more):
    rows = [
        (f"w{i}", name, p if name == "MC" else 1 - p)
        for i, p in enumerate(main_clause)
        for name in ("MC", "RR")
    ]
    return pd.DataFrame(rows, columns=["word", "interpretation", "syntax"]).assign(**more)


def test_each_measure_has_its_textbook_value():
    last = gp.by_hand(table(0.9, 0.25)).iloc[-1]
    delta = 0.25 / 0.9 + 0.75 / 0.1
    expected = {
        "delta": delta,
        "difficulty": 2 * delta,
        "n_interpretations": 2,
        "shift": 0.65,
        "kl": 0.25 * np.log2(0.25 / 0.9) + 0.75 * np.log2(7.5),
        "entropy": 0.8112781,
        "preference": 0.5,
        "flip": 1,
        "pruned": 1,
    }
    assert last[list(expected)].to_dict() == pytest.approx(expected)


def test_a_tie_keeps_the_earlier_preference():
    found = gp.by_hand(table(0.3, 0.5, 0.6))
    assert found["preferred"].tolist() == ["RR", "RR", "MC"]
    assert found["flip"].tolist() == [0, 0, 1]


def test_a_wider_beam_keeps_the_needed_reading():
    assert gp.by_hand(table(0.9, 0.6, 0.25), beam=8)["pruned"].tolist() == [0, 0, 1]
    assert gp.by_hand(table(0.9, 0.6, 0.25), beam=10)["pruned"].sum() == 0


def test_cycles_follow_equations_12_to_14():
    constraints, cycle = np.array([[0.6, 0.4], [0.45, 0.55]]), 1
    while (activation := constraints.mean(axis=0)).max() < 1 - 0.01 * cycle:
        constraints += activation * 0.5 * constraints
        constraints /= constraints.sum(axis=1, keepdims=True)
        cycle += 1
    found = gp.by_hand(table(0.6, fit=[0.45, 0.55]))
    assert found["cycles"][0] == cycle
    assert found["conflict_strength"][0] == pytest.approx(0.2 * 0.1)


def test_weights_are_recovered_from_completions():
    rng = np.random.default_rng(0)
    given = table(*rng.uniform(0.1, 0.9, 12), fit=rng.uniform(0.1, 1, 24))
    truth = gp.by_hand(given, weights={"syntax": 0.5, "valence": 2})
    weights = gp.fit_weights(given.assign(completions=truth[["p_MC", "p_RR"]].to_numpy().ravel()))
    assert weights == pytest.approx({"syntax": 0.5, "valence": 2}, abs=1e-3)


@pytest.mark.parametrize(
    ("fit", "message"), [([1.2, 0.5], "from 0 to 1"), ([0, 0], "rules out every")]
)
def test_impossible_probabilities_are_refused(fit, message):
    with pytest.raises(gp.InputError, match=message):
        gp.by_hand(table(0.5, fit=fit))
