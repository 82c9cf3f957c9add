import json

import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.report.r_script import r_script
from gardenpath.tables import write_table

LEVELS = [
    ["01", "02", "1"],
    ['say "x"', "back\\slash", "it's"],
    ["-animate", "+wh", "=x"],
    ["T", "F", "né"],
    pd.Categorical(["NA", "none", "NaN"]),
    pd.Categorical([2.0, 0.5, 1e5], [1e5, 7.0, 2.0, 0.5], ordered=True),
]


def test_r_refits_the_same_model_whatever_the_levels_look_like(trials, r, tmp_path):
    codes = pd.factorize(trials["a"])[0]
    table = trials.assign(
        **{f"f{n}": pd.Series(levels).take(codes).array for n, levels in enumerate(LEVELS)},
        **{"if": trials["b"] == "yes", "all": 1},
        answer=np.where(trials["hit"], "right", "Wrong"),
        subject=[f"{s // 2:0{2 + s % 2}}" for s in trials["subject"]],
    )
    fits = {f"f{n}": gp.fit(table, f"y ~ f{n} + (1 | subject)") for n in range(len(LEVELS))}
    formula = "log(RT) ~ `if` * factor(list) + scale(`trial no`) + f0 + (1 | item:f0)"
    fits['co"ded'] = gp.fit(table, formula, contrasts={"if": "half", "list": "sum", "f0": "poly"})
    fits["binary"] = gp.fit(table, "answer ~ x + (1 | item)", family="binomial")
    write_table(table, tmp_path / "merged.csv")
    script = r_script(fits, dict.fromkeys(fits, "all"), "merged.csv", True)
    (tmp_path / "refit.R").write_text(script)
    done = r(
        'x <- capture.output(source("refit.R")); cat(jsonlite::toJSON(lapply(fits, function(m) '
        "c(fixef(m), logLik(m))), digits = NA))",
        tmp_path,
    )
    assert done.returncode == 0, done.stderr
    for fit, theirs in zip(fits.values(), json.loads(done.stdout).values(), strict=True):
        assert [*fit.params, fit.llf] == pytest.approx(theirs, abs=2e-3)


def test_r_refits_every_family(responses, r, tmp_path):
    if r("library(glmmTMB); library(ordinal)").returncode:
        pytest.skip("R lacks glmmTMB or ordinal")
    table = responses.assign(all=1, c=responses["x"].mask(responses.index < 2))
    verdict = 'ordered(verdict, levels = c("awful", "poor", "fair", "good", "best"))'
    models = {
        "gamma": ("rt ~ ns(x, 2) + (1 | item)", {"family": "gamma"}),
        "identity": ("rt ~ x + (1 | item)", {"family": "gamma", "link": "identity"}),
        "inverse": ("rt ~ x + (1 | item)", {"family": "gamma", "link": "inverse"}),
        "counts": ("count ~ offset(log(exposure)) + (1 | item)", {"family": "poisson"}),
        "share": ("share ~ x + (1 | item)", {"family": "binomial", "weights": "tries"}),
        "words": (f"{verdict} ~ c + (1 | item)", {"family": "ordinal"}),
        "numbers": ("rating ~ x + (1 | item)", {"family": "ordinal", "link": "probit"}),
        "split": (
            "y ~ I(c - mean(c)) + diag(b + c | subject)",
            {"weights": "1/w", "contrasts": {"b": "half"}},
        ),
    }
    fits = {name: gp.fit(table, formula, **options) for name, (formula, options) in models.items()}
    write_table(table, tmp_path / "merged.csv")
    (tmp_path / "refit.R").write_text(
        r_script(fits, dict.fromkeys(fits, "all"), "merged.csv", True)
    )
    code = 'x <- capture.output(source("refit.R")); cat(sapply(fits, function(m) logLik(m)))'
    done = r(code, tmp_path)
    assert done.returncode == 0, done.stderr
    theirs = list(map(float, done.stdout.split()))
    assert [fit.llf for fit in fits.values()] == pytest.approx(theirs, abs=0.01)
