import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.reading.cleaning import Cleaning, set_aside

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


def maze(stops=True):
    """Four readers of one sentence. The second errs at word 2, and the fourth at word 4."""
    index = pd.MultiIndex.from_product([range(4), range(1, 6)], names=["subject", "position"])
    table = index.to_frame(index=False).assign(item=1, rt=range(3500, 3520))
    error = table["subject"].map({1: 2, 3: 4})
    wrong, unseen = table["position"] == error, (table["position"] > error) & stops
    return table.assign(rt=table["rt"].mask(unseen, 0)), wrong, unseen


@pytest.mark.parametrize("coding", [(1, 0), (0, 1), ("hit", "miss")])
@pytest.mark.parametrize("sign", ["stops", "distractor", "task"])
def test_wrong_choices_are_excluded_under_any_name_and_coding(coding, sign):
    table, wrong, unseen = maze(sign == "stops")
    table["outcome"] = (wrong | unseen).map(dict(zip((False, True), coding, strict=True)))
    table["side"] = ["left", "right"] * 10
    table["is_verb"] = table["position"] == 2
    if sign == "distractor":
        table["foil"] = "x"
    reason = gp.clean(gp.read(table), task="maze" if sign == "task" else None)["excluded"]
    assert (reason == "wrong choice in the maze").tolist() == wrong.tolist()
    assert (reason.fillna("") == "").tolist() == (~wrong & ~unseen).tolist()


def test_an_answer_that_is_logged_at_the_last_word_is_no_choice():
    table = maze(stops=False)[0]
    assert "maze_correct" not in gp.read(table.assign(slip=table.index == 4))


def test_a_maze_without_errors_has_a_mazes_bounds():
    table = maze(stops=False)[0].assign(distractor="x")
    assert (gp.clean(gp.read(table))["excluded"].fillna("") == "").all()


def test_errors_stay_in_a_model_of_them_when_unseen_words_have_a_time_of_zero():
    table, wrong, unseen = maze()
    table["correct"] = (~wrong & ~unseen).astype(int)
    assert (set_aside(table, Cleaning(), table["correct"]) != "").tolist() == unseen.tolist()


@pytest.mark.parametrize(
    "names",
    [
        ("FirstFixDur", "GazeDur", "TotalDur"),
        ("ff", "fp", "tt"),
        ("WORD_FIRST_FIXATION_DURATION", "WORD_GAZE_DURATION", "WORD_TOTAL_READING_TIME"),
    ],
)
def test_measures_are_known_by_their_usual_names(names):
    table = pd.DataFrame([[200, 300, 400], [150, 0, 150]], columns=names)
    found = gp.read(table.assign(item=1, position=[1, 2]))
    assert values(found[:1], ["first_fixation", "first_pass", "total"]) == [[200, 300, 400]]
    assert values(found, "skipped") == [0, 1]


def test_a_questions_time_beside_eye_movements_is_no_reading_time():
    table = pd.DataFrame({"item": 1, "position": [1, 2], "gaze": [200, 300], "rt": 2500})
    found = gp.read(table)
    assert "rt" not in found and values(found, "rt_original") == [2500, 2500]


def test_a_language_models_surprisal_is_no_go_past_time():
    table = pd.DataFrame({"item": 1, "position": [1, 2], "gaze": [200, 300], "gpt": [3.5, 12.0]})
    assert "go_past" not in gp.read(table)
