import numpy as np
import pandas as pd
import pytest
import torch

from gardenpath.semantics.modifiers import Modifiers, Rows
from gardenpath.semantics.words import Vocabulary
from gardenpath.training import associations as training
from gardenpath.training.phrases import parsed_phrases
from gardenpath.training.word_features import FEATURES

ROWS = Rows(Vocabulary.of(["cut"], ["bread", "knife", "crust"]), {}, {"with": 0})
BREAD, KNIFE, CRUST, CUT = range(4)


def test_a_phrase_with_two_possible_heads_counts_for_less():
    tokens = """Bread NN nsubj 3, with IN prep 0, crusts NNS pobj 1, cuts VBZ ROOT 3,
        bread NN dobj 3, with IN prep 3, knives NNS pobj 5"""
    text = pd.DataFrame(map(str.split, tokens.split(",")), columns=["word", "tag", "dep", "head"])
    text = text.astype({"head": int}).assign(lemma=text["word"], first=text.index == 0)
    phrases, uses = parsed_phrases(text, ROWS)
    found = phrases[["head", "noun", "weight"]].to_numpy().tolist()
    assert found == [[BREAD, CRUST, 1], [CUT, KNIFE, 0.5]]
    assert uses.tolist() == [2, 1, 1, 1]


def test_training_recovers_the_log_ratio_of_probabilities(monkeypatch):
    monkeypatch.setattr(training, "STEPS", 150)
    monkeypatch.setattr(training, "GROUPS", 2)
    torch.manual_seed(0)
    phrases = pd.DataFrame(
        [(CUT, KNIFE, 4.0), (CUT, CRUST, 1.0), (BREAD, KNIFE, 1.0), (BREAD, CRUST, 4.0)],
        columns=["head", "noun", "weight"],
    ).assign(preposition=0)
    features = np.random.default_rng(0).standard_normal((4, FEATURES), np.float32)
    model = Modifiers(ROWS, training.associations(ROWS, features, [(phrases, 1.0)]))
    fits = model.fit(["cut", "cut", "bread"], [1, 1, 0], ["with"] * 3, ["knife", "crust", "crust"])
    assert fits == pytest.approx(np.log([0.8 / 0.5, 0.2 / 0.5, 0.8 / 0.5]), abs=0.15)
