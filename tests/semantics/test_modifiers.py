"""attachment-pairs.csv is model-written, and the tables were developed on it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gardenpath.semantics.modifiers import bundled_modifiers
from gardenpath.training.attachments import attachment_choices, evidence_for_verb
from gardenpath.training.treebank import read_treebank

PAIRS = pd.read_csv(Path(__file__).with_name("attachment-pairs.csv"))


@pytest.fixture
def modifiers():
    return bundled_modifiers()


def test_the_noun_decides_where_a_phrase_attaches(modifiers):
    to_verb, to_object = (
        evidence_for_verb(modifiers, PAIRS.assign(noun=PAIRS[column])).sum(axis=1)
        for column in ("verb_noun", "object_noun")
    )
    assert (to_verb > to_object).mean() > 0.9
    assert ((to_verb > 0) & (to_object < 0)).mean() > 0.6


def test_heads_prefer_their_own_prepositions(modifiers):
    heads, is_verb = ["relied", "accused", "interest", "access"], [True, True, False, False]
    own = modifiers.preference(heads, is_verb, ["on", "of", "in", "to"])
    other = modifiers.preference(heads, is_verb, ["at", "into", "from", "about"])
    assert other.max() < 1 < own.min()


def test_a_pronoun_takes_no_phrase(modifiers):
    assert (modifiers.preference(["him", "It", "them"], False, ["with", "in", "of"]) < -2).all()


def test_case_inflection_and_punctuation_change_nothing(modifiers):
    fits = modifiers.fit(["cut", "Cutting"], True, ["with", "With"], ["knife", "Knives."])
    assert fits[0] == fits[1] > 1


def test_names_and_numbers_stand_for_their_kind(modifiers):
    nouns = ["Priscilla", "Gwendolyn", "1871", "1952"]
    fits = modifiers.fit(["confide"] * 4, True, ["in"] * 4, nouns)
    assert fits[0] == fits[1] > fits[2] == fits[3]


def test_an_unknown_word_gives_no_evidence(modifiers):
    heads, prepositions = ["blorf", "cut", None, ""], ["with", "athwart", "with", "with"]
    assert not modifiers.preference(heads, True, prepositions).any()
    assert not modifiers.fit(heads, True, prepositions, ["knife"] * 4).any()
    assert not modifiers.fit(["cut"], True, ["with"], ["wug"]).any()
    assert len(modifiers.fit([], [], [], [])) == len(modifiers.preference([], [], [])) == 0


def test_no_value_depends_on_the_batch(modifiers):
    columns = (
        [*PAIRS["verb"], *PAIRS["object"]],
        np.repeat([True, False], len(PAIRS)),
        [*PAIRS["preposition"]] * 2,
        [*PAIRS["verb_noun"]] * 2,
    )
    alone = [modifiers.fit(*zip(row))[0] for row in zip(*columns, strict=True)]
    assert modifiers.fit(*columns).tolist() == alone


def test_a_tree_says_whether_the_verb_or_its_object_has_the_phrase(write):
    bread, phrase = "(NP (DT the) (NN bread))", "(PP (IN {}) (NP (DT a) (NN {})))"
    trees = [
        f"{bread} {phrase.format('with', 'knife')}",
        f"(NP {bread} {phrase.format('with', 'crust')})",
        f"(NP {bread} {phrase.format('of', 'king')})",
        f"(NP (PRP it)) {phrase.format('with', 'knife')}",
    ]
    path = write("t.ptb", "\n".join(f"(S (NP (PRP I)) (VP (VBD cut) {rest}))" for rest in trees))
    assert attachment_choices(read_treebank(path)).to_numpy().tolist() == [
        ["cut", "bread", "with", "knife", True],
        ["cut", "bread", "with", "crust", False],
    ]


def test_the_evidence_beats_the_majority_on_real_trees(modifiers, data):
    trees = read_treebank(data / "treebank" / "gum.ptb.gz")
    choices = attachment_choices([tree for at, tree in enumerate(trees) if at % 10])
    right = (evidence_for_verb(modifiers, choices).sum(axis=1) > 0) == choices["to_verb"]
    assert choices["to_verb"].mean() < 0.6 < 0.72 < right.mean()
