from contextlib import nullcontext

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.api import Context, Examples
from families.transformer import loop, parameters, schedule
from families.transformer.encoder import Encoder
from families.transformer.network import Network
from tests.families.transformer import tiny, toy


class Interrupted(Context):
    stop_at = 2.0

    def progress(self, fraction):
        if fraction >= self.stop_at:
            raise KeyboardInterrupt


@pytest.fixture(scope="module")
def steady(tmp_path_factory):
    """With no dropout, fits that differ only in their arithmetic can be compared."""
    return str(tiny.build("bert", tmp_path_factory.mktemp("steady"), hidden_dropout_prob=0.0))


def answers(model):
    return model.predict_proba([*toy.TEST.texts, "QUITE UNSEEN"])


def scripted(monkeypatch, scores):
    remaining = iter(scores)
    monkeypatch.setattr(loop.Fit, "validate", lambda *_: next(remaining))


@pytest.mark.parametrize("stop_at", [0.2, 0.5, 0.8, 1.0])
@pytest.mark.parametrize("kind", ["bert", "roberta+t5"])
def test_an_interrupted_fit_resumes_to_the_same_end(checkpoint, tmp_path, kind, stop_at):
    folders = [checkpoint(name) for name in kind.split("+")]
    params = {"epochs": 4, "top_layers": 1, "thaw_after": 1, "token_dropout": 0.2}
    whole = toy.fitted(*folders, **params)
    first = Interrupted(toy.CLASSES, device="cpu", checkpoint=tmp_path)
    first.stop_at = stop_at
    with pytest.raises(KeyboardInterrupt):
        toy.fitted(*folders, context=first, checkpoint_seconds=0.0, **params)

    second, fractions = Context(toy.CLASSES, device="cpu", checkpoint=tmp_path), []
    second.progress = fractions.append
    resumed = toy.fitted(*folders, context=second, **params)
    assert all(fraction > stop_at for fraction in fractions)
    np.testing.assert_array_equal(answers(resumed), answers(whole))
    assert second.curve == whole.context.curve


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_truncated_state_starts_the_fit_over(steady, tmp_path, kept):
    context = Context(toy.CLASSES, device="cpu", checkpoint=tmp_path)
    whole = toy.fitted(steady, context=context, checkpoint_seconds=0.0)
    state = (tmp_path / loop.STATE_FILE).read_bytes()
    (tmp_path / loop.STATE_FILE).write_bytes(state[: int(len(state) * kept)])
    np.testing.assert_array_equal(answers(toy.fitted(steady, context=context)), answers(whole))


def test_training_only_the_used_rows_equals_training_the_whole_table(steady, monkeypatch):
    fast = toy.fitted(steady, dropout=0.0)
    monkeypatch.setattr(loop, "used_rows_only", lambda *_: nullcontext())
    np.testing.assert_allclose(answers(fast), answers(toy.fitted(steady, dropout=0.0)), atol=1e-4)


def test_accumulation_equals_one_large_batch(steady):
    parts = toy.fitted(steady, dropout=0.0, batch_size=4, accumulation=4)
    np.testing.assert_allclose(answers(parts), answers(toy.fitted(steady, dropout=0.0)), atol=1e-4)


def test_running_out_of_memory_splits_the_batch(steady, monkeypatch):
    whole, forward = toy.fitted(steady, dropout=0.0), Network.forward

    def cramped(network, batch):
        if network.training and len(batch) > 5:
            raise torch.OutOfMemoryError
        return forward(network, batch)

    monkeypatch.setattr(Network, "forward", cramped)
    split = toy.fitted(steady, dropout=0.0)
    np.testing.assert_allclose(answers(split), answers(whole), atol=1e-4)
    assert any("memory" in note for note in split.context.notes)


@pytest.mark.parametrize(
    ("scores", "trained"),
    [([0.1, 0.2, 0.3, 0.4], [False, False, True]), ([0.1, 0.1, 0.1, 0.4], [False, True, True])],
)
def test_layers_thaw_after_epochs_without_gain(steady, monkeypatch, scores, trained):
    scripted(monkeypatch, scores)
    model = toy.fitted(steady, epochs=4, top_layers=1, thaw_after=2)
    parts = [
        [
            backbone.embeddings.word_embeddings,
            *(each.output.dense for each in backbone.encoder.layer),
        ]
        for backbone in (Encoder(steady, 8).backbone, model.network.encoders[0].backbone)
    ]
    assert [not torch.equal(a.weight, b.weight) for a, b in zip(*parts, strict=True)] == trained
    assert f"only the top {sum(trained)} layers were trained" in model.context.notes


def test_patience_ends_the_fit_at_its_best_epoch(steady, monkeypatch):
    scores, heads = iter([0.1, 0.9, 0.5, 0.5]), []

    def validate(fit, *_):
        heads.append(fit.network.head[-1].weight.detach().clone())
        return next(scores)

    monkeypatch.setattr(loop.Fit, "validate", validate)
    model = toy.fitted(steady, epochs=30, patience=2)
    assert [torch.equal(head, model.network.head[-1].weight) for head in heads] == [0, 1, 0, 0]


