"""What every features and learner pair does alike. A learner fills in `learn` and `predict`."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.api import Array, Examples, InputError, LogitModel, Model
from families.classical.features import Features, Fitted, fit_features
from families.classical.lexicon import Batch
from families.classical.matrix import Block, flatten
from families.classical.storage import read, write

TEXTS_AT_ONCE = 2048


@dataclass(frozen=True)
class Rows:
    blocks: list[Block]
    labels: Array


class Pipeline(Model):
    features: Features
    state: dict[str, Any]
    """What the learner learnt, as arrays and JSON values. It is saved and loaded here."""

    @abstractmethod
    def learn(self, train: Rows, validation: Rows) -> None: ...

    @abstractmethod
    def predict(self, batch: Batch) -> Array:
        """Probabilities; or scores, if `learn` called `calibrate`."""

    def fit_features(self, train: list[str], validation: list[str]) -> Fitted:
        return fit_features(self.params, self.context, train, validation)

    def fit(self, train: Examples, validation: Examples) -> None:
        for name, value in self.params.items():
            if isinstance(value, str | bool) or (name, value) == ("depth", 0):
                continue
            if not 0 < value < np.inf:
                raise InputError(f"The parameter {name} must be above 0 and finite, not {value}.")
            if name.endswith("_share") and float(value) > 1:
                raise InputError(f"The parameter {name} must be at most 1, not {value}.")
        self.features, blocks, held_out = self.fit_features(train.texts, validation.texts)
        self.state = {}
        self.context.progress(0.1)
        # A threaded product adds in another order, and the fit would depend on the thread count.
        with threadpool_limits(1, "blas"):
            self.learn(Rows(blocks, train.labels), Rows(held_out, validation.labels))
        self.context.progress(1)

    def advance(self, fraction: float) -> None:
        self.context.progress(0.1 + 0.9 * fraction)

    def balanced(self, train: Rows) -> tuple[Rows, Array]:
        """The training rows under `balance=`, and a weight for each."""
        if self.context.balance in ("smote", "adasyn"):
            from families.classical.oversample import oversample

            flat, labels = oversample(flatten(train.blocks), train.labels, self.context)
            train = Rows([Block(flat)], labels)
        return train, self.context.class_weights(train.labels)[train.labels].astype(np.float32)

    def calibrate(self, scores: Array, labels: Array) -> None:
        self.state["sharpness"] = 1 / LogitModel.temperature(scores, labels)

    def predict_proba(self, texts: Sequence[str]) -> Array:
        outputs = np.empty((len(texts), len(self.context.classes)))
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            some = slice(start, start + TEXTS_AT_ONCE)
            outputs[some] = self.predict(self.features.lexicon.read(texts[some]))
        if "sharpness" in self.state:
            return LogitModel.softmax(outputs * self.state["sharpness"])
        return outputs / outputs.sum(axis=1, keepdims=True)

    def save(self, folder: Path) -> None:
        self.features.save(folder)
        write(folder, "learner", self.state)

    def load(self, folder: Path) -> None:
        self.features = Features.load(folder, self.params)
        self.state = read(folder, "learner")
