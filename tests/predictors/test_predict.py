import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gardenpath as gp
from gardenpath.predictors import cache, catalogue, predict

HORSE = "The horse raced past the barn fell."
SENTENCES = [
    HORSE,
    "While the cook stirred the soup began to smell of garlic and the guests who had waited all "
    "evening went home.",
    "The jury believed the witness didn't lie.",
]
VARIED = [
    *SENTENCES,
    "The keys to the cabinet that the clerk ate was lost by the girl who hurt himself.",
    "Ann will say that the son of the actress left the town tomorrow.",
    '" Well , " SAID Lucy 😀 , the of by and the boy \'s ...',
    "Two nurses came in. The nurse called by Dr. Lee left the U.S. Who did she eat?",
]


def flips(sentence, **options):
    return gp.predict([sentence], **options).query("flip == 1")["word"].tolist()


def test_the_horse_is_a_main_clause_until_fell():
    words = gp.predict([HORSE])
    assert words["flip"].tolist() == [0] * 6 + [1]
    assert words["preferred"][2:6].str.startswith("raced: main verb").all()
    assert words["preferred"][6].startswith("raced: passive participle")
    assert words["pruned"][6] == 1


@pytest.mark.parametrize(
    ("sentence", "word"),
    [
        ("The scientist accepted the theory was wrong.", "was"),
        ("While the man hunted the deer ran away.", "ran"),
        ("The old man the boats.", "boats."),
        ("The thief shot the jeweller and the cop risked his life.", "risked"),
    ],
)
def test_other_ambiguities_flip_where_they_resolve(sentence, word):
    assert flips(sentence) == [word]


def test_a_control_does_not_flip():
    assert flips("The horse that was raced past the barn fell.") == []


@pytest.mark.parametrize(("noun", "word"), [("employer", "by"), ("employee", "fired")])
def test_the_first_conflict_is_where_figure_4_has_it(noun, word):
    words = gp.predict([f"The {noun} fired by the owner was jobless"])
    assert words.query("conflict == 1")["word"].iloc[0] == word


@pytest.mark.parametrize("sentence", VARIED)
def test_cutting_a_sentence_short_changes_no_earlier_word(sentence):
    words = sentence.split()
    found = gp.predict([" ".join(words[:n]) for n in range(len(words), 0, -1)])
    assert len(found.drop(columns="item").drop_duplicates()) == len(words)


def test_the_sentences_of_these_properties_move_every_column():
    words = gp.predict(VARIED).drop(columns=["condition", "region"])
    assert words.columns[words.nunique() < 2].tolist() in ([], ["no_analysis"])


@settings(max_examples=15)
@given(st.sampled_from(VARIED), st.integers(0, 12), st.sampled_from(VARIED), st.integers(0, 5))
def test_a_neighbour_that_begins_alike_changes_nothing(sentence, shared, other, skipped):
    both = [" ".join(sentence.split()[:shared] + other.split()[skipped:]), sentence]
    together = gp.predict(both).drop(columns="item")
    apart = pd.concat([gp.predict([one]) for one in both], ignore_index=True).drop(columns="item")
    pd.testing.assert_frame_equal(together, apart, atol=1e-9)


@pytest.mark.parametrize("by", ["word", "region"])
@pytest.mark.parametrize("text", ['"', "* *"])
def test_a_file_with_nothing_to_parse_costs_nothing(text, by):
    found = gp.predict([text], by)
    assert not found[["surprisal", "integration", "misfit", "interference"]].to_numpy().any()


def test_all_capitals_are_read_as_title_case():
    text = "The Dogs That John Did Not Chase Were All Barking."
    shouted, title = (gp.predict([form])["surprisal"] for form in (text.upper(), text))
    assert shouted.tolist() == title.tolist()


def test_the_order_of_the_file_changes_nothing():
    stimuli = pd.DataFrame({"item": range(len(VARIED)), "sentence": VARIED})
    backwards = gp.predict(stimuli[::-1]).sort_values(["item", "position"], ignore_index=True)
    pd.testing.assert_frame_equal(gp.predict(stimuli), backwards, check_exact=True)


