"""How often a study's default tests find a predictor, in simulated worlds where none has an effect.

python -m benchmarks.false_positives [STUDIES [PREDICTOR...]] runs it alone.
"""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import Row
from gardenpath.files import BUNDLED
from gardenpath.reading.levels import group_numbers
from gardenpath.report.output import Output
from gardenpath.study.dataset import load_dataset
from gardenpath.study.predictor_tests import compare_predictors
from gardenpath.study.sample import Response
from gardenpath.study.spec import Analysis, Study, StudyFile

READERS, STUDIES, ALPHA = 24, 20, 0.05


def varying(rows, rng, sd, *keys):
    number = group_numbers(rows, *keys)
    return rng.normal(0, sd, number.max() + 1)[number]


def last_word(rows, rng):
    return 0.3 * (
        rows["position"] == rows.groupby(["item", "condition"])["position"].transform("max")
    )


def punctuation(rows, rng):
    marked = rows["word"].str.contains(r"[.,]$")
    return 0.2 * marked + 0.1 * marked.shift(fill_value=False) * (rows["position"] > 1)


def word_types(rows, rng):
    return varying(rows, rng, 0.1, rows["word"].str.lower().str.strip(".,"))


def spilling_types(rows, rng):
    own = pd.Series(word_types(rows, rng))
    return own + 0.5 * own.shift(fill_value=0)


def item_words(rows, rng):
    shared = varying(rows, rng, 0.07, "item", "position")
    return shared + varying(rows, rng, 0.07, "item", "condition", "position")


def sentences(rows, rng):
    return varying(rows, rng, 0.08, "item", "condition") + varying(
        rows, rng, 0.1, "subject", "item"
    )


def positions(rows, rng):
    return varying(rows, rng, 0.06, "position")


def slopes(rows, rng):
    """On each predictor and on length, around a mean of zero."""
    columns = [
        *(rows[n] for n in ("surprisal", "flip", "conflict", "length")),
        np.log1p(rows["delta"]),
    ]
    return sum(varying(rows, rng, 0.04, "subject") * (x - x.mean()) / x.std() for x in columns)


CAUSES = {
    "readers pause at the last word": last_word,
    "readers pause at punctuation": punctuation,
    "word types vary": word_types,
    "word types vary, and spill over": spilling_types,
    "items vary by word": item_words,
    "sentences and trials vary": sentences,
    "positions vary": positions,
    "readers vary in slope": slopes,
}
BLANK = "items vary by word, and one has a blank condition"
WORLDS = {
    "readers and items differ in speed": [],
    **{name: [cause] for name, cause in CAUSES.items()},
    BLANK: [item_words],
    "all of these": list(CAUSES.values()),
}


def design(scratch, blank=False, readers=READERS):
    """The template's 16 items in a Latin square."""
    stimuli = pd.read_csv(BUNDLED / "stimuli/np-z.csv")
    if blank:
        stimuli.loc[len(stimuli)] = {
            "item": "filler",
            "sentence": "The old dog slept on the porch.",
        }
    stimuli.to_csv(scratch / "stimuli.csv", index=False)
    spec, path = StudyFile(data={"stimuli": "stimuli.csv", "simulate": readers}), scratch / "s.toml"
    return load_dataset(Study(spec, path, Output(scratch / "out", path)))


def p_values(dataset, causes, seed, analysis):
    rows, rng = dataset.rows, np.random.default_rng(seed)
    log_rt = 5.7 + 0.02 * rows["length"] + rng.normal(0, 0.28, len(rows))
    log_rt += varying(rows, rng, 0.25, "subject") + varying(rows, rng, 0.05, "item")
    log_rt += sum(cause(rows, rng) for cause in causes)
    drawn = replace(dataset, rows=rows.assign(rt=np.exp(log_rt), excluded=""))
    found = compare_predictors(drawn, analysis, Response("", "log(rt)", "gaussian"), seed)
    tests = {test["predictor"]: test["p"] for test in found.tests}
    return tests, [p for table in found.held_out.values() for p in table["p"]]


def measure(scratch, studies, worlds=WORLDS, analysis=Analysis()):  # noqa: B008
    for name, causes in worlds.items():
        dataset, start = design(scratch, name == BLANK), time.process_time()
        # Held-out tests cost most of the time, so every fifth study has them.
        settings = [analysis, *4 * [analysis.model_copy(update={"folds": 0})]]
        first = list(WORLDS).index(name) * studies
        draws = [p_values(dataset, causes, first + n, settings[n % 5]) for n in range(studies)]
        rates = (pd.DataFrame([tests for tests, _ in draws]) < ALPHA).mean()
        held_out = np.mean([p < ALPHA for _, values in draws for p in values])
        each = ", ".join(f"{predictor} {rate:.0%}" for predictor, rate in rates.items())
        note = f"{rates.mean():.1%} ({each}); held out {held_out:.1%}"
        yield Row(f"false positives if {name}", (time.process_time() - start) / studies, note=note)


def rows(options, scratch):
    return measure(scratch, STUDIES)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        studies = int(sys.argv[1]) if sys.argv[1:] else STUDIES
        chosen = Analysis(predictors=sys.argv[2:]) if sys.argv[2:] else Analysis()
        for row in measure(Path(folder), studies, analysis=chosen):
            print(f"{row.task}: {row.note}", flush=True)
