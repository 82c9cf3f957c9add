import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gardenpath as gp

FIRST = [
    "Time results were received",
    "MD5 hash",
    "Controller name",
    "Item number",
    "Element number",
    "Type",
    "Group",
]
WORD = ["Word number", "Word", "Reading time", "Newline?", "Sentence (or sentence MD5)"]
QUESTION = [
    "Question (NULL if none)",
    "Answer",
    "Whether or not answer was correct (NULL if N/A)",
    "Time taken to answer",
]
ROWS = [
    (["Field name", "Field value"], "Form,1,0,intro,NULL,name,secret-name"),
    (WORD, "DashedSentence,2,0,RR7_short,NULL,1,Yes%2C,310,False,s"),
    (WORD, "DashedSentence,2,0,RR7_short,NULL,2,NA,420,False,s"),
    (QUESTION, "Question,2,1,RR7_short,NULL,Why?,No,1,900"),
]
EXPECTED = [["RR7", "short", 1, "Yes,", 310, 1], ["RR7", "short", 2, "NA", 420, 1]]
COLUMNS = ["item", "condition", "position", "word", "rt", "correct"]


def numbered(names, form):
    return [form.format(n, name) for n, name in enumerate(FIRST + names, 1)]


def ibex(style, time=1):
    rows = [f"{time},samehash,{row}" for _, row in ROWS]
    lines = ["#", "# Results on Monday.", "#"]
    if style == "json":
        names = FIRST[2:] + sorted({name for columns, _ in ROWS for name in columns})
        cells = [
            [[names.index(n), v] for n, v in zip(FIRST[2:] + columns, row.split(","), strict=True)]
            for columns, row in ROWS
        ]
        lines.append(json.dumps([False, 1, names, cells, "md5", True]))
    elif style == "groups":
        lines.append("# The lines below this comment are in groups of 4.")
        for n, (names, _) in enumerate(ROWS, 1):
            lines += [f"# Line {n}:", *numbered(names, "#     Col. {}: {}.")]
        lines += rows
    else:
        for (names, _), row in zip(ROWS, rows, strict=True):
            if style == "each":
                lines.append(
                    "# ...First 7... "
                    + " -- ".join(f"[{n}] {name}" for n, name in enumerate(names, 8))
                )
            else:
                lines += [
                    "# Columns below this comment are as follows:",
                    *numbered(names, "# {}. {}."),
                ]
            lines.append(row)
    return "\n".join(lines) + "\n"


