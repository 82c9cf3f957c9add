import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import gardenpath as gp

EXPORTS = Path(__file__).parent / "exports"
WORDS = ["Owls", "hoot", "loudly.", "Frogs", "jump", "far."]
TIMES = {
    "self-paced-reading-1": [311, 306, 309, 308, 310, 313],
    "self-paced-reading-2": [308, 309, 306, 308, 308, 308],
    "spr": [311, 322, 305, 307, 307, 309],
    "moving-window": [277, 328, 309, 276, 309, 307],
    "maze": [310, 308, 308, 309, 309, 310],
    "word-trials": [277, 312, 313, 277, 308, 311],
}


def rows(table, *names):
    return table[list(names)].astype(object).fillna("").to_numpy().tolist()


@pytest.mark.parametrize("suffix", [".json", ".csv"])
@pytest.mark.parametrize("plugin", TIMES)
def test_what_each_jspsych_plugin_wrote_gives_its_words_and_times(plugin, suffix):
    found = gp.read(EXPORTS / f"{plugin}{suffix}")
    assert found["rt"].tolist() == TIMES[plugin]
    assert rows(found, "subject", "trial", "item", "condition", "position", "correct") == [
        ["p1", trial, str(trial), "ab"[trial - 1], position, 2 - trial]
        for trial in (1, 2)
        for position in (1, 2, 3)
    ]
    assert found["word"].dropna().tolist() == ([] if plugin == "moving-window" else WORDS)
    if plugin == "maze":
        assert found["maze_correct"].tolist() == [1, 1, 1, 1, 0, 1]


@pytest.mark.parametrize("name", ["psychopy-nested-loops.csv", "psychopy-key-presses.csv"])
def test_what_psychopy_wrote_gives_its_words_and_times(name):
    assert gp.read(EXPORTS / name).to_dict("list") == {
        "subject": ["p1"] * 6,
        "trial": [1, 1, 1, 2, 2, 2],
        "item": list("111222"),
        "condition": list("aaabbb"),
        "position": [1, 2, 3] * 2,
        "word": WORDS,
        "rt": [310, 320, 330, 350, 360, 370],
        "correct": [1, 1, 1, 0, 0, 0],
    }


def test_every_shared_export_gives_its_expected_rows(data):
    folder = data.parent / "cases/exports"
    for line in (folder / "commands.txt").read_text().splitlines():
        name, *options = line.split()[2:]
        columns = dict(pair.split("=") for pair in options[1].split(",")) if options else None
        expected = (folder / name).with_suffix(".expected.csv").read_text()
        found = gp.read(folder / name, columns=columns).to_csv(index=False, float_format="%g")
        assert found == expected, name


def jspsych(*trials):
    common = {"trial_type": "html-keyboard-response", "subject": "p1"}
    return json.dumps([common | {"trial_index": at} | trial for at, trial in enumerate(trials)])


def test_a_maze_that_ends_at_an_error_has_no_error_after_it(write):
    trial = {"words": WORDS[:3], "rt": [500, 700, 700], "correct": [1, 0], "item": 1}
    found = gp.read(write("m.json", jspsych(trial)))
    assert rows(found, "rt", "maze_correct") == [[500, 1], [700, 0], ["", ""]]


def test_lists_may_be_written_as_python_writes_them(write):
    trial = {"trial_type": "maze", "trial_index": 0, "words": ["it's", "on"], "rt": [500, 600]}
    found = gp.read(write("m.csv", pd.DataFrame([trial | {"correct": [1, 1]}]).to_csv()))
    assert rows(found, "word", "rt") == [["it's", 500], ["on", 600]]


def test_a_masked_display_gives_the_word_that_shows(write):
    screens = ["____ ____", "Owls ____", "____ <b>hoot</b>"]
    trials = [{"stimulus": s, "part": f"s{at}", "rt": 300 + at} for at, s in enumerate(screens)]
    found = gp.read(write("r.json", jspsych(*trials)), columns={"position": "part"})
    assert rows(found, "position", "word", "rt") == [[1, "Owls", 301], [2, "hoot", 302]]


def test_readers_whose_trials_arrive_interleaved_stay_whole(write):
    trials = [
        {"subject": who, "trial_index": at, "word": word, "item": 1, "rt": 300 + at}
        for at, word in enumerate(WORDS[:3])
        for who in ("p1", "p2")
    ]
    found = gp.read(write("r.json", jspsych(*trials)))
    assert rows(found, "subject", "position") == [[s, n] for s in ("p1", "p2") for n in (1, 2, 3)]


