"""Every contrast and corpus, for the model, a language model fitted alike, and the baselines."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, choose
from gardenpath.predictors.columns import earlier
from gardenpath.predictors.linking import LAGS, OURS, WITH_LM, Linking, cost, needs
from gardenpath.reading.effects import Effects, match_effects, two_levels
from gardenpath.reading.raw import Layout, read_times
from gardenpath.reading.sentences import as_stimuli
from gardenpath.report.item_effects import OBSERVED, PEER, PREDICTED, WITH_PEER, ItemEffects
from gardenpath.report.scoreboard import Scores
from gardenpath.stats.heldout import held_out
from gardenpath.study.dataset import LM, predictors_for, select
from gardenpath.study.item_effects import by_item, require_group, scored
from gardenpath.study.spec import Contrast, Corpus, Scoreboard, Study
from gardenpath.tables import label_key, mapped
from gardenpath.training.linking import (
    cross_validated_effects,
    fit_to_effects,
    fit_to_times,
    with_mean_times,
)

FOLDS = 5
SHALLOW = ("length", "length_squared", "log_frequency", "first_word", "wrap_up")
BASELINES = {"usual": ("length", "log_frequency"), "strict": SHALLOW}
SURPRISALS = ("surprisal", "bigram_surprisal", LM)


@dataclass
class Board:
    study: Study
    spec: Scoreboard

    @cached_property
    def models(self) -> dict[str, tuple[str, ...]]:
        """Each one's costs."""
        if not self.spec.language_model or find_spec("transformers") is None:
            return {PREDICTED: OURS}
        return {PREDICTED: OURS, WITH_PEER: WITH_LM, PEER: (*SHALLOW, LM)}

    def words(self, stimuli: str) -> pd.DataFrame:
        names = needs(*(name for costs in self.models.values() for name in costs))
        return predictors_for(self.study, as_stimuli(self.study.find(stimuli)), names=names)

    def timed(self, stimuli: str, times: str, columns: dict[str, str]) -> pd.DataFrame:
        return with_mean_times(
            self.words(stimuli), read_times(self.study.find(times), Layout(columns=columns))
        )

    def corpus(self, corpus: Corpus) -> pd.DataFrame:
        """A sentence keeps the words that `where` leaves out, since their costs spill over."""
        words = self.timed(corpus.stimuli, corpus.reading_times, corpus.columns)
        for name in corpus.where:
            choose(name, words.columns, "column in 'where':")
        chosen = pd.Series(words.index.isin(select(words, corpus.where).index))
        needed = chosen.groupby(_sentence_numbers(words)).transform("any")
        return words.assign(mean_rt=words["mean_rt"].where(chosen))[needed].reset_index(drop=True)

    @cached_property
    def ordinary(self) -> pd.DataFrame:
        return self.corpus(self.spec.corpora[0])

    @cached_property
    def benchmark(self) -> tuple[pd.DataFrame, Effects]:
        spec = self.spec.benchmark
        words = self.words(spec.stimuli)
        effects = match_effects(words, self.study.find(spec.observed), spec.contrast, spec.levels)
        require_group(effects, spec.group)
        return words, effects

    def fitted(self, costs: tuple[str, ...], text: pd.DataFrame) -> Linking:
        return fit_to_effects(fit_to_times(text, costs), *self.benchmark)

    @cached_property
    def functions(self) -> dict[str, Linking]:
        return {name: self.fitted(costs, self.ordinary) for name, costs in self.models.items()}


def _sentence_numbers(words: pd.DataFrame) -> pd.Series:
    return (words["position"] == 1).cumsum()


