"""Surprisal from a causal Hugging Face model, for comparison."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from gardenpath.english.tokens import plain_form, spaces_before
from gardenpath.errors import InputError
from gardenpath.passages import Passage
from gardenpath.predictors.columns import Words, column
from gardenpath.predictors.windows import LanguageModel, Request, Scores, score
from gardenpath.syntax.links import Floats, Ints

SPACE_MARKS = ("\u0120", "\u2581", "\u010a")  # how tokenizers write a leading space or newline
SEPARATOR = "<|endoftext|>"


@lru_cache(maxsize=1)
def _load(name: str) -> LanguageModel:
    try:
        import torch
        from transformers import AutoModelForCausalLM, AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(name)
        model: Any = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()
    except ImportError:
        raise InputError("lm_surprisal needs transformers. Install the extra [lm].") from None
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load the language model '{name}': {str(error).splitlines()[0]}"
        ) from None
    start = _start(tokenizer)
    if start is None or _looks_ahead(model):
        raise InputError(
            f"'{name}' is not a left-to-right language model, so it gives no surprisal. "
            "Name a causal one, such as openai-community/gpt2."
        )
    begins_word = torch.zeros(model.get_output_embeddings().out_features, dtype=torch.bool)
    marked = [i for token, i in tokenizer.get_vocab().items() if token.startswith(SPACE_MARKS)]
    begins_word[[*marked, start, *filter(None, [tokenizer.eos_token_id])]] = True
    return LanguageModel(tokenizer, model, begins_word, start)


def _start(tokenizer: Any) -> int | None:
    """A chat model's own first and last tokens mark a turn, and plain text never follows them."""
    added = [piece for piece in tokenizer("").input_ids if piece == tokenizer.bos_token_id]
    separator = tokenizer.get_vocab().get(SEPARATOR)
    known = [*added, separator, tokenizer.bos_token_id, tokenizer.eos_token_id]
    return next((piece for piece in known if piece is not None), None)


def _looks_ahead(model: Any) -> bool:
    """A masked model loads as a causal one too. Only its output tells them apart."""
    import torch

    with torch.inference_mode():
        first = model(torch.tensor([[2, 3], [2, 4]])).logits[:, 0]
    return not torch.allclose(first[0], first[1], atol=1e-4)


@column("sum", interprets=False, default=False)
def lm_surprisal(batch: Words) -> Floats:
    """In bits, with the leading-space correction (Oh & Schuler 2024; Pimentel & Meister 2024).

    A token's leading space says that the word before it has ended, so its probability moves there.
    """
    lm = _load(batch.options.lm)
    texts = [_Text(lm, passage) for passage in batch.analysis.passages]
    scores = iter(score(lm, [request for text in texts for request in text.requests]))
    return np.concatenate([text.bits(scores) for text in texts])


class _Text:
    """A passage in the model's pieces, and which of them the model has to predict."""

    def __init__(self, lm: LanguageModel, passage: Passage) -> None:
        given, shown = len(passage.context), [*passage.context, *passage.words]
        spaces = spaces_before(shown)
        words = [
            f"{' ' if space else ''}{' '.join(plain_form(word).split())}"
            for word, space in zip(shown, spaces, strict=True)
        ]
        text, edges = "".join(words), np.cumsum([0, *map(len, words)])
        pieces, ends = _pieces(lm, text)
        pieces = np.append(lm.start, pieces)
        # The place of the last piece of the first 0, 1, 2… words.
        last = np.append(0, np.searchsorted(ends, edges[1:], "right"))
        # A detached mark may merge with the word before it, as in "did n't". That word is scored
        # as it was spelt before the mark was shown, on a branch of its own.
        self.branches: dict[int, Request] = {}
        spaced = np.flatnonzero([True, *spaces[1:]])
        for mark in np.setdiff1d(np.arange(max(given, 1), len(words)), spaced).tolist():
            chunk = np.searchsorted(spaced, mark) - 1
            begins, lead = spaced[chunk], edges[spaced[max(chunk - 1, 0)]]
            own, own_ends = _pieces(lm, text[lead : edges[mark]])
            own, fork = own[own_ends > edges[begins] - lead], last[begins]
            if not np.array_equal(own, pieces[fork + 1 : last[mark] + 1]):
                self.branches[mark - given] = Request(pieces[: fork + 1], own)
                last[mark] = fork
        first = last[given:].min()
        self.last = last[given:] - first
        self.requests = [Request(pieces[: first + 1], pieces[first + 1 :]), *self.branches.values()]
        # The first word of all has a leading space only in tokenizers that add one.
        self.unspaced = not given and not lm.begins_word[pieces[1]]

    def bits(self, scores: Iterator[Scores]) -> Floats:
        """Takes the scores of its requests."""
        whole = next(scores)
        prefix = np.append(0, whole.pieces.cumsum())[self.last]
        # Of the first 0, 1, 2… words, each followed by a word's end.
        log_p = prefix + whole.word_ends[self.last]
        for words, branch in zip(self.branches, scores, strict=False):
            log_p[words] = prefix[words] + branch.pieces.sum() + branch.word_ends[-1]
        if self.unspaced:
            log_p[0] = np.log(-np.expm1(log_p[0]))
        return -np.diff(log_p) / np.log(2)


def _pieces(lm: LanguageModel, text: str) -> tuple[Ints, Ints]:
    """With the character at which each ends."""
    encoded = lm.tokenizer(
        text,
        add_special_tokens=False,
        return_offsets_mapping=True,
        split_special_tokens=True,
        verbose=False,  # or it warns of any text that is longer than the window
    )
    ends = [end for _, end in encoded.offset_mapping]
    return np.array(encoded.input_ids, np.int64), np.array(ends, np.int64)
