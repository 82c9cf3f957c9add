"""Random designs, each fitted here and in lmerTest and emmeans."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from stats.designs import draw

SEEDS = range(208)


@pytest.fixture(scope="module")
def answers(r, tmp_path_factory):
    folder, listing = tmp_path_factory.mktemp("designs"), []
    for seed in SEEDS:
        design = draw(seed, plain=True)
        design.table.to_csv(folder / f"{seed}.csv", index=False)
        fields = ("formula", "by", "ml", "in_r", "unit")
        listing.append({"file": f"{seed}.csv", **{name: getattr(design, name) for name in fields}})
    (folder / "designs.json").write_text(json.dumps(listing))
    done = r(f"source({json.dumps(str(Path(__file__).with_name('differential.R')))})", folder)
    assert done.returncode == 0, done.stderr
    return json.loads((folder / "answers.json").read_text())


def assert_estimates(ours, theirs):
    """Within 1% of a standard error, with the same ones missing."""
    theirs = np.array(theirs, float)
    np.testing.assert_allclose(ours["se"], theirs[:, 1], rtol=0.01)
    np.testing.assert_allclose(ours["estimate"] / ours["se"], theirs[:, 0] / ours["se"], atol=0.01)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_design_gives_the_answers_of_lmertest_and_emmeans(answers, seed):
    design, theirs = draw(seed), answers[seed]
    assert isinstance(theirs, dict), theirs
    fit = gp.fit(design.table, design.formula, design.ml, contrasts=design.contrasts)
    assert fit.llf == pytest.approx(theirs["loglik"], abs=0.01)
    plain = draw(seed, plain=True)
    twin = gp.fit(plain.table, plain.formula, plain.ml, contrasts=plain.contrasts)
    assert twin.params.index.tolist() == theirs["terms"]
    assert_estimates(fit.fixed, theirs["fixed"])
    np.testing.assert_allclose(fit.df, np.array(theirs["fixed"])[:, 2], rtol=0.05)

    tests = fit.anova().set_index(twin.anova()["term"])
    assert tests.index.tolist() == theirs["tested"]
    expected = pd.DataFrame(theirs["tests"], tests.index, dtype=float)
    # lmerTest also tests what other terms determine, and then its F depends on the level order.
    if (fewer := tests["num_df"] < expected[0]).any():
        assert tests["note"][fewer].str.contains("Other terms determine").all()
        tests, expected = tests[~fewer], expected[~fewer]
    np.testing.assert_array_equal(tests["num_df"], expected[0].fillna(0))
    np.testing.assert_allclose(tests["den_df"], expected[1], rtol=0.05)
    np.testing.assert_allclose(tests["F"], expected[2], rtol=0.01, atol=1e-3)

    by = [design.by] if design.by else []
    assert_estimates(fit.marginal_means([design.factor, *by]), theirs["means"])
    pairs = fit.pairwise(design.factor, by)
    assert_estimates(pairs, theirs["pairs"])
    np.testing.assert_allclose(pairs["p"], np.array(theirs["pairs"], float)[:, 2], atol=0.005)

    # Rows come back shuffled and as plain values, as they would from another file.
    new = design.table[fit.design.used].sample(frac=0.3, random_state=seed).astype(object)
    for random, name in ((True, "fitted"), (False, "fixed_only")):
        expected = pd.Series(theirs[name], fit.fittedvalues.index)[new.index]
        np.testing.assert_allclose(fit.predict(new, random), expected, atol=0.005 * fit.scale**0.5)