@contextmanager
def _part(study: Study, name: str) -> Iterator[None]:
    """Says which part of the study file an error is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{study.path}, scoreboard.{name}: {error}") from None


def score(study: Study, spec: Scoreboard) -> Scores:
    board, gains, contrasts = Board(study, spec), [], []
    with _part(study, "corpora.1"):
        fit_to_times(board.ordinary)
    with _part(study, "benchmark"):
        effects = _effects(board, "item"), _effects(board, spec.benchmark.group)
    for number, contrast in enumerate(spec.contrasts, 1):
        with _part(study, f"contrasts.{number}"):
            contrasts.append(_contrast(board, contrast))
    with _part(study, "pairs"):
        preferences = _preferences(board, spec.pairs) if spec.pairs else None
    for number, corpus in enumerate(spec.corpora, 1):
        with _part(study, f"corpora.{number}"):
            gains.append(_gains(board, corpus).assign(corpus=corpus.name))
    return Scores(
        *effects,
        pd.concat(gains, ignore_index=True),
        pd.concat(contrasts, ignore_index=True) if contrasts else None,
        preferences,
        study.options().get("lm", "GPT-2") if PEER in board.models else None,
    )


def _effects(board: Board, left_out: str) -> ItemEffects:
    spec, (words, effects) = board.spec.benchmark, board.benchmark
    predicted = {
        name: cross_validated_effects(function, words, effects, left_out)
        for name, function in board.functions.items()
    }
    items = by_item(effects, predicted)[[*effects.keys, OBSERVED, *predicted]]
    return ItemEffects(spec.levels, spec.group, *scored(items, spec.group))


def _gains(board: Board, corpus: Corpus) -> pd.DataFrame:
    """Held-out likelihood of log times: a surprisal with its lags, or one prediction in ms."""
    fitting = corpus is board.spec.corpora[0]
    words = board.ordinary if fitting else board.corpus(corpus)
    sentence = _sentence_numbers(words)
    table = words[["mean_rt", "position"]].assign(sentence=sentence)
    terms = {}
    for name in (*SHALLOW, *(name for name in SURPRISALS if name in words)):
        lags = {
            f"{name}_{k}": earlier(cost(words, name), words["position"], k) for k in range(LAGS)
        }
        # Of the first word and the last, only the word itself can show.
        terms[name] = [*lags][: {"first_word": 0, "wrap_up": 1}.get(name, LAGS)]
        table = table.assign(**lags)
    for name in board.models.keys() - {PEER}:
        function = board.functions[name]
        table[name] = (
            _cross_fitted(board, function, sentence) if fitting else function.predict(words)
        )
    terms |= {name: [name] for name in board.models if name != PEER}
    table = table[table["position"] >= LAGS]
    # Chosen words may all be inside their sentences, and sentences may have no stops.
    varies = table.dropna().nunique() > 1
    found = []
    for label, shallow in BASELINES.items():
        fixed = " + ".join(term for name in shallow for term in terms[name] if varies[term])
        baseline = f"log(mean_rt) ~ position + {fixed} + (1 | sentence)"
        larger = {
            n: " + ".join([baseline, *added]) for n, added in terms.items() if n not in SHALLOW
        }
        gains = held_out(table, baseline, larger, "sentence", FOLDS, board.study.spec.seed)
        found.append(gains.assign(baseline=label))
    return pd.concat(found)


def _cross_fitted(board: Board, function: Linking, sentence: pd.Series) -> np.ndarray:
    """No sentence is predicted by a function that was fitted to its times."""
    words, predicted = board.ordinary, np.empty(len(sentence))
    for held in (sentence % FOLDS == fold for fold in range(FOLDS)):
        others = words.assign(mean_rt=words["mean_rt"].mask(held))
        predicted[held] = board.fitted(function.names, others).predict(words)[held]
    return predicted


def _contrast(board: Board, spec: Contrast) -> pd.DataFrame:
    """Over the region's first three words, or as many of them as both sentences have."""
    times = spec.reading_times
    words = board.timed(spec.stimuli, times, {}) if times else board.words(spec.stimuli)
    words = words.rename(columns={"mean_rt": OBSERVED}).assign(
        contrast=_labels(words, spec.group) if spec.group else spec.name or spec.stimuli,
        **{name: function.predict(words) for name, function in board.functions.items()},
    )
    start = select(words, {"region": [spec.region]}, spec.stimuli)["position"].reindex(words.index)
    sentence = _sentence_numbers(words)
    words["offset"] = words["position"] - start.groupby(sentence).transform("min")
    words = words[words["offset"].between(0, LAGS - 1)]
    sources = [name for name in (OBSERVED, *board.models) if name in words]
    differences = _paired(words, spec.levels, ["contrast", "item", "offset"], sources)
    items = differences.groupby(["contrast", "item"], sort=False).sum()
    by_contrast = items.groupby("contrast", sort=False)
    return by_contrast.mean().assign(items=by_contrast.size()).reset_index()


def _labels(words: pd.DataFrame, column: str) -> pd.Series:
    """As text, so that a row with none is not lost from the groups."""
    return mapped(words[choose(column, words.columns, "column")], label_key)


def _paired(
    rows: pd.DataFrame, levels: tuple[str, str], keys: list[str], values: list[str]
) -> pd.DataFrame:
    """The first condition less the second, where both have a value."""
    harder, easier = (
        rows[side].set_index(keys)[values] for side in two_levels(rows, "condition", levels)
    )
    for level, side in zip(levels, (harder, easier), strict=True):
        if len(twice := side.index[side.index.duplicated()].get_level_values("item")):
            raise InputError(f"Item {twice[0]} has two {level} sentences. Give each its own item.")
    if (difference := (harder - easier).dropna()).empty:
        raise InputError(
            f"No item has values as both {' and '.join(levels)}. Give a pair's two sentences the "
            "same item and group."
        )
    return difference


def _preferences(board: Board, pairs: str) -> pd.DataFrame:
    """By kind, the share of pairs whose grammatical critical region is the less surprising."""
    words = board.words(pairs)
    words = words.assign(kind=_labels(words, "kind"), sentence=_sentence_numbers(words))
    words = select(words, {"region": ["critical"]}, pairs)
    names = [name for name in SURPRISALS if name in words]
    words[names] = words.groupby("sentence")[names].transform("sum")
    levels = "ungrammatical", "grammatical"
    margin = _paired(words.drop_duplicates("sentence"), levels, ["kind", "item"], names).round(6)
    right = (np.sign(margin) + 1) / 2  # a tie is a guess
    table = right.groupby("kind").mean().assign(pairs=right.groupby("kind").size())
    table.loc["all"] = [*right.mean(), len(right)]
    return table.astype({"pairs": int}).reset_index()
