"""Run a causal language model over texts of any length, in batches of sliding windows.

The windows are laid from a text's start, half a window apart, and each begins with the model's
start piece. A piece is predicted in the first window that holds the piece before it. So nothing
later matters, every piece sees at least half a window or the whole text, and the time is linear.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from gardenpath.syntax.links import Floats, Ints

LONGEST_WINDOW = 2048  # pieces
BATCH = 1024  # pieces
MOST_PADDING = 32  # pieces, which cost about as much as starting another batch


class LanguageModel(NamedTuple):
    tokenizer: Any
    model: Any
    begins_word: Any  # by piece
    start: int  # the piece before a document

    @property
    def window(self) -> int:
        own = getattr(self.model.config, "max_position_embeddings", LONGEST_WINDOW)
        return min(own, LONGEST_WINDOW)


class Request(NamedTuple):
    given: Ints  # from the start piece on
    wanted: Ints


class Scores(NamedTuple):
    """Natural logs of probabilities."""

    pieces: Floats
    word_ends: Floats  # that a new word comes after the given pieces, and after each wanted one


class _Window(NamedTuple):
    pieces: tuple[int, ...]
    following: tuple[int, ...]  # the piece after each of the last ones


def score(lm: LanguageModel, requests: Sequence[Request]) -> list[Scores]:
    windows = [list(_windows(lm, request)) for request in requests]
    distinct = sorted({w for own in windows for w in own}, key=lambda w: (-len(w.pieces), w))
    found: dict[_Window, Floats] = {}
    while len(found) < len(distinct):
        longest = len(distinct[len(found)].pieces)
        fitting = distinct[len(found) : len(found) + max(BATCH // longest, 1)]
        padding = np.cumsum([longest - len(window.pieces) for window in fitting])
        batch = fitting[: np.searchsorted(padding, MOST_PADDING, "right")]
        found.update(zip(batch, _run(lm, batch), strict=True))
    joined = (np.concatenate([found[window] for window in own]) for own in windows)
    return [Scores(table[:-1, 0], table[:, 1]) for table in joined]


def _windows(lm: LanguageModel, request: Request) -> Iterator[_Window]:
    pieces = np.concatenate([request.given, request.wanted, [lm.start]])
    place, stride = len(request.given) - 1, lm.window // 2
    while place < len(pieces) - 1:
        start = max((place - lm.window) // stride + 1, 0) * stride
        end = min(start + lm.window, len(pieces) - 1)
        yield _Window(
            (lm.start, *pieces[start + 1 : end].tolist()), (*pieces[place + 1 : end + 1].tolist(),)
        )
        place = end


def _run(lm: LanguageModel, batch: Sequence[_Window]) -> list[Floats]:
    """For each window, [place, (the following piece, a new word)]."""
    import torch

    # No piece sees a later one, so padding on the right needs no mask.
    pieces = np.full((len(batch), len(batch[0].pieces)), lm.start)
    asked = np.zeros(pieces.shape, bool)
    for row, window in enumerate(batch):
        end = len(window.pieces)
        pieces[row, :end], asked[row, end - len(window.following) : end] = window.pieces, True
    following = torch.tensor([piece for window in batch for piece in window.following])
    # The output layer is a third of GPT-2's work, and context and padding have no use for it.
    with (
        lm.model.get_output_embeddings().register_forward_pre_hook(
            lambda _, states: states[0][torch.from_numpy(asked)][None]
        ),
        torch.inference_mode(),
    ):
        logits = lm.model(torch.from_numpy(pieces), use_cache=False).logits[0]
        logits -= logits.amax(1, keepdim=True)
        chosen = logits.gather(1, following[:, None])[:, 0].double()
        total = logits.exp_().sum(1).double().log()
        new_word = logits.mul_(lm.begins_word).sum(1).double().log()
    table = torch.stack([chosen - total, new_word - total], 1).numpy()
    return np.split(table, asked.sum(axis=1).cumsum()[:-1])