def test_rates_fall_from_the_head_to_the_embeddings(steady):
    model = toy.fitted(steady, epochs=1, layer_decay=0.5, head_learning_rate=0.01)
    network, backbone = model.network, model.network.encoders[0].backbone
    fit = loop.Fit(network, [([0],)], [0], model.params, model.context, model.hardware, None)
    rates = {each: group["peak"] for group in fit.groups() for each in group["params"]}
    parts = [network.head, *reversed(backbone.encoder.layer), backbone.embeddings]
    found = [{rates[each] for each in part.parameters()} for part in parts]
    assert found == [{0.01}, {0.004}, {0.002}, {0.001}]


@pytest.mark.parametrize(
    ("balance", "smoothing", "expected"),
    [("none", 0.0, 0.75), ("weights", 0.0, 0.5), ("none", 0.5, 0.625)],
)
def test_the_loss_honours_weights_and_smoothing(steady, balance, smoothing, expected):
    context = Context(("often", "seldom"), device="cpu", balance=balance)
    params = {"epochs": 40, "dropout": 0.0, "label_smoothing": smoothing}
    model = toy.model(steady, context=context, **params)
    model.fit(Examples(["a"] * 8, np.array([0, 0, 0, 1] * 2)), Examples([], np.array([], int)))
    assert model.predict_proba(["a"])[0, 0] == pytest.approx(expected, abs=0.03)


@pytest.fixture
def large(monkeypatch):
    """The toy task counts as large enough for shortcuts."""
    monkeypatch.setattr(schedule, "FEWEST_SPARED_STEPS", 0)


def test_shortcuts_are_for_large_fits_on_a_cpu(steady):
    assert toy.fitted(steady).context.notes == [toy.PLAIN_NOTE]

    def chosen(gpu, rows, **given):
        params = parameters.for_device({**parameters.DEFAULTS, "cpu_layers": 6, **given}, gpu, rows)
        return params["sample"], params["freeze_from"], params["layers"]

    assert chosen(True, 20_000) == (1, 1, 0)
    assert chosen(False, 20_000) == (0.5, 0.5, 6)
    assert chosen(False, 9_000) == (0.5, 0.5, 0)
    assert chosen(False, 20_000, sample=1.0, freeze_from=0.8, layers=12) == (1, 0.8, 12)


def test_a_fit_with_shortcuts_learns_names_them_and_resumes(steady, large, tmp_path):
    whole = toy.fitted(steady, epochs=30)
    assert toy.accuracy(whole) >= 0.9
    assert whole.context.notes == [
        "each epoch read 50% of the training tokens",
        "lower layers frozen in turn after 50% of steps",
        toy.PLAIN_NOTE,
    ]
    first = Interrupted(toy.CLASSES, device="cpu", checkpoint=tmp_path)
    first.stop_at = 0.6
    with pytest.raises(KeyboardInterrupt):
        toy.fitted(steady, context=first, checkpoint_seconds=0.0, epochs=30)
    second = Context(toy.CLASSES, device="cpu", checkpoint=tmp_path)
    resumed = toy.fitted(steady, context=second, epochs=30)
    np.testing.assert_array_equal(answers(resumed), answers(whole))


def test_layers_freeze_from_the_bottom_up(steady, large, monkeypatch):
    step, trained = loop.Fit.step, []

    def watched(fit, batch):
        loss = step(fit, batch)
        trained.append({depth for each, depth in fit.depths.items() if each.grad is not None})
        return loss

    monkeypatch.setattr(loop.Fit, "step", watched)
    toy.fitted(steady, epochs=4, sample=1.0)
    assert trained == [{0, 1, 2}] * 7 + [{0, 1}] * 2 + [{0}] * 3


def test_sampling_leaves_the_class_shares_as_they_are(steady, large):
    context = Context(("often", "seldom"), device="cpu")
    model = toy.model(steady, context=context, epochs=40, dropout=0.0, freeze_from=1.0)
    model.fit(Examples(["a"] * 64, np.array([0, 0, 0, 1] * 16)), Examples([], np.array([], int)))
    assert model.predict_proba(["a"])[0, 0] == pytest.approx(0.75, abs=0.04)


def test_a_loss_that_is_not_finite_fails_the_fit(steady, monkeypatch):
    forward = Network.forward
    monkeypatch.setattr(Network, "forward", lambda *args: forward(*args) * torch.nan)
    with pytest.raises(FloatingPointError, match="learning_rate"):
        toy.fitted(steady)


@given(st.integers(1, 50_000), st.integers(1, 30), st.integers(0, 500), st.floats(0, 1))
def test_a_schedule_has_enough_steps_and_wastes_none(rows, epochs, min_steps, warmup):
    params = {**parameters.DEFAULTS, "epochs": epochs, "min_steps": min_steps, "warmup": warmup}
    plan = schedule.plan(rows, params)
    assert plan.steps >= min_steps
    assert plan.batch * plan.steps_per_epoch >= rows
    assert all(0 < plan.rate(step) <= 1 for step in (0, plan.steps // 2, plan.steps - 1))
