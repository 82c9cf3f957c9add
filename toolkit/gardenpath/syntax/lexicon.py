"""P(word | tag), from the tables of forms and frames and any norms that override them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from gardenpath.constants import OFTEN_A_NAME, UNSEEN_WORDS
from gardenpath.english.tags import ANY_WORD, FRAMES, PASSIVE, PASSIVE_FRAMES
from gardenpath.files import NORMS
from gardenpath.syntax.chart import Emissions
from gardenpath.tables import mapped, read_model_table

AVERAGE_VERB = "*"
INITIAL = "^ "  # marks a sentence's first word when both its cases are in the lexicon
_SUFFIXES = ("ing", "ed", "ly", "ss", "us", "s", "ion", "er", "est", "al", "ic", "ive", "ble", "y")

# A verb, the frames or forms that a norm names, and their summed probability.
VerbNorm = tuple[str, tuple[str, ...], float]


def signature(word: str) -> str:
    """The class of an unknown word."""
    if any(c.isdigit() for c in word):
        return "<with digit>" if any(c.isalpha() for c in word) else "<a number>"
    if word[0].isupper():
        return "<with capital>"
    return f"<ending {next((s for s in _SUFFIXES if word.endswith(s)), 'other')}>"


@dataclass(frozen=True, eq=False)
class Lexicon:
    rows: dict[str, int]
    emissions: Emissions
    open: bool  # whether it takes unknown words
    names: frozenset[str]  # capitalised words that are often written so

    def row(self, token: str, initial: bool, title: bool = False) -> int:
        """Letter case is evidence, except at the start of a sentence, in all capitals, or while
        the words so far have been in Title Case."""
        if not self.open:
            return self.rows.get(token, -1)
        if title and token.isupper() and token not in self.names and self.knows(token.title()):
            token = token.title()  # a stressed THAT in the corpus is no other word than "that"
        spellings = [token]
        if initial or title and token in self.names:
            spellings = [INITIAL + token, token, token.lower()]
        elif title and token.istitle() and token != "I":
            spellings = [token.lower(), token]
        elif token.isupper() or token == "i":
            spellings += [token.swapcase(), token.title()]
        found = next((self.rows[word] for word in spellings if word in self.rows), None)
        return self.rows[signature(token)] if found is None else found

    def knows(self, token: str) -> bool:
        return token in self.rows or token.lower() in self.rows


def lexicon_of(
    words: list[str], matrix: sparse.csr_array, open: bool, names: Iterable[str] = ()
) -> Lexicon:
    """From a matrix of P(word | tag), words by tags."""
    arrays = matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data
    rows = dict(zip(words, range(len(words)), strict=True))
    return Lexicon(rows, Emissions(*arrays), open, frozenset(names))


@cache
def bundled_tables() -> tuple[pd.DataFrame, pd.DataFrame, dict[str, int]]:
    """The words, the frames, and how many tokens each verb's frames rest on."""
    frames = read_model_table(NORMS / "lexicon" / "frames.tsv.gz").set_index(["verb", "voice"])
    words = read_model_table(NORMS / "lexicon" / "words.tsv.gz")
    return (
        words,
        frames[list(FRAMES)].astype(float),
        frames["tokens"].groupby("verb").sum().to_dict(),
    )


