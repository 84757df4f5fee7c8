"""The real rows that both sides of a race get. No test row is among them."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import f1_score

from benchmarks.api import Context, Examples
from benchmarks.data.prepare import Preparer
from benchmarks.data.suites import load_suite
from benchmarks.engine.machine import this_machine
from benchmarks.registry import Registry

THREADS = this_machine().cores
SUITES = {"bengali-5": "bengali", "sosnet-6": "english", "arcyc": "arabic"}


@dataclass(frozen=True)
class Rows:
    train: Examples
    validation: Examples
    classes: tuple[str, ...]
    language: str

    def model(self, name, device="cpu", **params):
        """One of our models, unfitted, as a worker would build it."""
        found = Registry.installed().find(name)
        context = Context(self.classes, self.language, device=device, threads=THREADS)
        return found.factory()({**found.spec.params, **params}, context)

    def f1(self, answer):
        """Macro-F1 on the first validation rows, from their labels or scores by class."""
        answer = np.asarray(answer)
        predicted = answer.argmax(axis=1) if answer.ndim == 2 else answer
        return f1_score(self.validation.labels[: len(predicted)], predicted, average="macro")


@cache
def prepared(name):
    if not os.environ.get("BENCHMARKS_DATA"):
        pytest.skip("BENCHMARKS_DATA is not set")
    suite = load_suite(SUITES[name], Path(os.environ["BENCHMARKS_DATA"]))
    return Preparer()(next(task for task in suite.tasks if task.name == name))


def rows(name="bengali-5", train=None, validation=None):
    """A task's `clean` rows in a seeded order, or only so many of them."""
    task, random = prepared(name), np.random.default_rng(0)

    def some(numbers, count):
        numbers = random.permutation(numbers)[:count]
        return Examples(task.rows["text"].iloc[numbers].tolist(), task.labels[numbers])

    fold = task.folds[0]
    parts = some(fold.train, train), some(fold.validation, validation)
    return Rows(*parts, task.classes, task.language)
