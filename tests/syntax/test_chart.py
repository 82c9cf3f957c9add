import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gardenpath as gp
from gardenpath.constants import WINDOW
from gardenpath.syntax.parser import Sentence, load_parser, parse

TAGS = {"X": {"a": 0.7, "b": 0.3}, "Y": {"a": 0.2, "b": 0.8}}


def random_rules(rng):
    """Left recursion, unary cycles and long rules all occur, and most derivations are short."""
    rules = {}
    for parent in "SAB":
        sides = {tuple(rng.choice(list("SABXY"), rng.integers(1, 4))) for _ in range(3)} - {
            ("X",),
            ("Y",),
        }
        weights = 0.3 * rng.dirichlet(np.ones(len(sides)))
        rules[parent] = dict(zip(sorted(sides), weights, strict=True))
        rest = 1 - weights.sum()
        rules[parent] |= {("X",): 0.4 * rest, ("Y",): 0.6 * rest}
    return rules


def tag_prefixes(rules, length):
    """Expand leftmost derivations until each has `length` tags or has ended."""
    found, forms = Counter(), {((), ("S",)): 1.0}
    while forms:
        following = Counter()
        for (done, rest), p in forms.items():
            if len(done) == length:
                found[done] += p
            elif rest and rest[0] in TAGS:
                following[(*done, rest[0]), rest[1:]] += p
            elif rest:
                for side, q in rules[rest[0]].items():
                    # Every symbol yields a word, so those further right cannot matter.
                    following[done, (*side, *rest[1:])[: length - len(done)]] += p * q
        forms = {form: p for form, p in following.items() if p > 1e-16}
    return found


@given(st.integers(0, 10_000))
def test_prefixes_and_tag_posteriors_equal_enumeration(tmp_path_factory, seed):
    rng = np.random.default_rng(seed)
    rules, words = random_rules(rng), tuple(rng.choice(["a", "b"], 4))
    lines = [f"{a} -> {' '.join(side)} [{p:.17f}]" for a in rules for side, p in rules[a].items()]
    lines += [f"{tag} -> '{word}' [{p}]" for tag in TAGS for word, p in TAGS[tag].items()]
    path = tmp_path_factory.mktemp("grammar") / "random.pcfg"
    path.write_text("\n".join(lines))
    joints = [
        {
            tags: p * np.prod([TAGS[t][w] for t, w in zip(tags, words, strict=False)])
            for tags, p in tag_prefixes(rules, n).items()
        }
        for n in range(1, 5)
    ]
    totals = np.array([sum(joint.values()) for joint in joints])
    length = int((totals > 0).sum())
    parser = load_parser(path)
    parses = parse(parser, [Sentence(words[:length], "")], interpret=True)
    assert np.cumprod(parses.probability[:, 0]) == pytest.approx(totals[:length], rel=1e-6)
    x = [parser.readings[r].form for r in parser.class_reading].index("X")
    for k, t in itertools.combinations_with_replacement(range(length), 2):
        expected = sum(p for tags, p in joints[t].items() if tags[k] == "X") / totals[t]
        assert parses.posteriors[k, t - k, x] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["recursive", "treebank-tags"])
def test_surprisal_equals_the_dense_reference(data, name):
    expected = pd.read_csv(data / f"reference/pcfg/{name}.csv", keep_default_na=False)
    sentences = expected.groupby("item")["word"].agg(" ".join).tolist()
    found = gp.predict(
        sentences, predictors="surprisal", grammar=data / f"reference/pcfg/{name}.pcfg"
    )
    assert found["surprisal"].to_numpy() == pytest.approx(
        expected["surprisal"].to_numpy(), abs=1e-6
    )


def test_a_long_improbable_prefix_does_not_underflow(write):
    grammar = write("g.pcfg", "S -> 'a' S [0.000001] | 'b' [0.999999]")
    found = gp.predict(["a " * 140], grammar=grammar)
    assert found["surprisal"].to_numpy() == pytest.approx(-np.log2(1e-6))


def test_posteriors_sum_to_one_all_through_a_long_sentence():
    clause = "the guide said the map showed a path that led past the mill and"
    words = tuple(clause.split() * 4)
    parses = parse(load_parser(), [Sentence(words, "")], interpret=True)
    reach = np.add.outer(np.arange(len(words)), np.arange(WINDOW)) < len(words)
    assert parses.posteriors.sum(axis=2)[reach] == pytest.approx(1, abs=5e-3)


def test_sentences_that_share_a_chart_get_the_very_values_that_they_get_alone():
    texts = [
        "the guide said the map showed a path that led past the mill .",
        "the guide said the map was wrong .",
        "the guide said the map",
        "the guide said, the map was wrong .",
        "the guide said , the map was wrong .",
        "a guide left .",
        "the guide said the map was wrong .",
    ]
    words = texts[0].split()
    tails = ("by the old mill was lost .", "and the cook who we met left .")
    texts += [" ".join([*words[:cut], tail]) for cut in range(2, len(words)) for tail in tails]
    sentences = [Sentence(tuple(text.split()), "") for text in texts]
    together, start = parse(load_parser(), sentences, interpret=True), 0
    for sentence in sentences:
        alone = parse(load_parser(), [sentence], interpret=True)
        span = slice(start, end := start + len(alone.tokens))
        assert (together.probability[span] == alone.probability).all()
        assert (together.posteriors[span] == alone.posteriors).all()
        links = [link for link in together.found.tolist() if start <= link[0] < end]
        assert [(a - start, r, b - start, c - start, p) for a, r, b, c, p in links] == (
            alone.found.tolist()
        )
        start = end


def test_a_chart_that_runs_out_of_room_grows():
    parser = load_parser()
    words = [[(parser.lexicon.row(word, False), True) for word in ["the", "dog", "saw", "cats"]]]
    small = replace(parser.chart(), capacity=16).read(words, parser.classes)
    for ours, expected in zip(small, parser.chart().read(words, parser.classes), strict=True):
        assert (ours == expected).all()


@pytest.mark.parametrize(
    ("grammar", "sentence", "message"),
    [
        ("S -> 'a' [1.0]", "a zebra", "'zebra' is not in the grammar"),
        ("S -> 'a' 'b' [1.0]", "b a", "no sentence that begins 'b'"),
        ("S -> 'a' [0.5]", "a", "sum to 0.5"),
        ("S -> A [1.0]", "a", "A has no rules"),
        ("S -> S 'a' [1.0]", "a", "left-recursive"),
        ("S -> 'a' [0.5] | [0.5]", "a", "empty rule"),
        ("S => a", "a", "NLTK's format"),
    ],
)
def test_a_fault_in_a_grammar_is_named(write, grammar, sentence, message):
    with pytest.raises(gp.InputError, match=message):
        gp.predict([sentence], grammar=write("g.pcfg", grammar))


def test_a_verbs_readings_compete_in_a_users_grammar(write):
    grammar = write(
        "g.pcfg",
        """S -> NP VP [1.0]
        NP -> 'the' N [0.9] | 'the' N RC [0.1]
        RC -> V 'past' [1.0]
        VP -> V 'past' [0.5] | V [0.5]
        N -> 'horse' [1.0]
        V -> 'raced' [0.5] | 'fell' [0.5]""",
    )
    found = gp.predict(["the horse raced past fell"], grammar=grammar)
    assert found["flip"].tolist() == [0, 0, 0, 0, 1]
    assert found["kl"].iloc[-1] == pytest.approx(-np.log2(0.1 / (0.1 + 0.45)))