RUN_TOGETHER = [{"word": w, "rt": 300 + n, "stim": n // 3} for n, w in enumerate(WORDS)]


@pytest.mark.parametrize(
    "content",
    [
        jspsych(*RUN_TOGETHER),
        "word,stim,trials.thisN,key.rt\n"
        + "".join(f"{t['word']},{t['stim']},{n},0.3\n" for n, t in enumerate(RUN_TOGETHER)),
    ],
)
def test_sentences_without_bounds_are_refused_until_their_column_is_named(write, content):
    with pytest.raises(gp.InputError, match="--columns item=NAME.*It may be stim"):
        gp.read(path := write("r.txt", content))
    assert gp.read(path, columns={"item": "stim"})["position"].tolist() == [1, 2, 3] * 2


def test_psychopy_loops_bound_the_sentences_and_place_a_word_that_timed_out(write):
    text = "word,trials.thisN,words.thisN,key.rt,quiz.corr\n"
    text += "Owls,0,0,0.31,\nhoot,0,1,None,\nloudly.,0,2,0.33,\n,0,,,0\nFrogs,1,0,0.35,\n"
    assert rows(gp.read(write("p.csv", text)), "trial", "position", "rt", "correct") == [
        [1, 1, 310, 0],
        [1, 2, "", 0],
        [1, 3, 330, 0],
        [2, 1, 350, ""],
    ]


def test_a_psychopy_loop_round_blocks_is_not_taken_for_one_round_sentences(write):
    text = "word,stim,blocks.thisN,trials.thisN,key.rt\n"
    text += "".join(f"{word},{at // 3},0,{at},0.3\n" for at, word in enumerate(WORDS))
    with pytest.raises(gp.InputError, match="--columns item=NAME"):
        gp.read(path := write("p.csv", text))
    assert gp.read(path, columns={"item": "stim"})["position"].tolist() == [1, 2, 3] * 2


def test_a_code_that_is_set_late_names_the_whole_session(write):
    trials = [
        {"word": "Go.", "rt": 300 + n, "item": n, "subject": s} for n, s in enumerate([None, 4])
    ]
    assert gp.read(write("r.json", jspsych(*trials)))["subject"].tolist() == ["4", "4"]


def test_every_line_that_linger_writes_is_read(write):
    lines = [
        "# age: 31",
        "4 e 1 a 0 The_owl np 400",
        "4 e 1 a 1 hoots. - 500",
        "4 e 1 a ?verb { it did } 1 900",
        "4 e 1 a !noun {B} 0 900",
        "4 e 1 a %ease 4 {} 900",
        "4S e 2 a 0 wait - 800",
        "4L e 3 a 0 - - 800",
        "4 e 4 - 0 Owls - 410 1",
        "4 e 4 - 1 bark - 510 0",
        "4 e 5 b 0 - - 5000",
    ]
    found = gp.read(write("4.dat", "\n".join(lines) + "\n"))
    assert rows(found, "subject", "item", "condition", "word", "rt", "correct", "makes_sense") == [
        ["4", "e_1", "a", "The owl", 400, 0, ""],
        ["4", "e_1", "a", "hoots.", 500, 0, ""],
        ["4", "e_4", "e", "Owls", 410, "", 1],
        ["4", "e_4", "e", "bark", 510, "", 0],
        ["4", "e_5", "b", "", 5000, "", ""],
    ]


def test_lingers_microseconds_are_converted_reader_by_reader(write, tmp_path):
    write("1.dat", "1 e 1 a 0 Owls - 400500\n")
    write("2.dat", "2 e 1 a 0 Owls - 380\n")
    assert gp.read(tmp_path)["rt"].tolist() == [400.5, 380]


def pcibex(logged, *events):
    names = ["Time", "MD5", "Controller", "Order", "Inner", "Label", "Group", "PennElementType"]
    names += ["PennElementName", "Parameter", "Value", "EventTime", *logged, "Comments"]
    comments = [f"# {at}. {name}." for at, name in enumerate(names, 1)]
    lines = [f"1,h,PennController,3,0,test,NULL,{event},NULL" for event in events]
    return "\n".join(["# Columns below this comment are as follows:", *comments, *lines]) + "\n"


def keys(logged):
    presses = [("start", 1000), ("0-Well%2C", 1400), ("1-go-between", 1750), ("answer", 3000)]
    return [f"Key,{name},PressedKey, ,{time},{logged}" for name, time in presses]


def test_pcibex_keys_time_each_word_from_the_press_before(write):
    path = write("r.csv", pcibex(["ID", "score"], *keys("p7,false")))
    found = gp.read(path, columns={"subject": "ID", "correct": "score"})
    assert rows(found, "subject", "position", "word", "rt", "correct") == [
        ["p7", 1, "Well,", 400, 0],
        ["p7", 2, "go-between", 350, 0],
    ]


def test_a_logged_expected_answer_is_not_taken_for_a_score(write):
    assert gp.read(write("r.csv", pcibex(["correct"], *keys("No"))))["correct"].isna().all()


@pytest.mark.parametrize("clock", ["each word", "the screen"])
def test_gorilla_gives_the_reading_zones_presses(write, clock):
    header = "Event Index,Participant Private ID,Trial Number,Screen Number,Zone Type,"
    lines = [header + "Reaction Time,Response,Attempt,Correct,item", "1,4412345,BEGIN TASK,,,,,,0,"]
    times = [340, 310, 330]
    for trial in range(1, 12):
        logged = times if clock == "each word" else [340, 650, 980]
        lines += [f"1,4412345,{trial},1,fixation,500,,,0,{trial}"]
        for word, rt in zip(WORDS, logged, strict=False):
            lines += [f"1,4412345,{trial},2,reading,{rt},{word},,0,{trial}"]
        lines += [f"1,4412345,{trial},3,response_button_text,900,yes,1,{trial % 2},{trial}"]
    found = gp.read(write("g.csv", "\n".join([*lines, "END OF FILE"])))
    assert found["rt"].tolist() == times * 11
    assert rows(found[2:4], "subject", "item", "word", "correct") == [
        ["s001", "1", "loudly.", 1],
        ["s001", "2", "Owls", 0],
    ]
    assert "4412345" not in found.to_csv()


LINGER = "1 e 1 a 0 Owls np 400\n1 e 1 a 1 hoot. vp 500\n"
TIDY = "subject,item,position,word,rt,tag,blank\n1,1,1,Owls,400,np,\n1,1,2,hoot.,500,vp,\n"
TAGGED = [
    {"word": "Owls", "rt": 400, "item": 1, "tag": "np"},
    {"word": "hoot.", "rt": 500, "item": 1, "tag": "vp"},
    {"blank": "x"},
]
PSYCHOPY = "word,item,trials.thisN,key.rt,tag\nOwls,1,0,0.4,np\nhoot.,1,1,0.5,vp\n"


@pytest.mark.parametrize("content", [LINGER, TIDY, jspsych(*TAGGED), PSYCHOPY])
def test_columns_are_mapped_alike_in_every_format(write, content):
    path = write("r.txt", content)
    found = gp.read(path, columns={"region": "TAG"})
    assert rows(found, "region", "rt") == [["np", 400], ["vp", 500]] and "tag" not in found
    with pytest.raises(gp.InputError, match="no column 'tga'"):
        gp.read(path, columns={"region": "tga"})
    with pytest.raises(gp.InputError, match="Did you mean 'region'"):
        gp.read(path, columns={"regoin": "tag"})


@pytest.mark.parametrize("content", [TIDY, jspsych(*TAGGED)])
def test_a_mapping_that_gives_nothing_is_refused(write, content):
    with pytest.raises(gp.InputError, match="region=blank is not used"):
        gp.read(write("r.txt", content), columns={"region": "blank"})


@pytest.mark.parametrize(("factor", "unit"), [(0.001, "s"), (1000, "us")])
def test_other_units_are_refused_until_they_are_stated(factor, unit):
    table = pd.DataFrame({"item": 1, "position": [1, 2], "rt": [312 * factor, 455 * factor]})
    with pytest.raises(gp.InputError, match=f"--time-unit {unit}"):
        gp.read(table)
    assert gp.read(table, time_unit=unit)["rt"].tolist() == [312, 455]


def test_a_psychopy_script_may_log_milliseconds(write):
    path = write("p.csv", PSYCHOPY.replace("0.4", "400").replace("0.5", "500"))
    with pytest.raises(gp.InputError, match="--time-unit ms"):
        gp.read(path)
    assert gp.read(path, time_unit="ms")["rt"].tolist() == [400, 500]


def test_half_codes_in_a_log_are_numbers(write):
    trials = [{"word": "Go.", "rt": 300, "item": n, "condition": n - 1.5} for n in (1, 2)]
    assert gp.read(write("r.json", jspsych(*trials)))["condition"].tolist() == [-0.5, 0.5]


def test_reading_needs_neither_the_parser_nor_torch(write):
    code = (
        f"import sys, gardenpath; gardenpath.read({str(write('r', LINGER))!r}); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "gardenpath.reading.linger" in loaded
    assert not {"torch", "numba", "gardenpath.syntax", "gardenpath.predictors"} & set(loaded)
