import pandas as pd
import pytest

import gardenpath as gp

SENTENCES = ["Mary saw the old dog.", "Bartholomew saw the old dog.", "Mary saw the old dog."]


def trials(sentences, split=" "):
    rows = [
        (reader, 1, "a", position, word, 300 + position)
        for reader, sentence in enumerate(sentences)
        for position, word in enumerate(sentence.split(split), 1)
    ]
    return pd.DataFrame(rows, columns=["subject", "item", "condition", "position", "word", "rt"])


def stimuli(*sentences):
    return pd.DataFrame({"item": 1, "condition": "a", "sentence": sentences})


def bits(sentences, by="word"):
    return gp.predict(sentences, by, "surprisal")["surprisal"].tolist()


@pytest.mark.parametrize(
    "given", [None, stimuli(*SENTENCES[:2]), stimuli("NAME / saw the old dog.")]
)
def test_each_trial_has_the_predictors_of_the_name_that_it_showed(given):
    merged = gp.merge(trials(SENTENCES), given, predictors="surprisal")
    assert merged["surprisal"].tolist() == pytest.approx(bits(SENTENCES))
    assert merged["length"][[0, 5, 10]].tolist() == [4, 11, 4]


def test_a_trial_that_was_cut_short_keeps_its_name():
    merged = gp.merge(trials([SENTENCES[0], "Bartholomew saw"]), predictors="surprisal")
    assert merged["surprisal"].tolist() == pytest.approx(bits(SENTENCES[:2])[:7])


def test_names_may_differ_in_their_number_of_words():
    sentences = [SENTENCES[0], "Mary Ann saw the old dog."]
    merged = gp.merge(trials(sentences), predictors="surprisal")
    assert merged["surprisal"].tolist() == pytest.approx(bits(sentences))


def test_phrases_and_regions_have_their_trials_names_too():
    divided = [sentence.replace(" the", " | the") for sentence in SENTENCES]
    for times, by in ((trials(divided, " | "), "word"), (trials(SENTENCES), "region")):
        merged = gp.merge(times, stimuli(divided[0]), by, "surprisal")
        assert merged["surprisal"].tolist() == pytest.approx(bits(divided, "region"))


def test_another_sentence_under_the_same_label_is_still_refused():
    with pytest.raises(gp.InputError, match="is 'A', but 'Mary' in the stimuli"):
        gp.merge(trials([SENTENCES[0], "A cat ran up there."]), stimuli(SENTENCES[0]))
