"""Score the choices against held-out trees, and set the sources' weights by their log loss."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax

from gardenpath.constants import WINDOW
from gardenpath.english.tokens import tokenize
from gardenpath.predictors.predict import batches, make_job
from gardenpath.stimuli import read_stimuli
from gardenpath.support.analysis import Analysis
from gardenpath.syntax.choices import ASKED, Question
from gardenpath.syntax.links import Floats, Ints
from gardenpath.training.annotate import annotate
from gardenpath.training.evaluate import LONGEST
from gardenpath.training.gold import Gold, gold_of
from gardenpath.training.grammar import train_grammar
from gardenpath.training.store import save_manifest
from gardenpath.training.treebank import Node

FITTED = ("valence", "prepositions", "reference")
LATER = (0, 1, 2)  # tokens after the later of a choice's two words
MISSED = 1e-4  # the least probability that an answer is scored with
KINDS = {
    Question.READING: "frames",
    **dict.fromkeys(list(Question)[Question.SUBJECT : Question.ATTACHMENT], "roles"),
    Question.ATTACHMENT: "attachments",
    Question.CONJUNCT: "conjuncts",
    Question.GAP: "gaps",
}


@dataclass(frozen=True)
class Decisions:
    """One row for each gold answer at each delay. A choice that the chart lacks has no options."""

    table: pd.DataFrame  # sentence, kind, later
    answer: Ints
    syntax: Floats  # [row, option]
    evidence: Floats  # [row, option, source], in logs

    def log_posterior(self, weights: Floats) -> Floats:
        scores = np.log(self.syntax + 1e-300) + self.evidence @ weights
        return np.where(self.syntax > 0, log_softmax(scores, axis=1), -np.inf)

    def scored(self, weights: Floats) -> pd.DataFrame:
        found = self.log_posterior(weights)
        p = np.exp(found[np.arange(len(found)), self.answer])
        right = (found.argmax(axis=1) == self.answer) & (p > 0)
        return self.table.assign(accuracy=right, log_loss=-np.log2(p.clip(MISSED)))

    def where(self, rows: np.ndarray) -> "Decisions":
        return Decisions(
            self.table[rows], *(x[rows] for x in (self.answer, self.syntax, self.evidence))
        )

    def best_weights(self) -> Floats:
        # No weight can change the loss of an answer that the chart does not offer.
        offered = self.where(self.syntax[np.arange(len(self.answer)), self.answer] > MISSED)
        gold = np.arange(len(offered.answer)), offered.answer
        start = np.ones(len(FITTED))
        return minimize(
            lambda w: -offered.log_posterior(w)[gold].mean(), start, bounds=[(0, 10)] * len(start)
        ).x


def train_sources(trees: list[Node], folder: Path) -> pd.DataFrame:
    """The grammar is trained on nine tenths of the trees, and the others set the weights.

    Returns the scores two tokens on, each half of those trees with the other half's weights.
    """
    with TemporaryDirectory() as scratch:
        train_grammar([tree for at, tree in enumerate(trees) if at % 10], Path(scratch))
        decisions = decide(held_out(trees), Path(scratch))
    odd = decisions.table["sentence"].to_numpy() % 2 == 1
    weights = decisions.best_weights().round(2).tolist()
    save_manifest(folder, "sources", weights=dict(zip(FITTED, weights, strict=True)))
    halves = [decisions.where(odd), decisions.where(~odd)]
    crossed = [one.scored(other.best_weights()) for one, other in (halves, halves[::-1])]
    alone = decisions.scored(np.zeros(len(FITTED)))
    table = pd.concat({"syntax alone": alone, "all sources": pd.concat(crossed)}, names=["model"])
    rules = {"n": ("accuracy", "size"), **{c: (c, "mean") for c in ("accuracy", "log_loss")}}
    last = table[table["later"] == LATER[-1]]
    return last.groupby(["kind", "model"]).agg(**rules).round(3).reset_index()


def held_out(trees: list[Node]) -> list[Gold]:
    """Every tenth tree, if it is short enough and its words are the parser's tokens."""
    found = (gold_of(annotate(tree)) for tree in trees[::10])
    return [
        gold
        for gold in found
        if len(gold.words) <= LONGEST
        and all(tokenize(w) == (w,) and w not in "|/" for w in gold.words)
    ]


def decide(golds: list[Gold], grammar: Path) -> Decisions:
    stimuli = read_stimuli([" ".join(gold.words) for gold in golds])
    job, parts = make_job(stimuli, grammar=grammar), []
    for part in batches(stimuli):
        analysis = job.words(part).analysis
        choices, sources = analysis.choices, analysis.contests.sources
        keys = ["question", "pivot", "now"]
        asked = pd.DataFrame(
            _answers(analysis, {item - 1: golds[item - 1] for item in part["item"]}),
            columns=["sentence", "later", *keys, "answer"],
        )
        rows = pd.MultiIndex.from_arrays([getattr(choices, key) for key in keys])
        row = rows.get_indexer(pd.MultiIndex.from_frame(asked[keys]))
        evidence = np.log(np.stack([sources[name][row] for name in FITTED], axis=2))
        parts.append((asked, choices.syntax[row] * (row >= 0)[:, None], evidence))
    tables, syntax, evidence = zip(*parts, strict=True)
    table = pd.concat(tables, ignore_index=True)
    table["kind"] = table["question"].map(KINDS)
    return Decisions(table, table["answer"].to_numpy(), np.vstack(syntax), np.vstack(evidence))


def _answers(analysis: Analysis, golds: Mapping[int, Gold]) -> Iterator[tuple[int, ...]]:
    start, parser = 0, analysis.parser
    for sentence, gold in golds.items():
        wanted = [
            (Question.READING, at, at, parser.readings.index(reading))
            for at, reading in enumerate(gold.readings)
            if reading.verb and reading in parser.readings
        ]
        for question, asked in ASKED.items():
            for relation, pivot, other in gold.links:
                if relation in asked.relations and abs(pivot - other) < WINDOW - LATER[-1]:
                    ours = other if question is Question.GAP else pivot
                    wanted.append((question, ours, max(pivot, other), abs(pivot - other)))
        for question, pivot, read, answer in wanted:
            for later in LATER:
                now = min(read + later, len(gold.words) - 1)
                bare = question is Question.READING and now == pivot
                option = parser.parents[answer] if bare else answer
                yield sentence, later, question, start + pivot, start + now, option
        start += len(gold.words)
