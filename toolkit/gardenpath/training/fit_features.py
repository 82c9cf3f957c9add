"""Evidence for thematic fit. Every feature is a verb's vector times a noun's, so it ships small."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from gardenpath.semantics.words import noun_lemma, verb_lemma
from gardenpath.training.corpus import PARSER
from gardenpath.training.lemmas import lemmas_by_frequency
from gardenpath.training.lexicon import Dependencies

VERBS, NOUNS, DIMENSIONS = 4500, 24_000, 160
SENTENCE_MODEL = "sentence-transformers/all-mpnet-base-v2"
MASKED_MODEL = "FacebookAI/roberta-base"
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
    full = _cached(cache / "embeddings.npz", lambda: {"all": _embeddings([*verbs, *nouns])})["all"]
    meaning = _unit(full @ np.linalg.svd(full[::3], full_matrices=False)[2][:DIMENSIONS].T)
    verb_meaning, noun_meaning = meaning[: len(verbs)], meaning[len(verbs) :]
    slots = _cached(cache / "slots.npz", lambda: _masked_slots(verbs, nouns))
    outputs = _completed(slots["outputs"], full[len(verbs) :])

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
        bases[f"{role} of"] = _unit(weights.T @ verb_meaning)
        bases[f"{role} count"] = np.log1p(by_noun)[:, None]
        features += [(_unit(weights @ noun_meaning), "meaning"), (verb_meaning, f"{role} of")]
        features += [(every_verb, f"{role} count"), (np.log1p(by_verb)[:, None], "one")]
    logs = [table.log1p() for table in counts.values()]
    return Evidence(verbs, nouns, verb_meaning, noun_meaning, bases, features, logs)


def _cached(path: Path, compute: Callable[[], dict[str, Any]]) -> dict[str, np.ndarray]:
    if not path.exists():
        np.savez(path, **compute())
    return dict(np.load(path))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)


def _embeddings(words: list[str]) -> np.ndarray:
    import spacy
    import torch
    from sentence_transformers import SentenceTransformer

    vocabulary = spacy.load(PARSER).vocab
    model = SentenceTransformer(SENTENCE_MODEL, model_kwargs={"dtype": torch.bfloat16})
    parts = [
        np.array([vocabulary[word].vector for word in words]),
        model.encode(words, batch_size=256, convert_to_tensor=True).float().numpy(),
    ]
    return _unit(np.hstack([_unit(part - part.mean(axis=0)) for part in parts]))


def _masked_slots(verbs: pd.Index, nouns: pd.Index) -> dict[str, np.ndarray]:
    """`states[template, verb] @ outputs[noun]` is log P(noun) in the template's empty slot."""
    import torch
    from lemminflect import getInflection
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MASKED_MODEL)
    model: Any = AutoModelForMaskedLM.from_pretrained(MASKED_MODEL, dtype=torch.bfloat16).eval()
    forms = [
        {"verb": v, "past": getInflection(v, "VBD")[0], "participle": getInflection(v, "VBN")[0]}
        for v in verbs
    ]
    texts = [t.format(noun=tokenizer.mask_token, **form) for t in TEMPLATES for form in forms]
    head, states = model.lm_head, []
    with torch.inference_mode():
        for start in range(0, len(texts), 250):
            batch = tokenizer(texts[start : start + 250], return_tensors="pt", padding=True)
            hidden = model.base_model(**batch).last_hidden_state[
                batch.input_ids == tokenizer.mask_token_id
            ]
            state = head.layer_norm(torch.nn.functional.gelu(head.dense(hidden)))
            normaliser = head.decoder(state).float().logsumexp(-1, keepdim=True)
            states.append(
                torch.cat([state.float(), torch.ones_like(normaliser), -normaliser], 1).numpy()
            )
        columns = [head.decoder.weight, head.bias[:, None], torch.ones_like(head.bias[:, None])]
        table = torch.cat(columns, 1).float().numpy()
    pieces = tokenizer([f" {noun}" for noun in nouns], add_special_tokens=False).input_ids
    outputs = np.array([table[ids[0]] * (1 if len(ids) == 1 else np.nan) for ids in pieces])
    return {"states": np.vstack(states).reshape(len(TEMPLATES), len(verbs), -1), "outputs": outputs}


def _completed(outputs: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    """For a noun that the masked model splits, predict its vector from its embedding."""
    known = ~np.isnan(outputs[:, 0])
    x, mean = embeddings[known] - embeddings[known].mean(axis=0), outputs[known].mean(axis=0)
    weights = np.linalg.solve(x.T @ x + 0.3 * np.eye(x.shape[1]), x.T @ (outputs[known] - mean))
    predicted = mean + (embeddings - embeddings[known].mean(axis=0)) @ weights
    return np.where(known[:, None], outputs, predicted)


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
