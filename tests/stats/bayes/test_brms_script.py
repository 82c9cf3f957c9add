"""brms reads the script, and is stopped before it compiles: its data and priors have to be ours."""

import json

import numpy as np
import pytest

import gardenpath as gp
from gardenpath.report.r_script import r_script
from gardenpath.tables import write_table

INSPECT = """
inspect <- function(formula, data, family, prior, ...) list(
  data = unclass(brms::make_standata(formula, data, family, prior)),
  code = as.character(brms::make_stancode(formula, data, family, prior)))
lines <- sub("brms::brm(", "inspect(", readLines("refit.R"), fixed = TRUE)
eval(parse(text = head(lines, -1), encoding = "UTF-8"))
cat(jsonlite::toJSON(fits, digits = NA, auto_unbox = TRUE, force = TRUE))"""


def test_brms_gets_the_same_columns_and_priors_whatever_their_names(trials, r, tmp_path):
    if r("stopifnot(nzchar(system.file(package = 'brms')))").returncode:
        pytest.skip("R lacks brms")
    table = trials.assign(all=1, twice=2 * trials["x"], n=trials["word.length"] + 4)
    table["if"], table["answer"] = table["b"] + '"é', np.where(table["hit"], "yes", "no")
    terms = "`if` + x + twice + factor(list) + (x + `if` | subject) + (x || item) + offset(y/9)"
    given = {"b_x": "student_t(4, 0.1, 0.25)", "sd_item__x": "exponential(7)", "cor": "lkj(3)"}
    short, binary = {"bayes": True, "chains": 2, "draws": 10}, {"family": "binomial"}
    fits = {
        "times": gp.fit(
            table, f"log(rt) ~ {terms}", contrasts={"list": "sum"}, priors=given, **short
        ),
        "answers": gp.fit(table, "answer ~ 0 + a + (1 | item:b)", **binary, **short),
        "counts": gp.fit(table, "cbind(list, n) ~ x", **binary, **short),
        "shares": gp.fit(table, "I(list/n) ~ x", weights="n", **binary, **short),
    }
    write_table(table, tmp_path / "merged.csv")
    script = r_script(fits, dict.fromkeys(fits, "all"), "merged.csv", True)
    (tmp_path / "refit.R").write_text(script)
    done = r(INSPECT, tmp_path)
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    for name, fit in fits.items():
        data, design = found[name]["data"], fit.design
        assert np.array(data["X"]) == pytest.approx(design.fixed.values)
        assert data["Y"] == pytest.approx(design.response * design.prior)
        assert data.get("trials", design.prior) == pytest.approx(design.prior)
        assert data.get("offsets", design.offset) == pytest.approx(design.offset)
        theirs = sorted((data[f"N_{n}"], data[f"M_{n}"]) for n in "123" if f"N_{n}" in data)
        assert theirs == sorted((g.size, width) for g in design.groups for width in g.blocks)
    for line in "student_t_lpdf(b[2] | 4, 0.1, 0.25)", "exponential_lpdf(sd_2[1] | 7)", "L_3 | 3)":
        assert line in found["times"]["code"]