def load_lexicon(
    folder: Path, tags: tuple[str, ...], norms: tuple[VerbNorm, ...], verb_frames: bool
) -> Lexicon:
    """Without `verb_frames`, every verb has the average verb's."""
    words, frames = _overridden(*bundled_tables()[:2], norms)
    words = pd.concat([words, read_model_table(folder / "words.tsv").assign(lemma="")])
    code, spelling = pd.factorize(words["word"])
    count, number = words["count"].to_numpy(float), pd.Index(tags)
    verb = (words["lemma"] != "").to_numpy()
    form, forms = pd.factorize(words["tag"][verb])
    lemma = words["lemma"][verb] if verb_frames else [AVERAGE_VERB] * verb.sum()
    voice = np.where(forms == PASSIVE, "passive", "active")[form]
    shares = frames.to_numpy()[frames.index.get_indexer(pd.MultiIndex.from_arrays([lemma, voice]))]
    verb_tags = np.array(
        [number.get_indexer(pd.Index([f"{f}:{n}" for n in FRAMES])) for f in forms]
    )
    parts = [
        (
            code[~verb],
            number.get_indexer(pd.Index(_known(words["tag"][~verb], tags))),
            count[~verb],
        ),
        (
            code[verb].repeat(len(FRAMES)),
            verb_tags[form].ravel(),
            (shares * count[verb, None]).ravel(),
        ),
        (code, np.full(len(code), tags.index(ANY_WORD)), count),
    ]
    word, tag, p = (np.concatenate(column) for column in zip(*parts, strict=True))
    word, tag, p = (column[(tag >= 0) & (p > 0)] for column in (word, tag, p))
    p /= np.bincount(tag, p)[tag] * np.where(spelling.str.match("<.+ "), UNSEEN_WORDS, 1)[word]
    # A sentence's first word is capitalised whichever of the two it is.
    lower = spelling.get_indexer(spelling.str.lower())
    both = np.flatnonzero((lower >= 0) & (lower != np.arange(len(lower))))
    matrix = sparse.csr_array((p, (word, tag)))
    matrix = sparse.vstack([matrix, matrix[both] + matrix[lower[both]]], format="csr")
    tokens = np.bincount(code, count)
    names = spelling[both[tokens[both] > OFTEN_A_NAME * tokens[lower[both]]]]
    return lexicon_of(
        spelling.append(INITIAL + spelling[both]).tolist(), matrix, True, names.tolist()
    )


def _known(given: pd.Series, tags: tuple[str, ...]) -> pd.Series:
    """A grammar that lacks a split of a tag has the words under the tag that was split."""
    return mapped(given, lambda tag: tag if tag in tags else tag.rpartition(".")[0])


def _overridden(
    words: pd.DataFrame, frames: pd.DataFrame, norms: tuple[VerbNorm, ...]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    if not norms:
        return words, frames
    frames, count = frames.copy(), words["count"].to_numpy(float, copy=True)
    rows_of = words.groupby("lemma").indices
    for verb in dict.fromkeys(norm[0] for norm in norms):
        rows = rows_of[verb]
        forms = words["tag"].iloc[rows].to_numpy()
        given = [(names, p) for name, names, p in norms if name == verb]
        if by_frame := [norm for norm in given if norm[0][0] in FRAMES]:
            old = frames.loc[(verb, "active")].to_numpy() + 1e-6
            new = _reweighted(old, frames.columns.to_numpy(), by_frame)
            frames.loc[(verb, "active")] = new
            # N&J eq. 45: a passive is as likely as its verb is transitive.
            transitive = frames.columns.isin(PASSIVE_FRAMES)
            count[rows[forms == PASSIVE]] *= new[transitive].sum() / old[transitive].sum()
        if by_form := [norm for norm in given if norm[0][0] not in FRAMES]:
            past = np.isin(forms, ["VBD", "VBN", PASSIVE])
            old = count[rows[past]]
            count[rows[past]] = _reweighted(old, forms[past], by_form) * old.sum()
    return words.assign(count=count), frames


def _reweighted(
    weights: np.ndarray, names: np.ndarray, given: list[tuple[tuple[str, ...], float]]
) -> np.ndarray:
    """Set each group's share, and leave the rest to the others in their old proportions."""
    shares, others = np.zeros(len(weights)), np.ones(len(weights), bool)
    for group, p in given:
        members = np.isin(names, group)
        shares[members] = p * weights[members] / weights[members].sum()
        others &= ~members
    shares[others] = max(1 - shares.sum(), 0) * weights[others] / weights[others].sum()
    return shares / shares.sum()
