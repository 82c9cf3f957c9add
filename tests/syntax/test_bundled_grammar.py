import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gardenpath as gp
from gardenpath.english.tokens import tokenize
from gardenpath.syntax.bigram import UNKNOWN, bundled_bigrams
from gardenpath.syntax.chart import CLOSED
from gardenpath.syntax.lexicon import INITIAL, UNSEEN_WORDS, bundled_tables
from gardenpath.syntax.parser import load_parser
from gardenpath.syntax.passes import Chart


def bits(sentence):
    return gp.predict([sentence], predictors="surprisal")["surprisal"].sum()


def test_each_tags_words_sum_to_one():
    lexicon = load_parser().lexicon
    stands_for = [
        0 if w.startswith(INITIAL) else UNSEEN_WORDS if w[0] == "<" and " " in w else 1
        for w in lexicon.rows
    ]
    index, tags, p = lexicon.emissions
    assert np.bincount(tags, p * np.repeat(stands_for, np.diff(index))) == pytest.approx(1)


def test_the_next_tag_or_the_end_is_certain():
    parser = load_parser()
    index, tags, p = parser.lexicon.emissions
    n = len(parser.grammar.tags)
    # One more word, which every tag emits with probability 1.
    emissions = type(parser.lexicon.emissions)(
        np.append(index, index[-1] + n),
        np.append(tags, np.arange(n, dtype=tags.dtype)),
        np.append(p, np.ones(n)),
    )
    chart = Chart(parser.grammar, emissions)
    words = [parser.lexicon.row(word, False) for word in ["the", "dog", "saw", "a", "cat"]]
    goes_on = chart.read([[(word, False) for word in [*words, len(index) - 1]]]).values[-1, 0]
    ends = chart.sums.values[chart.sums.rows[len(words), CLOSED, parser.grammar.tables.root]]
    assert goes_on + ends == pytest.approx(1)


def test_bigrams_after_a_word_sum_to_one():
    model = bundled_bigrams()
    pairs = [token for word in model.index for token in ("wreak", word)]
    p = model.conditional(pairs, np.zeros(len(pairs), bool))[1::2]
    p[model.index[UNKNOWN]] *= UNSEEN_WORDS
    assert p.sum() == pytest.approx(1, abs=1e-4)


@given(st.text(min_size=1, max_size=40).filter(lambda text: any(c.isalnum() for c in text)))
def test_any_text_gets_finite_values(text):
    assert np.isfinite(gp.predict([text]).select_dtypes("number").to_numpy(float)).all()


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("The dogs bark loudly.", "The dogs barks loudly."),
        (
            "The book that the girl bought was dull.",
            "The book that the girl bought the pen was dull.",
        ),
        ("The cat was chased.", "The cat was disappeared."),
        ("The boy was given the ball.", "The boy was destroyed the ball."),
        ("She hoped that he left.", "She devoured that he left."),
    ],
)
def test_the_grammar_prefers_the_grammatical_sentence(good, bad):
    assert bits(bad) > bits(good) + 4


def test_the_lexicon_has_frames_for_thousands_of_verbs():
    frames = bundled_tables()[1].xs("active", level="voice")
    assert len(frames) > 3000
    assert frames.sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-3)
    assert frames.loc["think", "clause"] > 10 * frames.loc["eat", "clause"]


def test_contractions_and_punctuation_are_their_own_tokens():
    assert tokenize("didn\u2019t,") == ("did", "n't", ",")
    assert tokenize('"Mr.') == ("Mr.",)
    assert tokenize("girls'") == ("girls", "'")
    assert tokenize("1,000.5") == ("1,000.5",)


def test_every_sentence_of_natural_stories_has_an_analysis(data):
    stimuli = pd.read_csv(data / "reading/natural-stories/stimuli.csv").assign(critical_position=1)
    assert "no parse" not in gp.check(stimuli)["check"].tolist()
