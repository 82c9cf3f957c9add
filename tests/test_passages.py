import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.english.boundaries import sentence_starts, sentences_of
from gardenpath.tables import write_table

TWO, ONE = "Two actors came in.", "An actor and a singer came in."
TARGET = "The actor called by the director smiled."


@pytest.mark.parametrize(
    "marked",
    [
        "It rained. ^ Did it stop? ^ No! ^ 20 people left.",
        "Dr. Lee met Mrs. J. K. Hall at St. Mary's. ^ So did I. ^ Tom stayed.",
        "She left the U.S. ^ He joined the U.S. Army at 5 p.m. on Jan. 3.",
        "See Fig. 2 for approx. ten cases, e.g. The Hobbit. ^ He said no. ^ Ann left.",
        "“Why?” he asked. ^ “Go home.” ^ (She went.) ^ It cost 3.50. ^ Émile paid.",
        "Well... I think so... ^ The rest is history.",
        'He said " go . " ^ She went .',
        "the dog ran. ^ the cat sat.",
        "THE DOG RAN. ^ THE CAT SAT.",
    ],
)
def test_sentences_end_where_a_reader_would_end_them_whatever_follows(marked):
    words = marked.replace("^", "").split()
    assert " ^ ".join(map(" ".join, sentences_of(words))) == marked
    starts = sentence_starts(words)
    for count in range(len(words)):
        assert sentence_starts(words[:count]) == [at for at in starts if at < count]


def test_a_passages_sentence_is_read_as_with_the_earlier_ones_for_its_context():
    passage = gp.predict([f"{TWO} | {TARGET}"])
    apart = gp.predict(pd.DataFrame({"context": ["", TWO], "sentence": [TWO, TARGET]}))
    assert passage["position"].tolist() == list(range(1, 12))
    assert passage["region"].tolist() == [1] * 4 + [2] * 7
    same = ["word", "surprisal", "bigram_surprisal", "p_preferred", "kl", "flip", "delta"]
    pd.testing.assert_frame_equal(passage[same], apart[same])


def test_later_sentences_change_no_earlier_value():
    words = f"{TWO} Dr. Hall left. {TARGET}".split()
    whole = gp.predict([" ".join(words)])
    for count in (4, 5, 7, 10):
        pd.testing.assert_frame_equal(gp.predict([" ".join(words[:count])]), whole.head(count))


def test_a_line_of_hundreds_of_words_merges_with_its_times(tmp_path):
    text = " ".join([TWO, TARGET] * 30)
    (tmp_path / "story.txt").write_text(text)
    times = pd.DataFrame({"subject": 1, "item": 1, "word": text.split(), "rt": 300})
    times["position"] = times.index + 1
    merged = gp.merge(times, tmp_path / "story.txt", predictors="surprisal")
    assert merged["surprisal"].tolist() == merged["surprisal"].head(11).tolist() * 30


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"sentence": "It rained. Then " + "very " * 150}, "'Then very .* limit of 150 words"),
        ({"sentence": "Go. " * 20_001}, "limit of 20,000 words"),
        ({"sentence": "Go.", "context": "Go. " * 250_001}, "context is .* 1,000,000 characters"),
    ],
)
def test_text_past_a_limit_is_refused(columns, message):
    with pytest.raises(gp.InputError, match=message):
        gp.predict(pd.DataFrame([columns]))


def belief(stimuli, **options):
    return gp.predict(stimuli, predictors="p_preferred", **options)["p_preferred"].tolist()


def test_the_cache_tells_contexts_apart(tmp_path):
    two, one = (pd.DataFrame({"context": [text], "sentence": TARGET}) for text in (TWO, ONE))
    assert belief(two, cache=tmp_path) == belief(two) != belief(one) == belief(one, cache=tmp_path)


def test_a_factor_called_context_is_not_read_as_text(caplog):
    stimuli = pd.DataFrame({"item": [1, 1, 2, 2], "context": ["two actors", "none"] * 2})
    stimuli["sentence"] = TARGET
    assert belief(stimuli) == belief(stimuli.drop(columns="context"))
    assert "holds labels" in caplog.text


@pytest.fixture
def design():
    return pd.DataFrame(
        {"item": 1, "condition": ["two", "one"], "Context": [TWO, ONE], "sentence": TARGET}
    )


def times_of(design):
    words = gp.predict(design, predictors="length")
    return words[["item", "condition", "position", "word", "context"]].assign(subject=1, rt=300)


def test_merge_takes_the_context_from_the_stimuli_or_else_from_the_times(design):
    times = times_of(design)
    for given in ((times.drop(columns="context"), design), (times,)):
        assert gp.merge(*given)["p_preferred"].tolist() == belief(design)


def test_a_long_context_is_held_once_however_many_rows_it_has(design):
    design["Context"] = "It rained. " * 1000 + design["Context"]
    times = times_of(design).drop(columns="context")
    merged = gp.merge(pd.concat([times.assign(subject=n) for n in range(20)]), design)
    assert merged["p_preferred"].tolist() == belief(design) * 20
    assert merged["context"].memory_usage(deep=True) < 50_000


def test_merge_refuses_to_guess_which_context_was_read(design):
    times = times_of(design).drop(columns="condition")
    for given in ((times.drop(columns="context"), design), (times,)):
        with pytest.raises(gp.InputError, match="item 1 has two different contexts"):
            gp.merge(*given)


def test_lists_keep_each_rows_context(design):
    rows = gp.lists(design, ["It rained."]).query("condition != 'filler'")
    assert dict(zip(rows["condition"], rows["context"], strict=True)) == {"two": TWO, "one": ONE}


def test_a_context_that_excel_would_cut_short_is_refused(tmp_path):
    with pytest.raises(gp.InputError, match="32,767 characters"):
        write_table(pd.DataFrame({"context": [TWO * 2000], "rt": 300}), tmp_path / "words.xlsx")
    assert not list(tmp_path.iterdir())
