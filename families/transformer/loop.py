"""The one fine-tuning loop. Every recipe is a set of its parameters."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import compress
from pickle import UnpicklingError
from typing import Any

import numpy as np
import torch
from sklearn.metrics import f1_score
from torch import Tensor, nn

from benchmarks.api import Array, Context, Examples, Params
from families.transformer import sampling
from families.transformer.hardware import Hardware, release_memory
from families.transformer.network import Network, Tokens, length, used_rows_only
from families.transformer.schedule import freeze_from, plan, share_read

STATE_FILE = "fit-v1.pt"
BATCHES_SORTED_TOGETHER = 20
SHORTEST_THINNED = 5
# Compiling takes as long as some hundreds of steps on a GPU.
FEWEST_COMPILED_STEPS = 1000
# Reading a loss makes the host wait for a GPU, so several are read together.
LOSSES_READ_TOGETHER = 20


def fine_tune(
    network: Network,
    train: Examples,
    validation: Examples,
    params: Params,
    context: Context,
    hardware: Hardware,
    team: Any = None,
) -> float:
    """Leave `network` at its best epoch, and return that one's validation macro-F1.

    `team` is the `Accelerator` of a shared fit.
    """
    texts = network.tokenize(train.texts)
    for encoder, rows in zip(network.encoders, zip(*texts, strict=True), strict=True):
        for remark in encoder.remarks(train.texts, rows):
            context.note(remark)
    with used_rows_only(network, texts):
        fit = Fit(network, texts, train.labels, params, context, hardware, team)
        fit.run(validation)
    network.zero_grad()
    network.eval()
    release_memory()
    return max(score for _, score in fit.at.curve)


def f1_macro(labels: Array, predicted: Array) -> float:
    return float(f1_score(labels, predicted, average="macro", zero_division=0))


@dataclass
class Position:
    """How far a fit has come."""

    rows_at_once: int
    thawed: int
    """How many of the top layers train. 0 means everything."""
    step: int = 0
    loss: float = 0.0
    stale_epochs: int = 0
    curve: list[tuple[float, float]] = field(default_factory=list)


class Fit:
    def __init__(
        self,
        network: Network,
        texts: list[Tokens],
        labels: Array,
        params: Params,
        context: Context,
        hardware: Hardware,
        team: Any,
    ) -> None:
        self.network, self.texts, self.labels = network, texts, np.asarray(labels, np.int64)
        self.params, self.context, self.hardware, self.team = params, context, hardware, team
        self.rank, self.processes = (team.process_index, team.num_processes) if team else (0, 1)  # type: ignore[var-annotated]
        self.lengths = np.array([length(text) for text in texts])
        self.share = share_read(len(texts), params)
        self.rates = sampling.visit_rates([text[0] for text in texts], self.labels, self.share)
        self.weights = context.class_weights(self.labels)[self.labels]
        self.weights *= self.rates.mean() / self.rates
        self.schedule = plan(round(self.rates.sum()), params)
        self.freeze_from = freeze_from(self.schedule.steps, params)
        for encoder in network.encoders:
            encoder.compiled = (
                hardware.device == "cuda" and self.schedule.steps >= FEWEST_COMPILED_STEPS
            )
        self.losses: list[Tensor] = []
        self.depths = {
            parameter: depth
            for encoder in network.encoders
            for parameter, depth in encoder.depths().items()
        }
        self.parameters = list(network.parameters())
        self.optimizer = torch.optim.AdamW(self.groups(), fused=True)
        self.scaler = torch.amp.GradScaler(hardware.device, enabled=hardware.precision == "fp16")
        self.at = Position(params["batch_size"], params["top_layers"])
        self.best: list[Tensor] = []

    def groups(self) -> list[dict[str, Any]]:
        params, groups = self.params, defaultdict(list)
        tables = {each.backbone.get_input_embeddings().weight for each in self.network.encoders}
        for parameter in self.parameters:
            if parameter not in self.depths:
                rate = params["head_learning_rate"] or params["learning_rate"]
            elif parameter in tables and params["embedding_learning_rate"]:
                rate = params["embedding_learning_rate"]
            else:
                rate = params["learning_rate"] * params["layer_decay"] ** self.depths[parameter]
            decays = parameter.ndim > 1 and parameter not in tables
            groups[rate, params["weight_decay"] if decays else 0.0].append(parameter)
        return [
            {"params": members, "peak": rate, "weight_decay": decay}
            for (rate, decay), members in groups.items()
        ]

    def run(self, validation: Examples) -> None:
        held_out = self.network.tokenize(validation.texts)
        self.resume()
        at, per_epoch, saved = self.at, self.schedule.steps_per_epoch, time.monotonic()
        while len(at.curve) < self.schedule.epochs and not self.out_of_patience():
            self.network.train()
            for batch in self.batches(len(at.curve))[at.step - len(at.curve) * per_epoch :]:
                self.freeze()
                self.losses.append(self.step(batch))
                at.step += 1
                if len(self.losses) == LOSSES_READ_TOGETHER:
                    self.read_losses()
                if time.monotonic() - saved >= self.params["checkpoint_seconds"]:
                    self.save()
                    saved = time.monotonic()
                self.context.progress(at.step / self.schedule.steps)
            self.end_epoch(held_out, validation.labels)
        self.assign(self.best)
        self.best = []
        self.optimizer.state.clear()
        if 0 < at.thawed <= max(self.depths.values()):
            self.context.note(f"only the top {at.thawed} layers were trained")
        if self.share < 1:
            self.context.note(f"each epoch read {self.share:.0%} of the training tokens")
        if at.step > self.freeze_from * self.schedule.steps:
            self.context.note(f"lower layers frozen in turn after {self.freeze_from:.0%} of steps")
        if self.schedule.epochs > self.params["epochs"]:
            self.context.note(f"{len(at.curve)} epochs, as the data is small")

    def freeze(self) -> None:
        """After `freeze_from` of the steps, training withdraws evenly to the top layer."""
        levels, start = max(self.depths.values()) + 1, self.freeze_from
        done = self.at.step / self.schedule.steps
        training = max(1, int(levels * (1 - done) / (1 - start))) if done > start else levels
        for parameter, depth in self.depths.items():
            parameter.requires_grad_(depth < min(training, self.at.thawed or levels))

    def batches(self, epoch: int) -> list[Array]:
        """They follow from the seed and the epoch alone, so a resumed fit finds the same ones."""
        random, steps = (
            np.random.default_rng([self.context.seed, epoch]),
            self.schedule.steps_per_epoch,
        )
        order = random.permutation(sampling.visited(self.rates, self.context.seed, epoch))
        order = np.resize(order, max(len(order), steps))
        step = np.arange(len(order)) * steps // len(order)
        # Length hints at the class, so rows are grouped by it only where padding has a price.
        packs = all(encoder.packs for encoder in self.network.encoders)
        together = step // (1 if packs else BATCHES_SORTED_TOGETHER)
        order = order[np.lexsort((self.lengths[order], together))]
        batches = np.split(order, np.searchsorted(step, range(1, steps)))
        return [batches[number] for number in random.permutation(steps)]

    def step(self, batch: Array) -> Tensor:
        loss = self.gradients_within_memory(batch)
        if self.team:
            loss = self.team.reduce(loss, "sum")
            for parameter in self.parameters:
                if parameter.grad is not None:
                    parameter.grad = self.team.reduce(parameter.grad, "sum")
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak"] * self.schedule.rate(self.at.step)
        if self.params["clip"]:
            self.scaler.unscale_(self.optimizer)
            nn.utils.clip_grad_norm_(self.parameters, self.params["clip"])
        self.scaler.step(self.optimizer)
        self.scaler.update()
        return loss

    def read_losses(self) -> None:
        while self.losses:
            self.at.loss += float(self.losses.pop(0)) / self.schedule.steps_per_epoch
        if not np.isfinite(self.at.loss):
            raise FloatingPointError("The loss is not finite. Try a lower learning_rate, or fp32.")

    def gradients_within_memory(self, batch: Array) -> Tensor:
        while True:
            try:
                return self.gradients(batch)
            except torch.OutOfMemoryError:
                if self.at.rows_at_once == 1:
                    raise
                self.at.rows_at_once //= 2
                self.context.note("batches were split and accumulated to fit in memory")

    def gradients(self, batch: Array) -> Tensor:
        """Accumulate this process's share of the batch's weighted mean loss, and return it."""
        self.optimizer.zero_grad()
        send, total = self.hardware.send, torch.zeros((), device=self.hardware.device)
        # The weights average 1 over the data. A batch's own sum would undo them where it is pure.
        weights = self.weights[batch] / len(batch)
        mine = np.arange(self.rank, len(batch), self.processes)
        if not len(mine):  # An idle process must still have gradients to add up.
            mine, weights = np.arange(1), weights * 0
        for start in range(0, len(mine), self.at.rows_at_once):
            part = mine[start : start + self.at.rows_at_once]
            with self.hardware.autocast():
                logits = self.network([self.thinned(row) for row in batch[part]])
            losses = nn.functional.cross_entropy(
                logits,
                send(self.labels[batch[part]]),
                reduction="none",
                label_smoothing=self.params["label_smoothing"],
            )
            loss = losses @ send(weights[part].astype(np.float32))
            self.scaler.scale(loss).backward()
            total += loss.detach()
        return total

    def thinned(self, row: int) -> Tokens:
        """A text without a random share of its inner tokens, which regularises and saves work."""
        if not (share := self.params["token_dropout"]):
            return self.texts[row]
        random = np.random.default_rng([self.context.seed, self.at.step, row])
        return tuple(
            [ids[0], *compress(ids[1:-1], random.random(len(ids)) >= share), ids[-1]]
            if len(ids) > SHORTEST_THINNED
            else ids
            for ids in self.texts[row]
        )

    def end_epoch(self, held_out: list[Tokens], labels: Array) -> None:
        self.read_losses()
        at, score = self.at, self.validate(held_out, labels)
        best = max((earlier for _, earlier in at.curve), default=-1.0)
        if score >= best:
            self.best.clear()
            self.best = [parameter.detach().to("cpu", copy=True) for parameter in self.parameters]
        at.stale_epochs = 0 if score > best else at.stale_epochs + 1
        every = self.params["thaw_after"]
        if at.thawed and every and at.stale_epochs and at.stale_epochs % every == 0:
            at.thawed += self.params["top_layers"]
        at.curve.append((at.loss, score))
        at.loss = 0.0
        self.context.epoch(*at.curve[-1])

    def validate(self, held_out: list[Tokens], labels: Array) -> float:
        if not held_out:
            return 0.0
        predicted, mine = np.zeros(len(held_out), np.int64), slice(self.rank, None, self.processes)
        predicted[mine] = self.network.logits(held_out[mine], self.hardware).argmax(1)
        if self.team:
            shares = torch.as_tensor(predicted, device=self.hardware.device)
            predicted = self.team.reduce(shares, "sum").cpu().numpy()
        return f1_macro(labels, predicted)

    def out_of_patience(self) -> bool:
        enough = self.at.step >= self.params["min_steps"]
        return bool(enough and 0 < self.params["patience"] <= self.at.stale_epochs)

    def assign(self, values: Sequence[Tensor]) -> None:
        with torch.no_grad():
            for parameter, value in zip(self.parameters, values, strict=True):
                parameter.copy_(value)

    def generator(self) -> Any:
        """The module that holds the random state of the device's dropout."""
        return torch if self.hardware.device == "cpu" else getattr(torch, self.hardware.device)

    def save(self) -> None:
        if self.context.checkpoint is None or self.rank:
            return
        self.read_losses()
        state = {
            "at": asdict(self.at),
            "parameters": [parameter.detach() for parameter in self.parameters],
            "best": self.best,
            "optimizer": self.optimizer.state_dict(),
            "scaler": self.scaler.state_dict(),
            "hardware": asdict(self.hardware),
            "random": self.generator().get_rng_state(),
        }
        self.context.checkpoint.mkdir(parents=True, exist_ok=True)
        partial = self.context.checkpoint / f"{STATE_FILE}.partial"
        with partial.open("wb") as file:  # Given a path, torch hides a full disk's OSError.
            torch.save(state, file)
        partial.replace(self.context.checkpoint / STATE_FILE)

    def resume(self) -> None:
        if self.context.checkpoint is None:
            return
        try:
            state = torch.load(self.context.checkpoint / STATE_FILE, "cpu", weights_only=True)
        except OSError, EOFError, RuntimeError, UnpicklingError:
            return  # With no state or a damaged one, the fit starts over and ends the same.
        self.at, self.best = Position(**state["at"]), state["best"]
        self.assign(state["parameters"])
        self.optimizer.load_state_dict(state["optimizer"])
        if state["hardware"] == asdict(self.hardware):
            self.scaler.load_state_dict(state["scaler"])
            if not self.rank:
                self.generator().set_rng_state(state["random"])
        for point in self.at.curve:
            self.context.epoch(*point)