def test_the_columns_keep_their_definitions():
    words = gp.predict(SENTENCES, w_flip=3)
    parts = words["surprisal_syntactic"] + words["surprisal_lexical"]
    assert parts.to_numpy() == pytest.approx(words["surprisal"].to_numpy())
    assert words["difficulty"].to_numpy() == pytest.approx(
        (words["delta"] * (1 + 2 * words["flip"])).to_numpy()
    )
    still = words[words["shift"] == 0]
    assert still["delta"].to_numpy() == pytest.approx(still["n_interpretations"].to_numpy(), 1e-4)
    assert (words[["kl", "entropy", "surprisal_lexical", "surprisal_syntactic"]] >= 0).all(
        axis=None
    )


def test_regions_add_surprisal_and_compare_their_ends():
    stimuli = pd.DataFrame(
        {"sentence": ["The horse raced past | the barn fell."], "regions": ["a / b"], "list": [7]}
    )
    words, regions = gp.predict(stimuli), gp.predict(stimuli, by="region")
    assert regions[["region", "flip", "list"]].to_numpy().tolist() == [["a", 0, 7], ["b", 1, 7]]
    assert regions["surprisal"].tolist() == pytest.approx(
        words.groupby("region")["surprisal"].sum().tolist()
    )
    path = (
        gp.explain(HORSE, shown=0)
        .query("pivot == 'raced'")
        .pivot_table("posterior", "position", "interpretation")
    )
    assert regions["shift"][1] == pytest.approx(
        (path.loc[7].fillna(0) - path.loc[4].fillna(0)).abs().sum() / 2
    )


def test_one_word_regions_equal_words():
    regions = gp.predict([HORSE.replace(" ", " / ")], by="region")
    columns = list(catalogue.DEFAULT)
    pd.testing.assert_frame_equal(regions[columns], gp.predict([HORSE])[columns])


def test_typographic_characters_give_their_plain_forms_values():
    fancy, plain = (
        gp.predict([text]).drop(columns="word")
        for text in (
            "\u201cThe well\u2011known girl\u00a0didn\u2019t go.\u201d",
            '"The well-known girl didn\'t go."',
        )
    )
    pd.testing.assert_frame_equal(fancy, plain)


def test_ratings_scale_the_posterior_as_equations_43_and_45_say():
    norms = pd.DataFrame(
        {"verb": "fire", "noun": "employee", "role": ["agent", "patient"], "rating": [1, 7]}
    )
    rows = (
        gp.explain("The employee fired", norms=norms, weights={"valence": 1})
        .query("position == 3")
        .set_index("interpretation")
    )
    odds = (
        rows.loc["passive participle", ["syntax", "posterior"]]
        / rows.loc["main verb", ["syntax", "posterior"]]
    )
    assert odds["posterior"] == pytest.approx(7 * odds["syntax"], 1e-2)
    assert set(rows["valence_source"]) == {"norm"}


def test_a_frame_norm_moves_the_garden_path():
    sentence = "The scientist accepted the theory was wrong."
    norms = pd.DataFrame({"verb": ["accept"], "frame": ["clause"], "probability": [0.95]})
    assert flips(sentence, norms=norms) == []


def test_the_preset_without_valence_ignores_the_verbs_own_frames():
    def complement(verb, **options):
        rows = (
            gp.explain(f"They {verb} the", shown=0, **options)
            .query("position == 3")
            .set_index("interpretation")
        )
        return (
            rows["posterior"].get("main verb, sentential complement", 0)
            / rows["posterior"]["main verb, direct object"]
        )

    assert complement("thought") > 100 * complement("ate")
    assert complement("thought", preset="crocker-brants") == pytest.approx(
        complement("ate", preset="crocker-brants")
    )


def test_a_source_as_a_table_equals_the_same_function():
    table = pd.DataFrame(
        {"interpretation": ["main verb"], "verb": ["raced"], "position": [4], "support": [1e-4]}
    )

    def context(seen, reading):
        return (
            1e-4
            if seen.pivot == "raced" and len(seen.words) >= 4 and "main verb" in reading.label
            else 1
        )

    assert flips(HORSE, sources={"context": table}) == ["past"]
    pd.testing.assert_frame_equal(
        *(gp.predict([HORSE], sources={"c": s}) for s in (table, context))
    )


