import json

import numpy as np
import pandas as pd
import pytest

import gardenpath as gp

transformers = pytest.importorskip("transformers")


def tokenizer_of(pieces, merges=(), **special):
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.BPE({p: i for i, p in enumerate(pieces)}, list(merges)))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **special)


def random_gpt2(size, window=1024):
    transformers.set_seed(1)
    shape = {"n_embd": 4, "n_layer": 1, "n_head": 1, "initializer_range": 1.0}
    shape["n_positions"] = window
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


WINDOW = 8
LETTERS = ["<end>", *"abnt',.\u0120", "an"]
TEXT = "ab b a, bat. tab nab a b, an't b ba. ab a tan, b a b."
DETACHED = "a b , ba n't a tab . a n't b , a n't ab ."


@pytest.fixture(scope="module")
def short_sighted(tmp_path_factory):
    tokenizer = tokenizer_of(LETTERS, [("a", "n")], eos_token="<end>")
    model = random_gpt2(len(LETTERS), WINDOW).eval()
    return saved(tmp_path_factory.mktemp("lm"), model, tokenizer), model, tokenizer


def after(context, sentences, lm):
    stimuli = pd.DataFrame({"context": context, "sentence": sentences})
    return gp.predict(stimuli, predictors="lm_surprisal", lm=lm)["lm_surprisal"].to_numpy()


def test_a_long_text_is_scored_as_by_one_pass_for_each_piece(short_sighted):
    import torch

    lm, model, tokenizer = short_sighted

    def following(pieces):
        while len(pieces) >= WINDOW:
            pieces = pieces[WINDOW // 2 :]
        return model(torch.tensor([[0, *pieces]])).logits[0, -1].detach().double().softmax(0)

    def log_p(words):
        pieces = tokenizer(" ".join(words)).input_ids
        ends = following(pieces)[[0, LETTERS.index("\u0120")]].sum()
        inside = [following(pieces[:at])[piece] for at, piece in enumerate(pieces)]
        return np.log2([*inside, ends if words else 1 - ends]).sum()

    words = TEXT.split()
    expected = -np.diff([log_p(words[:count]) for count in range(len(words) + 1)])
    assert bits(TEXT, lm) == pytest.approx(expected, abs=1e-4)


def test_a_context_counts_as_the_same_words_in_the_sentence_would(short_sighted):
    lm, words = short_sighted[0], DETACHED.split()
    whole, cuts = bits(" ".join(words), lm), range(len(words))
    found = after([" ".join(words[:n]) for n in cuts], [" ".join(words[n:]) for n in cuts], lm)
    assert found == pytest.approx(np.concatenate([whole[n:] for n in cuts]), abs=1e-4)
    assert whole[8:] != pytest.approx(bits(" ".join(words[8:]), lm), abs=0.01)


def test_later_words_and_other_rows_change_no_value(short_sighted):
    lm, words = short_sighted[0], DETACHED.split()
    whole, cuts = bits(" ".join(words), lm), range(1, len(words))
    found = after("", [" ".join(words[:n]) for n in cuts], lm)
    assert found == pytest.approx(np.concatenate([whole[:n] for n in cuts]), abs=1e-4)


def test_the_second_linking_function_charges_for_the_language_models_bits(short_sighted, root):
    names = "lm_surprisal,lm_predicted_ms"
    alone, led = (
        gp.predict(
            pd.DataFrame({"context": [c], "sentence": "an a an"}),
            predictors=names,
            lm=short_sighted[0],
        )
        for c in ("", "a an an a.")
    )
    stored = json.loads((root / "norms/linking-lm/model.json").read_text())
    more = (led["lm_surprisal"] - alone["lm_surprisal"]).to_numpy()
    expected = np.convolve(more, stored["ms_by_lag"]["lm_surprisal"])[:3]
    assert np.abs(expected).max() > 0.1
    assert (led["lm_predicted_ms"] - alone["lm_predicted_ms"]).to_numpy() == pytest.approx(expected)
