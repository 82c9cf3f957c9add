"""The sentences are model-written."""

import json

import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.errors import InputError


def at(column, word, *sentences, **options):
    words = gp.predict(list(sentences), predictors=column, **options)
    return words.loc[words["word"].str.strip(".") == word, column].to_numpy()


SUBJECT_RELATIVE = "The baker who thanked the tailor sold the shop."
OBJECT_RELATIVE = "The baker who the tailor thanked sold the shop."


def test_integration_counts_the_referents_that_a_link_crosses():
    # By Gibson's count: the verb itself, then "tailor" and "thanked" between it and "baker".
    assert at("integration", "sold", SUBJECT_RELATIVE, OBJECT_RELATIVE) == pytest.approx(3, abs=0.1)
    near, far = at("integration", "thanked", SUBJECT_RELATIVE, OBJECT_RELATIVE)
    assert near == pytest.approx(1, abs=0.05) and far > 1.5


def test_a_pronoun_is_no_obstacle_to_a_filler():
    noun, pronoun = at(
        "intervention", "thanked", OBJECT_RELATIVE, "The baker who you thanked left."
    )
    assert noun > 0.5 and pronoun == 0


def test_storage_grows_with_each_centre_embedding():
    frames = (
        "The {} left.",
        "The baker who the {} met left.",
        "The baker who the tailor who the {} met paid left.",
    )
    one, two, three = at("storage", "farmer", *(frame.format("farmer") for frame in frames))
    assert one + 1 < two and two + 1 < three


def test_a_similar_noun_interferes_more_than_an_unlike_one():
    person, thing = at(
        "interference", "thanked", OBJECT_RELATIVE, "The shop that the tailor thanked"
    )
    assert person > thing >= 0


def test_interference_is_the_activation_that_shared_cues_lose(write):
    grammar = """S -> NP VP [1.0]\nNP -> N [0.5] | N PP [0.5]\nPP -> P N [1.0]\nVP -> V [1.0]
        N -> 'he' [0.5] | 'him' [0.5]\nP -> 'near' [1.0]\nV -> 'slept' [1.0]"""
    # Two cues. Both nouns are persons, so that cue's fan is 2, and the other noun lacks the role.
    alone, shared = 1.5, (1.5 - np.log(2)) / 2
    race = 0.3 * np.logaddexp((1.5 / 2 + shared) / 0.3, (shared - 1) / 0.3)
    found = at("interference", "slept", "he near him slept", grammar=write("g.pcfg", grammar))
    assert found == pytest.approx(alone - race)


def test_an_attractor_hides_a_verb_that_disagrees():
    frame = "The label on the {} {} torn."
    plain, attracted = at(
        "disagreement", "were", *(frame.format(n, "were") for n in ("box", "boxes"))
    )
    assert plain > 2 and attracted < 0.7 * plain
    assert at("disagreement", "was", frame.format("boxes", "was")) < 0.05
    assert at("disagreement", "were", "The label and the box were torn.") < 0.3


def test_a_bare_verb_is_plural_only_where_it_is_finite_and_present():
    wrong, *right = at(
        "disagreement",
        "sing",
        "The boy sing",
        "The boys sing",
        "We let the boy sing",
        "The boy will sing",
    )
    assert wrong > 0.5 and max(right) < 0.1
    assert at("disagreement", "hurt", "The boy hurt") == 0


def test_a_reflexive_of_the_wrong_gender_disagrees():
    frame = "The {} hurt herself on the stairs."
    words = gp.predict([frame.format(n) for n in ("king", "queen")], predictors="disagreement")
    king, queen = words.groupby("item")["disagreement"].sum()
    assert king > 3 and queen < 0.1


def test_a_reflexive_of_the_wrong_number_disagrees_whatever_its_role():
    sentences = ["The girls hurt himself badly.", "The boys laughed himself."]
    assert (at("disagreement", "himself", *sentences) > 3).all()


def test_conjuncts_quantities_and_animals_agree():
    sentences = [
        "John and Mary hurt themselves.",
        "The boy and the girl enjoyed themselves.",
        "Everyone enjoyed themselves.",
        "A lot of people were there.",
        "The cat licked itself.",
    ]
    assert gp.predict(sentences, predictors="disagreement")["disagreement"].max() < 0.2


def test_a_phrase_that_moves_costs_time_and_one_that_stays_does_not():
    frame = "She will return the ladder that she borrowed {}."
    moved = at("reattachment", "tomorrow", frame.format("tomorrow"))
    assert moved > 2 and at("reattachment", "yesterday", frame.format("yesterday")) == 0


def test_renyi_is_kl_at_order_one_and_grows_with_its_order():
    def table(alpha):
        return gp.predict([OBJECT_RELATIVE, "The horse raced past the barn fell."], alpha=alpha)

    half, near_one, two = (table(alpha) for alpha in (0.5, 1.0001, 2))
    assert near_one["renyi"].to_numpy() == pytest.approx(two["kl"].to_numpy(), abs=0.01)
    assert (half["renyi"] <= two["kl"] + 1e-6).all() and (two["kl"] <= two["renyi"] + 1e-6).all()


def test_renyi_follows_its_formula():
    given = {"formula": lambda s: np.log2((s.after**2 / s.before.clip(min=1e-12)).sum(axis=1))}
    words = gp.predict(["While the man ate the soup cooled."], predictors="renyi", measures=given)
    assert words["renyi"].to_numpy() == pytest.approx(words["formula"].to_numpy(), abs=1e-6)
    assert words["renyi"].max() > 1


def test_wrap_up_goes_by_the_stop_and_not_by_the_last_word():
    words = gp.predict(['Dr. Lee asked J. Smith, "Why?" Then she left'], predictors="wrap_up")
    assert words.loc[words["wrap_up"] == 1, "word"].tolist() == ['"Why?"']


def test_a_cost_that_this_release_lacks_is_refused(root, tmp_path):
    stored = json.loads((root / "norms/linking/model.json").read_text())
    stored["ms_by_lag"]["prosody"] = [1, 0, 0]
    (tmp_path / "model.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match="unknown cost 'prosody'"):
        gp.predict(pd.Series(["It rained."]), linking=tmp_path)
