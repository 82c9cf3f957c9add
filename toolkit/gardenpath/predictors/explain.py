"""Word by word: the competing interpretations, what each source says, and the flips."""

from typing import Any

import numpy as np
import pandas as pd

from gardenpath.errors import InputError
from gardenpath.predictors.batch import Batch
from gardenpath.predictors.conflict import choices
from gardenpath.predictors.predict import make_job
from gardenpath.predictors.support import shares
from gardenpath.stimuli import read_stimuli

SHOWN = 0.01
BY_WORD = ("surprisal", "delta", "kl", "flip", "conflict", "valence_source")


def explain(sentence: str, shown: float = SHOWN, **options: Any) -> pd.DataFrame:
    """One row for each word and interpretation. `focus` marks those that the word's measures
    describe; the others follow the same pivots through the remaining words. An interpretation
    is listed if its posterior ever reaches `shown`."""
    if not sentence.strip():
        raise InputError("The sentence is empty. Give one in quotes.")
    stimuli = read_stimuli([sentence])
    stimuli.attrs = {"source": "the input", "unit": "sentence"}
    return explain_batch(
        Batch(make_job(stimuli, predictors=BY_WORD, **options), stimuli), shown
    ).drop(columns="sentence")


def explain_batch(batch: Batch, shown: float = SHOWN) -> pd.DataFrame:
    contests, support, rows = batch.contests, batch.support, batch.interpretations
    peak = pd.DataFrame(contests.posterior).groupby(rows.pivot).transform("max").to_numpy()
    row, reading = np.nonzero(
        (peak >= shown) & (rows.syntax > 0) & np.isin(rows.pivot, rows.pivot[support.row])[:, None]
    )
    word, tokens = rows.word[row], [*batch.parses.tokens, ""]
    focused = support.row[word] == row
    pivot_word = np.append(batch.words["position"].to_numpy()[batch.parses.word], 0)
    readings = batch.parser.readings
    table = batch.words.loc[word, ["sentence", "position", "word"]].assign(
        pivot=[tokens[token] for token in rows.pivot[row]],
        pivot_position=pivot_word[rows.pivot[row]],
        interpretation=np.array(contests.labels)[reading],
        roles=[
            batch.valence.roles(r, readings[i], tokens)
            for r, i in zip(row.tolist(), reading.tolist(), strict=True)
        ],
        **{name: _among_listed(source, row, reading) for name, source in contests.sources.items()},
        posterior=contests.posterior[row, reading],
        preferred=contests.history[0][row] == reading,
        fits_best=focused & (choices(support)[1][word] == reading),
        focus=focused,
        **{name: np.asarray(batch.column(name))[word] for name in BY_WORD},
    )
    table["syntax"] = rows.syntax[row, reading]
    order = np.lexsort((-table["posterior"], rows.pivot[row], word))
    return table.iloc[order].reset_index(drop=True)


def _among_listed(source: np.ndarray, row: np.ndarray, reading: np.ndarray) -> np.ndarray:
    listed = np.zeros(source.shape)
    listed[row, reading] = source[row, reading]
    return shares(listed)[row, reading]
