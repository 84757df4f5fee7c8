"""Scores from labels and probabilities. An undefined score is NaN.

Functions of `tallies` also take a stack of them, one per bootstrap draw.
"""

import numpy as np

from benchmarks.api import Array

CALIBRATION_BINS = 10


def confusion(labels: Array, guesses: Array, classes: int) -> Array:
    """Counts with the true class down and the predicted class across."""
    counts = np.bincount(labels * classes + guesses, minlength=classes * classes)
    return counts.reshape(classes, classes)


def tallies(matrix: Array) -> Array:
    """Per class: the rows predicted rightly, the rows that have it, and those predicted as it."""
    return np.stack([np.diagonal(matrix), matrix.sum(axis=1), matrix.sum(axis=0)])


def per_class(counts: Array) -> dict[str, Array]:
    """Precision, recall and F1 from `tallies`, with 0 where there is nothing to divide by."""
    right, true, predicted = np.moveaxis(counts, -2, 0)
    return {
        "precision": _share(right, predicted),
        "recall": _share(right, true),
        "f1": _share(2 * right, true + predicted),
    }


def summary(counts: Array) -> dict[str, Array]:
    """The averages of `tallies`. As in scikit-learn, macro-F1 is over the classes that occur."""
    right, true, predicted = np.moveaxis(counts, -2, 0)
    scores, total = per_class(counts), true.sum(axis=-1)
    return {
        "accuracy": right.sum(axis=-1) / total,
        "f1_macro": scores["f1"].sum(axis=-1) / (true + predicted > 0).sum(axis=-1),
        **{f"{name}_weighted": (v * true).sum(axis=-1) / total for name, v in scores.items()},
    }


def f1_macro(matrix: Array) -> Array:
    return summary(tallies(matrix))["f1_macro"]


def areas(labels: Array, probabilities: Array) -> dict[str, float]:
    """AUC and average precision, one class against the rest, averaged over the classes present."""
    present = np.unique(labels)
    if len(present) < 2:
        return {"auc": np.nan, "auprc": np.nan}
    auc, auprc = [], []
    for label in present:
        hits, misses = ranking(labels == label, probabilities[:, label])
        auc.append(np.trapezoid(np.r_[0, hits], np.r_[0, misses]) / hits[-1] / misses[-1])
        auprc.append(np.diff(hits, prepend=0) @ (hits / (hits + misses)) / hits[-1])
    # With two classes the curves mirror each other, but 32-bit probabilities near 1 are tied.
    binary = probabilities.shape[1] == 2
    return {"auc": float(auc[1] if binary else np.mean(auc)), "auprc": float(np.mean(auprc))}


def ranking(positive: Array, scores: Array) -> tuple[Array, Array]:
    """True and false positives at or above each distinct score, from the highest down."""
    order = np.argsort(-scores, kind="stable")
    ends = np.r_[np.flatnonzero(np.diff(scores[order])), len(order) - 1]
    hits = np.cumsum(positive[order])[ends]
    return hits, ends + 1 - hits


def calibration_error(labels: Array, probabilities: Array) -> float:
    """The mean gap between confidence and accuracy, over equal bins of confidence."""
    confidence = probabilities.max(axis=1)
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    gaps = np.bincount(bins, (probabilities.argmax(axis=1) == labels) - confidence.astype(float))
    return float(np.abs(gaps).sum() / len(labels))


def _share(part: Array, whole: Array) -> Array:
    return np.divide(part, whole, out=np.zeros(np.shape(part)), where=whole > 0)
