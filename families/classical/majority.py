"""The floor that every other model must beat."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks.api import Array, Examples, Model
from families.classical.storage import read, write


class Majority(Model):
    """Gives every text the training rows' class shares."""

    def fit(self, train: Examples, validation: Examples) -> None:
        self.shares = np.bincount(train.labels) / len(train.labels)

    def predict_proba(self, texts: Sequence[str]) -> Array:
        return np.tile(self.shares, (len(texts), 1))

    def save(self, folder: Path) -> None:
        write(folder, "learner", {"shares": self.shares})

    def load(self, folder: Path) -> None:
        self.shares = read(folder, "learner")["shares"]
