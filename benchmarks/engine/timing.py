"""The stopwatch: a saved model, loaded afresh, from raw texts to probabilities."""

import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import psutil

from benchmarks.api import Array
from benchmarks.engine import combining
from benchmarks.engine.job import Setup
from benchmarks.engine.machine import this_machine
from benchmarks.engine.shift import Shift
from benchmarks.engine.store import WEIGHTS, WEIGHTS_CAP_MB, Draft, Entry
from benchmarks.pipeline import BadOutput, Pipeline

THROUGHPUT_SECONDS = 3.0
LATENCY_SECONDS = 1.0
LATENCY_TEXTS = (20, 200)
TOLERANCE = 0.03
"""How far a probability may move in another batch. Half-precision encoders need this much."""

Predict = Callable[[str, slice], Array]
"""Probabilities for some rows of a split. They are on the host, so a GPU has finished."""


def measure(shift: Shift, draft: Draft) -> None:
    fit = shift.store[shift.order.arguments["fit"]]
    setup = Setup(**fit.facts["setup"] | {"origin": shift.order.setup.origin})
    sample = shift.rows.read("sample")
    is_combiner = "members" in fit.facts
    with _peak_memory() as peak:
        predict, model = (_combiner if is_combiner else _model)(shift, setup, fit, sample)
        rows = _warm_up(predict, "validation" if is_combiner else "train", sample)
        answer, seconds = _timed(predict, "test", slice(rows))

    if (moved := drift(answer, fit.outputs("test").probabilities[: len(answer)])) > TOLERANCE:
        raise BadOutput(
            f"the loaded model's probabilities differ from the fitted one's by {moved:.2f}"
        )
    size_mb = sum(size for name, size in fit.sizes.items() if name.startswith(WEIGHTS)) / 1e6
    draft.facts.update(
        seconds_per_text=seconds / len(answer),
        latencies=_latencies(predict, len(sample["validation"])),
        # A combiner adds next to nothing to the processes of its members.
        memory_mb=0.0 if is_combiner else max(peak) / 1e6,
        size_mb=size_mb,
        device=model.device,
        hardware=this_machine().hardware,
    )
    if size_mb > WEIGHTS_CAP_MB and not shift.order.arguments["keep"]:
        shutil.rmtree(fit.folder / WEIGHTS)


def drift(answer: Array, stored: Array) -> float:
    """The furthest that any probability has moved."""
    return float(np.abs(answer - stored).max())


def _model(shift: Shift, setup: Setup, fit: Entry, sample: Any) -> tuple[Predict, Any]:
    pipeline = Pipeline(setup.factory(), setup.params, shift.context(setup), setup.steps)
    pipeline.load(fit.folder / WEIGHTS)
    return lambda part, rows: pipeline.predict(sample[part][rows]).probabilities, pipeline.model


def _combiner(shift: Shift, setup: Setup, fit: Entry, sample: Any) -> tuple[Predict, Any]:
    combiner = setup.factory()(setup.params, shift.context(setup))
    combiner.load(fit.folder / WEIGHTS)
    members = [shift.store[key] for key in fit.facts["members"]]
    said = {part: [member.outputs(part) for member in members] for part in ("validation", "test")}

    def predict(part: str, rows: slice) -> Array:
        return combining.predict(combiner, combining.select(said[part], rows))

    return predict, combiner


def _warm_up(predict: Predict, part: str, sample: Any) -> int:
    """Run on other texts, singly and in batches. Returns how many test texts to time."""
    predict(part, slice(1))
    predict(part, slice(32))
    answer, seconds = _timed(predict, part, slice(-64, None))
    return min(max(int(THROUGHPUT_SECONDS * len(answer) / seconds), 256), len(sample["test"]))


def _latencies(predict: Predict, available: int) -> list[float]:
    fewest, most = LATENCY_TEXTS
    seconds: list[float] = []
    for row in range(min(most, available)):
        seconds.append(_timed(predict, "validation", slice(row, row + 1))[1])
        if len(seconds) >= fewest and sum(seconds) > LATENCY_SECONDS:
            break
    return seconds


def _timed(predict: Predict, part: str, rows: slice) -> tuple[Array, float]:
    start = time.perf_counter()
    answer = predict(part, rows)
    return answer, time.perf_counter() - start


@contextmanager
def _peak_memory() -> Iterator[list[int]]:
    """Samples of this process's resident bytes."""
    process, done = psutil.Process(), threading.Event()
    samples: list[int] = []

    def watch() -> None:
        while not done.wait(0.02):
            samples.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield samples
    finally:
        done.set()
        watcher.join()
        samples.append(process.memory_info().rss)
