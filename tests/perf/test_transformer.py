"""Fine-tuning and prediction against the transformers library's Trainer, pipeline and models."""

import os
from functools import cache

import numpy as np
import pytest
import torch

from benchmarks.api import Examples
from families.transformer import hardware, schedule
from families.transformer.catalogue import ENCODERS
from families.transformer.checkpoints import locate
from tests.perf import transformer_peers as peers
from tests.perf.rows import THREADS, rows

NO_ROWS = Examples([], np.array([], int))
# Training rows for our pace, and for the padded Trainer's.
PACE_ROWS = {"minilm": (960, 96), "xlmr": (320, 64)}
# On fewer rows, the tuned Trainer can't group them by length.
QUALITY_ROWS = 3200
PREDICTED = {"minilm": 2000, "xlmr": 640}
LATENCY_TEXTS = {"minilm": 400, "xlmr": 40}
# Without bf16, the peer alone needs half an hour to fit xlmr on QUALITY_ROWS.
PATIENT = hardware.choose("cpu").precision == "bf16" or bool(os.environ.get("PERF_PATIENT"))
GPU_SIDES = ["ours", "Trainer, tuned", "Trainer, compiled"]
FITTED = {}
torch.set_num_threads(THREADS)


def fit(model, data):
    model.fit(data.train, NO_ROWS)
    return model


@pytest.mark.parametrize("side", ["ours", "Trainer, padded"])
@pytest.mark.parametrize("name", PACE_ROWS)
def test_fine_tuning_pace(race, monkeypatch, tmp_path, name, side):
    """Training rows times epochs a second. Our time includes loading, and the peer's doesn't."""
    work = f"Fine-tune {name}"
    locate(ENCODERS[name].checkpoint)  # A first download is no part of the race.
    if side == "ours":
        # The sample is fitted as the whole data would be.
        monkeypatch.setattr(schedule, "FEWEST_SPARED_STEPS", 0)
        data = rows(train=PACE_ROWS[name][0])
        model = data.model(name, min_steps=0)
        count = len(data.train.texts) * model.params["epochs"]
        FITTED[name] = race(work, side, lambda: fit(model, data), count=count)
        assert np.isfinite(model.context.curve[-1]["loss"])
    else:
        data = rows(train=PACE_ROWS[name][1])
        peer = peers.trainer(name, ENCODERS[name].checkpoint, data, tmp_path, tuned=False, epochs=1)
        trained = race(work, side, peer.train, count=len(data.train.texts), target=10)
        assert np.isfinite(trained.training_loss)


@pytest.mark.parametrize("side", ["ours", "Trainer, tuned"])
@pytest.mark.parametrize("name", PACE_ROWS)
def test_time_to_quality(race, tmp_path, name, side):
    if name == "xlmr" and not PATIENT:
        pytest.skip("this CPU has no bf16; PERF_PATIENT=1 runs it nonetheless")
    work, data = f"Fit {name} on {QUALITY_ROWS:,} rows", rows(train=QUALITY_ROWS, validation=2000)
    texts, scores = data.validation.texts, []

    def quality(predict):
        scores.append(data.f1(predict(texts)))
        return scores[0]

    if side == "ours":
        model = FITTED[name] = data.model(name)
        race(work, side, lambda: fit(model, data).predict_proba, quality=quality)
    else:
        peer = peers.trainer(name, ENCODERS[name].checkpoint, data, tmp_path, tuned=True)

        def train():
            peer.train()
            return peers.sorted_by_length(peer.model.eval(), peer.processing_class)

        race(work, side, train, quality=quality, target=2)
    assert scores[0] > 1 / len(data.classes)


@pytest.fixture(scope="module")
def predictors(tmp_path_factory):
    """Ways to predict with one set of weights: the last that the races above fitted."""

    @cache
    def build(name):
        small = rows(train=32)
        model = FITTED.get(name) or fit(small.model(name, min_steps=0, epochs=1), small)
        model._quantize()
        twin = peers.same_weights(model, tmp_path_factory.mktemp(name))
        return {
            "ours": model.predict_proba,
            "pipeline": peers.by_pipeline(*twin),
            "torch, sorted": peers.sorted_by_length(*twin),
            "torch, eager": peers.eager(*twin),
        }

    return build


