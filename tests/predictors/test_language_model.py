import numpy as np
import pytest

import gardenpath as gp

transformers = pytest.importorskip("transformers")


def test_a_word_pays_for_the_space_that_ends_it(tmp_path):
    """Under a uniform model every piece costs the same, and 3 of the 6 pieces begin a word."""
    from tokenizers import Tokenizer, models, pre_tokenizers

    pieces = ["<end>", "a", "b", "c", "\u0120", "\u0120a"]
    tokenizer = Tokenizer(models.BPE({p: i for i, p in enumerate(pieces)}, [("\u0120", "a")]))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token="<end>"
    ).save_pretrained(tmp_path)
    config = transformers.GPT2Config(
        vocab_size=6, n_embd=4, n_layer=1, n_head=1, bos_token_id=0, eos_token_id=0
    )
    model = transformers.GPT2LMHeadModel(config)
    model.lm_head.weight.data.zero_()
    model.save_pretrained(tmp_path)
    found = gp.predict(["ab a bc"], predictors="lm_surprisal", lm=str(tmp_path))
    assert found["lm_surprisal"].to_numpy() == pytest.approx(np.log2(6) * np.array([2, 1, 3]), 1e-5)


def test_the_correction_moves_surprisal_back_one_word(monkeypatch):
    from types import SimpleNamespace

    import torch

    from gardenpath.predictors import language_model

    # Pieces: start, "x", " y". A word ends after "x" with probability 0.2, and after " y" with 0.9.
    p = torch.tensor([[0.25, 0.5, 0.25], [0.1, 0.8, 0.1], [0.3, 0.1, 0.6]])

    def tokenizer(*_, **__):
        return SimpleNamespace(input_ids=[1, 2], offset_mapping=[(0, 1), (1, 3)])

    def model(ids):
        return SimpleNamespace(logits=p[ids].log())

    tokenizer.bos_token_id, model.config = 0, None
    monkeypatch.setattr(
        language_model, "_load", lambda _: (tokenizer, model, torch.tensor([True, False, True]))
    )
    found = gp.predict(["x y"], predictors="lm_surprisal")["lm_surprisal"]
    assert found.to_numpy() == pytest.approx(-np.log2([0.2, 0.1 / 0.2 * 0.9]), 1e-5)
