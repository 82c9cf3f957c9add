import ast
import doctest
import inspect
from pathlib import Path

import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.reading.simulate import simulate_times

EXAMPLES = [name for name in gp.__all__ if name != "InputError"]


@pytest.fixture(scope="module")
def times(root):
    stimuli = pd.read_csv(root / "stimuli/np-z.csv").head(8)
    return simulate_times(gp.predict(stimuli, predictors="predicted_ms"), 6, seed=1)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_docstrings_example_prints_what_it_shows(name, times, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    function = getattr(gp, name)
    names = {"gp": gp, "pd": pd, "times": times, name: function}
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(function), names, name, None, None)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert attempted and not failed


def test_editors_and_the_docs_know_every_public_name(root):
    nodes = ast.walk(ast.parse(Path(gp.__file__).read_text()))
    imports = (node for node in nodes if isinstance(node, ast.ImportFrom))
    seen = {(alias.name, node.module) for node in imports for alias in node.names}
    page = (root / "docs/python.md").read_text()
    for name in gp.__all__:
        assert (name, getattr(gp, name).__module__) in seen and f"`{name}`" in page


def test_a_sentence_a_list_and_a_series_give_the_same_table():
    text = "The dog / barked."
    expected = gp.predict([text])
    assert gp.predict(text).equals(expected)
    assert gp.predict(pd.Series([text], index=[7])).equals(expected)


@pytest.mark.parametrize("name", ["my stimuli.csv", "my data/results", "stimuli"])
def test_a_missing_file_is_not_taken_for_a_sentence(name):
    with pytest.raises(gp.InputError, match=name):
        gp.predict(name)


def test_rs_order_of_arguments_says_what_to_swap():
    with pytest.raises(gp.InputError, match="Swap them"):
        gp.fit("rt ~ load", pd.DataFrame({"rt": [1, 2, 4], "load": [1, 2, 3]}))
