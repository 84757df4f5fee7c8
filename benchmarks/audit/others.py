"""Overlap with the known datasets that are already on disk. Nothing is downloaded."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.api import Array
from benchmarks.data.group import content, copy_ids
from benchmarks.data.suites import dataset_names, load_dataset
from benchmarks.errors import InputError, Unavailable

# Bare links, mentions and punctuation all have this id, and are no sign of a common source.
BLANK = copy_ids([""])[0]


@dataclass(frozen=True)
class Other:
    name: str
    files: frozenset[str]
    copies: Array


def on_disk(data_dir: Path | None) -> tuple[list[Other], list[str]]:
    """The datasets, and a note on each that is there but can't be read."""
    found, notes = [], []
    for name in dataset_names():
        try:
            rows = load_dataset(name, data_dir, download=False).rows
        except Unavailable:
            continue
        except (InputError, OSError) as error:
            notes.append(f"{name} was not compared: {error}")
            continue
        copies = copy_ids(map(content, rows["text"].unique().tolist()))
        found.append(Other(name, frozenset(rows["source"].unique()), copies[copies != BLANK]))
    return found, notes


def overlap(rows: pd.DataFrame, others: list[Other]) -> list[dict[str, Any]]:
    """For each dataset, the rows and the distinct texts that it also has."""
    lines: list[dict[str, Any]] = []
    for other in others:
        shared = rows["copy"][rows["copy"].isin(other.copies)]
        lines.append({"dataset": other.name, "rows": len(shared), "texts": shared.nunique()})
    return sorted(lines, key=lambda line: -line["rows"])
