"""The schedule of a fit: epochs, early stopping and checkpoints."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from math import ceil
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file
from scipy.sparse import csr_array

from benchmarks.api import Array, Context, Params
from families.rnn.batches import NOTHING_ID, Encoded, training_batches
from families.rnn.network import Network
from families.rnn.step import Step

FORMAT = "1"


@dataclass
class Position:
    """How far a fit has come. Data order and dropout follow from the seed and these counts."""

    step: int = 0
    epoch_loss: float = 0.0
    # Each finished epoch's training loss, validation macro-F1 and validation loss.
    epochs: list[list[float]] = field(default_factory=list)

    def since_best(self, monitor: str) -> int:
        """The epochs that have ended since the best one."""
        merit = [(f1 if monitor == "f1_macro" else 0, -loss) for _, f1, loss in self.epochs]
        return len(merit) - 1 - merit.index(max(merit)) if merit else 0


def train(
    network: Network,
    texts: Encoded,
    spelling: csr_array,
    labels: Array,
    validate: Callable[[], tuple[float, float]],
    params: Params,
    context: Context,
) -> None:
    """Leave `network` with its best epoch's weights.

    `spelling` is that of `texts.words`, and `validate` gives macro-F1 and loss.
    """
    step = Step(network, params, context.class_weights(labels))
    per_pass = ceil(len(labels) / params["batch_size"])
    passes = max(1, ceil(params["min_steps"] / (per_pass * params["epochs"])))
    per_epoch = passes * per_pass
    total = per_epoch * params["epochs"]

    path = context.checkpoint / "fit.safetensors" if context.checkpoint else None
    position, best = (resume(path, step) if path else None) or (Position(), network.get_weights())
    for loss, f1, _ in position.epochs:
        context.epoch(loss, f1)
    saved = time.monotonic()

    while position.step < total and position.since_best(params["monitor"]) < params["patience"]:
        epoch, done = divmod(position.step, per_epoch)
        rng = np.random.default_rng([context.seed, 0, epoch])
        batches = [
            rows
            for _ in range(passes)
            for rows in training_batches(texts.lengths, params["batch_size"], rng)
        ]
        for rows in batches[done:]:
            if path and time.monotonic() - saved >= params["checkpoint_seconds"]:
                checkpoint(path, step, position, best)
                saved = time.monotonic()
            rng = np.random.default_rng([context.seed, 1, position.step])
            ids, lengths = texts.batch(rows)
            ids[rng.random(ids.shape) < params["word_dropout"]] = NOTHING_ID
            words, ids = np.unique(ids, return_inverse=True)
            spelt, seed = spelling[words], rng.integers(2**31)
            inputs = spelt.indices, spelt.indptr, ids, lengths, labels[rows], seed
            pace = 1 - position.step / total if params["decay"] else 1
            loss = step.run(*(part.astype(np.int32) for part in inputs), np.float32(pace))
            position.epoch_loss += float(loss) / per_epoch
            position.step += 1
            context.progress(position.step / total)
        f1, validation_loss = validate()
        context.epoch(position.epoch_loss, f1)
        position.epochs.append([position.epoch_loss, f1, validation_loss])
        position.epoch_loss = 0.0
        if position.since_best(params["monitor"]) == 0:
            best = network.get_weights()
    network.set_weights(best)
    context.progress(1.0)


def checkpoint(path: Path, step: Step, position: Position, best: list[Array]) -> None:
    arrays = [*(np.asarray(variable.numpy()) for variable in step.variables), *best]
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    metadata = {"format": FORMAT, "position": json.dumps(asdict(position))}
    save_file({str(i): array for i, array in enumerate(arrays)}, partial, metadata)
    partial.replace(path)


def resume(path: Path, step: Step) -> tuple[Position, list[Array]] | None:
    """Restore the variables, and give the position and best weights; or None, to start anew."""
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != FORMAT:
                return None
            arrays = [file.get_tensor(str(i)) for i in range(len(file.keys()))]
    except FileNotFoundError, SafetensorError:
        return None
    for variable, array in zip(step.variables, arrays, strict=False):
        variable.assign(array)
    return Position(**json.loads(metadata["position"])), arrays[len(step.variables) :]
