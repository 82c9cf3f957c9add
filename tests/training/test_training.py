import json

import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.predictors.linking import load_linking
from gardenpath.training.annotate import annotate
from gardenpath.training.evaluate import evaluate
from gardenpath.training.gold import gold_of
from gardenpath.training.grammar import train_grammar
from gardenpath.training.linking import fit_to_times
from gardenpath.training.sources import Decisions
from gardenpath.training.treebank import read_treebank

SIMPLE = "(ROOT (S (NP-SBJ (DT The) (NN dog)) (VP (VBD saw) (NP (DT the) (NN cat))) (. .)))\n"
RELATIVE = """( (S (NP-SBJ (NP (DT The) (NNS books)) (SBAR (WHNP-1 (WDT that)) (S (NP-SBJ (PRP we))
    (VP (VBD bought) (NP (-NONE- *T*-1))))))
    (VP (VBD were) (VP (VBN given) (NP (DT a) (NN prize)))) (. .)))\n"""


def test_annotation_threads_gaps_and_counts_a_passives_subject(write):
    labels = [node.label for node in annotate(read_treebank(write("t.ptb", RELATIVE))[0]).walk()]
    assert {
        "S/NP",
        "VP.past/NP",
        "VBD:object",
        "VBN.passive:two_objects",
        "NP.subject.pl",
        "VP.pl",
    } <= set(labels)


@pytest.fixture
def trained(write, tmp_path):
    train_grammar(read_treebank(write("t.ptb", SIMPLE * 20 + RELATIVE * 20)), tmp_path / "grammar")
    return tmp_path / "grammar"


def test_a_trained_grammar_recovers_its_trees_and_takes_new_words(trained, write):
    assert evaluate(trained, read_treebank(write("held.ptb", SIMPLE + RELATIVE)))["f1"] == 100
    assert np.isfinite(
        gp.predict(["The wug chased the blicket, happily!"], grammar=trained)["surprisal"]
    ).all()


def test_a_model_from_a_later_release_is_refused(trained):
    manifest = json.loads((trained / "model.json").read_text())
    (trained / "model.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(gp.InputError, match="Upgrade"):
        gp.predict(["The dog."], grammar=trained)


def test_unbalanced_brackets_are_refused_with_their_line(write):
    with pytest.raises(gp.InputError, match="line 2"):
        read_treebank(write("t.ptb", SIMPLE + SIMPLE[:-3]))


def test_the_bundled_grammar_is_what_training_gives(data, root, tmp_path):
    train_grammar(read_treebank(data / "treebank"), tmp_path)
    for name in ("rules.tsv", "words.tsv"):
        assert (tmp_path / name).read_bytes() == (root / "norms/grammar" / name).read_bytes()


def test_refitting_the_linking_function_to_its_own_output_recovers_it(root):
    words = gp.predict(
        pd.concat([pd.read_csv(root / f"stimuli/{n}.csv") for n in ("np-s", "np-z")])
    )
    refitted = fit_to_times(words.assign(mean_rt=words["predicted_ms"]))
    bundled = load_linking(root / "norms/linking")
    assert refitted.predict(words) == pytest.approx(words["predicted_ms"].to_numpy(), abs=0.5)
    at = [bundled.names.index(name) for name in ("surprisal", "repair", "reanalysis")]
    assert refitted.weights[at] == pytest.approx(bundled.weights[at], abs=0.1)


def test_a_cost_that_the_times_hardly_vary_in_stays_small(root):
    words = gp.predict(root / "stimuli/np-z.csv")
    noise = np.random.default_rng(0).normal(0, 30, len(words))
    fitted = fit_to_times(words.assign(mean_rt=300 + noise, intervention=1e-4 * (noise > 0)))
    assert fitted.weights[fitted.names.index("intervention")].sum() < 20


def test_the_role_model_learns_from_propbank_style_rows(write, tmp_path, monkeypatch):
    from gardenpath.training import roles

    monkeypatch.setattr(
        roles, "_synsets", lambda _: pd.DataFrame({"noun": ["boss"], "synsets": ["1"]})
    )
    rows = "fire,fire.01,subject,Arg0,boss\n" * 3 + "fire,fire.01,object,Arg1,clerk\n"
    roles.train_roles(tmp_path / "roles", write("a.csv", "verb,sense,function,role,noun\n" + rows))
    triples = pd.DataFrame(
        {"verb": "fired", "noun": ["boss", "clerk"], "role": ["agent", "patient"]}
    )
    assert gp.plausibility(triples, model=tmp_path / "roles", smoothing=[])[
        "plausibility"
    ].tolist() == [0.75, 0.25]


def test_a_trees_own_links_are_its_gold_answers(write):
    gold = gold_of(annotate(read_treebank(write("t.ptb", RELATIVE))[0]))
    named = {(r.name, gold.words[a], gold.words[b]) for r, a, b in gold.links if r.name != "MARKER"}
    assert named == {
        ("SUBJECT", "bought", "we"),
        ("FILLER", "bought", "books"),
        ("COMPLEMENT", "that", "bought"),
        ("HOST", "that", "books"),
        ("PASSIVE_SUBJECT", "given", "books"),
        ("OBJECT", "given", "prize"),
    }


def test_a_source_that_knows_the_odds_gets_the_weight_that_made_them():
    rng = np.random.default_rng(0)
    evidence, truth = rng.normal(size=(4000, 3, 3)), np.array([2, 0.5, 0])
    answer = (evidence @ truth + rng.gumbel(size=(4000, 3))).argmax(axis=1)
    decisions = Decisions(pd.DataFrame(index=range(4000)), answer, np.ones((4000, 3)), evidence)
    assert decisions.best_weights() == pytest.approx(truth, abs=0.15)
