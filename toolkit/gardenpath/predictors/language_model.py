"""Surprisal from a causal Hugging Face model, for comparison."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from gardenpath.english.tokens import plain_form
from gardenpath.errors import InputError
from gardenpath.predictors.support import Floats
from gardenpath.syntax.parser import Sentence

SPACE_MARKS = ("\u0120", "\u2581", "\u010a")  # how tokenizers write a leading space or newline


@lru_cache(maxsize=1)
def _load(name: str) -> tuple[Any, Any, Any]:
    try:
        import torch
        from transformers import AutoModelForCausalLM, AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(name)
        model: Any = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    except ImportError:
        raise InputError("lm_surprisal needs transformers. Install the extra [lm].") from None
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot load the language model '{name}': {str(error).splitlines()[0]}"
        ) from None
    begins_word = torch.zeros(model.get_output_embeddings().out_features, dtype=torch.bool)
    marked = [i for token, i in tokenizer.get_vocab().items() if token.startswith(SPACE_MARKS)]
    begins_word[[*marked, tokenizer.eos_token_id]] = True
    return tokenizer, model.eval(), begins_word


def lm_surprisal(sentences: Sequence[Sentence], name: str) -> Floats:
    """In bits, with the leading-space correction (Oh & Schuler 2024; Pimentel & Meister 2024).

    A token's leading space says that the word before it has ended, so its probability moves there.
    """
    import torch

    tokenizer, model, begins_word = _load(name)
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    values = []
    for sentence in sentences:
        words = [" ".join(plain_form(word).split()) for word in sentence.words]
        encoded = tokenizer(
            " ".join(words),
            add_special_tokens=False,
            return_offsets_mapping=True,
            split_special_tokens=True,
        )
        ids = torch.tensor([start, *encoded.input_ids])
        if len(ids) > getattr(model.config, "max_position_embeddings", len(ids)):
            raise InputError(f"{sentence.place}: the sentence is too long for {name}.")
        with torch.inference_mode():
            log_p = model(ids[None]).logits[0].log_softmax(-1)
        prefix = np.append(0, log_p[:-1].gather(1, ids[1:, None])[:, 0].double().cumsum(0))
        boundary = log_p[:, begins_word].logsumexp(-1).numpy()
        ends = np.searchsorted(
            [end for _, end in encoded.offset_mapping], np.cumsum([len(w) + 1 for w in words])
        )
        # The first word has a leading space only in tokenizers that add one.
        opening = log_p[0, begins_word == begins_word[ids[1]]].logsumexp(-1).item()
        values.append(-np.diff(prefix[ends] + boundary[ends], prepend=opening) / np.log(2))
    return np.concatenate(values)
