"""The built-in suites and datasets. Listing them imports nothing heavier than YAML."""

from collections.abc import Callable
from functools import cache, partial
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from benchmarks.data.dataset import Dataset, Suite, Task
from benchmarks.errors import Unavailable, unknown

if TYPE_CHECKING:
    from benchmarks.data.declared import DatasetSpec, SuiteSpec, TaskSpec


def describe_suites() -> list[dict[str, Any]]:
    """Each suite's `name`, `description` and the names of its `tasks`."""
    suites = {name: _document("suite", name) for name in _names("suite")}
    return [
        {"name": name, "description": suite["description"], "tasks": list(suite["tasks"])}
        for name, suite in suites.items()
    ]


def dataset_names() -> list[str]:
    return _names("dataset")


def dataset_spec(name: str) -> DatasetSpec:
    """What is declared of a dataset, such as its language, source, citation and licence."""
    from benchmarks.data.declared import DatasetSpec

    return DatasetSpec.model_validate(_document("dataset", name))


def load_dataset(name: str, data_dir: Path | None = None, *, download: bool = True) -> Dataset:
    """Read from `<data_dir>/<name>/`, else download, else raise `Unavailable` with instructions."""
    from benchmarks.data.public import read_dataset

    return read_dataset(name, dataset_spec(name), data_dir, download)


def load_suite(name: str, data_dir: Path | None = None) -> Suite:
    """Nothing is read until a task's `read` is called, and then only once."""
    suite = _suite_spec(name)
    tasks: dict[str, Task] = {}
    for task, spec in suite.tasks.items():
        parent = tasks[spec.parent] if spec.parent else None
        read = parent.read if parent else _once(partial(_read_task, spec, data_dir))
        tasks[task] = Task(task, read, parent, spec.merge, spec.drop, spec.paper_ratios)
    return Suite(name, tuple(tasks.values()), suite.description)


def harmless_labels(name: str) -> tuple[str, ...]:
    """The labels of a built-in task or dataset that mean no abuse."""
    if name in dataset_names():
        return dataset_spec(name).harmless
    tasks = {
        task: spec for suite in _names("suite") for task, spec in _suite_spec(suite).tasks.items()
    }
    if name not in tasks:
        raise unknown("task or dataset", name, [*tasks, *dataset_names()])
    spec = tasks[name]
    if spec.mixture:
        return (spec.mixture.harmless,)
    inherited = harmless_labels(str(spec.parent or spec.dataset))
    kept = (spec.merge.get(label, label) for label in inherited if label not in spec.drop)
    return tuple(dict.fromkeys(kept))


_FOLDERS = {"suite": "tasks", "dataset": "datasets"}


def _names(kind: str) -> list[str]:
    files = (resources.files("suites") / _FOLDERS[kind]).iterdir()
    return sorted(file.name.removesuffix(".yaml") for file in files if file.name.endswith(".yaml"))


@cache
def _document(kind: str, name: str) -> Any:
    if name not in _names(kind):
        raise unknown(kind, name, _names(kind))
    file = resources.files("suites") / _FOLDERS[kind] / f"{name}.yaml"
    return yaml.safe_load(file.read_text(encoding="utf-8"))


def _suite_spec(name: str) -> SuiteSpec:
    from benchmarks.data.declared import SuiteSpec

    return SuiteSpec.model_validate(_document("suite", name))


def _read_task(spec: TaskSpec, data_dir: Path | None) -> Dataset:
    from benchmarks.data.public import read_mixture

    if spec.mixture:
        return read_mixture(spec.mixture, partial(load_dataset, data_dir=data_dir), harmless_labels)
    return load_dataset(str(spec.dataset), data_dir)


def _once(read: Callable[[], Dataset]) -> Callable[[], Dataset]:
    """Remembers a failure too, so that a second task does not wait on the same download."""

    @cache
    def attempt() -> Dataset | Unavailable:
        try:
            return read()
        except Unavailable as error:
            return error

    def result() -> Dataset:
        outcome = attempt()
        if isinstance(outcome, Unavailable):
            raise outcome
        return outcome

    return result
