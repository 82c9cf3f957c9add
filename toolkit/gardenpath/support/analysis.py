"""A batch of sentences on its way from words to support, each stage only when it is needed."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from gardenpath.english.tags import Reading
from gardenpath.passages import Passage, passages_of
from gardenpath.semantics.norms import Norms
from gardenpath.stimuli import Columns, word_columns
from gardenpath.support.claims import claims_of
from gardenpath.support.contests import Contests, weigh, without
from gardenpath.support.fit import Fits
from gardenpath.support.focus import Support, focus
from gardenpath.support.own_sources import OwnSource, own_support
from gardenpath.support.referents import discourses
from gardenpath.support.sources import built_in, default_weights
from gardenpath.syntax.bigram import bigram_bits
from gardenpath.syntax.choices import Choices, choose, interpretation
from gardenpath.syntax.links import Floats
from gardenpath.syntax.parser import Parser, Parses, Sentence, load_parser, parse

if TYPE_CHECKING:
    from gardenpath.support.valence import Valence


@dataclass(frozen=True)
class Model:
    """What the support depends on, with the user's files read and checked."""

    grammar: str | Path | None
    verb_frames: bool
    norms: Norms
    sources: dict[str, OwnSource]
    weights: Mapping[str, float]
    reads_context: bool = True

    @property
    def parser(self) -> Parser:
        return load_parser(self.grammar, self.norms.verbs, self.verb_frames)


@dataclass
class Analysis:
    model: Model
    stimuli: pd.DataFrame
    named_regions: bool = False
    interpret: bool = True  # whether anything beyond surprisal will be asked for

    @cached_property
    def columns(self) -> Columns:
        return word_columns(self.stimuli, self.named_regions)

    @cached_property
    def words(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns)

    @cached_property
    def parser(self) -> Parser:
        return self.model.parser

    @cached_property
    def passages(self) -> list[Passage]:
        """One for each stimulus, as `words["sentence"]` counts them."""
        return passages_of(self.stimuli, self.columns, self.model.reads_context)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [Sentence(words, p.place) for p in self.passages for words in p.sentences]

    @cached_property
    def parses(self) -> Parses:
        return parse(self.parser, self.sentences, self.interpret)

    @cached_property
    def bigram_bits(self) -> Floats:
        return bigram_bits(self.parses)

    @cached_property
    def choices(self) -> Choices:
        return choose(self.parser, self.parses)

    @cached_property
    def fits(self) -> Fits:
        return Fits(self.parses, self.model.norms)

    @cached_property
    def valence(self) -> "Valence":
        from gardenpath.support.valence import valence  # torch is slow to import

        return valence(self.parser, self.choices, self.fits)

    @cached_property
    def weights(self) -> dict[str, float]:
        return default_weights(self.parser) | dict(self.model.weights)

    @cached_property
    def contests(self) -> Contests:
        choices, readings = self.choices, self.parser.readings
        fits, earlier = self.fits, discourses(self.passages)
        sources = built_in(choices, fits, self.valence.support, readings, earlier, self.bigram_bits)
        for name, source in self.model.sources.items():
            sources[name] = own_support(name, source, self)
        verb = np.zeros(choices.syntax.shape[1], bool)
        verb[: len(readings)] = [reading.verb for reading in readings]
        claims = claims_of(self.parser, self.parses, choices) if self.parser.lexicon.open else None
        posterior = weigh(sources, self.weights, self._place)
        prior = without(posterior, sources["concord"], self.weights.get("concord", 1))
        labels = tuple(reading.label for reading in readings)
        return Contests(choices, labels, verb, sources, posterior, prior, claims)

    @cached_property
    def support(self) -> Support:
        return focus(self.contests, np.arange(len(self.parses.ends)))

    def interpretation(self, row: int, option: int) -> Reading:
        return interpretation(self.parser, self.parses, self.choices, row, option)

    def _place(self, row: int) -> str:
        word = self.words.iloc[self.choices.word[row]]
        return f"{self.passages[word['sentence']].place}, at '{word['word']}'"
