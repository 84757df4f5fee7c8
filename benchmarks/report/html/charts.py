"""The numbers behind a contest's charts, small enough to travel inside the page."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from benchmarks.api import Array, InputError
from benchmarks.report.board import Board, Record
from benchmarks.report.contests import Contest
from benchmarks.score import metrics
from benchmarks.score.predictions import Predictions
from benchmarks.score.significance import ALPHA, pairwise

CLASSES = 20
"""Only the commonest classes are drawn."""
_POINTS = 6000
"""A contest's ROC curves share about this many points, as do its precision-recall curves."""
_COSTS = ("texts_per_second", "size_mb")


def charts(contest: Contest, board: Board) -> Record:
    """Rows whose predictions are gone keep their place on the cost charts only."""
    classes: list[str] = []
    models, scores, hidden = [], [], 0
    for row in contest.scored:
        with suppress(InputError):
            stored = board.predictions(row["predictions"])
            scores.append(board.estimates(row["predictions"])["f1_macro"])
            classes, detail = _detail(stored, len(contest.scored))
            hidden = len(stored.classes) - len(classes)
            models.append({"name": row["name"], **detail})
    return {
        "classes": classes,
        "hidden_classes": hidden,
        "models": models,
        "alpha": ALPHA,
        "f1": [round(score.value, 5) for score in scores],
        # Rounded down, so that a pair stays on its side of alpha.
        "p_values": (np.floor(1000 * pairwise(scores)) / 1000).tolist(),
        "costs": {name: _costs(contest.scored, name) for name in _COSTS},
    }


def frontier(points: list[tuple[float, float]]) -> list[bool]:
    """Which points no other matches in both coordinates and exceeds in one."""
    return [
        not any(other != point and min(np.subtract(other, point)) >= 0 for other in points)
        for point in points
    ]


def thin(x: Array, y: Array, points: int) -> list[list[int]]:
    """A curve in thousandths, by at most `points` of its own points, evenly spaced along it."""
    travelled = np.cumsum(np.abs(np.diff(x, prepend=x[0])) + np.abs(np.diff(y, prepend=y[0])))
    kept = np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], points)))
    return _thousandths([x[kept], y[kept]])


def _costs(rows: list[Record], cost: str) -> list[Record]:
    # The baseline reads no text, and lies so far out that it would flatten the rest of the chart.
    rows = [row for row in rows if row[cost] and row["model"] != "majority"]
    sign = -1 if cost == "size_mb" else 1
    marks = frontier([(sign * row[cost], row["f1_macro"]) for row in rows])
    return [
        {
            "name": row["name"],
            "family": row["family"],
            "x": row[cost],
            "y": round(100 * row["f1_macro"], 2),
            "frontier": mark,
        }
        for row, mark in zip(rows, marks, strict=True)
    ]


def _detail(stored: Predictions, rivals: int) -> tuple[list[str], Record]:
    seeds = list(stored.by_seed())
    matrices = np.array([seed.confusion for seed in seeds])
    support = matrices[0].sum(axis=1)
    shown = np.sort(np.argsort(-support, kind="stable")[:CLASSES])
    scores = metrics.per_class(np.array([metrics.tallies(matrix) for matrix in matrices]))
    first, points = seeds[0], int(np.clip(_POINTS // (rivals * len(shown)), 12, 80))
    return [stored.classes[label] for label in shown], {
        "support": support[shown].tolist(),
        "confusion": matrices.mean(axis=0).round().astype(int)[np.ix_(shown, shown)].tolist(),
        **{name: _thousandths(values.mean(axis=0)[shown]) for name, values in scores.items()},
        "curves": [_curves(first.labels == c, first.probabilities[:, c], points) for c in shown],
        "calibration": _calibration(first.probabilities.max(axis=1), first.guesses == first.labels),
        "learning": [
            [_finite(epoch[name]) for name in ("loss", "validation_f1_macro")]
            for epoch in stored.about.get("curve", [])
        ],
    }


def _curves(positive: Array, scores: Array, points: int) -> Record | None:
    if positive.all() or not positive.any():
        return None
    hits, misses = metrics.ranking(positive, scores)
    recall, precision = hits / hits[-1], hits / (hits + misses)
    return {
        "roc": thin(np.r_[0, misses / misses[-1]], np.r_[0, recall], points),
        "pr": thin(np.r_[0, recall], np.r_[precision[0], precision], points),
    }


def _calibration(confidence: Array, right: Array) -> list[list[int]]:
    """Mean confidence, accuracy and rows in each bin that has any."""
    count = metrics.CALIBRATION_BINS
    bins = np.minimum(confidence * count, count - 1).astype(int)
    rows = np.bincount(bins)
    means = [np.bincount(bins, values)[rows > 0] / rows[rows > 0] for values in (confidence, right)]
    return [*_thousandths(means), rows[rows > 0].tolist()]


def _thousandths(values: Any) -> Any:
    return np.rint(1000 * np.asarray(values)).astype(int).tolist()


def _finite(value: float) -> float | None:
    return round(value, 4) if math.isfinite(value) else None
