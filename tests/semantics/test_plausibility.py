import pandas as pd
import pytest

import gardenpath as gp


def scored(*triples, **options):
    return gp.plausibility(
        pd.DataFrame([t.split() for t in triples], columns=["verb", "noun", "role"]), **options
    )


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ("bake chef agent", "bake loaf agent"),
        ("bake loaf patient", "bake chef patient"),
        ("diagnose physician agent", "diagnose toddler agent"),
        ("give child recipient", "give spoon recipient"),
        ("slice knife instrument", "slice pillow instrument"),
        ("eat fork instrument", "eat friend instrument"),
        ("swim lake location", "swim office location"),
        ("cook kitchen location", "cook spoon location"),
    ],
)
def test_typical_fillers_score_higher(better, worse):
    high, low = scored(better, worse)["plausibility"]
    assert 1 / 7 <= low < high <= 1


def test_inflections_and_british_spellings_score_as_their_lemmas():
    found = scored("criticize neighbor agent", "Criticised neighbours Agent")
    assert found["plausibility"].nunique() == 1


def test_each_value_says_where_it_came_from(write):
    norms = write("norms.csv", "verb,noun,role,rating\nbaked,chefs,agent,3.5\n")
    found = scored(
        "bake chef agent",
        "bake chef patient",
        "bake she agent",
        "bake Mary agent",
        "blorf wug agent",
        norms=norms,
    )
    assert found["plausibility_source"].tolist() == [
        "norm",
        "model",
        "back-off",
        "back-off",
        "back-off",
    ]
    assert found["plausibility"][0] == 0.5
    assert found["plausibility"].notna().all()


@pytest.mark.parametrize(
    ("norms", "message"),
    [
        ("verb,noun,role,rating\nbake,chef,agent,9", "line 2: rating is '9'.*1 to 7"),
        ("verb,noun,role,rating\nbake,chef,agnet,3", "Did you mean 'agent'"),
        ("verb,frame,probability\nbake,transitive,1.2", "0 to 1"),
        ("verb,frame,probability\nbake,transitive,.7\nbake,intransitive,.7", "above 1"),
    ],
)
def test_a_bad_norm_is_named(write, norms, message):
    with pytest.raises(gp.InputError, match=message):
        scored("bake chef agent", norms=write("norms.csv", norms))


def test_the_role_model_uses_no_role_twice():
    assigned = gp.load_roles().assign(
        "fired", [("employer", "subject"), ("worker", "object"), ("boss", None)]
    )
    assert assigned["role"].is_unique
    assert assigned["role"].tolist()[:2] == ["Employer", "Employee"]


def test_smoothing_gives_unseen_fillers_some_probability():
    assert scored("arrest magician patient", model="pkc", smoothing=[])["plausibility"].isna().all()
    assert scored("arrest magician patient", model="pkc")["plausibility"][0] > 0


def test_roles_of_every_kind_can_share_a_table():
    rows = ["cut wug instrument", "cut chef agent", "cut kitchen Location", "cut knife instrument"]
    found = scored(*rows)
    assert found["plausibility"].tolist() == [scored(row)["plausibility"][0] for row in rows]
    assert found["plausibility_source"].tolist() == ["back-off", "model", "model", "model"]


def test_the_role_model_has_no_instruments():
    with pytest.raises(gp.InputError, match="not a known role"):
        scored("cut knife instrument", model="pkc")
