"""What is known of each word, and a small network that learns from it."""

from collections import Counter

import numpy as np
import torch
from torch import nn

from gardenpath.semantics.modifiers import CLASSES, Rows
from gardenpath.semantics.plausibility import bundled_plausibility
from gardenpath.training.pretrained import unit, word_vectors
from gardenpath.training.senses import hypernyms, sense_shares

FEATURES, HIDDEN = 320, 256


def _kinds(words: list[str], pos: str) -> np.ndarray:
    """Each word's share in WordNet's 200 largest classes."""
    shares: list[Counter] = [Counter() for _ in words]
    for word, share in zip(words, shares, strict=True):
        for sense, p in sense_shares(word, pos).items():
            share.update(dict.fromkeys((*sorted(hypernyms(sense)), sense.lexname()), p))
    kinds = [kind for kind, _ in Counter(k for share in shares for k in share).most_common(200)]
    return np.array([[share[kind] for kind in kinds] for share in shares])


def _principal(*parts: np.ndarray) -> np.ndarray:
    joined = np.hstack(parts).astype(np.float32)
    joined -= joined.mean(axis=0)
    reduced = joined @ np.linalg.eigh(joined.T @ joined)[1][:, -FEATURES:]
    return reduced / reduced.std()


def word_features(rows: Rows) -> np.ndarray:
    """For each row: spaCy's vector, the plausibility model's, and WordNet's classes."""
    from lemminflect import getInflection

    examples = dict(zip(CLASSES, ("Susan", "Hartley", "1987", "12"), strict=True))
    nouns = [*rows.vocabulary.nouns, *(examples.get(word, word) for word in rows.extras)]
    verbs, fitted = list(rows.vocabulary.verbs), bundled_plausibility().tables
    as_argument = fitted["noun_vectors"][[rows.vocabulary.noun(noun)[0] for noun in nouns]]
    by_role = fitted["verb_vectors"].reshape(len(verbs) + 1, -1)[:-1]
    # The bare form of many a verb is mostly a noun.
    past, gerund = (word_vectors([getInflection(v, t)[0] for v in verbs]) for t in ("VBD", "VBG"))
    return np.vstack(
        [
            _principal(
                word_vectors(nouns), 0.7 * unit(1.0 * as_argument), 0.3 * _kinds(nouns, "n")
            ),
            _principal(unit(past + gerund), 0.7 * unit(1.0 * by_role), 0.4 * _kinds(verbs, "v")),
        ]
    )


def network(outputs: int, dropout: float) -> nn.Module:
    return nn.Sequential(
        nn.Dropout(dropout), nn.Linear(FEATURES, HIDDEN), nn.GELU(), nn.Linear(HIDDEN, outputs)
    )


def optimiser_for(
    parameters: list, steps: int
) -> tuple[torch.optim.AdamW, torch.optim.lr_scheduler.LRScheduler]:
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.1)
    return optimiser, torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, steps, pct_start=0.1)
