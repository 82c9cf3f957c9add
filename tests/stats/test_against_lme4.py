import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import gardenpath as gp

CASES = [
    "slopes",
    "slopes-ml",
    "uncorrelated",
    "crossed",
    "nested",
    "singular",
    "maximal",
    "adaptation",
    "all-words",
    "many-readers",
    "agreement",
    "large-crossed",
    "accuracy",
    "binomial-crossed",
]
FORMULAS = [
    "y ~ a * b + (1 | subject) + (1 | item)",
    "log(rt) ~ (a + b + x)^2 - a:x + (x | subject) + (x || item)",
    "y ~ 0 + a + a:x + (0 + x | subject) + (1 | item)",
    "y ~ a/b + poly(word.length, 2) + (b | subject)",
    "I(1000/rt) ~ scale(`trial no`) * b + I(x^2) + log(word.length + 1) + (1 | subject:b)",
    "y ~ factor(list) + I(x > 0) + (1 | item) - 1",
    'y ~ relevel(factor(a), ref = "mid") + x:b + (1 | list/subject)',
]
IN_R = """suppressMessages({{library(lmerTest); library(emmeans)}})
d <- read.csv("d.csv", check.names = FALSE); d$a <- factor(d$a, c("high", "Low", "mid"))
tight <- lmerControl(optimizer = "bobyqa")
{}
cat(jsonlite::toJSON(out, digits = NA))"""


@pytest.fixture
def in_r(r, trials, tmp_path):
    trials.to_csv(tmp_path / "d.csv", index=False)

    def run(code):
        (tmp_path / "s.R").write_text(IN_R.format(code))
        done = r('source("s.R")', tmp_path)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.mark.parametrize("name", CASES)
def test_the_reference_fits_match(data, name):
    folder = data / "reference/lme4"
    case = next(c for c in json.loads((folder / "cases.json").read_text()) if c["name"] == name)
    fit = gp.fit(folder / case["data"], case["formula"], case["ml"], case["family"])
    ours, theirs = fit.fixed, pd.DataFrame(case["fixed"])
    assert (fit.nobs, fit.converged, fit.singular) == (case["n"], True, case["singular"])
    assert fit.llf > case["loglik"] - 0.01
    assert ours["term"].tolist() == theirs["term"].tolist()
    assert [(row["group"], row.get("term")) for row in fit.to_dict()["random"]] == [
        (row["group"], row.get("term")) for row in case["random"]
    ]
    slack = 5 if case["singular"] or case["lme4_warned"] or case["family"] == "binomial" else 1
    assert ((ours["estimate"] - theirs["estimate"]).abs() < 0.01 * slack * theirs["se"]).all()
    if case["lme4_warned"]:
        # The reference stopped 0.73 short of the optimum. These are lme4's with optimizer="bobyqa".
        assert fit.llf == pytest.approx(-7464.650317, abs=1e-4)
        theirs = pd.DataFrame(
            {
                "se": [0.0334118, 0.00333996, 0.000797486, 0.00167967],
                "df": [152.50, 299.67, 5561.7, 38669],
            }
        )
    assert ours["se"].to_numpy() == pytest.approx(theirs["se"].to_numpy(), rel=0.01 * slack)
    if fit.gaussian:
        assert ours["df"].to_numpy() == pytest.approx(theirs["df"].to_numpy(), rel=0.05 * slack)


@pytest.mark.parametrize("formula", FORMULAS)
def test_other_formulas_give_lmertests_table(trials, in_r, formula):
    theirs = in_r(f"""m <- lmer({formula}, d, control = tight); s <- coef(summary(m))
        out <- list(terms = rownames(s), table = unname(s[, 1:3]),
          loglik = as.numeric(logLik(m)))""")
    fit = gp.fit(trials, formula)
    assert fit.params.index.tolist() == theirs["terms"]
    assert fit.llf == pytest.approx(theirs["loglik"][0], abs=1e-3)
    assert fit.fixed[["estimate", "se", "df"]].to_numpy() == pytest.approx(
        np.array(theirs["table"]), rel=5e-3, abs=1e-4
    )


def test_anova_means_and_contrasts_match(trials, in_r):
    formula = "y ~ a * b + x + (b | subject) + (1 | item)"
    theirs = in_r(f"""m <- lmer({formula}, d, control = tight)
        e <- emmeans(m, ~ a, lmer.df = "satterthwaite")
        h <- lmer({formula}, d, control = tight,
          contrasts = list(a = "contr.helmert", b = "contr.sum"))
        out <- list(anova = anova(m), means = as.data.frame(e), pairs = as.data.frame(pairs(e)),
          coded = as.list(fixef(h)), ranef = ranef(m)$subject[[2]],
          test = anova(m, update(m, . ~ . - x))$Chisq[2], bic = BIC(m))""")
    fit = gp.fit(trials, formula)
    for ours, name, columns in [
        (fit.anova()[["den_df", "F", "p"]], "anova", ["DenDF", "F value", "Pr(>F)"]),
        (fit.marginal_means("a")[["estimate", "se", "df"]], "means", ["emmean", "SE", "df"]),
        (fit.pairwise("a")[["estimate", "se", "p"]], "pairs", ["estimate", "SE", "p.value"]),
    ]:
        assert ours.to_numpy() == pytest.approx(
            pd.DataFrame(theirs[name])[columns].to_numpy(), rel=5e-3
        )
    coded = gp.fit(trials, formula, contrasts={"a": "helmert", "b": "sum"}).params
    assert coded.to_dict() == pytest.approx({k: v[0] for k, v in theirs["coded"].items()}, abs=1e-4)
    assert fit.random_effects["subject"]["byes"].tolist() == pytest.approx(
        theirs["ranef"], abs=1e-3
    )
    assert gp.compare(fit, gp.fit(trials, formula.replace(" + x", "")))["chisq"][
        1
    ] == pytest.approx(theirs["test"][0], abs=1e-3)
    assert fit.bic == pytest.approx(theirs["bic"][0], abs=1e-3)


def test_a_binomial_model_with_slopes_matches_glmer(trials, in_r):
    formula = "hit ~ x + b + (x | subject) + (x | item)"
    theirs = in_r(f"""m <- glmer({formula}, d, binomial,
          control = glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12))
        out <- list(table = unname(coef(summary(m))[, 1:2]), loglik = as.numeric(logLik(m)))""")
    fit = gp.fit(trials, formula, family="binomial")
    assert fit.llf == pytest.approx(theirs["loglik"][0], abs=2e-3)
    assert fit.fixed[["estimate", "se"]].to_numpy() == pytest.approx(
        np.array(theirs["table"]), rel=0.01, abs=1e-3
    )


def test_one_grouping_factor_agrees_with_stock_mixedlm(trials):
    stock = smf.mixedlm("y ~ x", trials, groups="subject", re_formula="x").fit()
    fit = gp.fit(trials, "y ~ x + (x | subject)")
    assert fit.llf == pytest.approx(stock.llf, abs=1e-4)
    assert fit.params.to_numpy() == pytest.approx(stock.fe_params.to_numpy(), abs=1e-4)


def test_no_random_terms_is_ordinary_regression(trials):
    stock = smf.ols("y ~ x", trials).fit()
    assert gp.fit(trials, "y ~ x").pvalues.to_numpy() == pytest.approx(stock.pvalues.to_numpy())
    stock = smf.logit("hit ~ x", trials).fit(disp=0)
    assert gp.fit(trials, "hit ~ x", family="binomial").bse.to_numpy() == pytest.approx(
        stock.bse.to_numpy(), 1e-3
    )