def test_a_users_measure_is_a_function_of_the_support():
    words = gp.predict([HORSE], measures={"top": lambda support: support.posterior.max(axis=1)})
    assert words["top"].tolist() == words["p_preferred"].tolist()


@pytest.mark.parametrize(
    ("stimuli", "options", "message"),
    [
        ([HORSE, " "], {}, "row 2: sentence is empty"),
        (["word " * 151], {}, "row 1.*limit of 150 words"),
        (pd.DataFrame({"sentense": [HORSE]}), {}, "no column 'sentence'"),
        ([HORSE], {"predictors": "suprisal"}, "Did you mean 'surprisal'"),
        ([HORSE], {"weights": {"valence": -1}}, "weight of valence is -1"),
        (
            [HORSE],
            {"sources": {"veto": lambda *_: 0}},
            "at 'raced': the source 'veto' rules out every",
        ),
        ([HORSE], {"sources": {"odd": lambda *_: np.nan}}, "from 0 to 1"),
    ],
)
def test_bad_input_is_named(stimuli, options, message):
    with pytest.raises(gp.InputError, match=message):
        gp.predict(stimuli, **options)


def test_two_jobs_give_exactly_the_serial_output(monkeypatch):
    monkeypatch.setattr(predict, "BATCH_CHARACTERS", 100)
    pd.testing.assert_frame_equal(
        gp.predict(SENTENCES * 3, jobs=2), gp.predict(SENTENCES * 3), check_exact=True
    )


def test_the_cache_resumes_and_serves_nothing_stale(monkeypatch, tmp_path, write):
    monkeypatch.setattr(predict, "BATCH_CHARACTERS", 30)
    computed, original = [], cache.predictor_table
    monkeypatch.setattr(cache, "predictor_table", lambda *a: computed.append(1) or original(*a))

    def run(sentences, rating=2, **options):
        computed.clear()
        norms = write("norms.csv", f"verb,noun,role,rating\nrace,horse,agent,{rating}")
        return gp.predict(sentences, cache=tmp_path / "cache", norms=norms, **options), len(
            computed
        )

    first, _ = run(SENTENCES[:2])
    resumed, count = run(SENTENCES)
    assert count == 1
    pd.testing.assert_frame_equal(resumed[: len(first)], first)
    assert [run(SENTENCES)[1], run(SENTENCES, rating=3)[1], run(SENTENCES, beam=2)[1]] == [0, 3, 3]


def test_most_sap_garden_paths_flip_and_few_controls(data):
    words = gp.predict(pd.read_csv(data / "reading/sap/stimuli.csv").query("item <= 12"))
    near = words[(words["position"] - words["critical_position"]).between(0, 1)]
    rates = (
        near.groupby(["ambiguity", "item", "construction"])["flip"]
        .max()
        .groupby("ambiguity")
        .mean()
    )
    assert rates["ambiguous"] >= 0.8
    assert rates["unambiguous"] <= 0.1


def test_the_check_names_weak_items_and_unknown_words():
    stimuli = pd.DataFrame(
        [
            (1, "reduced", "The horse raced past the barn / fell."),
            (2, "reduced", "The zorblax eaten in the barn / fell."),
            (3, "unreduced", "The jury believed the witness / was lying."),
        ],
        columns=["item", "condition", "sentence"],
    )
    found = gp.check(stimuli, region="2")
    assert set(zip(found["check"], found["item"], strict=True)) == {
        ("no garden path", 2),
        ("unknown word", 2),
        ("back-off", 2),
        ("ambiguous control", 3),
    }


def test_the_check_finds_conditions_that_differ_in_length():
    rows = [
        (i, c, f"They saw / the {noun}.")
        for i, pair in enumerate(["cat caterpillar", "dog dragonfly", "ox antelope"])
        for c, noun in zip("ab", pair.split(), strict=True)
    ]
    assert (
        "length differs"
        in gp.check(pd.DataFrame(rows, columns=["item", "condition", "sentence"]), region="2")[
            "check"
        ].tolist()
    )


def test_a_stimulus_of_quotation_marks_alone_costs_no_bits():
    assert gp.predict(['" "'])["surprisal"].tolist() == [0, 0]
