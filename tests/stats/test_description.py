"""What the fit freezes, and that nothing but the data changes an answer."""

import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from stats.designs import draw

FORMULA = "y ~ a * b + a * x + I(x^2) + (1 | subject) + (1 | item)"
SEEDS = range(6)


def answers(table, source=None, **options):
    """F tests, means in the order of the column `key`, and predictions."""
    fit = gp.fit(table if source is None else source, FORMULA, **options)
    means = fit.marginal_means("a")
    keys = dict(zip(table["a"].astype(str), table["key"], strict=True))
    means = means.set_index(means["a"].astype(str).map(keys)).sort_index()
    numbers = fit.anova()[["num_df", "F"]], means[["estimate", "se"]], fit.predict(table.head(40))
    return np.concatenate([np.ravel(part) for part in numbers])


def sample(trials, seed):
    """Unbalanced, with missing values, and every other time an empty cell."""
    rng = np.random.default_rng(seed)
    table = trials.sample(frac=0.6, random_state=seed).assign(key=trials["a"])
    if seed % 2:
        table = table[
            (table["a"] != rng.choice(table["a"])) | (table["b"] != rng.choice(table["b"]))
        ]
    return table.assign(b=table["b"].mask(rng.random(len(table)) < 0.03)), rng


def assert_same(first, second):
    np.testing.assert_allclose(first, second, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_renaming_reordering_or_recoding_levels_changes_no_answer(trials, seed):
    table, rng = sample(trials, seed)
    expected, levels = answers(table), table["a"].unique()
    for names in (["none", "01", "T"], [30, 4, 200]):
        renamed = table["a"].map(dict(zip(levels, rng.permutation(names).tolist(), strict=True)))
        declared = pd.CategoricalDtype(rng.permutation(names).tolist(), bool(rng.integers(2)))
        assert_same(answers(table.assign(a=renamed.astype(declared))), expected)
    assert_same(answers(table.assign(b=table["b"].replace("no", "zero"))), expected)
    assert_same(answers(table, contrasts={"a": "helmert", "b": "sum"}), expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_rescaling_a_covariate_changes_no_answer(trials, seed):
    table, _ = sample(trials, seed)
    for unit in (1e-9, 1e9):
        assert_same(answers(table.assign(x=table["x"] * unit)), answers(table))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("writer", ["csv", "excel", "parquet"])
def test_the_format_of_the_table_changes_no_answer(trials, tmp_path, seed, writer):
    table, _ = sample(trials, seed)
    second = {"no": -0.5, "yes": 0.5} if seed else {"no": False, "yes": True}
    table = table.assign(a=table["a"].replace("mid", "none"), b=table["b"].map(second))
    path = tmp_path / f"table.{'xlsx' if writer == 'excel' else writer}"
    getattr(table, f"to_{writer}")(path, index=False)
    assert_same(answers(table, path), answers(table))


@pytest.mark.parametrize("seed", range(13))
def test_a_few_rows_are_predicted_as_they_were_fitted(seed):
    design = draw(seed)
    fit = gp.fit(design.table, design.formula, contrasts=design.contrasts)
    for row in fit.fittedvalues.index[:2]:
        alone = pd.DataFrame([design.table.loc[row].to_dict()])
        assert fit.predict(alone).item() == pytest.approx(fit.fittedvalues[row])


def test_a_factor_made_in_the_formula_keeps_its_levels_for_new_data(trials):
    fit = gp.fit(trials, "y ~ as.numeric(factor(list)) + as.numeric(a)")
    last = trials[(trials["list"] == 4) & (trials["a"] == "mid")]
    assert fit.predict(last).tolist() == pytest.approx(fit.fittedvalues[last.index].tolist())


def test_an_ordered_factor_compares_by_its_order(trials):
    ordered = trials.assign(a=pd.Categorical(trials["a"], ["Low", "mid", "high"], ordered=True))
    by_order, by_name = gp.fit(ordered, 'y ~ I(a > "mid")'), gp.fit(trials, 'y ~ I(a == "high")')
    assert by_order.params.tolist() == pytest.approx(by_name.params.tolist())


def test_a_level_that_the_fit_never_saw_is_refused(trials):
    with pytest.raises(gp.InputError, match="Unknown a level 'mud'"):
        gp.fit(trials, "y ~ a").predict(pd.DataFrame({"a": ["mud"]}))


def test_a_padded_label_meets_the_number_that_another_table_made_of_it(trials):
    fit = gp.fit(trials.assign(subject=trials["subject"].map("{:02}".format)), "y ~ (1 | subject)")
    assert fit.predict(trials).tolist() == pytest.approx(fit.fittedvalues.tolist())


@pytest.mark.parametrize(
    "weights",
    [
        pd.Series({"yes": 0.5, "no": -0.5}),
        {"yes": 0.5, "no": -0.5},
        {"gap": pd.Series({"yes": 0.5, "no": -0.5})},
        pd.DataFrame({"gap": [0.5, -0.5]}, ["yes", "no"]),
        [-0.5, 0.5],
        np.array([[-0.5], [0.5]]),
    ],
)
def test_contrast_weights_go_by_their_labels_or_else_by_level_order(trials, weights):
    means = trials.groupby("b")["y"].mean()
    fit = gp.fit(trials, "y ~ b", contrasts={"b": weights})
    assert fit.params.iloc[1] == pytest.approx(means["yes"] - means["no"])


def test_scale_standardises_each_column_of_a_matrix(trials):
    columns = gp.fit(trials, "y ~ scale(poly(rt, 2, raw = TRUE))").design.fixed.values[:, 1:]
    assert columns.std(axis=0, ddof=1) == pytest.approx([1, 1])


def test_a_binomial_fit_names_its_success_and_has_deviance_residuals(trials):
    table = trials.assign(answer=np.where(trials["hit"], "correct", "incorrect"))
    fit = gp.fit(table, "answer ~ x", family="binomial")
    assert "Success: answer is incorrect" in fit.summary()
    assert fit.to_dict()["success"] == "incorrect"
    assert fit.fittedvalues.mean() == pytest.approx(1 - trials["hit"].mean(), abs=1e-4)
    assert (fit.resid**2).sum() == pytest.approx(-2 * fit.llf)
    assert (np.sign(fit.resid) == np.sign(fit.resid_response)).all()
