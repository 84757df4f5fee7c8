"""scikit-learn's RBF SVC, given each pair of classes' kernel ready-made by BLAS."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn import config_context, svm

from benchmarks.api import Array
from families.classical.matrix import Flat
from families.classical.products import Points
from families.classical.tabular import Tabular


def scale_gamma(x: Flat) -> float:
    """scikit-learn's `gamma="scale"`."""
    values, cells = x if isinstance(x, np.ndarray) else x.data, x.shape[0] * x.shape[1]
    variance = (values**2).sum(dtype=float) / cells - (values.sum(dtype=float) / cells) ** 2
    return float(1 / (x.shape[1] * variance)) if variance > 1e-12 else 1.0


def kernel_rows(points: Points, others: Points, gamma: float) -> Iterator[tuple[slice, Array]]:
    for some, cells in points.distances(others):
        cells *= -gamma
        yield some, np.exp(cells, out=cells)


def class_scores(margins: Array, classes: int) -> Array:
    """Each class's worst margin in its duels, with the winner of libsvm's vote put on top."""
    duels = np.full((len(margins), classes, classes), np.inf)
    first, second = np.triu_indices(classes, 1)
    duels[:, first, second], duels[:, second, first] = -margins, margins
    scores, winners = duels.min(axis=2), (duels > 0).sum(axis=2).argmax(axis=1)
    cycles = (scores.argmax(axis=1) != winners).nonzero()[0]
    scores[cycles, winners[cycles]] = scores[cycles].max(axis=1) + 1e-3
    return scores


class SVC(Tabular):
    def learn_flat(
        self, x: Flat, labels: Array, weights: Array, held_x: Flat, held_labels: Array
    ) -> None:
        gamma, limit = self.params["gamma"] * scale_gamma(x), self.params["exact_rows"]
        points, random = Points.of(x), np.random.default_rng(self.context.seed)
        members = [(labels == label).nonzero()[0] for label in range(len(self.context.classes))]
        pairs = list(combinations(range(len(members)), 2))
        coefficients, intercepts = np.zeros((len(labels), len(pairs))), np.zeros(len(pairs))
        # A class meets itself in all of its pairs, so that part of the kernel is kept if it fits.
        keep = len(pairs) > 1 and sum(len(rows) ** 2 for rows in members) <= limit**2
        kept: dict[bytes, Array] = {}

        def own(rows: Array) -> Array:
            if (cells := kept.get(rows.tobytes())) is None:
                cells, side = np.empty((len(rows), len(rows)), np.float32), points[rows]
                for some, band in kernel_rows(side, side, gamma):
                    cells[some] = band
                if keep and len(rows) == len(members[labels[rows[0]]]):
                    kept[rows.tobytes()] = cells
            return cells

        def duel(left: Array, right: Array, cost: float) -> tuple[Array, Array, float]:
            rows, edge = np.concatenate([left, right]), len(left)
            kernel = np.empty((len(rows), len(rows)))
            kernel[:edge, :edge] = own(left)
            kernel[edge:, edge:] = own(right)
            for some, cells in kernel_rows(points[right], points[left], gamma):
                kernel[some, edge:], kernel[edge:, some] = cells, cells.T
            with config_context(assume_finite=True):
                model = svm.SVC(C=cost, kernel="precomputed")
                model.fit(kernel, labels[rows], sample_weight=weights[rows])
            return rows[model.support_], model.dual_coef_[0], model.intercept_[0]

        for at, pair in enumerate(pairs):
            sides = [members[label] for label in pair]
            parts = -(-sum(map(len, sides)) // limit)
            if parts > 1:
                self.context.note(
                    f"Approximate: a pair of classes with over {limit:,} rows "
                    "averages SVCs fitted on parts of them."
                )
                # A tiny class is repeated, so that every part has some of it.
                sides = [np.resize(random.permutation(s), max(len(s), parts)) for s in sides]
            for part in range(parts):
                left, right = (side[part::parts] for side in sides)
                support, dual, intercept = duel(left, right, self.params["C"] * parts)
                coefficients[support, at] += dual / parts
                intercepts[at] += intercept / parts
                self.advance((at + (part + 1) / parts) / len(pairs))
        kept.clear()
        support = np.flatnonzero(coefficients.any(axis=1))
        self.state |= points[support].state()
        self.state |= {"gamma": gamma, "dual": coefficients[support], "intercepts": intercepts}
        self.support = Points.restore(self.state)
        self.calibrate(self.predict_flat(held_x), held_labels)

    def predict_flat(self, x: Flat) -> Array:
        margins = np.tile(self.state["intercepts"], (x.shape[0], 1))
        for some, cells in kernel_rows(self.support, self.support.like(x), self.state["gamma"]):
            margins[some] += cells @ self.state["dual"]
        return class_scores(margins, len(self.context.classes))

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.support = Points.restore(self.state)
