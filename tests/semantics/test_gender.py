import pytest

from gardenpath.semantics.gender import gender, is_person


@pytest.mark.parametrize(
    ("woman", "man"),
    [
        ("actress", "uncle"),
        ("Nuns", "monks,"),
        ("Mary's", "John"),
        ("herself.", "He"),
        ("Mrs.", "Mr."),
        ("chairwoman", "policemen"),
        ("step-daughter", "half-brother"),
    ],
)
def test_definitions_names_and_pronouns_settle_gender(woman, man):
    assert gender(woman) > 0.95
    assert gender(man) < 0.05


def test_a_stereotype_only_leans():
    assert 0.15 <= gender("mechanic") < 0.4 < 0.6 < gender("nurse") <= 0.85


@pytest.mark.parametrize("word", ["blorf", "Zxqvist", "they", "", "..."])
def test_an_unknown_word_says_nothing(word):
    assert (gender(word), is_person(word)) == (0.5, 0.5)


def test_people_and_animals_are_told_from_things():
    assert min(map(is_person, ["senators", "chauffeur", "dog", "Mary", "who", "people"])) > 0.85
    assert max(map(is_person, ["tables", "idea", "London", "it", "committee"])) < 0.15


def test_a_capital_tells_a_name_from_a_noun():
    assert is_person("rose") < 0.15 < 0.85 < is_person("Rose")
    assert gender("rose") == pytest.approx(0.5, abs=0.05)
