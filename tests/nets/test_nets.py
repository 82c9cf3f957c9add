from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from pomegranate.factor_graph import FactorGraph

import gardenpath as gp
from gardenpath.nets.batch import last_marginals
from gardenpath.nets.interpretation import combined_support
from gardenpath.nets.net import Net
from gardenpath.nets.valence import Argument, frame_support, valence_nodes, valence_support
from gardenpath.report.nets import bayes_net

FRAMES = {"intransitive": "alone", "transitive": "with an object"}
TREE = "(S (NP (DT the) (NN employer)) (VP (V fired) (NP (DT the) (NN employee))))"


def random_case(seed, cases):
    rng = np.random.default_rng(seed)
    arguments = [
        Argument("abc", rng.dirichlet(np.ones(3), cases), roles, rng.random((cases, 3, 2)), wanted)
        for roles, wanted in (
            (["agent", "patient"], ["patient", "agent"]),
            (["patient", "recipient"], [None, "patient"]),
        )
    ]
    return rng.dirichlet(np.ones(2), cases), arguments


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(1, 300))
def test_the_valence_net_equals_equations_43_to_45(seed, cases):
    rng = np.random.default_rng(seed)
    frame, fits = rng.choice([0, 0.5, 1, 0.3], cases), rng.random((cases, 2))
    assert valence_support(frame, fits) == pytest.approx(frame * fits.prod(axis=1), rel=1e-12)


def test_the_valence_net_sums_over_the_nouns_that_may_fill_a_role():
    frame, (subject, second) = random_case(0, 50)
    first, other = (np.einsum("cn,cnr->cr", a.filled, a.fit) for a in (subject, second))
    expected = frame * np.column_stack([first[:, 1] * 0.4, first[:, 0] * other[:, 0]])
    assert frame_support((FRAMES, frame, [subject, second], 0.4))[0] == pytest.approx(
        expected, 1e-12
    )


def test_a_batch_gives_what_each_case_gives_on_its_own():
    frame, arguments = random_case(1, 3)
    narrow = [
        replace(a, roles=["patient"], fit=a.fit[:2, :, :1], filled=a.filled[:2], wanted=["patient"])
        for a in arguments
    ]
    nets = (
        valence_nodes(FRAMES, frame, arguments),
        valence_nodes({"a": "b"}, np.ones((2, 1)), narrow),
    )
    for nodes, found in zip(nets, last_marginals(*nets, certain=["Verb"]), strict=True):
        alone = [Net(nodes, case).query()["Interpretation"] for case in range(len(nodes[1].table))]
        assert found == pytest.approx(np.array(alone))


def test_a_failed_interpretation_is_blamed_on_its_noun_as_enumeration_has_it():
    net = Net(valence_nodes(FRAMES, *random_case(2, 1)))
    worlds = torch.cartesian_prod(*(torch.arange(len(net.values[name])) for name in net.names))
    p = net.probability(worlds).numpy() * (worlds[:, -1] == 2).numpy()
    expected = np.bincount(worlds[:, net.names.index("Arg1")], p) / p.sum()
    found = net.query(Interpretation="none")["Arg1"].to_numpy()
    assert found == pytest.approx(expected, 1e-5)
    assert found != pytest.approx(net.query()["Arg1"].to_numpy(), 1e-3)


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_the_interpretation_net_equals_equation_50(seed):
    rng = np.random.default_rng(seed)
    syntax, valence, bigram = rng.random((3, 20, 4)) ** 20
    valence[:5], bigram[3:9] = 0.5, 0.1
    found = combined_support(
        {"syntax": syntax, "valence": valence, "bigram": bigram}, {"valence": 2}
    )
    expected = syntax * valence**2 * bigram
    assert found / found.sum(1)[:, None] == pytest.approx(
        expected / expected.sum(1)[:, None], rel=1e-9
    )


def test_both_nets_run_in_pomegranate_by_default(monkeypatch):
    families, original = [], FactorGraph.predict_proba
    monkeypatch.setattr(
        FactorGraph, "predict_proba", lambda *a: families.append(a[0].d) or original(*a)
    )
    gp.predict(["The horse raced past the barn fell."])
    # Arg → Fit; Frame and three Fits → Interpretation; syntax and valence → Interpretation
    assert families[:3] == [2, 5, 3]


def test_pomegranate_still_has_the_library_whose_import_is_put_off():
    from pomegranate import _utils

    assert _utils.FeatureBasedSelection(3).n_samples == 3


def test_a_words_nets_give_the_models_own_posterior():
    sentence, forms = "The employee fired", ["main verb", "passive participle"]
    rows = gp.explain(sentence).query("position == 3").set_index("interpretation").loc[forms]
    valence = [
        1 - gp.valence_net(sentence, passive=passive).query()["Interpretation", "none"]
        for passive in (False, True)
    ]
    holds = [
        gp.interpretation_net(sentence, 3, f"fired: {form}").query()["Interpretation", "true"]
        for form in forms
    ]
    assert valence[0] / valence[1] == pytest.approx(np.divide(*rows["valence"]))
    assert holds[0] / holds[1] == pytest.approx(np.divide(*rows["posterior"]))


def test_one_source_that_holds_shifts_the_blame_to_the_other():
    net = gp.interpretation_net("The employer fired", 3, "fired: passive participle")
    failed = net.query(Interpretation="false")["valence", "false"]
    assert failed < net.query(Interpretation="false", syntax="true")["valence", "false"] == 1
    with pytest.raises(gp.InputError, match="probability 0"):
        net.query(Interpretation="true", syntax="false")


def test_a_net_is_drawn_with_every_node_and_arrow():
    net = gp.valence_net("The cop arrested the thief")
    texts = [text.get_text() for text in bayes_net(net, {"Frame": "one object"}).texts]
    assert [text.split("\n")[0] for text in texts if text].count("Frame") == 1
    assert "Frame\none object  1.00" in texts
    assert len(texts) == len(net.names) + len(net.arrows)


def test_a_parse_tree_as_a_bayes_net_has_the_parsers_probability(root):
    """N&J's Appendix A, on PKC's Fig. 1."""
    grammar = root / "norms/published/pado-keller-crocker-figure-1.pcfg"
    net = gp.tree_net(TREE, grammar)
    words = gp.predict(["the employer fired the employee"], grammar=grammar)
    whole = net.probability(torch.zeros((1, len(net.names)), dtype=torch.int32)).item()
    assert whole == pytest.approx(2 ** -words["surprisal"].sum(), 1e-5)
    assert whole == pytest.approx(0.105, 1e-5)
    assert net.query(V="fired")["VP", "V NP"] == 1
