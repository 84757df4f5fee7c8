"""Any fitted model on new texts. Its parts run in workers, so the caller imports no framework."""

from __future__ import annotations

import threading
import weakref
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from benchmarks.api import Array, InputError, Outputs
from benchmarks.engine.combining import merged, unused
from benchmarks.engine.machine import this_machine
from benchmarks.engine.process import Worker
from benchmarks.export.parts import Part, parts_of
from benchmarks.export.serving import pack, unpack
from benchmarks.pipeline import BATCH

if TYPE_CHECKING:
    from benchmarks.engine.row import Row
    from benchmarks.engine.store import Store

_HANDLER = "benchmarks.export.serving:handle"


class ModelFailed(ChildProcessError):
    """A model raised an error or died in its worker."""


@dataclass(frozen=True)
class Threshold:
    """`positive` is predicted where its probability is at least `value`, and nowhere else."""

    positive: str
    value: float


class Predictor:
    """Its workers end with the `with` block, on `close`, or when it is collected."""

    def __init__(self, parts: Sequence[Part], threshold: Threshold | None = None) -> None:
        self.classes = tuple(parts[-1].setup.classes)
        self.threshold = threshold
        self._parts = parts
        self._workers: dict[Hashable, Worker] = {}
        self._lock = threading.RLock()
        weakref.finalize(self, _close, self._workers)
        self._start()

    @classmethod
    def from_row(cls, row: Row, store: Store) -> Self:
        """The fit of the first seed and fold, after `Run.execute(weights=True)`."""
        return cls(parts_of(row, store))

    def predict_proba(self, texts: Iterable[str]) -> Array:
        """A row per text, and a column for each of `classes`."""
        if isinstance(texts, str) or getattr(texts, "ndim", 1) != 1:
            raise InputError("Give a list of texts, even for a single one.")
        texts = list(texts)
        for at, text in enumerate(texts):
            if not isinstance(text, str):
                raise InputError(f"Text {at} is a {type(text).__name__}, not a string.")
        probabilities = np.empty((len(texts), len(self.classes)), np.float32)
        for at in range(0, len(texts), BATCH):
            probabilities[at : at + BATCH] = self.outputs(texts[at : at + BATCH])[-1].probabilities
        return probabilities

    def predict(self, texts: Iterable[str]) -> list[str]:
        return self.decide(self.predict_proba(texts))

    def decide(self, probabilities: Array) -> list[str]:
        """Each row's most probable class, except where the threshold rules otherwise."""
        scores = np.array(probabilities, float)
        if self.threshold:
            column = self.classes.index(self.threshold.positive)
            scores[:, column] = np.where(scores[:, column] >= self.threshold.value, 2, -1)
        return [self.classes[best] for best in scores.argmax(axis=1).tolist()]

    def outputs(self, texts: list[str]) -> list[Outputs]:
        """What each part says of one batch. The last is the whole model."""
        said: list[Outputs] = []
        for at, part in enumerate(self._parts):
            classes = len(part.setup.classes)
            blank = unused(len(texts), classes)
            members = [blank if member is None else said[member] for member in part.members]
            if part.into:
                said.append(Outputs(merged(members[0].probabilities, list(part.into))))
            else:
                reply = self._ask(at, input=list(map(pack, members)) or texts)
                said.append(unpack(reply["outputs"], classes))
        return said

    def close(self) -> None:
        """End the workers. A later prediction starts new ones."""
        with self._lock:
            _close(self._workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _start(self) -> None:
        threads = this_machine().cores
        saved = {at: part for at, part in enumerate(self._parts) if not part.into}
        for home, part in {_home(part): part for part in saved.values()}.items():
            gpus = "" if part.setup.device == "cpu" else None
            self._workers[home] = Worker(_HANDLER, threads, gpus, None)
        for at, part in saved.items():
            setup, combines = asdict(part.setup), bool(part.members)
            self._ask(
                at, setup=setup, weights=str(part.weights), combines=combines, threads=threads
            )

    def _ask(self, at: int, **request: Any) -> dict[str, Any]:
        part = self._parts[at]
        with self._lock:
            if not self._workers:
                self._start()
            try:
                reply = self._workers[_home(part)].ask({"part": at, **request})
                if reply["status"] != "ok":
                    raise ModelFailed(f"{part.setup.model} failed: {reply['cause']}")
            except BaseException:
                # After an interruption, the late reply would be taken for the next question's.
                self.close()
                raise
        return reply


def _home(part: Part) -> Hashable:
    """Parts share a worker only if they come from one family and import the same libraries."""
    return part.model.origin, part.model.spec.requires, part.setup.device


def _close(workers: dict[Hashable, Worker]) -> None:
    while workers:
        workers.popitem()[1].close()
