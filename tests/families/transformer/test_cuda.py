import numpy as np
import pytest
import torch

from benchmarks.api import Context
from families.transformer import loop
from tests.families.transformer import tiny, toy

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")


@pytest.mark.parametrize("compiled_from", [0, 1000])
def test_a_gpu_follows_the_cpus_loss_curve(tmp_path, monkeypatch, compiled_from):
    monkeypatch.setattr(loop, "FEWEST_COMPILED_STEPS", compiled_from)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    folder = str(tiny.build("bert", tmp_path, hidden_dropout_prob=0.0))
    cpu, gpu = (
        toy.fitted(folder, context=Context(toy.CLASSES, device=device), dropout=0.0)
        for device in ("cpu", "cuda")
    )
    losses = [[point["loss"] for point in each.context.curve] for each in (cpu, gpu)]
    np.testing.assert_allclose(*losses, atol=0.01)


@pytest.mark.parametrize("architecture", ["xlm-roberta", "gpt2"])
def test_mixed_precision_learns(checkpoint, architecture):
    context = Context(toy.CLASSES, device="cuda")
    model = toy.fitted(checkpoint(architecture), context=context, precision="auto", epochs=14)
    assert toy.accuracy(model) >= 0.9
