from pathlib import Path

import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.semantics.roles import ESTIMATES


def triples(*rows):
    return pd.DataFrame(map(str.split, rows), columns=["verb", "noun", "role"])


def test_a_model_trained_by_the_first_release_gives_the_values_that_it_gave_then():
    folder = Path(__file__).with_name("roles-0.1.0")
    rows = ("fire boss agent", "fire foreman agent", "fire tutor patient", "send tutor recipient")
    assert gp.plausibility(triples(*rows), model=folder)["plausibility"].tolist() == pytest.approx(
        [0.2127116553, 0.00765760135, 0.00931047418, 0.0312757201]
    )
    assert gp.load_roles(folder).assign("fired", [("clerk", None)])["role"][0] == "Arg1"


def test_whoever_is_told_is_both_patient_and_recipient():
    found = gp.plausibility(triples("inform boss patient", "inform boss recipient"), model="pkc")
    assert found["plausibility"][0] == found["plausibility"][1] > 0


def test_no_preposition_is_a_common_filler():
    fillers = gp.load_roles().counts.groupby("noun")["count"].sum().nlargest(200)
    assert not {"in", "to", "by", "with"} & set(fillers.index)


def test_estimates_are_interpolated_with_the_trained_weights():
    sense, slot = ("arrest", "Arrest"), ("Suspect", "man", "object")
    model, plain = gp.load_roles(), gp.load_roles(smoothing=["good-turing"])
    estimates = pd.Series(model.estimates(sense, "object", "Suspect", "man"), list(ESTIMATES))
    assert len(set(model.weights)) == len(ESTIMATES)
    assert model.joint(sense, *slot) / plain.joint(sense, *slot) == pytest.approx(
        estimates @ model.weights / estimates["word"], rel=0.01
    )


def test_the_papers_model_comes_near_its_printed_correlation(data):
    scored = gp.plausibility(data / "ratings/pado.csv", model="pkc")
    assert scored["plausibility"].notna().mean() > 0.98
    assert scored["plausibility"].corr(scored["rating"], method="spearman") > 0.532 - 0.07
