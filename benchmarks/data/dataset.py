"""What reading yields: labelled rows, the tasks set on them, and suites of tasks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Dataset:
    """Every usable row of some files, in file order, repeats included."""

    rows: pd.DataFrame
    """The columns `text`, `label`, `language` and `source` (the file's name), all strings, and
    `row`, the record's number in that file from 0. Optionally `group` (strings; empty for none),
    `time` (sortable) and `split` (`validation` or `test` where the user fixed it, else `train`).
    """
    language: str
    """`bn`, `en`, `ar`, `mul` for a mixture, or `und` for any other."""
    notes: tuple[str, ...] = ()
    """What reading chose or left out, for the terminal."""
    caveats: tuple[str, ...] = ()
    """What every result must say, such as "34,450 of 44,001 rows"."""


@dataclass(frozen=True)
class Task:
    name: str
    read: Callable[[], Dataset]
    """Raises `Unavailable`, with instructions, if the files can't be had."""
    parent: Task | None = None
    """The task with the finest labels, whose rows and split this one shares."""
    merge: Mapping[str, str] = field(default_factory=dict)
    """This task's label for each of the parent's that changes."""
    drop: tuple[str, ...] = ()
    """The parent's labels that this task leaves out."""
    paper_ratios: tuple[float, float, float] = (0.7, 0.15, 0.15)
    """Train, validation and test shares under `protocol=paper`."""


@dataclass(frozen=True)
class Suite:
    name: str
    tasks: tuple[Task, ...]
    description: str = ""
