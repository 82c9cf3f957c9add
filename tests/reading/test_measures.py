import pandas as pd
import pytest

import gardenpath as gp

MEASURES = ["first_fixation", "first_pass", "go_past", "total", "skipped", "regression"]
REPORT = [
    "RECORDING_SESSION_LABEL TRIAL_INDEX IA_ID IA_LABEL IA_FIRST_FIXATION_DURATION"
    " IA_FIRST_RUN_DWELL_TIME IA_REGRESSION_PATH_DURATION IA_DWELL_TIME IA_SKIP IA_REGRESSION_OUT"
    " DATA_FILE item cond",
    'jdoe 1 1 "Owls 200 350 350 500 0 0 jdoe.edf 4 a',
    "jdoe 1 2 do . . . 0 1 . jdoe.edf 4 a",
    "jdoe 1 3 not 180 180 420 180 1 1 jdoe.edf 4 a",
    'jdoe 1 4 bark." 210 210 900 260 0 1 jdoe.edf 4 a',
]


def values(table, names):
    return table[names].astype(object).fillna("").to_numpy().tolist()


@pytest.fixture
def report(write):
    return write("ia.xls", "\r\n".join(REPORT).replace(" ", "\t").encode("utf-16"))


def test_a_skipped_word_has_no_first_pass_even_if_it_is_read_later(report):
    found = gp.read(report)
    assert values(found, ["word", *MEASURES]) == [
        ['"Owls', 200, 350, 350, 500, 0, 0],
        ["do", "", "", "", "", 1, ""],
        ["not", "", "", "", 180, 1, ""],
        ['bark."', 210, 210, 900, 260, 0, 1],
    ]
    assert values(found[:1], ["subject", "trial", "item", "condition"]) == [["s001", 1, 4, "a"]]
    assert "jdoe" not in found.to_csv()


def test_a_reports_measure_may_stand_as_the_time(report):
    found = gp.read(report, columns={"rt": "IA_FIRST_RUN_DWELL_TIME"})
    assert found["rt"].fillna(0).tolist() == [350, 0, 0, 210]


def test_areas_may_be_regions(report):
    found = gp.read(report, columns={"region": "IA_LABEL"})
    assert found["region"][1] == "do" and not {"word", "position"} & set(found.columns)


@pytest.mark.parametrize(
    ("gaze", "skipped"), [([250, 0, None], [0, 1, ""]), ([250, None, 300], [0, 1, 0])]
)
def test_a_tables_zero_is_a_skip_and_so_is_its_only_kind_of_blank(gaze, skipped):
    table = pd.DataFrame({"item": 1, "position": [1, 2, 3], "Gaze": gaze})
    found = gp.read(table, columns={"rt": "gaze"})
    assert values(found, "skipped") == skipped
    assert values(found, "first_pass") == values(found, "rt") == [g or "" for g in gaze]


def test_a_total_beside_button_presses_is_no_measure():
    found = gp.read(pd.DataFrame({"item": [1], "rt": [300], "total": [0]}))
    assert found.to_dict("list") == {"item": [1], "rt": [300], "total": [0]}


@pytest.mark.parametrize("name", ["correct", "Acc", "is_correct"])
def test_a_maze_tables_choices_are_found_and_unseen_words_are_no_errors(name):
    table = {"item": 1, "position": [1, 2, 3], "distractor": "x", "rt": [600, 800, 0]}
    found = gp.read(pd.DataFrame(table | {name: ["yes", "no", "no"]}))
    assert values(found, ["rt", "maze_correct"]) == [[600, 1], [800, 0], ["", ""]]


@pytest.mark.parametrize("coded", [[1, -1], ["correct", "incorrect"], [True, False]])
def test_right_and_wrong_become_one_and_zero(coded):
    found = gp.read(pd.DataFrame({"item": [1, 2], "rt": 300, "correct": coded}))
    assert found["correct"].tolist() == [1, 0]


@pytest.mark.parametrize("columns", [{}, {"rt": "first_fixation"}])
def test_a_skipped_word_adds_nothing_to_its_region(columns):
    measures = {"first_fixation": [0, 210, 0, 0], "total": [0, 400, 150, 0]}
    table = pd.DataFrame({"item": 1, "position": [1, 2, 3, 4], **measures})
    merged = gp.merge(table, ["The owl / flew off."], "region", "surprisal", columns=columns)
    assert values(merged, ["first_fixation", "total", "skipped"]) == [[210, 400, 0], ["", 150, 1]]
    if columns:
        assert values(merged, "rt") == [210, ""]
