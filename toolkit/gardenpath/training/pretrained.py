"""What pretrained models know of words: their vectors, and their odds in a gap."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from gardenpath.training.corpus import PARSER

MASKED_MODEL, MASK = "FacebookAI/roberta-base", "<mask>"


def cached(path: Path, compute: Callable[[], dict[str, Any]]) -> dict[str, np.ndarray]:
    if not path.exists():
        np.savez(path, **compute())
    return dict(np.load(path))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)


@functools.cache
def _spacy_vocabulary() -> Any:
    import spacy

    return spacy.load(PARSER).vocab


def raw_vectors(words: list[str]) -> np.ndarray:
    return np.array([_spacy_vocabulary().get_vector(word) for word in words])


def word_vectors(words: list[str]) -> np.ndarray:
    """spaCy's, centred and of length 1. A word that has none gets zeros."""
    vectors = raw_vectors(words)
    known = np.any(vectors, axis=1)
    return unit(vectors - vectors[known].mean(axis=0)) * np.expand_dims(known, 1)


def masked_slots(texts: list[str], words: list[str], dtype: str) -> dict[str, np.ndarray]:
    """`states[text] @ outputs[word]` is log P(word) at the text's MASK; NaN for a split word."""
    import torch
    from transformers import AutoModelForMaskedLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(MASKED_MODEL)
    model: Any = AutoModelForMaskedLM.from_pretrained(MASKED_MODEL, dtype=dtype).eval()
    # Texts of one length go together, so that no time is spent on padding.
    order = np.argsort([len(ids) for ids in tokenizer(texts).input_ids], kind="stable")
    head, states = model.lm_head, []
    with torch.inference_mode():
        for start in range(0, len(texts), 100):
            chunk = [texts[at] for at in order[start : start + 100]]
            batch = tokenizer(chunk, return_tensors="pt", padding=True)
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
    pieces = tokenizer([f" {word}" for word in words], add_special_tokens=False).input_ids
    outputs = np.array([table[ids[0]] * (1 if len(ids) == 1 else np.nan) for ids in pieces])
    return {"states": np.vstack(states)[np.argsort(order)], "outputs": outputs}


def completed(outputs: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    """For a noun that the masked model splits, predict its vector from its embedding."""
    known = ~np.isnan(outputs[:, 0])
    x, mean = embeddings[known] - embeddings[known].mean(axis=0), outputs[known].mean(axis=0)
    weights = np.linalg.solve(x.T @ x + 0.3 * np.eye(x.shape[1]), x.T @ (outputs[known] - mean))
    predicted = mean + (embeddings - embeddings[known].mean(axis=0)) @ weights
    return np.where(known[:, None], outputs, predicted)
