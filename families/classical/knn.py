"""Nearest neighbours by cosine similarity, each voting with its similarity."""

from pathlib import Path

import numpy as np
from sklearn.preprocessing import normalize

from benchmarks.api import Array
from families.classical.matrix import Flat, one_hot
from families.classical.products import Points
from families.classical.tabular import Tabular


class KNN(Tabular):
    def learn_flat(
        self, x: Flat, labels: Array, weights: Array, held_x: Flat, held_labels: Array
    ) -> None:
        self.state |= Points.of(normalize(x)).state()
        self.state["votes"] = one_hot(labels, len(self.context.classes)) * weights[:, None]
        self.state["prior"] = self.state["votes"].mean(axis=0, dtype=float)
        self.points = Points.restore(self.state)

    def predict_flat(self, x: Flat) -> Array:
        votes = self.state["votes"]
        count = min(self.params["neighbours"], len(votes))
        # A slight vote for the class shares settles texts that resemble no training row.
        totals = np.tile(self.state["prior"] / 100, (x.shape[0], 1))
        for some, dots in self.points.dots(self.points.like(normalize(x))):
            # Rounded, so that equally near rows stay equal in a batch of any size.
            cosines = dots.astype(np.float32)
            least = np.partition(cosines, -count, axis=1)[:, -count, None]
            rows, near = (cosines >= np.maximum(least, 1e-6)).nonzero()
            np.add.at(totals[some], rows, dots[rows, near, None] * votes[near])
        return totals

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.points = Points.restore(self.state)
