import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.api import Context, Examples, InputError, Outputs, Unavailable, tokenize
from families.rnn import batches
from families.rnn.backend import tf
from tests.families.rnn.samples import CLASSES, SMALL, SPECS, TEST, TRAIN, VALIDATION, fitted, make

NETWORKS = [name for name, spec in SPECS.items() if not spec.members]
ODD_TEXTS = ["", "!!!", "unseen", "mango " * 50_000, *TEST.texts[:8]]
PAPER = {
    "layers": "conv:128:72:3,norm,pool:3:3,conv:128:3:3,norm,pool:2:2,conv:512:3,conv:128:3,"
    "flatten,dense:512",
    "embedding_size": 50,
    "dropout": 0.25,
    "word_dropout": 0.0,
    "learning_rate": 0.001,
    "decay": False,
    "lazy_adam": False,
    "batch_size": 42,
    "epochs": 20,
    "min_steps": 0,
    "patience": 5,
    "monitor": "loss",
}
with_defaults = cache(fitted)


class Interrupting(Context):
    def progress(self, fraction):
        if fraction > 0.55:
            raise KeyboardInterrupt


def test_the_family_loads_no_numerical_library():
    code = "import sys, families.rnn; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("name", NETWORKS)
def test_the_defaults_learn_from_200_rows(name):
    model = with_defaults(name)
    assert np.mean(model.predict_proba(TEST.texts).argmax(axis=1) == TEST.labels) > 0.9
    assert model.device == "cpu"


@pytest.mark.parametrize("name", NETWORKS)
def test_every_text_gets_the_prediction_that_it_gets_alone(name):
    model = with_defaults(name)
    together = model.predict_proba(ODD_TEXTS)
    assert together.sum(axis=1) == pytest.approx(1)
    alone = np.concatenate([model.predict_proba([text]) for text in ODD_TEXTS])
    np.testing.assert_allclose(together, alone, atol=1e-5)
    assert model.predict_proba([]).shape == (0, len(CLASSES))


