"""Verbs and nouns that would make a weak garden path stronger.

A candidate has the word's form and nearly its length and frequency, and a verb has its frames.
Those nearest in meaning are put into the sentence, and the model reads each version.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from gardenpath.predictors.lexical import zipf
from gardenpath.semantics.norms import ROLES
from gardenpath.semantics.plausibility import bundled_plausibility
from gardenpath.semantics.words import verb_lemma
from gardenpath.syntax.lexicon import bundled_tables

LETTERS, ZIPF = 1, 0.4  # how far a match may differ
TRIED, OFFERED = 10, 3
USED, POSSIBLE = 0.1, 0.01  # a frame that the verb uses so often must be possible for its stand-in
GAIN_MS = 10
FEW_TOKENS = 10
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Weak:
    words: list[str]
    verbs: list[int]  # places in `words`, all before the critical one
    nouns: list[int]
    critical: list[int]
    context: str = ""


@cache
def _forms(verb: bool) -> pd.Series:
    """Each common word's inflections as a verb or noun, if it is often one."""
    words = bundled_tables()[0]
    words = words[words["word"].str.fullmatch("[a-z]{3,}")]
    # A perfect goes with the past tense, and a passive stays apart: not every verb has one.
    tags = words["tag"].replace({"VBN": "VBD"}).str.replace(r"\.(?!passive).*", "", regex=True)
    counts = words["count"].astype(float).groupby([words["word"], tags]).sum()
    totals = counts.groupby(level=0).transform("sum")
    own = counts[(counts > 0.05 * totals) & (totals > FEW_TOKENS)].reset_index()
    own = own[own["tag"].str.match("VB" if verb else "NNS?$")]
    usual = own.groupby("word")["count"].sum() / totals.groupby(level=0).first() > 0.6
    return own.groupby("word")["tag"].sum().loc[usual.index[usual]]


def _has_frames_of(verb: str, other: str) -> bool:
    _, frames, tokens = bundled_tables()
    keys = [(verb_lemma(word), "active") for word in (verb, other)]
    if tokens.get(keys[1][0], 0) < FEW_TOKENS or not all(key in frames.index for key in keys):
        return False
    own, theirs = frames.loc[keys].to_numpy()
    return bool((theirs[own > USED] > POSSIBLE).all())


def matches(word: str, verb: bool) -> list[str]:
    """The nearest in meaning first."""
    forms, model = _forms(verb), bundled_plausibility()
    find = model.vocabulary.verb if verb else model.vocabulary.noun
    if word not in forms.index or find(word)[1]:
        return []
    alike = forms.index[
        (forms == forms[word]) & (abs(forms.index.str.len() - len(word)) <= LETTERS)
    ]
    found = [
        other
        for other in alike
        if find(other) != find(word) and not find(other)[1]
        if abs(zipf(other) - zipf(word)) <= ZIPF and (not verb or _has_frames_of(word, other))
    ]
    table = model.tables["verb_vectors" if verb else "noun_vectors"]
    table = table.reshape(len(table) // len(ROLES), -1) if verb else table
    vectors = table[[find(name)[0] for name in (word, *found)]].astype(float)
    nearness = vectors[1:] @ vectors[0] / np.linalg.norm(vectors[1:], axis=1)
    return [found[at] for at in np.argsort(-nearness, kind="stable")]


def suggestions(items: list[Weak], read: Callable[[pd.DataFrame], pd.DataFrame]) -> list[str]:
    """A line for each, empty if nothing helps. `read` gives sentences' words, with `item` from 1,
    `position`, `misled` and `predicted_ms`."""
    versions = []
    for number, item in enumerate(items):
        versions.append((number, "", "", " ".join(item.words)))
        for at in (*item.verbs, *item.nouns):
            old = next(iter(_WORD.findall(item.words[at])), "")
            article = item.words[at - 1].lower() if at else ""
            fitting = [
                new
                for new in matches(old, at in item.verbs)
                if article not in ("a", "an") or (new[0] in "aeiou") == (article == "an")
            ]
            for new in fitting[:TRIED]:
                words = [*item.words[:at], item.words[at].replace(old, new), *item.words[at + 1 :]]
                versions.append((number, old, new, " ".join(words)))
    if not versions:
        return []
    table = pd.DataFrame(versions, columns=["number", "old", "new", "sentence"])
    words = read(table[["sentence"]].assign(context=[items[n].context for n in table["number"]]))
    critical = [items[number].critical for number in table["number"].to_numpy()[words["item"] - 1]]
    start, end = (np.array([edge(places) + 1 for places in critical]) for edge in (min, max))
    measured = words.assign(
        misled=words["misled"] & words["position"].between(start, end + 1),
        ms=words["predicted_ms"] * words["position"].between(start, end + 2),
    ).groupby("item")
    table = table.assign(
        ms=measured["ms"].sum().to_numpy(),
        works=(measured["misled"].any() & ~measured["no_analysis"].any()).to_numpy(),
    )
    table["gain"] = table["ms"] - table.groupby("number")["ms"].transform("first")
    better = table[table["works"] & (table["gain"] >= GAIN_MS)].sort_values("gain", ascending=False)
    lines = [""] * len(items)
    for number, old, new, gain in (
        better.groupby("number").head(OFFERED)[["number", "old", "new", "gain"]].to_numpy()
    ):
        lines[number] += f"{', ' if lines[number] else ''}{old} → {new} (+{gain:.0f} ms)"
    return lines
