import json
import os

import numpy as np
import pytest
import torch

from families.transformer import blocks, model
from families.transformer.encoder import Encoder
from families.transformer.int8 import Int8
from tests.families.transformer import tiny, toy

TEXTS = ["a longer text than the others", "ab", "cd", "", "তুমি", "غبي", "it is " * 500]


@pytest.fixture(scope="module")
def fitted(checkpoint):
    return toy.fitted(checkpoint("bert"), checkpoint("distilbert"), precision="auto", epochs=14)


@pytest.mark.parametrize("pooling", ["first", "mean"])
@pytest.mark.parametrize("architecture", blocks.SHIFTED_POSITIONS)
def test_it_is_close_to_fp32_and_blind_to_a_texts_neighbours(tmp_path, architecture, pooling):
    encoder = Encoder(str(tiny.build(architecture, tmp_path)), 64, pooling).eval()
    torch.manual_seed(0)
    with torch.no_grad():
        for each in encoder.parameters():  # New networks have no biases, and blocks do little.
            each += 0.1 * torch.randn_like(each)
        rows, rounded = encoder.tokenize(TEXTS), Int8(encoder.backbone, pooling, 1)
        together, alone = rounded(rows), torch.cat([rounded([row]) for row in rows])
        torch.testing.assert_close(together, encoder(rows), atol=0.05, rtol=0)
    torch.testing.assert_close(together, alone, atol=1e-5, rtol=0)


def test_it_is_the_default_is_named_and_survives_saving(fitted, tmp_path):
    assert fitted.context.notes[-1].startswith("predicts in int8")
    assert toy.accuracy(fitted) >= 0.9
    assert fitted.predict_proba([]).shape == (0, 3)
    fitted.save(tmp_path)
    loaded = toy.model("unused", precision="auto")
    loaded.load(tmp_path)
    np.testing.assert_array_equal(loaded.predict_logits(TEXTS), fitted.predict_logits(TEXTS))


def test_a_model_saved_without_the_flag_predicts_in_floats(fitted, tmp_path):
    fitted.save(tmp_path)
    about = json.loads((tmp_path / "network.json").read_text())
    del about["int8"]
    (tmp_path / "network.json").write_text(json.dumps(about))
    loaded = toy.model("unused", precision="auto")
    loaded.load(tmp_path)
    assert not loaded.int8
    np.testing.assert_allclose(loaded.predict_proba(TEXTS), fitted.predict_proba(TEXTS), atol=0.05)


def test_it_is_dropped_where_it_costs_too_much(checkpoint, monkeypatch):
    monkeypatch.setattr("families.transformer.int8.LARGEST_WEIGHT", 0.01)
    coarse = toy.fitted(checkpoint("bert"), precision="auto", epochs=14)
    assert coarse.context.notes[-1].startswith("int8 was dropped")
    assert toy.accuracy(coarse) >= 0.9


def test_it_is_not_tried_without_its_libraries_or_under_a_named_precision(checkpoint, monkeypatch):
    assert toy.fitted(checkpoint("bert"), precision="fp32").context.notes == [toy.PLAIN_NOTE]
    monkeypatch.setattr(model, "find_spec", lambda name: None)
    (note,) = toy.fitted(checkpoint("bert"), precision="auto").context.notes
    assert note.startswith("fitted in")


def test_onnx_runtimes_telemetry_is_off():
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
