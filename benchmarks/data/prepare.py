"""From a dataset to the rows, classes and folds on which every model of a task is measured."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from benchmarks.api import Array, InputError
from benchmarks.data import split
from benchmarks.data.dataset import Task
from benchmarks.data.group import content, copy_ids, stable_ids
from benchmarks.data.near import near_clusters
from benchmarks.data.split import Fold
from benchmarks.engine.keys import digest

_GIVEN = {"train": 0, "validation": 1, "test": 2}
Identify = Callable[[pd.DataFrame], tuple[pd.DataFrame, int]]


@dataclass(frozen=True)
class Prepared:
    name: str
    language: str
    protocol: str
    rows: pd.DataFrame
    """The dataset's columns and those of `identify`, with `repeats`, the file's rows that this
    one stands for, and `group`, which numbers the units that are split and resampled."""
    folds: list[Fold]
    fingerprint: str
    """The same for all protocols and folds, as long as the rows and their groups are."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    caveats: tuple[str, ...]
    parent: Prepared | None = None
    """The task with finer labels on the very same rows."""

    @cached_property
    def classes(self) -> tuple[str, ...]:
        return tuple(sorted(self.rows["label"].unique()))

    @cached_property
    def labels(self) -> Array:
        return pd.Index(self.classes).get_indexer(self.rows["label"])


class Preparer:
    """Prepares tasks under one protocol. Tasks with a common parent share its work."""

    def __init__(
        self, protocol: str = "clean", folds: int = 1, stored: Identify | None = None
    ) -> None:
        """`stored` stands in for `identify`."""
        self.identify = stored or identify
        self.protocol = protocol
        self.folds = folds
        self._done: dict[str, Prepared] = {}

    def __call__(self, task: Task) -> Prepared:
        if task.name not in self._done:
            self._done[task.name] = (
                _derive(task, self(task.parent))
                if task.parent
                else _prepare(task, self.identify, self.protocol, self.folds)
            )
        return self._done[task.name]


