import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from pomegranate.bayesian_network import BayesianNetwork
from pomegranate.distributions import Categorical, ConditionalCategorical

import gardenpath as gp
from gardenpath.nets.interpretation import combined_support
from gardenpath.nets.valence import valence_support


@given(st.integers(0, 1000), st.integers(1, 300))
def test_the_valence_net_equals_equations_43_to_45(seed, cases):
    rng = np.random.default_rng(seed)
    frame, fits = rng.choice([0, 0.5, 1, 0.3], cases), rng.random((cases, 2))
    assert valence_support(frame, fits) == pytest.approx(frame * fits.prod(axis=1), rel=1e-12)


@given(st.integers(0, 1000))
def test_the_interpretation_net_equals_equation_50(seed):
    rng = np.random.default_rng(seed)
    syntax, valence, bigram = rng.random((3, 20, 4)) ** 20
    found = combined_support(
        {"syntax": syntax, "valence": valence, "bigram": bigram}, {"valence": 2}
    )
    expected = syntax * valence**2 * bigram
    assert found / found.sum(1)[:, None] == pytest.approx(
        expected / expected.sum(1)[:, None], rel=1e-9
    )


def test_both_nets_run_in_pomegranate_by_default(monkeypatch):
    calls, original = [], BayesianNetwork.predict_proba
    monkeypatch.setattr(
        BayesianNetwork, "predict_proba", lambda *a: calls.append(1) or original(*a)
    )
    gp.predict(["The horse raced past the barn fell."] * 5)
    assert len(calls) == 2


def test_a_parse_tree_as_a_bayes_net_has_the_parsers_probability(root):
    """N&J's Appendix A, on PKC's Fig. 1. A node's value is the rule that expands it."""
    s = Categorical([[1.0, 0.0]])

    def expansion(p):
        return ConditionalCategorical([torch.tensor([[p, 1 - p], [0.0, 1.0]])])

    subject, vp, v, direct_object = map(expansion, (1.0, 0.6, 0.7, 1.0))
    employer, employee = expansion(0.5), expansion(0.5)
    edges = [
        (s, subject),
        (s, vp),
        (subject, employer),
        (vp, v),
        (vp, direct_object),
        (direct_object, employee),
    ]
    net = BayesianNetwork([s, subject, vp, v, direct_object, employer, employee], edges)
    grammar = root / "norms/published/pado-keller-crocker-figure-1.pcfg"
    parsed = (
        2 ** -gp.predict(["the employer fired the employee"], grammar=grammar)["surprisal"].sum()
    )
    assert net.probability(torch.zeros((1, 7), dtype=torch.int32)).item() == pytest.approx(
        parsed, 1e-5
    )
    assert parsed == pytest.approx(0.105)
