"""All that is computed for one batch of sentences, each stage only if a column needs it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.english.tags import UNPARSED
from gardenpath.errors import InputError
from gardenpath.predictors import lexical, linking
from gardenpath.predictors.language_model import lm_surprisal
from gardenpath.predictors.measures import ACROSS, MEASURES
from gardenpath.predictors.options import Options
from gardenpath.predictors.own_sources import Context, OwnSource, ask
from gardenpath.predictors.reanalysis import RETRACTIONS, retraction
from gardenpath.predictors.support import Contests, Floats, Support, focus, weigh
from gardenpath.predictors.surprisal import SURPRISALS, bigram_surprisal
from gardenpath.predictors.valence import Valence, valence
from gardenpath.semantics.norms import Norms
from gardenpath.semantics.plausibility import SOURCES
from gardenpath.stimuli import places, word_table
from gardenpath.syntax.interpretations import Interpretations, interpret
from gardenpath.syntax.parser import Parser, Parses, Sentence, load_parser, parse

BASELINE = ("length", "log_frequency")
DEFAULT = (
    *SURPRISALS,
    *(m for m in MEASURES if m != "p_preferred"),
    *RETRACTIONS,
    "predicted_ms",
    "preferred",
    "p_preferred",
    "valence_source",
    "no_analysis",
)
COLUMNS = (*BASELINE, *DEFAULT, "lm_surprisal")
_OVER_REGION = {name: rule for name, (_, rule) in MEASURES.items()} | {
    **dict.fromkeys(RETRACTIONS, "max"),
    "log_frequency": "mean",
    "preferred": "last",
    "valence_source": "last",
    "no_analysis": "max",
}
DECIMALS = 9  # beyond these, the size of a batch would show in the last digits


@dataclass(frozen=True)
class Job:
    """What to compute, with the user's files read and checked."""

    columns: tuple[str, ...]
    by: str
    named_regions: bool
    options: Options
    norms: Norms
    sources: dict[str, OwnSource]

    @property
    def parser(self) -> Parser:
        return load_parser(self.options.grammar, self.norms.verbs, self.options.verb_frames)