JSPSYCH = {
    "trial_type": "self-paced-reading",
    "trial_index": 0,
    "item": "RR7",
    "condition": "short",
    "PROLIFIC_PID": "secret-name",
}
ANSWER = {
    "trial_type": "html-keyboard-response",
    "trial_index": 5,
    "correct": True,
    "PROLIFIC_PID": "secret-name",
}
SAMPLES = {
    **{f"ibex {style}": ibex(style) for style in ("json", "groups", "each", "columns")},
    "ibex saved with semicolons": ibex("columns").replace(",", ";"),
    "jspsych arrays": json.dumps(
        [JSPSYCH | {"spr_words": [None, "Yes,", "NA"], "spr_rts": [9, 310, 420]}, ANSWER]
    ),
    "jspsych spr": pd.DataFrame(
        [
            JSPSYCH
            | {
                "trial_type": "spr",
                "results": json.dumps(
                    [{"segment": s, "rt": t} for s, t in [("____", 9), ("Yes,", 310), ("NA", 420)]]
                ),
            },
            ANSWER,
        ]
    ).to_csv(index=False),
    "jspsych rows": json.dumps(
        [
            JSPSYCH | {"word": w, "word_number": n, "rt_word": t}
            for n, w, t in [(1, "Yes,", 310), (2, "NA", 420)]
        ]
        + [ANSWER]
    ),
    "psychopy rows": (
        "item,condition,word,trials.thisN,words.thisN,key.rt,answer.corr,answer.rt,participant,\n"
        'RR7,short,"Yes,",0,0,0.31,,,p1,\nRR7,short,NA,0,1,0.42,,,p1,\nRR7,short,,0,,,1,0.9,p1,\n'
    ),
    "psychopy presses": (
        "item,condition,sentence,trials.thisN,key.rt,answer.corr,answer.rt\n"
        'RR7,short,"Yes, NA",0,"[0.5, 0.81, 1.23]",1,0.9\n'
    ),
    "wide": (
        "subject,item,condition,sentence,correct,RT1,RT2,RT3\n"
        '1,RR7,short,"Yes, NA",1,310,420,\n1,RR8,short,a b c,1,1,2,3\n'
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_trial_and_no_name(write, name):
    found = gp.read(write("results.txt", SAMPLES[name]))
    assert found.query("item == 'RR7'")[COLUMNS].to_numpy().tolist() == EXPECTED
    assert "secret-name" not in found.to_csv()
    assert "samehash" not in found.to_csv()


def test_two_readers_behind_one_address_stay_two(write):
    found = gp.read(write("results", ibex("columns") + ibex("columns")), keep=["name"])
    assert found["subject"].tolist() == ["s001", "s001", "s002", "s002"]
    assert set(found["name"]) == {"secret-name"}


def test_a_pattern_splits_a_label(write):
    found = gp.read(
        write("results", ibex("each")), pattern=r"(?P<condition>[A-Z]+)(?P<item>\d+)_(?P<size>.*)"
    )
    assert found[["item", "condition", "size"]].iloc[0].tolist() == ["7", "RR", "short"]


def test_maze_words_count_from_one_and_unseen_ones_have_no_time(write):
    names = [
        "Word number",
        "Word",
        "Alternative",
        "Word on (0=left, 1=right)",
        "Correct",
        "Reading time",
        "Sentence",
    ]
    rows = [
        f"1,h,Maze,1,0,a,3,{row},s"
        for row in ("0,The,x,0,yes,500", "1,dog,of,1,no,700", "2,ran,to,0,no,None")
    ]
    found = gp.read(
        write(
            "r", "\n".join(["# Columns below this comment", *numbered(names, "# {}. {}."), *rows])
        )
    )
    assert found[["position", "rt", "maze_correct"]].fillna(-1).to_numpy().tolist() == [
        [1, 500, 1],
        [2, 700, 0],
        [3, -1, -1],
    ]


def test_a_column_mapping_reads_any_long_table(write):
    path = write("t.csv", "ID;Item;Wort;Nr;Zeit\n7;01;Hund;0;312,5\n")
    found = gp.read(path, columns={"subject": "id", "word": "Wort", "position": "Nr", "rt": "zeit"})
    assert found.to_numpy().tolist() == [[7, "01", 1, "Hund", 312.5]]


LINGER = "1 exp 3 a 0 The - 400\n1 exp 3 a 1 old_dog - 515\n1 exp 3 a ? Y 0 2000\n"


@given(st.sampled_from([*SAMPLES.values(), LINGER]), st.floats(0, 1))
def test_a_cut_file_gives_a_prefix_of_its_times_or_an_error(tmp_path_factory, text, share):
    path = tmp_path_factory.mktemp("raw") / "results.txt"
    path.write_text(text)
    whole = gp.read(path)["rt"].tolist()
    path.write_text(text[: int(share * len(text))])
    try:
        times = gp.read(path)["rt"].dropna().tolist()
    except gp.InputError as error:
        assert "results.txt" in str(error)
    else:
        assert times == whole[: len(times)]


@pytest.mark.parametrize("name", [*SAMPLES, "linger"])
@given(st.floats(0, 1), st.text('",\n#[]{}x0 -', max_size=3), st.integers(0, 6))
def test_a_mangled_file_never_gives_a_traceback(tmp_path_factory, name, share, junk, lost):
    text, path = SAMPLES.get(name, LINGER), tmp_path_factory.mktemp("raw") / "results.txt"
    at = int(share * len(text))
    path.write_text(text[:at] + junk + text[at + lost :])
    try:
        assert "rt" in gp.read(path)
    except gp.InputError as error:
        assert "results.txt" in str(error)


@pytest.mark.parametrize(
    ("path", "words", "total"),
    [
        ("ibex/raw_results.txt", 3678, 879_628),
        ("ibex/results.csv", 3678, 879_628),
        ("pcibex", 20, 669),
        ("linger", 4300, 2_484_077),
    ],
)
def test_real_exports_have_their_check_sums(data, path, words, total):
    found = gp.read(data / "raw" / path)
    assert (len(found), found["rt"].sum()) == (words, total)


def test_the_ibex_export_agrees_with_the_published_table(data):
    found = gp.read(data / "raw/ibex/results.csv").query("condition != 'practice'")
    published = pd.read_csv(data / "reading/reduced-relatives/reading-times.csv")
    published["word"] = published["word"].str.replace("%2C", ",")
    assert len(found.merge(published, on=["subject", *COLUMNS])) == len(found) == 3444


def test_two_copies_of_one_export_are_not_counted_twice(data):
    with pytest.raises(gp.InputError, match="same reader"):
        gp.read(data / "raw/ibex")


def test_predict_takes_the_sentences_of_a_raw_file(write):
    assert gp.predict(write("1.dat", LINGER), predictors="surprisal")[
        ["word", "region"]
    ].to_numpy().tolist() == [["The", 1], ["old", 2], ["dog", 2]]


def test_an_ibex_file_with_a_row_run_into_its_comment_is_refused(write):
    text = SAMPLES["ibex each"].replace("MD5)\n", "MD5)", 1)
    with pytest.raises(gp.InputError, match=r"results\.txt: no comment names .* item's number"):
        gp.read(write("results.txt", text))
