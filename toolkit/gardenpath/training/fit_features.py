"""Evidence for thematic fit. Every feature is a verb's vector times a noun's, so it ships small."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from gardenpath.semantics.words import noun_lemma, verb_lemma
from gardenpath.training.lemmas import lemmas_by_frequency
from gardenpath.training.lexicon import Dependencies
from gardenpath.training.pretrained import MASK, cached, completed, masked_slots, raw_vectors, unit

VERBS, NOUNS, DIMENSIONS = 4500, 24_000, 160
SENTENCE_MODEL = "sentence-transformers/all-mpnet-base-v2"
TEMPLATES = (
    "The {noun} {past} him.",
    "The {noun} {past} it.",
    "The {noun} {past} the man.",
    "He was {participle} by the {noun}.",
    "They were {participle} by a {noun}.",
    "It is common for a {noun} to {verb} someone.",
    "A {noun} is someone who will {verb} people.",
    "The {noun} was {participle}.",
    "They {past} the {noun}.",
    "She {past} a {noun}.",
    "The man {past} the {noun}.",
    "It is common for a {noun} to be {participle} by someone.",
)


@dataclass(frozen=True)
class Evidence:
    verbs: pd.Index
    nouns: pd.Index
    verb_meaning: np.ndarray
    noun_meaning: np.ndarray
    bases: dict[str, np.ndarray]  # nouns' vectors
    features: list[tuple[np.ndarray, str]]  # verbs' vectors, and the basis that they multiply
    counts: list[sparse.csr_array]  # log counts of each pair, as agent and as patient

    def values(self, verb: np.ndarray, noun: np.ndarray) -> np.ndarray:
        dense = [
            (rows[verb] * self.bases[basis][noun]).sum(axis=1) for rows, basis in self.features
        ]
        return np.column_stack(dense + [table[verb, noun] for table in self.counts])


def gather_evidence(text: pd.DataFrame, cache: Path) -> Evidence:
    verbs = pd.Index(list(dict.fromkeys(map(verb_lemma, lemmas_by_frequency("v"))))[:VERBS])
    nouns = pd.Index(list(dict.fromkeys(map(noun_lemma, lemmas_by_frequency("n"))))[:NOUNS])
    full = cached(cache / "embeddings.npz", lambda: {"all": _embeddings([*verbs, *nouns])})["all"]
    meaning = unit(full @ np.linalg.svd(full[::3], full_matrices=False)[2][:DIMENSIONS].T)
    verb_meaning, noun_meaning = meaning[: len(verbs)], meaning[len(verbs) :]
    slots = cached(cache / "slots.npz", lambda: _masked_slots(verbs, nouns))
    outputs = completed(slots["outputs"], full[len(verbs) :])

    every_verb = np.ones((len(verbs), 1))
    bases = {"meaning": noun_meaning, "one": np.ones((len(nouns), 1)), "output": outputs}
    features = [(verb_meaning, "meaning")]
    for states in slots["states"]:
        features += [
            (states - states.mean(axis=0), "output"),
            (every_verb * states.mean(axis=0), "output"),
        ]
    counts = _pair_counts(text, verbs, nouns)
    for role, table in counts.items():
        by_verb, by_noun, pairs = table.sum(axis=1), table.sum(axis=0), table.tocoo()
        association = np.log(pairs.data * table.sum() / by_verb[pairs.row] / by_noun[pairs.col])
        weights = sparse.csr_array(
            (np.sqrt(pairs.data) * association.clip(0.1), pairs.coords), table.shape
        )
        bases[f"{role} of"] = unit(weights.T @ verb_meaning)
        bases[f"{role} count"] = np.log1p(by_noun)[:, None]
        features += [(unit(weights @ noun_meaning), "meaning"), (verb_meaning, f"{role} of")]
        features += [(every_verb, f"{role} count"), (np.log1p(by_verb)[:, None], "one")]
    logs = [table.log1p() for table in counts.values()]
    return Evidence(verbs, nouns, verb_meaning, noun_meaning, bases, features, logs)


def _embeddings(words: list[str]) -> np.ndarray:
    import torch
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(SENTENCE_MODEL, model_kwargs={"dtype": torch.bfloat16})
    parts = [
        raw_vectors(words),
        model.encode(words, batch_size=256, convert_to_tensor=True).float().numpy(),
    ]
    return unit(np.hstack([unit(part - part.mean(axis=0)) for part in parts]))


def _masked_slots(verbs: pd.Index, nouns: pd.Index) -> dict[str, np.ndarray]:
    from lemminflect import getInflection

    forms = [
        {"verb": v, "past": getInflection(v, "VBD")[0], "participle": getInflection(v, "VBN")[0]}
        for v in verbs
    ]
    texts = [t.format(noun=MASK, **form) for t in TEMPLATES for form in forms]
    slots = masked_slots(texts, list(nouns), "bfloat16")
    return slots | {"states": slots["states"].reshape(len(TEMPLATES), len(verbs), -1)}


def _pair_counts(
    text: pd.DataFrame, verbs: pd.Index, nouns: pd.Index
) -> dict[str, sparse.csr_array]:
    d, word = Dependencies(text), text["word"].astype("category")
    verb = np.where(
        d.is_("tag", "VB VBD VBZ VBP VBG VBN"), verbs.get_indexer(word.map(verb_lemma)), -1
    )
    noun = np.where(d.is_("tag", "NN NNS"), nouns.get_indexer(word.map(noun_lemma)), -1)
    above, by_phrase = verb[d.head], d.is_("dep", "pobj") & d.is_("dep", "agent")[d.head]
    relations = {
        "agent": [(d.is_("dep", "nsubj"), above, noun), (by_phrase, above[d.head], noun)],
        "patient": [
            (d.is_("dep", "dobj nsubjpass dative"), above, noun),
            (d.is_("dep", "acl") & d.passive(), verb, noun[d.head]),
        ],
    }
    tables = {}
    for role, found in relations.items():
        pairs = np.hstack(
            [np.array([v, n])[:, where & (v >= 0) & (n >= 0)] for where, v, n in found]
        )
        tables[role] = sparse.csr_array(
            (np.ones(pairs.shape[1]), tuple(pairs)), (len(verbs), len(nouns))
        )
    return tables