@pytest.mark.parametrize("name", NETWORKS)
def test_loading_repeats_the_predictions(name, tmp_path):
    model, loaded = with_defaults(name), make(name)
    model.save(tmp_path)
    loaded.load(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors"}
    assert np.array_equal(loaded.predict_logits(TEST.texts), model.predict_logits(TEST.texts))


def test_a_network_saved_in_format_1_repeats_its_predictions():
    folder = Path(__file__).with_name("format-1")
    model = make("cbow-cnn", units=4, embedding_size=4)
    model.load(folder)
    expected = np.loadtxt(folder / "logits.txt")
    np.testing.assert_allclose(model.predict_logits(ODD_TEXTS), expected, atol=1e-5)


def test_subwords_read_a_misspelt_word_that_whole_words_cannot():
    texts = ["w1 sparow w2", "w1 mangoo w2", "w1 dellta w2"]
    assert list(with_defaults("subword-bilstm").predict_proba(texts).argmax(axis=1)) == [0, 1, 2]
    assert len(set(with_defaults("cbow-bilstm").predict_proba(texts).argmax(axis=1))) == 1


@pytest.mark.parametrize(
    ("layers", "taken"),
    [
        ("conv,max", True),
        ("conv:4:1,max", True),
        ("conv:4:6,max,dense", True),
        ("conv:4:3:2,max", False),
        ("conv,flatten", False),
    ],
)
def test_the_convolutions_shortcut_equals_its_layers(layers, taken, monkeypatch):
    model = fitted("cbow-cnn", **{**SMALL, "layers": layers, "epochs": 1})
    assert bool(model.decide) == taken
    short = model.predict_logits(ODD_TEXTS)
    model.decide = None
    monkeypatch.setattr("families.rnn.model.TEXTS_AT_ONCE", 5)
    np.testing.assert_allclose(short, model.predict_logits(ODD_TEXTS), atol=1e-5)


@given(st.lists(st.text() | st.text("aB, \n'কা\u200d")), st.integers(1, 6))
def test_encoding_chunk_by_chunk_equals_tokenising_whole_texts(texts, most):
    encoded = batches.Encoded(texts, most)
    expected = [tokenize(text)[:most] or [""] for text in texts]
    assert [encoded.words[i] for i in encoded.ids] == [w for words in expected for w in words]
    assert list(encoded.lengths) == list(map(len, expected))


def test_another_format_is_refused(tmp_path):
    (tmp_path / "network.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="format"):
        make("cbow-cnn").load(tmp_path)


def test_the_papers_layers_and_schedule_learn():
    model = fitted("cbow-cnn", **{**PAPER, "epochs": 8})
    assert model.context.curve[-1]["loss"] < 0.7 * model.context.curve[0]["loss"]


def test_the_seed_alone_decides_the_fit_in_a_fresh_process_and_a_used_one(tmp_path):
    code = (
        "import sys; from tests.families.rnn.samples import *; "
        "np.save(sys.argv[1], fitted('subword-bilstm', **SMALL).predict_logits(TEST.texts))"
    )
    subprocess.run(
        [sys.executable, "-c", code, tmp_path / "fresh.npy"],
        cwd=Path(__file__).parents[3],
        env={**os.environ, "PYTHONHASHSEED": "7"},
        check=True,
    )
    other = fitted("subword-bilstm", Context(CLASSES, seed=1, device="cpu"), **SMALL)
    fresh = np.load(tmp_path / "fresh.npy")
    assert np.array_equal(fitted("subword-bilstm", **SMALL).predict_logits(TEST.texts), fresh)
    assert not np.allclose(other.predict_logits(TEST.texts), fresh)


@pytest.mark.parametrize(
    ("name", "truncated"), [("cbow-lstm", False), ("subword-bilstm", False), ("cbow-lstm", True)]
)
def test_an_interrupted_fit_ends_with_the_same_predictions(name, truncated, tmp_path):
    params = {**SMALL, "layers": "conv,norm,lstm,max", "checkpoint_seconds": 0.0}
    whole = fitted(name, **params)
    with pytest.raises(KeyboardInterrupt):
        fitted(name, Interrupting(CLASSES, device="cpu", checkpoint=tmp_path), **params)
    if truncated:
        os.truncate(tmp_path / "fit.safetensors", 4000)
    context, reported = Context(CLASSES, device="cpu", checkpoint=tmp_path), []
    context.progress = reported.append
    resumed = fitted(name, context, **params)
    assert (reported[0] > 0.5) != truncated
    assert context.curve == whole.context.curve
    assert np.array_equal(resumed.predict_logits(TEST.texts), whole.predict_logits(TEST.texts))


def test_early_stopping_restores_the_best_epoch():
    # Against wrong labels, every epoch is worse than the one before.
    wrong = Examples(VALIDATION.texts, (VALIDATION.labels + 1) % 3)
    params = {"min_steps": 0, "batch_size": 8, "decay": False, "monitor": "loss", "patience": 2}
    long, short = make("cbow-cnn", epochs=20, **params), make("cbow-cnn", epochs=1, **params)
    long.fit(TRAIN, wrong)
    short.fit(TRAIN, wrong)
    assert len(long.context.curve) == 3
    assert np.array_equal(long.predict_logits(TEST.texts), short.predict_logits(TEST.texts))


@pytest.mark.parametrize(("balance", "share"), [("none", 0.8), ("weights", 1 / 3)])
def test_wordless_texts_get_the_weighted_class_shares(balance, share):
    rows = Examples(["!!!"] * 50, np.repeat([0, 1, 2], [40, 5, 5]))
    model = make("cbow-cnn", Context(CLASSES, balance=balance), dropout=0.0, epochs=1)
    model.fit(rows, rows)
    assert model.predict_proba([""])[0, 0] == pytest.approx(share, abs=0.05)


def test_cuda_without_a_gpu_is_unavailable(monkeypatch):
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: [])
    with pytest.raises(Unavailable, match="no GPU"):
        make("cbow-cnn", Context(CLASSES, device="cuda"))


def test_cpu_is_honoured_beside_a_gpu(monkeypatch):
    monkeypatch.setattr(tf.config, "list_physical_devices", lambda kind: ["a GPU"])
    assert make("cbow-cnn", Context(CLASSES, device="cpu")).device == "cpu"


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("layers", "gru,max", "Unknown layer 'gru'"),
        ("layers", "conv:0,max", "from 1 to 4096"),
        ("layers", "lstm:8:8,max", "up to 1 sizes"),
        ("layers", "lstm", "needs one 'max'"),
        ("layers", "max,lstm", "needs one 'max'"),
        ("layers", "dense,max", "needs one 'max'"),
        ("epochs", 0, "epochs must be at least 1"),
        ("dropout", 1.0, "dropout must be from 0"),
        ("ngrams", 9, "ngrams must be from 0 to 8"),
        ("lazy_adam", False, "needs adagrad_rate=0"),
        ("monitor", "auc", "monitor must be"),
    ],
)
def test_bad_parameters_are_refused_before_any_fit(name, value, cause):
    spec = SPECS["subword-bilstm"]
    with pytest.raises(InputError, match=cause):
        spec.inputs({**spec.params, name: value}, "en")


@given(st.lists(st.integers(1, 5000), min_size=1), st.integers(1, 9))
def test_batches_hold_every_row_once(lengths, size):
    lengths = np.array(lengths)
    training = batches.training_batches(lengths, size, np.random.default_rng(0))
    assert max(map(len, training)) <= size
    unpadded = list(batches.unpadded_batches(lengths))
    assert all(len(set(lengths[rows])) == 1 for rows in unpadded)
    for parts in (training, unpadded, list(batches.prediction_batches(lengths))):
        assert sorted(np.concatenate(parts)) == list(range(len(lengths)))


def test_the_stack_combines_the_four_networks():
    def outputs(texts):
        return [Outputs(with_defaults(name).predict_proba(texts)) for name in members]

    members = SPECS["rnn-stack"].members
    stack = make("rnn-stack")
    stack.fit(outputs(VALIDATION.texts), VALIDATION.labels)
    assert len(members) == 4
    assert np.mean(stack.predict_proba(outputs(TEST.texts)).argmax(axis=1) == TEST.labels) > 0.9
