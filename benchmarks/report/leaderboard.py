"""The file `leaderboard.csv`: its columns, and reading and writing it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.errors import InputError
from benchmarks.files import from_cell, replacing, to_cell

FORMAT_VERSION = 1
FILE = "leaderboard.csv"
COLUMNS = (
    *("suite", "task", "model", "variant", "family", "status", "rank"),
    *("accuracy", "accuracy_lo", "accuracy_hi", "f1_macro", "f1_macro_lo", "f1_macro_hi"),
    *("f1_weighted", "precision_weighted", "recall_weighted", "auc", "auprc"),
    *("validation_f1_macro", "tied_with_best", "fit_seconds", "texts_per_second"),
    *("latency_p50_ms", "latency_p95_ms", "peak_memory_mb", "size_mb", "n_train", "n_test"),
    *("protocol", "seeds", "device", "hardware", "data_fingerprint", "predictions", "note"),
    *("accuracy_sd", "f1_macro_sd", "calibration_error", "folds", "stale", "command"),
    "format_version",
)
IDENTITY = ("task", "model", "protocol", "variant")
"""A board has one row for each combination of these."""
STALE = "stale: made by an earlier version of its code"
BORROWED = "rests on published predictions, so its costs are not measured"

_TEXT = (
    *("suite", "task", "model", "variant", "family", "status", "protocol", "device", "hardware"),
    *("data_fingerprint", "predictions", "note", "command"),
)
_TYPES = {
    **dict.fromkeys(("rank", "n_train", "n_test", "seeds", "folds", "format_version"), "Int64"),
    **dict.fromkeys(("tied_with_best", "stale"), "boolean"),
}
_MEASURED = (
    *("fit_seconds", "texts_per_second", "latency_p50_ms", "latency_p95_ms"),
    *("peak_memory_mb", "size_mb"),
)


def table(records: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """Records as a board with every column, in order and typed. Missing text is ""."""
    frame = pd.DataFrame(list(records)).assign(format_version=FORMAT_VERSION)
    frame = frame.reindex(columns=[*COLUMNS, *sorted(set(frame) - set(COLUMNS))])
    text = {name: frame[name].astype(object).fillna("").astype(str) for name in _TEXT}
    measured = {name: frame[name].astype(float).map("{:.4g}".format) for name in _MEASURED}
    numbers = [*_MEASURED, *(name for name in COLUMNS if name not in (*_TEXT, *_TYPES))]
    return frame.assign(**text, **measured).astype(dict.fromkeys(numbers, float) | _TYPES)


def read(path: Path) -> pd.DataFrame:
    try:
        frame = pd.read_csv(
            path,
            dtype=dict.fromkeys(_TEXT, str) | _TYPES,
            keep_default_na=False,
            na_values=[""],
        )
        if (frame["format_version"] > FORMAT_VERSION).any():
            raise InputError(f"{path} was written by a newer bullybench. Upgrade to read it.")
        text = {name: frame[name].fillna("").map(from_cell) for name in _TEXT}
        return table(frame.assign(**text).to_dict("records"))
    except InputError:
        raise
    except (ValueError, KeyError) as error:
        raise InputError(f"{path} is not a leaderboard ({error}). Move it away.") from error


def write(board: pd.DataFrame, path: Path) -> None:
    safe = board.assign(**{name: board[name].map(to_cell) for name in _TEXT})
    with replacing(path) as file:
        safe.to_csv(file, index=False, lineterminator="\n")
