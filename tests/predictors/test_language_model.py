import numpy as np
import pytest

import gardenpath as gp

transformers = pytest.importorskip("transformers")


def tokenizer_of(pieces, merges=(), **special):
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.BPE({p: i for i, p in enumerate(pieces)}, list(merges)))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special)


def random_gpt2(size):
    transformers.set_seed(1)
    shape = {"n_embd": 4, "n_layer": 1, "n_head": 1, "initializer_range": 1.0}
    return transformers.GPT2LMHeadModel(
        transformers.GPT2Config(vocab_size=size, bos_token_id=0, eos_token_id=0, **shape)
    )


def saved(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return str(folder)


def bits(sentence, lm):
    return gp.predict([sentence], predictors="lm_surprisal", lm=lm)["lm_surprisal"].to_numpy()


def test_a_masked_model_is_refused(tmp_path):
    shape = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    model = transformers.RobertaForMaskedLM(
        transformers.RobertaConfig(vocab_size=6, initializer_range=1.0, **shape)
    )
    lm = saved(tmp_path, model, tokenizer_of(["<end>", *"abcd\u0120"], eos_token="<end>"))
    with pytest.raises(gp.InputError, match="not a left-to-right"):
        bits("a b", lm)


def test_a_chat_model_starts_where_its_base_model_does(tmp_path):
    pieces = ["<|endoftext|>", "<|im_start|>", *"ab\u0120"]
    base, chat = (
        saved(tmp_path / name, random_gpt2(5), tokenizer_of(pieces, bos_token=first))
        for name, first in zip(("base", "chat"), pieces, strict=False)
    )
    assert bits("ab b", chat) == pytest.approx(bits("ab b", base))


def test_detached_marks_add_up_to_the_attached_spelling_and_change_no_earlier_word(tmp_path):
    tokenizer = tokenizer_of(["<end>", *"abnt',.()\u0120", "an"], [("a", "n")], eos_token="<end>")
    lm = saved(tmp_path, random_gpt2(12), tokenizer)
    apart, together = bits("b , a n't ( b ) a .", lm), bits("b, an't (b) a.", lm)
    assert np.add.reduceat(apart, [0, 2, 4, 7]) == pytest.approx(together, 1e-4)
    assert apart[:3] == pytest.approx(bits("b , a", lm), 1e-4)


def test_a_word_pays_for_the_space_that_ends_it(tmp_path):
    """Under a uniform model every piece costs the same, and 3 of the 6 pieces begin a word."""
    pieces = ["<end>", "a", "b", "c", "\u0120", "\u0120a"]
    model = random_gpt2(6)
    model.lm_head.weight.data.zero_()
    saved(tmp_path, model, tokenizer_of(pieces, [("\u0120", "a")], eos_token="<end>"))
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

    model.config = None
    monkeypatch.setattr(
        language_model, "_load", lambda _: (tokenizer, model, torch.tensor([True, False, True]), 0)
    )
    found = gp.predict(["x y"], predictors="lm_surprisal")["lm_surprisal"]
    assert found.to_numpy() == pytest.approx(-np.log2([0.2, 0.1 / 0.2 * 0.9]), 1e-5)