@dataclass
class Batch:
    job: Job
    stimuli: pd.DataFrame
    _done: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def words(self) -> pd.DataFrame:
        return word_table(self.stimuli, self.job.named_regions)

    @cached_property
    def parser(self) -> Parser:
        return self.job.parser

    @cached_property
    def sentences(self) -> list[Sentence]:
        words, starts = self.words["word"].tolist(), np.flatnonzero(self.words["position"] == 1)
        spans = zip(starts, [*starts[1:], len(words)], places(self.stimuli), strict=True)
        return [Sentence(tuple(words[start:end]), place) for start, end, place in spans]

    @cached_property
    def parses(self) -> Parses:
        plain = {*BASELINE, *SURPRISALS, "lm_surprisal"}
        return parse(self.parser, self.sentences, interpret=not plain.issuperset(self.job.columns))

    @cached_property
    def interpretations(self) -> Interpretations:
        return interpret(self.parser, self.parses)

    @cached_property
    def valence(self) -> Valence:
        return valence(self.parser, self.parses, self.interpretations, self.job.norms)

    @cached_property
    def contests(self) -> Contests:
        rows, readings = self.interpretations, self.parser.readings
        bigram = np.exp2(-bigram_surprisal(self.parses).clip(max=1000))[rows.word, None]
        sources = {
            "syntax": rows.syntax,
            "valence": self.valence.support,
            "bigram": np.broadcast_to(bigram, rows.syntax.shape),
            **{name: self._own_source(name) for name in self.job.sources},
        }
        labels, verb = tuple(r.label for r in readings), np.array([r.verb for r in readings])
        return weigh(rows, labels, verb, sources, self.job.options.weights, self._place)

    def _place(self, word: int) -> str:
        row = self.words.iloc[word]
        return f"{self.sentences[row['sentence']].place}, at '{row['word']}'"

    def _own_source(self, name: str) -> Floats:
        rows, support = self.interpretations, np.ones(self.interpretations.syntax.shape)
        items, conditions = self.stimuli["item"].tolist(), self.stimuli["condition"].tolist()
        sentence, position = self.words[["sentence", "position"]].to_numpy()[rows.word].T
        for row in np.flatnonzero(rows.pivot >= 0):
            at, pivot = sentence[row], self.parses.tokens[rows.pivot[row]]
            context = Context(
                items[at], conditions[at], self.sentences[at].words[: position[row]], pivot
            )
            for reading in np.flatnonzero(rows.syntax[row]):
                support[row, reading] = ask(
                    name, self.job.sources[name], context, self.parser.readings[reading]
                )
        return support

    @cached_property
    def support(self) -> Support:
        return focus(self.contests, np.arange(len(self.words)))

    def label(self, row: int, reading: int) -> str:
        pivot, label = self.interpretations.pivot[row], self.contests.labels[reading]
        return f"{self.parses.tokens[pivot]}: {label}" if pivot >= 0 else label

    def _measure(self, name: str, support: Support) -> Any:
        if name in MEASURES:
            return MEASURES[name][0](support, self.job.options)
        values = np.asarray(self.job.options.measures[name](support))
        if values.shape != support.row.shape:
            raise InputError(
                f"The measure '{name}' has to return one value for each row of the support."
            )
        return values

    def column(self, name: str) -> Any:
        """By word."""
        if name not in self._done:
            self._done[name] = self._compute(name)
        return self._done[name]

    def _compute(self, name: str) -> Any:
        if name in BASELINE:
            return list(map(getattr(lexical, name), self.words["word"].tolist()))
        if name in SURPRISALS:
            return SURPRISALS[name](self.parses)
        if name in RETRACTIONS:
            rows = self.interpretations
            held = self.parses.ends[rows.word] - rows.pivot
            return retraction(
                self.contests,
                self.parser.readings,
                name,
                held,
                self.valence.noun_follows,
            )
        match name:
            case "lm_surprisal":
                return lm_surprisal(self.sentences, self.job.options.lm)
            case "predicted_ms":
                return linking.load_linking(self.job.options.linking).predict(
                    self._columns(linking.NEEDS)
                )
            case "preferred":
                return list(
                    map(self.label, self.support.row.tolist(), self.support.preferred.tolist())
                )
            case "no_analysis":
                lost = np.array([r == UNPARSED for r in self.parser.readings])
                share = self.parses.posteriors[:, 0] @ lost[self.parser.class_reading]
                return (self.parses.by_word(share > 0.5) > 0).astype(np.int64)
            case "valence_source":
                return np.array(SOURCES)[self.valence.source[self.support.row]]
        return self._measure(name, self.support)

    def _columns(self, names: Sequence[str]) -> pd.DataFrame:
        return pd.concat(
            [self.words, pd.DataFrame({name: self.column(name) for name in names})], axis=1
        )

    def _by_region(self, words: pd.DataFrame) -> pd.DataFrame:
        rules = {name: _OVER_REGION.get(name, "sum") for name in self.job.columns}
        across = [
            n for n, rule in rules.items() if rule == ACROSS or n in self.job.options.measures
        ]
        table = words.groupby("unit", as_index=False).agg(
            sentence=("sentence", "first"),
            region=("region", "first"),
            text=("word", " ".join),
            n_words=("word", "size"),
            **{name: (name, "last" if name in across else rule) for name, rule in rules.items()},
        )
        table.insert(2, "position", table.groupby("sentence").cumcount() + 1)
        if across:
            unit = words["unit"].to_numpy()
            flipped = np.bincount(unit, self.support.demoted) > 0
            support = replace(focus(self.contests, unit), demoted=flipped)
            table = table.assign(**{name: self._measure(name, support) for name in across})
        return table

    def predictors(self) -> pd.DataFrame:
        """With `sentence` counting this batch's sentences."""
        table = self._columns(self.job.columns)
        table = self._by_region(table) if self.job.by == "region" else table
        floats = table.select_dtypes("float").columns
        return table.assign(
            **{name: table[name].to_numpy().round(DECIMALS) + 0.0 for name in floats}
        )
