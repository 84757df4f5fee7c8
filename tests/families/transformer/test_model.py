import json
import shutil
from functools import cache

import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification

from benchmarks.api import Context, InputError, Unavailable
from families.transformer import distributed, family
from families.transformer.model import FineTuned
from tests.families.transformer import tiny, toy

KINDS = [*tiny.ARCHITECTURES, "roberta+gpt2"]
AWKWARD = ["", "!!!", " ", "joy </s> ugh <pad> <s>", "তুমি খুব বোকা", "غبي؟", "it is " * 50_000, "a"]


@pytest.fixture(scope="module")
def trained(checkpoint):
    return cache(lambda kind: toy.fitted(*map(checkpoint, kind.split("+")), epochs=14))


@pytest.mark.parametrize("kind", KINDS)
def test_it_learns(trained, kind):
    assert toy.accuracy(trained(kind)) >= 0.9


@pytest.mark.parametrize("kind", KINDS)
def test_any_text_gets_the_same_answer_alone_as_in_a_batch(trained, kind):
    model = trained(kind)
    together = model.predict_proba(AWKWARD)
    alone = np.vstack([model.predict_proba([text]) for text in AWKWARD])
    np.testing.assert_allclose(together, alone, atol=1e-5)
    np.testing.assert_allclose(together.sum(1), 1)
    assert model.predict_proba([]).shape == (0, 3)


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_model_repeats_its_logits(trained, kind, tmp_path):
    model = trained(kind)
    model.save(tmp_path)
    gone = {key: "/gone" for key in model.params if key in ("checkpoint", "checkpoint_2")}
    loaded = FineTuned({**model.params, **gone}, model.context)
    loaded.load(tmp_path)
    np.testing.assert_allclose(
        loaded.predict_logits(AWKWARD), model.predict_logits(AWKWARD), atol=1e-6
    )
    assert {path.suffix for path in tmp_path.rglob("*.*")} == {".json", ".safetensors"}


def test_a_newer_format_is_refused(trained, tmp_path):
    trained("bert").save(tmp_path)
    (tmp_path / "network.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        toy.model("unused").load(tmp_path)


def test_a_checkpoints_own_head_and_dtype_are_left_behind(tmp_path):
    loader = AutoModelForSequenceClassification
    folder = tiny.build("bert", tmp_path, loader, torch.bfloat16, num_labels=3)
    heads = []
    for seed in (0, 1):
        context = Context(toy.CLASSES, seed=seed, device="cpu")
        network = toy.fitted(str(folder), context=context, epochs=1, learning_rate=0.0).network
        assert {parameter.dtype for parameter in network.parameters()} == {torch.float32}
        heads.append(network.head[-1].weight)
    assert not torch.allclose(*heads)


def test_lossy_choices_are_named_and_survive_saving(checkpoint, tmp_path):
    source = shutil.copytree(checkpoint("bert"), tmp_path / "source")
    model = toy.fitted(str(source), layers=1, max_tokens=8, epochs=1)
    assert "lowest 1 of 2 layers" in model.context.notes
    assert any("of 48 training texts cut at 8 tokens" in note for note in model.context.notes)
    model.save(tmp_path / "saved")
    shutil.rmtree(source)
    loaded = toy.model("unused")
    loaded.load(tmp_path / "saved")
    np.testing.assert_allclose(loaded.predict_logits(AWKWARD), model.predict_logits(AWKWARD))


def test_mixed_precision_learns_with_fp32_weights(checkpoint):
    model = toy.fitted(checkpoint("bert"), precision="bf16", epochs=14)
    assert toy.accuracy(model) >= 0.9
    assert {parameter.dtype for parameter in model.network.parameters()} == {torch.float32}


def test_cuda_without_cuda_is_unavailable(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(Unavailable, match="CUDA"):
        toy.model("unused", context=Context(toy.CLASSES, device="cuda"))


def test_two_processes_give_the_fit_of_one(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    folder = str(tiny.build("bert", tmp_path, hidden_dropout_prob=0.0))
    # The last batch of each epoch has one row, which leaves a process idle.
    train, params = toy.examples(33), {"dropout": 0.0, "epochs": 2}
    one, two = toy.model(folder, **params), toy.model(folder, **params)
    one.fit(train, toy.VALIDATION)
    distributed.fit(two, train, toy.VALIDATION, processes=2)
    np.testing.assert_allclose(
        two.predict_proba(toy.TEST.texts), one.predict_proba(toy.TEST.texts), atol=1e-4
    )
    assert two.context.curve == [pytest.approx(point, abs=1e-4) for point in one.context.curve]


def test_minilm_learns_from_its_real_checkpoint():
    spec = next(spec for spec in family.models if spec.name == "minilm")
    try:
        spec.inputs(spec.params, "en")
    except Unavailable as error:
        pytest.skip(str(error))
    params = {**spec.params, "layers": 2, "min_steps": 0, "batch_size": 8}
    model = FineTuned(params, Context(toy.CLASSES))
    model.fit(toy.TRAIN, toy.VALIDATION)
    assert toy.accuracy(model) >= 0.9
    with_sign, without = model.network.tokenize(["কুল", "কল"])
    assert with_sign != without
