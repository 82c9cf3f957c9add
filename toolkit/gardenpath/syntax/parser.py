"""A grammar with its lexicon, run over a batch of sentences."""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gardenpath.constants import NEGLIGIBLE, NEGLIGIBLE_LINK, WINDOW
from gardenpath.english.relations import Relation, Symbol
from gardenpath.english.tags import Reading, reading
from gardenpath.english.tokens import fits_title, plain_form, tokenize
from gardenpath.errors import InputError
from gardenpath.files import NORMS, model_digest, read_manifest
from gardenpath.syntax.actions import Arc
from gardenpath.syntax.grammar import Grammar, compile_grammar
from gardenpath.syntax.lexicon import Lexicon, VerbNorm, load_lexicon
from gardenpath.syntax.links import Links, gathered
from gardenpath.syntax.passes import Chart
from gardenpath.tables import read_model_table

MOST_TOKENS = 300
NO_AMBIGUITY = Reading("no ambiguity")


class Sentence(NamedTuple):
    words: tuple[str, ...]
    place: str  # for messages


@dataclass(frozen=True, eq=False)
class Parser:
    grammar: Grammar
    lexicon: Lexicon
    classes: NDArray[np.int64]  # of each tag
    class_reading: NDArray[np.int64]
    class_kind: NDArray[np.int64]
    readings: tuple[Reading, ...]  # with and without their details
    spare: list[Chart] = field(default_factory=list)

    @cached_property
    def parents(self) -> NDArray[np.int64]:
        """Each reading without its detail."""
        return np.array([self.readings.index(undetailed(r)) for r in self.readings])

    @cached_property
    def to_reading(self) -> NDArray[np.float64]:
        """[class, reading]: 1 for each class's own."""
        return np.eye(len(self.readings))[self.class_reading]

    def chart(self) -> Chart:
        """A grammar written by hand is small enough to follow every flow."""
        chart = Chart(self.grammar, self.lexicon.emissions)
        return replace(chart, cutoffs=(NEGLIGIBLE, NEGLIGIBLE_LINK)) if self.lexicon.open else chart

    def tokens(self, word: str) -> tuple[str, ...]:
        """A terminal of a user's grammar is taken as it stands."""
        if self.lexicon.open:
            return tokenize(word)
        whole = [form for form in (word, plain_form(word)) if form in self.lexicon.rows]
        pieces = whole[:1] or tokenize(word) or [word]
        return tuple(
            t if t in self.lexicon.rows or t.lower() not in self.lexicon.rows else t.lower()
            for t in pieces
        )


