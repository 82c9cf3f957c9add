import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.report.findings import coefficient_findings


@pytest.fixture(scope="module")
def crossover():
    """`a` raises y by 1 where b is p, lowers it by 1 where b is q, and has no main effect."""
    table = pd.MultiIndex.from_product(
        [["hi", "lo"], ["p", "q"], list("uvwxyz"), [1.0, 2.0]], names=["a", "b", "c", "x"]
    ).to_frame(index=False)
    noise = np.tile([0.1, -0.1, -0.1, 0.1], 12)
    return table.assign(y=(table["a"] == "lo") * np.where(table["b"] == "p", 1, -1) + noise)


def findings(table, formula, **options):
    fit = gp.fit(table, formula, **options)
    return coefficient_findings(fit, fit.anova())


def test_a_simple_effect_says_where_it_holds_and_the_main_effect_follows(crossover):
    simple, main, *_, interaction = findings(crossover, "y ~ a * b")
    assert simple.startswith("where b is p, a [lo vs hi] raises y (a simple effect: b = 1.00,")
    assert main.startswith("averaged over b, the main effect of a is not reliable")
    assert "the interaction a [lo vs hi] × b [q vs p] on y is negative" in interaction


@pytest.mark.parametrize("scheme", ["half", "sum", "helmert"])
def test_centred_contrasts_give_a_main_effect(crossover, scheme):
    first = findings(crossover, "y ~ a * b", contrasts={"b": scheme})[0]
    assert first.startswith("averaged over b, a [lo vs hi] does not reliably change y (b =")


@pytest.mark.parametrize(
    ("formula", "at", "start"),
    [
        ("y ~ a * x", 0, "where x is 0, a [lo vs hi]"),
        ("y ~ a * scale(x)", 0, "where scale(x) is at its mean, a [lo vs hi]"),
        ("y ~ b / a", -1, "where b is q, a [lo vs hi] lowers y"),
        ("y ~ 0 + a", 0, "where a is hi, the model has a term for that cell"),
    ],
)
def test_covariates_nesting_and_cell_means_are_told_apart(crossover, formula, at, start):
    assert findings(crossover, formula)[at].startswith(start)


def test_every_coefficient_has_its_finding(crossover):
    assert len(findings(crossover, "y ~ a + b + c + x")) == 8
