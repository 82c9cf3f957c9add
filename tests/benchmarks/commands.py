"""Whole commands, on inputs from one sentence to a million rows. Large inputs are simulated."""

import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd

import gardenpath as gp
from benchmarks.timing import Row, process, seconds
from gardenpath.files import BUNDLED
from gardenpath.semantics.plausibility import bundled_plausibility
from gardenpath.syntax.parser import load_parser


def crossed(rng):
    subject = np.repeat(np.arange(2000), 500)
    item = np.concatenate([rng.choice(1000, 500, replace=False) for _ in range(2000)])
    x, by_subject, by_item = (
        rng.normal(size=len(item)),
        rng.normal(size=(2, 2000)),
        rng.normal(size=(2, 1000)),
    )
    y = 0.6 * by_subject[0, subject] + 0.3 * by_item[0, item] + rng.normal(size=len(x))
    y += x * (1 + 0.2 * by_subject[1, subject] + 0.1 * by_item[1, item])
    return pd.DataFrame({"subject": subject, "item": item, "x": x, "y": y})


def repeated(table, times, column):
    return pd.concat(
        [table.assign(**{column: table[column].astype(str) + f"-{n}"}) for n in range(times)]
    )


def reworded(stimuli, times, nouns):
    """Each copy opens in its own way, so that it shares no chart with another."""
    openings = [f"Near the {noun}, " for noun in nouns[:times]]
    table = repeated(stimuli, times, "item")
    rest = table["sentence"].str[0].str.lower() + table["sentence"].str[1:]
    return table.assign(sentence=np.repeat(np.array(openings, object), len(stimuli)) + rest)


def rows(options, scratch):
    rng, study, out = (
        np.random.default_rng(0),
        options.data / "reading/reduced-relatives",
        scratch / "out.parquet",
    )
    stimuli = pd.read_csv(study / "stimuli.csv")
    vocabulary = bundled_plausibility().vocabulary
    choices = {"verb": vocabulary.verbs, "noun": vocabulary.nouns, "role": ["agent", "patient"]}
    triples = pd.DataFrame(
        {name: rng.choice(list(words), 100_000) for name, words in choices.items()}
    )
    yield Row(
        "`gardenpath.plausibility`, 100,000 triples", seconds(partial(gp.plausibility, triples), 1)
    )
    triples.to_csv(scratch / "triples.csv", index=False)
    yield process("`plausibility`, 100,000 triples", "plausibility", scratch / "triples.csv")
    yield process("`--help`", "--help")
    torch = seconds(partial(subprocess.run, [sys.executable, "-c", "import torch"], check=True))
    explain = process("`explain`, one sentence", "explain", "The horse raced past the barn fell.")
    yield explain._replace(peers={"importing torch": torch})
    yield process(
        "`predict --predictors surprisal`, one experiment",
        "predict",
        study / "stimuli.csv",
        "--predictors",
        "surprisal",
    )
    yield process("`check`, one experiment", "check", study / "stimuli.csv")
    nouns = [noun for noun in vocabulary.nouns if load_parser().lexicon.knows(noun)][500:]
    copies = 1_000_000 // len(gp.predict(reworded(stimuli, 1, nouns), predictors="length")) + 1
    for label, table in (
        ("one experiment", stimuli),
        ("ten experiments", reworded(stimuli, 10, nouns)),
        ("a million words", reworded(stimuli, copies, nouns)),
    ):
        table.to_csv(scratch / "stimuli.csv", index=False)
        yield process(f"`predict`, {label}", "predict", scratch / "stimuli.csv", "-o", out)
    export = (options.data / "raw/ibex/results.csv").read_text()
    for label, times in (("100,000", 28), ("a million", 272)):
        (scratch / "results.csv").write_text(export * times)
        yield process(
            f"`merge`, {label} rows from an Ibex export",
            "merge",
            scratch / "results.csv",
            study / "stimuli.csv",
            "-o",
            out,
        )
    repeated(pd.read_csv(study / "reading-times.csv"), 25, "subject").to_csv(
        scratch / "times.csv", index=False
    )
    yield process(
        "`merge`, a million rows from a table",
        "merge",
        scratch / "times.csv",
        study / "stimuli.csv",
        "-o",
        out,
    )
    maximal = (
        options.data / "reference/lme4/disambiguation.csv",
        "log(rt) ~ condition + (condition | subject) + (condition | item)",
    )
    yield process("`fit`, one experiment", "fit", *maximal)
    crossed(rng).to_parquet(scratch / "crossed.parquet")
    yield process(
        "`fit`, a million rows, 2,000 subjects, 1,000 items",
        "fit",
        scratch / "crossed.parquet",
        "y ~ x + (x | subject) + (x | item)",
    )._replace(most_seconds=15)
    yield process("`power`, 4 sizes of 200 simulations", "power", *maximal)
    yield process(
        "`run`, the demo", "run", BUNDLED / "analysis/demo.toml", "-o", scratch / "demo", repeats=1
    )
