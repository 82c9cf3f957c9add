"""Surprisal from a causal Hugging Face model, for comparison."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from gardenpath.english.tokens import plain_form, spaces_before
from gardenpath.errors import InputError
from gardenpath.predictors.columns import Words, column
from gardenpath.syntax.links import Floats

SPACE_MARKS = ("\u0120", "\u2581", "\u010a")  # how tokenizers write a leading space or newline
SEPARATOR = "<|endoftext|>"


class LanguageModel(NamedTuple):
    tokenizer: Any
    model: Any
    begins_word: Any  # by piece
    start: int  # the piece before a document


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
    values, name = [], batch.options.lm
    for sentence in batch.analysis.sentences:
        spaces = spaces_before(sentence.words)
        words = [
            f"{' ' if space else ''}{' '.join(plain_form(word).split())}"
            for word, space in zip(sentence.words, spaces, strict=True)
        ]
        log_p = _prefixes(words, name, sentence.place)
        # What a detached mark follows is scored as it stood before the mark was shown.
        for shown in np.flatnonzero(~np.array(spaces))[1:]:
            log_p[shown] = _prefixes(words[:shown], name, sentence.place)[-1]
        values.append(-np.diff(log_p) / np.log(2))
    return np.concatenate(values)


def _prefixes(words: list[str], name: str, place: str) -> Floats:
    """The log probability of the first 0, 1, 2… words, each followed by a word's end."""
    import torch

    tokenizer, model, begins_word, start = _load(name)
    encoded = tokenizer(
        "".join(words),
        add_special_tokens=False,
        return_offsets_mapping=True,
        split_special_tokens=True,
    )
    ids = torch.tensor([start, *encoded.input_ids])
    if len(ids) > getattr(model.config, "max_position_embeddings", len(ids)):
        raise InputError(f"{place}: the sentence is too long for {name}.")
    with torch.inference_mode():
        log_p = model(ids[None]).logits[0].log_softmax(-1)
    prefix = np.append(0, log_p[:-1].gather(1, ids[1:, None])[:, 0].double().cumsum(0))
    boundary = log_p[:, begins_word].logsumexp(-1).numpy()
    ends = np.searchsorted(
        [end for _, end in encoded.offset_mapping], np.cumsum(list(map(len, words))), "right"
    )
    # The first word has a leading space only in tokenizers that add one.
    opening = log_p[0, begins_word == begins_word[ids[1]]].logsumexp(-1).item()
    return np.append(opening, prefix[ends] + boundary[ends])
