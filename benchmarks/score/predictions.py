"""A row's stored probabilities: the file from which every score follows."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.api import Array, InputError
from benchmarks.files import replacing
from benchmarks.score import metrics

FORMAT_VERSION = 1
_METADATA = b"bullybench"


@dataclass(frozen=True)
class Scored:
    """One seed's rows of one split, with the folds pooled. Models of a task share the order."""

    groups: Array
    labels: Array
    probabilities: Array

    @property
    def guesses(self) -> Array:
        return self.probabilities.argmax(axis=1)

    @property
    def confusion(self) -> Array:
        return metrics.confusion(self.labels, self.guesses, self.probabilities.shape[1])

    def scores(self) -> dict[str, float]:
        counted = metrics.summary(metrics.tallies(self.confusion))
        return {
            **{name: float(value) for name, value in counted.items()},
            **metrics.areas(self.labels, self.probabilities),
            "calibration_error": metrics.calibration_error(self.labels, self.probabilities),
        }


@dataclass(frozen=True)
class Predictions:
    frame: pd.DataFrame
    """`row`, `group`, `split`, `seed`, `fold`, `label`, `p_<class>`, `source`, `language` and
    `repeats`."""
    about: dict[str, Any]
    """`classes`, the first fit's learning `curve`, the digests of its `code`, and `libraries`."""

    @property
    def classes(self) -> list[str]:
        return list(self.about["classes"])

    def by_seed(self, split: str = "test") -> Iterator[Scored]:
        for _, rows in self.frame[self.frame["split"] == split].groupby("seed"):
            yield Scored(
                rows["group"].to_numpy(),
                pd.Index(self.classes).get_indexer(rows["label"]),
                rows[[f"p_{name}" for name in self.classes]].to_numpy(np.float32),
            )

    def write(self, path: Path) -> None:
        table = pa.Table.from_pandas(self.frame, preserve_index=False)
        about = json.dumps({**self.about, "format_version": FORMAT_VERSION})
        with replacing(path) as file:
            pq.write_table(
                table.replace_schema_metadata({_METADATA: about}),
                file,
                compression="zstd",
                use_dictionary=[name for name in self.frame if not name.startswith("p_")],
            )

    @classmethod
    def read(cls, path: Path) -> Predictions:
        try:
            table = pq.ParquetFile(path).read()
            about = json.loads(table.schema.metadata[_METADATA])
        except (OSError, pa.ArrowException, KeyError, TypeError) as error:
            raise InputError(f"{path} is missing or damaged. Run its model again.") from error
        if about["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer bullybench. Upgrade to read it.")
        return cls(table.to_pandas(), about)