def identify(rows: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The rows with `copy`, equal for repeats of a text, and `cluster`, which adds near copies.

    Both follow from the texts alone, not from their order. The second value counts the texts
    that resemble so many of their class that they were not clustered.
    """
    contents = [content(text) for text in rows["text"].tolist()]
    copies = copy_ids(contents)
    distinct, first, copy = np.unique(copies, return_index=True, return_inverse=True)
    labels = pd.factorize(rows["label"], sort=True)[0]
    clusters, spared = near_clusters([contents[row] for row in first], labels[first])
    leaders = distinct[np.unique(clusters, return_index=True)[1]]
    return rows.assign(copy=copies, cluster=leaders[clusters][copy]), spared


def _prepare(task: Task, identify: Identify, protocol: str, k: int) -> Prepared:
    dataset = task.read()
    rows, spared = identify(dataset.rows)
    if k > 1 and {"split", "time"} & set(rows):
        raise InputError("folds= draws its own splits: leave out test=, validation= and time=.")
    if protocol == "paper" and {"group", "time"} & set(rows):
        raise InputError("protocol=paper splits rows at random: leave out group= and time=.")
    if {"split", "time"} <= set(rows):
        raise InputError("time= decides the split: leave out test= and validation=.")
    if rows["label"].nunique() < 2:
        raise InputError(
            f"{task.name} has a single class, {rows['label'].iloc[0]!r}. At least two are needed."
        )
    rows["given"] = rows["split"].map(_GIVEN).astype(int) if "split" in rows else 0
    rows["group"] = np.unique(units(rows), return_inverse=True)[1]
    warnings = _duplicate_warnings(rows, spared, protocol)
    # The order of the hashes serves as the shuffle, so the file's own order decides nothing.
    order = ["group", "copy", "label", "given", *(["time"] if "time" in rows else []), "text"]
    rows = rows.sort_values(order, kind="stable", ignore_index=True)
    decisive = [column for column in (*order, "language") if column != "copy"]
    fingerprint = digest([dataset.language, *(_plain(rows[name]) for name in decisive)])[:16]

    if protocol == "clean":
        rows = _count_once(rows)
        folds = _folds(task.name, rows, rows["group"].to_numpy(), split.CLEAN_RATIOS, k)
        kept = folds
        for column in ("cluster", "group"):
            kept = [split.separate(fold, rows[column].to_numpy()) for fold in kept]
        if lost := _size(folds[0]) - _size(kept[0]):
            warnings.append(
                f"{lost:,} rows left train or validation, since a later split has their text or "
                "group."
            )
        folds = kept
    else:
        rows["repeats"] = 1
        shuffled = stable_ids(map(str, range(len(rows))))
        folds = _folds(task.name, rows, shuffled, task.paper_ratios, k)

    return _checked(
        Prepared(
            name=task.name,
            language=dataset.language,
            protocol=protocol,
            rows=rows,
            folds=folds,
            fingerprint=fingerprint,
            notes=dataset.notes,
            warnings=tuple(warnings),
            caveats=dataset.caveats,
        )
    )


def _derive(task: Task, parent: Prepared) -> Prepared:
    wanted = ~parent.rows["label"].isin(task.drop).to_numpy()
    position = np.cumsum(wanted) - 1
    rows = parent.rows[wanted].reset_index(drop=True)
    derived = replace(
        parent,
        name=task.name,
        rows=rows.assign(label=rows["label"].replace(dict(task.merge))),
        folds=[
            Fold(*(position[part[wanted[part]]] for part in (f.train, f.validation, f.test)))
            for f in parent.folds
        ],
        fingerprint=digest([parent.fingerprint, dict(task.merge), task.drop])[:16],
        notes=(f"Shares the rows and split of {parent.name}.",),
        warnings=(),
        parent=None if task.drop else parent,
    )
    return _checked(derived)


def units(rows: pd.DataFrame) -> Array:
    """The user's group where a row has one, else its cluster of copies."""
    if "group" not in rows:
        return rows["cluster"].to_numpy()
    return np.where(rows["group"] == "", rows["cluster"], stable_ids(rows["group"].tolist()))


def _count_once(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for the repeats of a text with one label. The user's test rows all stay."""
    same = ["copy", "label", "given"]
    fixed = rows["given"] == _GIVEN["test"]
    repeats = rows.groupby(same)["copy"].transform("size").mask(fixed, 1)
    oldest_first = rows.sort_values("time", kind="stable") if "time" in rows else rows
    repeated = oldest_first.duplicated(same).sort_index()
    return rows.assign(repeats=repeats)[fixed | ~repeated].reset_index(drop=True)


def _folds(
    name: str, rows: pd.DataFrame, groups: Array, ratios: tuple[float, ...], k: int
) -> list[Fold]:
    if "time" in rows:
        return [split.by_time(pd.factorize(rows["time"], sort=True)[0], ratios)]
    given = rows["given"].to_numpy()
    needed = max(3, k) if k > 1 else 3 - len(set(given) - {0})
    free = pd.Series(groups)[given == 0].groupby(rows["label"]).nunique()
    if len(small := free[free < needed]):
        raise InputError(
            f"{name}: too few distinct texts or groups to split the class "
            f"{_listed(f'{label!r} ({count})' for label, count in small.items())}. "
            f"Each class needs {needed}. Add rows, or merge or remove the class."
        )
    strata = rows.groupby(["label", "language"]).ngroup().to_numpy()
    if k > 1:
        return split.cross_validation(groups, strata, ratios, k)
    return [split.hold_out(groups, strata, ratios, given)]


def _checked(task: Prepared) -> Prepared:
    """The task, with a caveat for each class that a split lacks."""
    caveats = list(task.caveats)
    for fold in task.folds:
        for part, positions in vars(fold).items():
            present = set(np.unique(task.labels[positions]))
            if len(present) < (2 if part == "train" else 1):
                raise InputError(
                    f"{task.name}: the {part} split has {'one class' if present else 'no rows'} "
                    "once copies and groups are kept apart. Bring more distinct rows or groups."
                )
            absent = [repr(name) for index, name in enumerate(task.classes) if index not in present]
            if absent:
                effect = ", so AUC covers the others" if part == "test" else ""
                caveats.append(f"no {part} row of class {_listed(absent)}{effect}")
    return replace(task, caveats=tuple(dict.fromkeys(caveats)))


def _duplicate_warnings(rows: pd.DataFrame, spared: int, protocol: str) -> list[str]:
    repeats = int(rows.duplicated(["copy", "label"]).sum())
    conflicts = int((rows.groupby("copy")["label"].nunique() > 1).sum())
    near = rows["copy"].nunique() - rows["cluster"].nunique()
    clean = protocol == "clean"
    found = {
        f"rows repeat an earlier one{' and count once' if clean else ', and may leak'}": repeats,
        "texts occur with conflicting labels": conflicts,
        f"texts are near copies{' and stay with their originals' if clean else ''}": near,
        "texts resemble too much of their class to be kept together; scores may flatter": spared,
    }
    return [f"{count:,} {what}." for what, count in found.items() if count]


def _plain(column: pd.Series) -> Array | list[str]:
    if pd.api.types.is_integer_dtype(column):
        return column.to_numpy(np.int64)
    return column.astype(str).tolist()


def _size(fold: Fold) -> int:
    return len(fold.train) + len(fold.validation)


def _listed(items: Iterable[str]) -> str:
    names = list(items)
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
