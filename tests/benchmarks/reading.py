"""`read` on a million simulated words in each format: 500 readers of 200 ten-word sentences."""

import json

import numpy as np

from benchmarks.timing import process

READERS, ITEMS = 500, 200
WORDS = ["While", "the", "keeper", "washed", "the", "old", "owl", "sat", "on", "stones."]
SENTENCE = " ".join(WORDS)
IBEX = ["Time", "MD5", "Controller", "Item", "Element", "Label", "Group"]
PENN = [
    "PennElementType",
    "PennElementName",
    "Parameter",
    "Value",
    "EventTime",
    "item",
    "condition",
]
DASHED = ["Reading time", "Newline?", "Sentence (or sentence MD5)"]


def trials(reader):
    times = np.random.default_rng(reader).integers(150, 900, (ITEMS, len(WORDS))).tolist()
    return [(item, "ab"[(item + reader) % 2], rts) for item, rts in enumerate(times, 1)]


def words(reader):
    for item, condition, rts in trials(reader):
        for position, (word, rt) in enumerate(zip(WORDS, rts, strict=True), 1):
            yield item, condition, position, word, rt


def comments(names):
    yield from ("# Results on Monday", "# Columns below this comment are as follows:")
    yield from (f"# {at}. {name}." for at, name in enumerate(IBEX + names, 1))


def table(reader):
    return (f"{reader},{i},{c},{p},{w},{rt}" for i, c, p, w, rt in words(reader))


def ibex(reader):
    yield from comments(["Word number", "Word", *DASHED])
    for i, c, p, w, rt in words(reader):
        yield f"{reader},{reader:032},DashedSentence,{i},0,{c},{i},{p},{w},{rt},False,{SENTENCE}"


def pcibex(reader):
    yield from comments([*PENN, *DASHED, "Comments"])
    for i, c, p, w, rt in words(reader):
        yield (
            f"{reader},{reader:032},PennController,{i},0,test,NULL,Controller-DashedSentence,"
            f"DashedSentence,{p},{w},1700000000000,{i},{c},{rt},false,{SENTENCE},Any addtional "
            "parameters were appended as additional columns"
        )


def linger(reader):
    return (f"{reader} exp {i} {c} {p - 1} {w} - {rt}" for i, c, p, w, rt in words(reader))


def jspsych_sentences(reader):
    common = {"sentence": SENTENCE, "trial_type": "self-paced-reading", "subject": reader}
    logged = [
        {"word": [None, *WORDS], "rt": [500, *rts], "item": i, "condition": c, "trial_index": i}
        for i, c, rts in trials(reader)
    ]
    yield json.dumps([common | trial for trial in logged])


def jspsych_words(reader):
    common = {"trial_type": "html-keyboard-response", "response": " ", "subject": reader}
    logged = [
        {"stimulus": f"<p>{w}</p>", "position": p, "rt": rt, "item": i, "condition": c}
        | {"trial_index": at, "time_elapsed": 400 * at}
        for at, (i, c, p, w, rt) in enumerate(words(reader))
    ]
    yield json.dumps([common | trial for trial in logged])


def psychopy(reader):
    for at, (i, c, p, w, rt) in enumerate(words(reader)):
        clock = at * 0.4 + reader / 997
        seconds = rt / 1000 + clock % 1e-3
        yield f"{i},{c},{w},{i - 1},{p - 1},space,{seconds},{clock},{reader},2024.2"


def gorilla(reader):
    for at, (i, c, _, w, rt) in enumerate(words(reader)):
        yield f"{at},{4_000_000 + reader},{i},2,reading,{rt},{w},,0,{i},{c}"


def eyelink(reader):
    for i, c, p, w, rt in words(reader):
        measures = (
            ". . . 0 1 ." if rt % 4 == 0 else f"{rt // 2} {rt} {rt + 90} {rt + 50} 0 {rt % 2}"
        )
        yield f"p{reader} {i} {p} {w} {measures} {i} {c}".replace(" ", "\t")


# Each format's writer, its header, and whether every reader has a file.
FORMATS = {
    "a table": (table, "subject,item,condition,position,word,rt", False),
    "Ibex": (ibex, "", False),
    "PCIbex": (pcibex, "", False),
    "Linger": (linger, "", True),
    "jsPsych, a trial a sentence": (jspsych_sentences, "", True),
    "jsPsych, a trial a word": (jspsych_words, "", True),
    "PsychoPy": (
        psychopy,
        "item,condition,word,trials.thisN,words.thisN,key.keys,key.rt,key.started,participant,"
        "psychopyVersion",
        True,
    ),
    "Gorilla": (
        gorilla,
        "Event Index,Participant Private ID,Trial Number,Screen Number,Zone Type,Reaction Time,"
        "Response,Attempt,Correct,item,condition",
        False,
    ),
    "EyeLink": (
        eyelink,
        "RECORDING_SESSION_LABEL\tTRIAL_INDEX\tIA_ID\tIA_LABEL\tIA_FIRST_FIXATION_DURATION\t"
        "IA_FIRST_RUN_DWELL_TIME\tIA_REGRESSION_PATH_DURATION\tIA_DWELL_TIME\tIA_SKIP\t"
        "IA_REGRESSION_OUT\titem\tcondition",
        False,
    ),
}


def saved(name, scratch):
    lines, header, one_each = FORMATS[name]
    (folder := scratch / lines.__name__).mkdir()
    for reader in range(1, READERS + 1):
        with open(folder / f"{reader if one_each else 1}.txt", "a") as file:
            if header and not file.tell():
                print(header, file=file)
            print(*lines(reader), sep="\n", file=file)
    return folder


def rows(options, scratch):
    for name in FORMATS:
        task = f"`read`, a million words, {name}"
        yield process(task, "read", saved(name, scratch), "-o", scratch / "read.csv", repeats=1)
