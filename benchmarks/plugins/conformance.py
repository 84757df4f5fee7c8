"""The checks themselves, which run in workers: `first` in one process, `second` in another."""

import os
import pickletools
import traceback
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.api import Array, Context, Examples, InputError, Outputs, Unavailable
from benchmarks.engine.job import Setup
from benchmarks.pipeline import BadOutput, Pipeline, check_class_order, checked
from benchmarks.plugins.samples import Part, Sample, sample
from benchmarks.registry import Registry

EXACT = 1e-5
ROUNDING = 1e-4
HALF_PRECISION = 0.03
"""How far another batch may move a probability of a model that is `slow` or can use a `gpu`."""

_SINGLY = 12
_CANDIDATES = 3


class Subject:
    """A model or a combiner, behind one interface."""

    def __init__(self, trial: Trial, task: Sample) -> None:
        setup, self.task, self.combines = trial.setup, task, bool(trial.members)
        surroundings = replace(setup, classes=list(task.classes)).surroundings()
        context = Context(**surroundings, threads=min(trial.spec.cpus or 2, 2))
        if self.combines:
            self.inner = trial.factory(setup.params, context)
        else:
            self.inner = Pipeline(trial.factory, setup.params, context)

    def fit(self) -> Subject:
        train, validation = self.task.train, self.task.validation
        if self.combines:
            self.inner.fit(_outputs(train.items), train.labels)
        else:
            self.inner.fit(*(Examples(list(p.items), p.labels) for p in (train, validation)))
        return self

    def predict(self, items: Sequence[Any]) -> Array:
        if self.combines:
            answer = self.inner.predict_proba(_outputs(items))
            return checked(answer, len(items), len(self.task.classes))
        return np.asarray(self.inner.predict(items).probabilities)


class Trial:
    """One model's checks in one process. A check that raises is recorded, and the rest go on."""

    def __init__(self, request: dict[str, Any], send: Callable[[dict[str, Any]], None]) -> None:
        self.setup, self.folder = Setup(**request["setup"]), Path(request["folder"])
        self.send = send
        model = Registry([self.setup.origin]).find(self.setup.model)
        self.spec = model.spec
        self.spec.inputs(self.setup.params, self.setup.language)
        self.factory = model.factory()
        self.members = _CANDIDATES if self.spec.gathers else len(self.spec.members)
        self.task = sample(self.setup.language, self.members)
        self.faults: dict[str, str] = {}
        self.notes: list[str] = []

    @contextmanager
    def check(self, name: str) -> Iterator[None]:
        self.send({"progress": name})
        try:
            yield
        except Unavailable:
            raise
        except Exception as error:
            self.faults[name] = str(error) if isinstance(error, BadOutput) else _explained(error)

    def first(self) -> None:
        test = self.task.test
        with self.check("fit"):
            subject = Subject(self, self.task).fit()
        if not self.faults:
            with self.check("probabilities"):
                answer = subject.predict(test.items)
        if self.faults:
            return
        np.save(self.folder / "answer.npy", answer)
        with self.check("class order"):
            check_class_order(answer, test.labels)
            if np.mean(answer.argmax(axis=1) == test.labels) < 0.6:
                self.notes.append("it learnt too little to show its class order")
        with self.check("batching"):
            self._batching(subject, answer)
        with self.check("odd outputs" if subject.combines else "odd texts"):
            self._odd(subject)
        with self.check("save"):
            (written := self.folder / "written").mkdir()
            subject.inner.save(written)
            if pickled := [file.name for file in written.rglob("*") if _is_pickle(file)]:
                raise BadOutput(f"{pickled[0]} is a pickle, which can run code when it is loaded")
            written.rename(self.folder / "moved")
        with self.check("two classes, with odd training rows"):
            task = sample(self.setup.language, self.members, classes=2)
            labels = np.append(task.train.labels, np.arange(len(task.odd)) % 2)
            task = replace(task, train=Part(task.train.items + task.odd, labels))
            check_class_order(Subject(self, task).fit().predict(task.test.items), task.test.labels)

    def second(self) -> None:
        answer, items = np.load(self.folder / "answer.npy"), self.task.test.items
        if (self.folder / "moved").exists():
            with self.check("load"):
                loaded = Subject(self, self.task)
                loaded.inner.load(self.folder / "moved")
                _same(answer, loaded.predict(items), self._tolerance, "after save and load")
        with self.check("determinism"):
            again = Subject(self, self.task).fit().predict(items)
            _same(answer, again, EXACT, "between two processes with the same seed")

    @property
    def _tolerance(self) -> float:
        return HALF_PRECISION if self.spec.gpu or self.spec.slow else ROUNDING

    def _batching(self, subject: Subject, answer: Array) -> None:
        items, tolerance = self.task.test.items, self._tolerance
        singly = np.concatenate([subject.predict([item]) for item in items[:_SINGLY]])
        _same(answer[:_SINGLY], singly, tolerance, "between a batch and one row at a time")
        _same(answer, subject.predict(items[::-1])[::-1], tolerance, "when the rows are reversed")

    def _odd(self, subject: Subject) -> None:
        singly = []
        for item in self.task.odd:
            try:
                singly.append(subject.predict([item]))
            except Exception as error:
                shown = item[:30] if isinstance(item, str) else item.round(2).tolist()
                raise BadOutput(f"on {shown!a}: {_explained(error)}") from error
        together = subject.predict(self.task.odd)
        _same(together, np.concatenate(singly), self._tolerance, "when odd rows share a batch")


def handle(request: dict[str, Any], send: Callable[[dict[str, Any]], None]) -> dict[str, Any]:
    # On so small a task, threads that spin while they wait only slow a busy machine down.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if request["offline"]:
        os.environ["HF_HUB_OFFLINE"] = "1"
    send({"progress": "import"})
    try:
        trial = Trial(request, send)
    except InputError as error:
        return {"status": "refused", "cause": str(error)}
    getattr(trial, request["part"])()
    return {"faults": trial.faults, "notes": trial.notes}


def _outputs(items: Sequence[Array]) -> list[Outputs]:
    """Every other member offers logits, as in a stack across families."""
    members = np.stack(items, axis=1).astype(np.float32)
    return [Outputs(p, None if at % 2 else np.log(p + 1e-6)) for at, p in enumerate(members)]


def _same(expected: Array, found: Array, tolerance: float, when: str) -> None:
    if (gap := np.abs(expected - found).max()) > tolerance:
        raise BadOutput(f"probabilities differ by up to {gap:.2g} {when}")


def _explained(error: Exception) -> str:
    """The error on one line, with the place where the plugin's side of the call began."""
    harness = Path(__file__).parents[1]
    frames = traceback.extract_tb(error.__traceback__)
    outside = [frame for frame in frames if harness not in Path(frame.filename).parents]
    outside = [frame for frame in outside if not frame.filename.endswith("contextlib.py")]
    place = f" ({Path(outside[0].filename).name}, line {outside[0].lineno})" if outside else ""
    return " ".join(f"{type(error).__name__}: {error}".split())[:400] + place


def _is_pickle(file: Path) -> bool:
    if not file.is_file():
        return False
    names = [file.name]
    if zipfile.is_zipfile(file):  # As torch.save writes.
        with zipfile.ZipFile(file) as archive:
            names += archive.namelist()
    if any(name.endswith((".pkl", ".pickle", ".joblib")) for name in names):
        return True
    with file.open("rb") as content, suppress(ValueError, MemoryError, OverflowError):
        if content.peek(1)[:1] == b"\x80":
            return any(code.name == "STOP" for code, _, _ in pickletools.genops(content))
    return False
