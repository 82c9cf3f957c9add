"""As the code of 0.1.0 wrote them: a study, a grammar from forty trees, and invented weights."""

import tomllib

import numpy as np
import pytest

import gardenpath as gp
from gardenpath.study.spec import read_study


@pytest.fixture
def stored(root):
    return root / "tests/stored/0.1.0"


def test_the_study_that_the_first_release_started_opens_whole(stored):
    written = tomllib.loads((stored / "study.toml").read_text())
    written["data"]["stimuli"] = ["stimuli.csv"]
    written["models"][0]["where"]["region"] = ["critical"]
    assert read_study(stored / "study.toml").model_dump(exclude_unset=True) == written


def test_a_grammar_from_the_first_release_parses_and_gives_roles(stored):
    sentence = "The books that we bought were given a prize."
    assert not gp.predict([sentence], grammar=stored / "grammar")["no_analysis"].any()
    roles = gp.explain(sentence, grammar=stored / "grammar").query("pivot == 'bought'")["roles"]
    assert "books = patient" in roles.iloc[-1]


def test_a_linking_function_from_the_first_release_keeps_its_weights(stored):
    words = gp.predict(["The horse raced past the barn fell."], linking=stored / "linking")
    bits = words["surprisal"].clip(upper=24)
    now = (
        300 + 2 * (words["length"] - 4) + (words["surprisal"] - 9) + 5 * bits * words["reanalysis"]
    )
    expected = now + np.append(0, 3 * (bits * words["revision"])[:-1])
    assert words["predicted_ms"].to_numpy() == pytest.approx(expected.to_numpy())
