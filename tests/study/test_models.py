import json
import re

import pytest

import gardenpath as gp
from gardenpath.report.tables import rounded

MODEL = "[[models]]\nname = 'm'\nwhere = { region = 'critical' }\n"
FORMULA = "log(rt) ~ condition + (1 | subject)"


def test_a_bayesian_model_has_its_tables_findings_methods_and_script(run_study):
    pytest.importorskip("nutpie")
    keys = "bayes = true\nchains = 2\npairwise = 'condition'\nbayes_factors = 'condition'\n"
    priors = "priors = { b = 'normal(0, 0.2)', sd = 'normal(0, 0.5)' }"
    study = run_study(f"{MODEL}formula = '{FORMULA}'\n{keys}{priors}")
    row, folder = study.tables["model-m"].iloc[1], study.report.parent
    assert {"priors", "bayes-factors", "pairs-response"} < {name[8:] for name in study.tables}
    assert -study.tables["model-m-pairs-response"]["estimate"].item() == pytest.approx(
        row["ms"], rel=0.1
    )
    findings = " ".join(study.findings)
    assert f"95% CrI [{row['lower']:.3g}, {row['upper']:.3g}]; about {row['ms']:.3g} ms" in findings
    stated = float(re.search(r"BF10 = (\S+) under", findings)[1].replace(",", ""))
    assert stated == pytest.approx(study.tables["model-m-bayes-factors"]["bf10"][2], rel=0.05)
    methods = (folder / "methods.txt").read_text()
    assert "b ~ normal(0, 0.2); sd ~ normal(0, 0.5); sigma ~ student_t(3, 0," in methods
    assert "Satterthwaite" not in methods and "brms::brm(" in (folder / "refit.R").read_text()
    assert "nutpie" in json.loads((folder / "provenance.json").read_text())["versions"]


def test_chains_that_have_not_mixed_are_a_reports_first_finding(run_study):
    pytest.importorskip("nutpie")
    first = "[[models]]\nname = 'first'\nformula = '~ condition + (1 | subject)'\n"
    study = run_study(f"{first}{MODEL}formula = '{FORMULA}'\nbayes = true\nchains = 2\ndraws = 10")
    assert study.findings[0].startswith("Model 'm'. The chains have not mixed")
    assert "the chains had not mixed" in (study.report.parent / "methods.txt").read_text()


def test_a_study_fits_other_families_with_their_links_and_weights(run_study, simulated):
    times = simulated.assign(**{"my weight": 1 + simulated.groupby("item").ngroup() % 3})
    times["rating"] = times.groupby(["subject", "item"]).ngroup() * 7 % 5 + 1
    formula = "rt ~ condition + (1 | subject)"
    gamma = f"formula = '{formula}'\nfamily = 'gamma'\nlink = 'inverse'\nweights = 'my weight'\n"
    ordinal = "name = 'r'\nformula = 'rating ~ condition + (1 | subject)'\nfamily = 'ordinal'\n"
    pairwise = "pairwise = 'condition'\n"
    study = run_study(f"{MODEL}{gamma}{pairwise}[[models]]\n{ordinal}{pairwise}", times)
    rows = study.data.loc[study.fits["model m"].design.data.index]
    direct = gp.fit(rows, formula, family="gamma", link="inverse", weights="my weight")
    assert list(study.tables["model-m"]["estimate"]) == pytest.approx(list(direct.params))
    assert study.tables["model-m-means-response"]["estimate"].between(200, 900).all()
    assert study.fits["model r"].nobs == len(times[["subject", "item"]].drop_duplicates())
    about = [text for text in study.findings if text.startswith("In the model")]
    assert len(about) == 2 and "ms longer for" in about[0]
    slope = study.fits["model r"].params.iloc[-1]
    assert f"the log-odds of a higher rating (b = {rounded(slope)}," in about[1]
    methods = (study.report.parent / "methods.txt").read_text()
    assert "in the gamma family with the inverse link, weighted by my weight" in methods


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            f"formula = '{FORMULA}'\npriors = {{ b = 'normal(0, 1)' }}",
            "'priors' needs bayes = true",
        ),
        (f"formula = '{FORMULA}'\nbayes = true\nbootstrap = 9", "'bootstrap' does not go with"),
        ("formula = '~ condition'\nfamily = 'gamma'", "name the response before the ~"),
        (
            f"formula = '{FORMULA}'\nbayes = true\npriors = {{ b = 'norml(0, 1)' }}",
            r"s.toml, model 'm': The prior on b.*Did you mean 'normal'",
        ),
    ],
)
def test_keys_of_a_model_that_cannot_work_are_named(run_study, keys, message):
    with pytest.raises(gp.InputError, match=message):
        run_study(MODEL + keys)
