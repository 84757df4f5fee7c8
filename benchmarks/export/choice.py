"""Which row of a leaderboard to export, and the options that make it again."""

import shlex
from typing import Any

import pandas as pd

from benchmarks.errors import InputError
from benchmarks.report.board import Record

FIT_OPTIONS = ("seeds", "folds", "preprocess", "balance", "tune", "params")
"""Those that make up a row's `variant`."""


def best(candidates: pd.DataFrame, max_latency_ms: float | None) -> Record:
    """The highest macro-F1 on validation; of equals, the fastest. Test scores play no part."""
    if max_latency_ms is not None:
        fast = candidates[candidates["latency_p50_ms"] <= max_latency_ms]
        if fast.empty:
            fastest = candidates.sort_values("latency_p50_ms").iloc[0]
            untimed = pd.isna(fastest["latency_p50_ms"])
            hint = f"The fastest is {fastest['model']}, at {fastest['latency_p50_ms']:g} ms."
            raise InputError(
                f"No model answers within max_latency_ms={max_latency_ms:g}. "
                + ("None has been timed: finish their run first." if untimed else hint)
            )
        candidates = fast
    # Scores on another number of folds are of other rows, and can't be compared.
    candidates = candidates[candidates["folds"] == candidates["folds"].min()]
    order = ["validation_f1_macro", "latency_p50_ms", "model", "variant"]
    ranked = candidates.sort_values(order, ascending=[False, True, True, True])
    return dict(ranked.to_dict("records")[0])


def options_of(line: Record) -> dict[str, Any]:
    """The row's model and variant. Its command is read, because there the values are quoted."""
    words = (word.partition("=") for word in shlex.split(line["command"]))
    given = {key: value for key, _, value in words if key.partition(".")[0] in FIT_OPTIONS}
    return given | {"models": [line["model"]]}