@pytest.mark.parametrize(
    ("side", "target"), [("ours", None), ("pipeline", 5), ("torch, sorted", 2)]
)
@pytest.mark.parametrize("name", PREDICTED)
def test_throughput(race, predictors, name, side, target):
    data, predict = rows(validation=PREDICTED[name]), predictors(name)[side]
    texts = data.validation.texts
    predict(data.train.texts[:16])
    answer = race(
        f"Predict with {name}",
        side,
        lambda: predict(texts),
        count=len(texts),
        quality=data.f1 if name == "minilm" or PATIENT else None,
        target=target,
    )
    assert len(answer) == len(texts)


@pytest.mark.parametrize(("side", "target"), [("ours", None), ("torch, sorted", 2)])
@pytest.mark.parametrize("kind", ["English", "Arabic", "long comments"])
def test_throughput_on_other_text(race, predictors, kind, side, target):
    """Quality is the share of the answers that agree with the peer's."""
    task = {"English": "sosnet-6", "Arabic": "arcyc"}.get(kind, "bengali-5")
    texts = rows(task, validation=400).validation.texts
    if kind == "long comments":
        texts = [" ".join(texts[at : at + 20]) for at in range(0, len(texts), 3)]
    ways = predictors("minilm")
    expected = ways["torch, sorted"](texts)

    def agreement(answer):
        return np.mean((answer.argmax(1) if answer.ndim == 2 else answer) == expected)

    work, run = f"Predict with minilm: {kind}", lambda: ways[side](texts)
    assert (
        agreement(race(work, side, run, count=len(texts), quality=agreement, target=target)) > 0.9
    )


@pytest.mark.parametrize(("side", "target"), [("ours", None), ("torch, eager", 3)])
@pytest.mark.parametrize("name", PREDICTED)
def test_latency(race, predictors, name, side, target):
    texts, predict = rows(validation=LATENCY_TEXTS[name]).validation.texts, predictors(name)[side]
    predict(["warm up"])
    work, run = f"One text at a time with {name}", lambda: [predict([text]) for text in texts]
    assert len(race(work, side, run, count=len(texts), target=target)) == len(texts)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
class TestOnGpu:
    """All the training rows. `PERF_CHECKPOINT` may name a folder to stand in for xlmr."""

    checkpoint = os.environ.get("PERF_CHECKPOINT", ENCODERS["xlmr"].checkpoint)

    @pytest.mark.parametrize("side", GPU_SIDES)
    def test_fine_tune(self, race, tmp_path, side):
        data = rows()
        if side == "ours":
            model = data.model("xlmr", "cuda", checkpoint=self.checkpoint)

            def train():
                return fit(model, data).predict_proba, [p["loss"] for p in model.context.curve]
        else:
            settings = {"tuned": True, "device": "cuda", "compiled": "compiled" in side}
            peer = peers.trainer("xlmr", self.checkpoint, data, tmp_path, **settings)

            def train():
                peer.train()
                model = peer.model.eval()
                model = torch.compile(model, dynamic=True) if settings["compiled"] else model
                losses = [line["loss"] for line in peer.state.log_history if "loss" in line]
                return peers.sorted_by_length(model, peer.processing_class, "cuda", 512), losses

        def quality(result):
            return data.f1(result[0](data.validation.texts))

        FITTED[side, "cuda"], losses = race(
            "Fine-tune xlmr on CUDA", side, train, quality=quality, target=2
        )
        print(side, "loss by epoch:", losses)
        assert losses[-1] < losses[0]

    @pytest.mark.parametrize("side", GPU_SIDES)
    def test_predict(self, race, side):
        texts, predict = rows().train.texts, FITTED[side, "cuda"]
        work, run = "Predict with xlmr on CUDA", lambda: predict(texts)
        assert len(race(work, side, run, count=len(texts), target=2, rounds=3)) == len(texts)
