"""An interpolated Kneser–Ney bigram model of the parser's tokens."""

from pathlib import Path

import numpy as np
import pandas as pd

from gardenpath.english.tokens import tokenize
from gardenpath.files import atomic
from gardenpath.syntax.bigram import BOUNDARY, UNKNOWN

DISCOUNT = 0.75
RAREST = 3


def train_bigrams(text: pd.DataFrame, path: Path) -> None:
    """Pairs seen once are not stored: all their mass goes to the lower order."""
    words = text["word"].str.lower().astype("category")
    single = {w: (tokenize(w) or ("",))[0] if w[0] != "'" else w for w in words.cat.categories}
    tokens = words.map(single).astype("str")
    sentence = text["first"].cumsum()[tokens.str.strip("'") != ""]
    tokens = tokens[sentence.index]
    tokens = tokens.where(tokens.map(tokens.value_counts()) >= RAREST, UNKNOWN)
    vocabulary = pd.Index([BOUNDARY, *sorted(tokens.unique())])
    size, second = len(vocabulary), vocabulary.get_indexer(pd.Index(tokens))
    first = np.where(sentence.diff() != 0, 0, np.roll(second, 1))
    pairs, counts = np.unique(first * size + second, return_counts=True)
    totals = np.bincount(pairs // size, counts, size).clip(min=1)
    kept = np.where(counts > 1, counts - DISCOUNT, 0) / totals[pairs // size]
    with atomic(path) as scratch, open(scratch, "wb") as file:
        np.savez_compressed(
            file,
            vocabulary=np.frombuffer("\n".join(vocabulary).encode(), np.uint8),
            steps=np.diff(pairs[counts > 1], prepend=0).astype(np.uint32),
            probability=kept[counts > 1].astype(np.float32),
            continuation=(np.bincount(pairs % size, minlength=size) / len(pairs)).astype(
                np.float32
            ),
        )