@dataclass(frozen=True)
class Parses:
    """Sentences end to end. Arrays are by token, except `ends`."""

    tokens: list[str]
    first: NDArray[np.int64]  # the first token of this token's sentence
    word: NDArray[np.int64]
    ends: NDArray[np.int64]  # by word: its last token, or -1 before the sentence has any
    # P(token | prefix), P(one of its tags | prefix), and P(no analysis | prefix and token)
    probability: NDArray[np.float64]
    storage: NDArray[np.float64]  # the words and gaps that the prefix is expected to owe
    posteriors: NDArray[np.float64]  # [token, tokens later, class]
    class_kind: NDArray[np.int64]
    found: NDArray[np.void]  # links
    _links: dict[tuple, Links] = field(default_factory=dict)

    def links(self, *relations: Relation, reverse: bool = False) -> Links:
        if (relations, reverse) not in self._links:
            self._links[relations, reverse] = gathered(
                self.found, len(self.tokens), relations, reverse
            )
        return self._links[relations, reverse]

    @cached_property
    def newest_links(self) -> NDArray[np.void]:
        """Those that a word makes with an earlier token, as they stand at its end."""
        now, pivot, other = (self.found[name] for name in ("now", "pivot", "other"))
        new = (self.word[np.maximum(pivot, other)] == self.word[now]) & (pivot != other)
        return self.found.compress(new & (now - np.minimum(pivot, other) < WINDOW))

    @cached_property
    def in_reach(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each token with each word of its sentence that ends within the window, in that order."""
        back = self.ends[:, None] - np.arange(WINDOW)
        word, distance = np.nonzero(back >= np.append(self.first, 0)[self.ends, None])
        order = np.argsort(token := back[word, distance], kind="stable")
        return token[order], word[order]

    @cached_property
    def types(self) -> tuple[NDArray[np.int64], np.ndarray]:
        """Each token's number among the distinct ones, and those."""
        return pd.factorize(np.array(self.tokens, object))

    def by_type(self, fact: Callable[[str], Any]) -> np.ndarray:
        """A fact about each token, worked out once for each distinct one."""
        code, types = self.types
        return np.array([*map(fact, types)] or [fact("a")])[code]  # its type, even with no tokens

    @cached_property
    def _kinds(self) -> NDArray[np.int64]:
        by_kind = self.posteriors @ np.eye(self.class_kind.max() + 1)[self.class_kind]
        # A token that ends no word has no posteriors, and repeats those before it.
        latest = np.maximum.accumulate(np.arange(WINDOW) * by_kind.any(axis=2), axis=1)
        return np.take_along_axis(by_kind.argmax(axis=2), latest, 1)

    def kinds(self, token: NDArray[np.int64], now: NDArray[np.int64]) -> NDArray[np.int64]:
        """What kind of word each token seems to be, after the token `now`."""
        return self._kinds[token, np.minimum(np.maximum(now - token, 0), WINDOW - 1)]

    def by_word(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(self.word, values, len(self.ends)).astype(float)


def load_parser(
    path: str | Path | None = None, norms: tuple[VerbNorm, ...] = (), verb_frames: bool = True
) -> Parser:
    """The bundled grammar, a trained one's folder, or a file in NLTK's format."""
    version = model_digest(Path(path)) if path else ""
    return _load(Path(path or NORMS / "grammar"), version, norms, verb_frames)


@lru_cache(maxsize=4)
def _load(path: Path, _version: str, norms: tuple[VerbNorm, ...], verb_frames: bool) -> Parser:
    if path.is_dir():
        root = read_manifest(path, "grammar")["root"]
        rules = read_model_table(path / "rules.tsv")
        rules["probability"] /= rules.groupby(["parent", "state"])["probability"].transform("sum")
        grammar = compile_grammar(map(Arc, *(rules[c].tolist() for c in Arc._fields)), root)
        lexicon = load_lexicon(path, grammar.tags, norms, verb_frames)
        meanings = [(reading(tag), Symbol(tag, word=True).kind) for tag in grammar.tags]
    else:
        from gardenpath.syntax.nltk_format import read_pcfg

        if norms:
            raise InputError(
                f"{path} sets its own frames and forms, so norms cannot. Remove those rows."
            )
        grammar, lexicon, meanings = read_pcfg(path)
    classes = list(dict.fromkeys(meanings))
    detailed = [r for r, _ in classes]
    readings = list(dict.fromkeys([NO_AMBIGUITY, *map(undetailed, detailed), *detailed]))
    return Parser(
        grammar,
        lexicon,
        np.array([classes.index(meaning) for meaning in meanings]),
        np.array([readings.index(r) for r in detailed]),
        np.array([kind for _, kind in classes], np.int64),
        tuple(readings),
    )


def undetailed(full: Reading) -> Reading:
    return replace(full, detail="", objects=int(full.passive))


def parse(parser: Parser, sentences: Sequence[Sentence], interpret: bool) -> Parses:
    tokens: list[str] = []
    ends: list[int] = []
    rows, word, first, bounds = [], [], [], [0]
    for sentence in sentences:
        start, initial, title = len(tokens), True, True
        for text in sentence.words:
            possessive = plain_form(text) == "'" and tokens[start:] and tokens[-1].endswith("s")
            for token in ("'",) if possessive else parser.tokens(text):
                rows.append(parser.lexicon.row(token, initial or text[0] in '"\u201c', title))
                title &= fits_title(token, initial)
                if rows[-1] < 0:
                    raise InputError(
                        f"{sentence.place}: the word '{text}' is not in the grammar ('{token}' is "
                        "not a terminal). Add a rule for it, or use the bundled grammar."
                    )
                tokens.append(token)
                word.append(len(ends))
                initial = token in (".", "?", "!") or initial and not token[0].isalnum()
            ends.append(len(tokens) - 1 if len(tokens) > start else -1)
        if len(tokens) - start > MOST_TOKENS:
            raise InputError(f"{sentence.place}: over {MOST_TOKENS} tokens. Split the sentence.")
        first += [start] * (len(tokens) - start)
        bounds.append(len(tokens))

    # Fresh memory costs as much as parsing in it, so a chart is kept, unless a sentence swelled it.
    chart = parser.spare.pop() if parser.spare else parser.chart()
    last = set(ends)
    asked = [(row, at in last) for at, row in enumerate(rows)]
    read = chart.read(
        [asked[a:b] for a, b in pairwise(bounds)], parser.classes if interpret else ()
    )
    if chart.capacity == Chart.capacity:
        parser.spare.append(chart)
    for at in np.flatnonzero(read.values[:, 0] == 0)[:1]:
        raise InputError(
            f"{sentences[bisect(bounds, at) - 1].place}: the grammar has no sentence that begins "
            f"'{' '.join(tokens[first[at] : at + 1])}'. Add the rule it lacks."
        )
    first_of, word_of, end_of = (np.array(values, np.int64) for values in (first, word, ends))
    return Parses(
        tokens,
        first_of,
        word_of,
        end_of,
        read.values[:, :3],
        read.values[:, 3],
        read.tags,
        parser.class_kind,
        read.found,
    )
