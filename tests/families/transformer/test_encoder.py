from functools import cache, partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch._dynamo.testing import CompileCounterWithBackend
from transformers import AlbertTokenizer, AutoModel, BertTokenizer

from benchmarks.api import InputError
from families.transformer import binned, blocks, packed
from families.transformer.encoder import Encoder, load_tokenizer
from families.transformer.frozen import FrozenEncoder
from tests.families.transformer import tiny

TEXTS = ["a longer text than the others", "ab", "cd", "", "তুমি", "ef", "x <pad> y"]


@pytest.mark.parametrize("pooling", ["first", "mean"])
@pytest.mark.parametrize("architecture", blocks.SHIFTED_POSITIONS)
@pytest.mark.parametrize("on_cpu", [True, False], ids=["end to end", "in bins"])
def test_packed_equals_padded_in_values_and_gradients(
    checkpoint, monkeypatch, architecture, pooling, on_cpu
):
    monkeypatch.setattr(Encoder, "on_cpu", on_cpu)
    encoder = Encoder(checkpoint(architecture), 64, pooling).eval()
    assert encoder.packs
    weights = [each for name, each in encoder.named_parameters() if "pooler" not in name]
    results = []
    for encoder.packs in (True, False):
        vectors = encoder(encoder.tokenize(TEXTS))
        results.append([vectors, *torch.autograd.grad(vectors.sin().sum(), weights)])
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("pooling", ["first", "mean"])
@pytest.mark.parametrize("texts", [TEXTS, ["ab"], [""]], ids=["several", "one", "empty"])
def test_in_bf16_fillers_round_the_batch_up_and_change_nothing(
    checkpoint, monkeypatch, pooling, texts
):
    encoder = Encoder(checkpoint("xlm-roberta"), 64, pooling).eval()
    weights = [each for name, each in encoder.named_parameters() if "pooler" not in name]
    sizes, results = [], []
    blocks.blocks(encoder.backbone)[0].key.register_forward_hook(
        lambda _, inputs, output: sizes.append(len(output))
    )
    for step in (32, 1):
        monkeypatch.setattr(packed, "TOKEN_STEP", step)
        with torch.autocast("cpu", torch.bfloat16):
            vectors = encoder(encoder.tokenize(texts))
        results.append([vectors, *torch.autograd.grad(vectors.sin().sum(), weights)])
    assert sizes[0] % 32 == 0
    assert 0 < sizes[0] - sizes[1] < 32
    torch.testing.assert_close(*results, atol=0.02, rtol=0.02)


@given(st.lists(st.lists(st.integers(1, 99), min_size=1, max_size=16), min_size=1, max_size=40))
def test_bins_hold_every_text_whole_and_are_at_least_half_full(rows):
    ids, positions, owners = binned.lay_out(rows, 16)
    for number, row in enumerate(rows):
        assert ids[owners == number].tolist() == row
        assert positions[owners == number].tolist() == list(range(len(row)))
        assert (owners == number).any(axis=1).sum() == 1
    assert len(ids) <= max(binned.FEWEST_BINS, 2 * sum(map(len, rows)) // 16 + 1)


def test_two_compilations_serve_every_layer_and_batch(tmp_path, monkeypatch):
    encoder = Encoder(
        str(tiny.build("bert", tmp_path, hidden_dropout_prob=0.0)), 32, "mean"
    ).train()
    counter = CompileCounterWithBackend("aot_eager")
    monkeypatch.setattr(Encoder, "on_cpu", False)
    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=counter))
    monkeypatch.setattr(binned, "_compiled", cache(binned._compiled.__wrapped__))
    weights = list(encoder.backbone.encoder.parameters())
    for repeats in (1, 3, 5, 8):
        results = []
        for encoder.compiled in (True, False):
            vectors = encoder(encoder.tokenize(TEXTS * repeats))
            results.append([vectors, *torch.autograd.grad(vectors.sin().sum(), weights)])
        torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)
    assert counter.frame_count == 2


def test_packed_dropout_has_the_rate_and_mean_of_torchs():
    torch.manual_seed(0)
    result = packed._add(torch.zeros(999, 101), torch.ones(999, 101), torch.nn.Dropout(0.1))
    assert (result == 0).float().mean() == pytest.approx(0.1, abs=0.005)
    assert result.mean() == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize("architecture", tiny.ARCHITECTURES)
def test_embeddings_lie_below_every_layer(checkpoint, architecture):
    encoder = Encoder(checkpoint(architecture), 64)
    depths = encoder.depths()
    bottom = 1 if architecture == "albert" else 2
    assert set(depths.values()) == set(range(bottom + 1))
    assert depths[encoder.backbone.get_input_embeddings().weight] == bottom


@pytest.mark.parametrize("kind", ["albert", "bert"])
def test_vowel_signs_are_kept_where_the_vocabulary_has_them(tmp_path, kind):
    if kind == "albert":
        pieces = ["<pad>", "<unk>", "[CLS]", "[SEP]", "[MASK]", "▁কুল", "▁কল"]
        stripping = AlbertTokenizer(vocab=[(piece, -1.0) for piece in pieces])
    else:
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "কুল", "কল"]
        stripping = BertTokenizer(vocab={piece: at for at, piece in enumerate(pieces)})
    assert stripping.encode("কুল") == stripping.encode("কল")
    stripping.save_pretrained(tmp_path / "source")
    load_tokenizer(tmp_path / "source").save_pretrained(tmp_path / "saved")
    for folder in ("source", "saved"):
        tokenizer = load_tokenizer(tmp_path / folder)
        assert [tokenizer.encode(word)[1] for word in ("কুল", "কল")] == [5, 6]


def test_text_that_the_tokenizer_cannot_read_is_noted(checkpoint):
    encoder = Encoder(checkpoint("bert"), 64)

    def remarks(*texts):
        return list(encoder.remarks(texts, encoder.tokenize(texts)))

    assert remarks("কুল", "plain") == []
    assert remarks("привет", "a") == ["50% of tokens are unknown to the tokenizer"]
    encoder.tokenizer = BertTokenizer()
    assert "the tokenizer loses Bengali vowel signs" in remarks("কুল")


def test_a_decoder_refuses_to_pool_its_first_token(checkpoint):
    with pytest.raises(InputError, match="left to right"):
        Encoder(checkpoint("gpt2"), 64, "first")


def test_frozen_vectors_are_mean_states_and_survive_saving(checkpoint, tmp_path):
    frozen = FrozenEncoder(checkpoint("bert"), 1)
    plain = AutoModel.from_pretrained(checkpoint("bert"))
    rows = frozen.encoder.tokenize(TEXTS)
    expected = [plain(torch.tensor([row]))[0][0].mean(0).detach().numpy() for row in rows]
    vectors = frozen.embed(TEXTS)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, expected, atol=1e-5)
    frozen.save(tmp_path)
    np.testing.assert_allclose(FrozenEncoder(tmp_path, 1).embed(TEXTS), vectors, atol=1e-6)
    assert frozen.embed([]).shape == (0, 32)
