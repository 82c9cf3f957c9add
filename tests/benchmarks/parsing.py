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
    sap, stimuli = (
        pd.read_csv(options.data / f"reading/{name}/stimuli.csv")
        for name in ("sap", "natural-stories")
    )
    # As long as an experiment's sentences, but with no conditions that could share a chart.
    short = stimuli[stimuli["sentence"].str.split().str.len() <= 16]
    for label, table, targets in (
        ("SAP", sap, (6, 3)),
        ("short sentences", short, (6, 3)),
        ("Natural Stories", stimuli, (None, 2)),
    ):
        words = len(gp.predict(table, predictors="length"))
        peers = roark(options, table["sentence"], scratch)
        for predictors, target in zip(("surprisal", None), targets, strict=True):
            took = seconds(partial(gp.predict, table, predictors=predictors))
            task, note = (
                f"{predictors or 'all predictors'}, {label}",
                f"{words / took:,.0f} words/s",
            )
            yield Row(task, took, peers, note, least_ratio=target and ("Roark", target))
    tripled = pd.concat([stimuli] * 3)
    gp.predict(stimuli, jobs=2)
    serial, parallel = (seconds(partial(gp.predict, tripled, jobs=jobs), 1) for jobs in (1, 2))
    yield Row("all predictors, 2 jobs, Natural Stories × 3", parallel, {"1 job": serial})
    text = " ".join(stimuli["sentence"][:30]).replace(".", ", and").split()
    for length in (10, 20, 40, 80, 150):
        yield Row(
            f"all predictors, one sentence of {length} words",
            seconds(partial(gp.predict, [" ".join(text[:length])]), repeats=30),
            most_seconds=0.01 if length == 10 else None,
        )
