"""An operating point: chosen on validation rows, and then measured on test rows."""

from dataclasses import dataclass

import numpy as np

from benchmarks.api import Array, InputError
from benchmarks.engine.row import Row
from benchmarks.engine.store import Store
from benchmarks.export.predictor import Threshold
from benchmarks.export.rates import Rate, rate


@dataclass(frozen=True)
class OperatingPoint:
    threshold: Threshold
    min_precision: float
    rates: dict[str, dict[str, Rate]]
    """`precision` and `recall`, by split."""

    def sentences(self) -> list[str]:
        lines = [
            f"Predicts {self.threshold.positive!r} where its probability is at least "
            f"{self.threshold.value:.6g}: the most recall on validation with a precision of "
            f"{self.min_precision:.1%} or more."
        ]
        for split, rates in self.rates.items():
            lines.append(
                f"On {split} rows (95% intervals): precision {rates['precision']}, "
                f"recall {rates['recall']}."
            )
        precision = self.rates["test"]["precision"]
        if np.isnan(precision.value):
            lines.append("No test row reaches the threshold, so its precision is unconfirmed.")
        elif precision.value < self.min_precision:
            within = "within" if precision.high >= self.min_precision else "by more than"
            lines.append(f"Test precision falls short of the target, {within} sampling error.")
        return lines


def lowest_threshold(scores: Array, positive: Array, weights: Array, min_precision: float) -> float:
    """The cut with the most recall at that precision; of several, the most precise."""
    levels, level = np.unique(-scores.astype(float), return_inverse=True)
    found = np.bincount(level, weights * positive).cumsum()
    precision = found / np.bincount(level, weights).cumsum()
    if precision.max() < min_precision:
        raise InputError(
            f"No threshold reaches a precision of {min_precision:.1%} on the validation rows: the "
            f"most is {np.floor(1000 * precision.max()) / 1000:.1%}. Nothing was exported. "
            "Lower min_precision=, or try another model."
        )
    best = np.where(precision >= min_precision, found, -1).argmax()
    # Halfway to the next score, so that rounding in another batch can't move a row across.
    return float(-(levels[best] + np.append(levels, 0)[best + 1]) / 2) + 0.0


def operating_point(row: Row, store: Store, positive: str, min_precision: float) -> OperatingPoint:
    """Of the exported fit. Rows count as often as the file repeats them."""
    task, fit = row.task, store[row.fits[0, 0].key]
    column = task.classes.index(positive)

    def seen(split: str) -> tuple[Array, Array, Array, Array]:
        rows = task.rows.iloc[getattr(task.folds[0], split)]
        scores = fit.outputs(split).probabilities[:, column].astype(float)
        truth = (rows["label"] == positive).to_numpy(bool)
        return scores, truth, rows["repeats"].to_numpy(), rows["group"].to_numpy()

    value = lowest_threshold(*seen("validation")[:3], min_precision)
    rates = {}
    for split in ("validation", "test"):
        scores, truth, repeats, groups = seen(split)
        flagged = scores >= value
        rates[split] = {
            "precision": rate(truth[flagged], groups[flagged], repeats[flagged]),
            "recall": rate(flagged[truth], groups[truth], repeats[truth]),
        }
    return OperatingPoint(Threshold(positive, value), min_precision, rates)
