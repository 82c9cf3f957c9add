import subprocess
from functools import partial

import pandas as pd

import gardenpath as gp
from benchmarks.timing import Row, seconds
from gardenpath.english.tokens import tokenize


def roark(options, sentences, scratch):
    """Less the time that it takes to load its model."""

    def run(texts):
        lines = (" ".join(t for word in text.split() for t in tokenize(word)) for text in texts)
        text = "\n".join(lines).replace("(", "-LRB-").replace(")", "-RRB-")
        (scratch / "in.txt").write_text(text + "\n")
        line = [
            options.roark,
            "-p",
            "-F",
            scratch / "out.txt",
            options.roark_model,
            scratch / "in.txt",
        ]
        return seconds(partial(subprocess.run, line, check=True, capture_output=True))

    return {"Roark": run(sentences) - run(["Yes."])} if options.roark else {}


def rows(options, scratch):
    gp.predict(["Warm up the compiled loops."])
    for name, label in (("sap", "SAP"), ("natural-stories", "Natural Stories")):
        stimuli = pd.read_csv(options.data / f"reading/{name}/stimuli.csv")
        words, peers = (
            len(gp.predict(stimuli, predictors="length")),
            roark(options, stimuli["sentence"], scratch),
        )
        for task, predictors in (("surprisal", "surprisal"), ("all predictors", None)):
            took = seconds(partial(gp.predict, stimuli, predictors=predictors))
            yield Row(f"{task}, {label}", took, peers, f"{words / took:,.0f} words/s")
    tripled = pd.concat([stimuli] * 3)
    gp.predict(stimuli, jobs=2)
    serial, parallel = (seconds(partial(gp.predict, tripled, jobs=jobs), 1) for jobs in (1, 2))
    yield Row("all predictors, 2 jobs, Natural Stories × 3", parallel, {"1 job": serial})
    text = " ".join(stimuli["sentence"][:30]).replace(".", ", and").split()
    for length in (10, 20, 40, 80, 150):
        yield Row(
            f"all predictors, one sentence of {length} words",
            seconds(partial(gp.predict, [" ".join(text[:length])])),
        )
