"""How long a fit lasts. Imports no framework, so that plans can use it."""

from dataclasses import dataclass
from math import ceil

from benchmarks.api import Params

SMALLEST_BATCH = 8
FEWEST_SPARED_STEPS = 150
"""A fit with fewer steps than this takes no shortcut that would cost it any."""


@dataclass(frozen=True)
class Schedule:
    batch: int
    """Rows per optimiser step, accumulation included."""
    epochs: int
    steps_per_epoch: int
    warmup: float

    @property
    def steps(self) -> int:
        return self.epochs * self.steps_per_epoch

    def rate(self, step: int) -> float:
        """The share of the peak learning rate: a linear rise, then a linear fall."""
        rising = ceil(self.warmup * self.steps)
        return (step + 1) / rising if step < rising else (self.steps - step) / (self.steps - rising)


def share_read(rows: int, params: Params) -> float:
    """The share of the training tokens in an epoch. Small data has none to spare."""
    steps = rows * params["epochs"] / (params["batch_size"] * params["accumulation"])
    return float(min(1.0, max(params["sample"], FEWEST_SPARED_STEPS / max(steps, 1))))


def freeze_from(steps: int, params: Params) -> float:
    """The share of the steps in which every layer trains."""
    return float(min(1.0, max(params["freeze_from"], FEWEST_SPARED_STEPS / 2 / steps)))


def plan(rows: int, params: Params) -> Schedule:
    """Small data reaches `min_steps` through smaller batches, which are free, then more epochs."""
    batch, epochs = params["batch_size"] * params["accumulation"], params["epochs"]
    if params["min_steps"]:
        batch = min(batch, max(SMALLEST_BATCH, rows * epochs // params["min_steps"]))
    per_epoch = max(1, ceil(rows / batch))
    epochs = max(epochs, ceil(params["min_steps"] / per_epoch))
    return Schedule(batch, epochs, per_epoch, params["warmup"])
