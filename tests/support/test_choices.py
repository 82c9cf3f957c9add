import numpy as np
import pandas as pd
import pytest

import gardenpath as gp


def flips(sentence, **options):
    words = gp.predict([sentence], **options).query("flip == 1")
    return list(zip(words["word"], words["preferred"], strict=True))


@pytest.mark.parametrize(
    ("sentence", "path", "control", "reading"),
    [
        ("The hunter killed the lion with the {}", "mane", "rifle", "with: attaches to 'lion'"),
        ("Someone shot the servant of the actresses who {}", "was", "were", "'servant'"),
        ("The son of the actress who hurt {}", "himself", "herself", "'son'"),
        ("She will return the ladder she borrowed {}", "tomorrow", "yesterday", "'return'"),
        ("They asked who the nurse will bring {}", "us", "home", "who: fills no gap so far"),
    ],
)
def test_each_kind_of_choice_flips_on_its_own_evidence(sentence, path, control, reading):
    ((word, preferred),) = flips(sentence.format(path))
    assert word == path
    assert reading in preferred
    assert flips(sentence.format(control)) == []


@pytest.mark.parametrize(
    "sentence",
    [
        "John went to the store.",
        "She gave her friend a book.",
        "The nurse kissed the doctor, and the patient laughed.",
        "He opened the door and left.",
        "She stirred the soup pot.",
        "Bob finished his.",
        "Have you ever been there?",
    ],
)
def test_a_plain_sentence_parses_and_does_not_flip(sentence):
    assert not gp.predict([sentence])[["flip", "no_analysis"]].any(axis=None)


def test_a_second_place_competes_with_the_first():
    rows = gp.explain("Put the apple on the towel in the box").query("pivot == 'in' and live")
    assert {"attaches to 'Put'", "attaches to 'towel'"} <= set(rows["interpretation"])


def test_a_poor_filler_is_less_likely_to_be_the_verbs_object():
    def gap(noun):
        rows = gp.explain(f"The {noun} that the woman wrote", shown=0)
        return rows.query("interpretation == \"fills a gap after 'wrote'\"")["posterior"].item()

    assert gap("book") > gap("city") + 0.05


def test_the_agent_in_a_by_phrase_counts_for_the_passive():
    def valence(rating):
        norms = pd.DataFrame(
            {"verb": ["watch"], "noun": "owner", "role": "agent", "rating": rating}
        )
        rows = gp.explain("The man watched by the owner", shown=0, norms=norms)
        last = rows.query("position == 6 and pivot == 'watched'").set_index("interpretation")
        return (
            last["valence"]["passive participle, no object"]
            / last["valence"].filter(like="intransitive").iloc[0]
        )

    assert valence(7) / valence(2) == pytest.approx(3.5, 0.15)


def test_most_good_patients_do_not_flip_at_by_and_most_good_agents_do(root):
    stimuli = pd.read_csv(root / "stimuli/reduced-relatives.csv").query("ambiguity == 'ambiguous'")
    rates = gp.predict(stimuli).query("word == 'by'").groupby("subject_fit")["flip"].mean()
    assert rates["good patient"] < 0.5 < 0.8 < rates["good agent"]


def test_delta_counts_only_what_a_reader_entertains():
    words = gp.predict(["The horse raced past the old barn fell."]).set_index("word")
    assert words.loc["old", "delta"] < 3.1
    assert words.loc["fell.", "delta"] > 20


def test_an_object_turned_subject_is_a_revision_and_one_that_leaves_its_verb_a_reanalysis():
    words = gp.predict(["The coach knew the player was", "While he hunted the deer ran"])
    np_s, np_z = words.groupby("item").tail(1)[["revision", "reanalysis"]].to_numpy()
    assert np_s[0] > 1
    assert np_s[1] < 0.1
    assert 0.8 < np_z[1] <= 1 < np_z[0]


def test_a_table_can_be_a_source_for_an_attachment():
    table = pd.DataFrame({"interpretation": ["attaches to killed"], "support": [0.001]})
    assert flips("The hunter killed the lion with the mane", sources={"scene": table}) == []


def test_no_value_of_any_choice_depends_on_a_later_word():
    words = "She will give the son of the actress who hurt himself "
    words += "the ladder she borrowed tomorrow and leave with a key"
    prefixes = [" ".join(words.split()[:n]) for n in range(len(words.split()), 0, -1)]
    assert len(gp.predict(prefixes).drop(columns="item").drop_duplicates()) == len(prefixes)


def test_a_choice_is_followed_in_a_sentence_longer_than_the_charts_memory():
    opening = "The guide said the map showed a path that led past the mill, and " * 4
    words = gp.predict([opening + "she will return the ladder she borrowed tomorrow"])
    assert words["preferred"].iloc[-1] == "tomorrow: attaches to 'return'"
    assert np.isfinite(words.select_dtypes("number").to_numpy(float)).all()


def test_a_poor_object_or_filler_costs_time_where_it_meets_its_verb():
    frames = ["She ate the {}", "We saw the {} that the woman ate"]
    words = gp.predict([f.format(noun) for f in frames for noun in ("sandwich", "bicycle")])
    misfit = words.groupby("item").tail(1)["misfit"].to_numpy().reshape(2, 2)
    assert (misfit[:, 1] > misfit[:, 0] + 0.3).all()
    assert words["predicted_ms"].iloc[-1] > words.query("item == 3")["predicted_ms"].iloc[-1]


def test_reduction_costs_a_good_agent_more_than_a_good_patient(root):
    words = gp.predict(root / "stimuli/reduced-relatives.csv").query("region == 'critical'")
    ms = words.groupby(["subject_fit", "ambiguity"])["predicted_ms"].mean().unstack()
    cost = ms["ambiguous"] - ms["unambiguous"]
    assert cost["good agent"] > 1.5 * cost["good patient"] > 0


def test_most_garden_paths_flip_and_few_controls_or_plain_sentences(root):
    words = gp.predict(root / "stimuli/ambiguities.csv", predictors="flip")
    critical = words["region"] == "critical"
    near = words[critical | critical.shift(fill_value=False)]
    rates = near.groupby(["condition", "item"])["flip"].max().groupby("condition").mean()
    assert rates["ambiguous"] > 0.8
    assert rates["control"] < 0.05
    plain = gp.predict(root / "stimuli/plain.txt", predictors="flip,conflict")
    assert plain.groupby("item")["flip"].max().mean() < 0.08
    assert plain["conflict"].mean() < 0.02


def test_a_norm_of_zero_leaves_the_only_possible_object_in_place():
    norms = pd.DataFrame({"verb": ["eat"], "noun": "hay", "role": "patient", "probability": 0})
    assert gp.predict(["The horse ate the hay."], norms=norms)["misfit"].iloc[-1] > 3
