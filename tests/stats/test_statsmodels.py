"""With no random terms, stock statsmodels is the reference for every inherited method."""

import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from statsmodels.base.model import LikelihoodModel, LikelihoodModelResults
from statsmodels.miscmodels.ordinal_model import OrderedModel

import gardenpath as gp
from gardenpath.stats.model import MixedModel

FORMULA = "y ~ a + x"


@pytest.fixture(scope="module")
def table(responses):
    return responses.assign(a=responses["a"].str.lower())


@pytest.fixture(scope="module")
def both(table):
    return MixedModel.from_formula(FORMULA, table).fit(), smf.ols(FORMULA, table).fit()


@pytest.mark.parametrize(
    "ask",
    [
        lambda m, d: [m.df_model, m.k_constant, m.nobs, m.scale],
        lambda m, d: m.cov_params(),
        lambda m, d: m.f_test(np.eye(4)[1:]).pvalue,
        lambda m, d: m.t_test(np.eye(4)[1:]).summary_frame(),
        lambda m, d: m.wald_test_terms().table,
        lambda m, d: m.wald_test_terms(skip_single=True, combine_terms=["x"]).table,
        lambda m, d: m.t_test_pairwise("a").result_frame,
        lambda m, d: m.get_prediction(d[:5]).summary_frame(alpha=0.1),
        lambda m, d: m.get_prediction().conf_int(),
        lambda m, d: m.model.predict(m.params),
    ],
)
def test_a_regression_answers_as_stock_ols_does(both, table, ask):
    ours, stock = (np.asarray(ask(fit, table), float) for fit in both)
    assert ours == pytest.approx(stock, rel=1e-6)


def test_a_poisson_regression_has_stock_glms_derivatives_and_predictions(table):
    ours = MixedModel.from_formula("count ~ x", table, table["item"] > 3, family="poisson").fit()
    stock = smf.glm("count ~ x", table, table["item"] > 3, family=sm.families.Poisson()).fit()
    for name in ("loglike", "score", "hessian"):
        away = [getattr(fit.model, name)(np.array([0.5, 0.3])) for fit in (ours, stock)]
        assert away[0] == pytest.approx(away[1], rel=1e-5)
    frames = [fit.get_prediction(table[:5]).summary_frame() for fit in (ours, stock)]
    pd.testing.assert_frame_equal(*frames, rtol=1e-3)


def test_an_ordinal_regression_is_the_stock_ordered_model(table):
    ours = gp.fit(table, "rating ~ x", family="ordinal")
    stock = OrderedModel(table["rating"], table[["x"]], distr="logit").fit(method="bfgs", disp=0)
    assert (ours.llf, ours.bse["x"]) == pytest.approx((stock.llf, stock.bse["x"]), rel=1e-3)
    assert ours.predict(type="probability").to_numpy() == pytest.approx(stock.predict(), abs=1e-3)


@pytest.mark.parametrize(("response", "family"), [("y", "gaussian"), ("rating", "ordinal")])
def test_a_mixed_models_tests_by_factor_agree_with_each_other(table, response, family):
    fit = gp.fit(table, f"{response} ~ a + x + (x | subject)", family=family)
    by_term = fit.wald_test_terms().table["pvalue"][["a", "x"]]
    assert by_term.tolist() == pytest.approx(fit.anova()["p"].tolist(), rel=1e-3)
    pairs = fit.t_test_pairwise("a", "holm").result_frame
    assert pairs.index.tolist() == ["low-high", "mid-high", "mid-low"]
    assert pairs["pvalue-holm"].tolist() == pytest.approx(fit.pairwise("a", adjust="holm")["p"])
    expected = fit.predict(table[:4], random=False).to_numpy()
    assert fit.get_prediction(table[:4]).predicted_mean == pytest.approx(expected)
    assert fit.get_prediction(table[:0]).summary_frame().empty


def test_a_saved_fit_loads_whole_and_never_pretends_to_drop_its_data(table):
    fit, file = gp.fit(table, "rating ~ ns(x, 2) + (1 | item)", family="ordinal"), io.BytesIO()
    fit.save(file)
    file.seek(0)
    pd.testing.assert_series_equal(type(fit).load(file).predict(table), fit.predict(table))
    with pytest.raises(NotImplementedError, match="to_dict"):
        fit.save(io.BytesIO(), remove_data=True)


def test_no_inherited_method_is_left_unconsidered(both):
    """A new method in statsmodels has to be tested above, or overridden."""
    inherited = {
        name
        for own, base in [(type(both[0]), LikelihoodModelResults), (MixedModel, LikelihoodModel)]
        for name in dir(base)
        if not name.startswith("_") and callable(getattr(base, name))
        if getattr(own, name) == getattr(base, name)
    }
    assert inherited <= {"initialize", "f_test", "normalized_cov_params", "save", "load"}


def test_a_summary_exports_its_tables_with_a_users_text_as_text(table):
    odd = table.assign(a=table["a"].replace("mid", "z<b>50% & more_"))
    summary = gp.fit(odd, "y ~ a + (x | subject)").summary()
    assert [row[0] for row in summary.tables[1].data[1:3]] == ["(Intercept)", "alow"]
    assert summary.tables[2].data[-1][0] == "Residual"
    assert "az&lt;b&gt;50% &amp; more_" in summary.as_html()
    assert r"az$<$b$>$50\% \& more\_ &" in summary.as_latex()
    assert "az<b>50% & more_," in summary.as_csv()
