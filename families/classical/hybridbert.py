"""`hybrid` joined to a frozen encoder's vectors. `EncodedSVC` is the learner `SVC` on them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.api import Array
from families.classical.boosting import LightGBM, XGBoost
from families.classical.encoders import choose
from families.classical.features import Features, Fitted
from families.classical.knn import KNN
from families.classical.lexicon import Batch
from families.classical.linear import NBSVM, SGD, LinearSVC, LogisticRegression, NaiveBayes
from families.classical.matrix import Block
from families.classical.mlp import MLP
from families.classical.pipeline import Pipeline
from families.classical.storage import read, write
from families.classical.svc import SVC
from families.classical.trees import AdaBoost, Bagging, DecisionTree, ExtraTrees, RandomForest
from families.classical.vectors import bounds, min_max
from families.transformer.checkpoints import revision
from families.transformer.frozen import FrozenEncoder

# Imported by name, so that a change to a learner's code is seen as a change to this module's.
LEARNERS = (
    *(LogisticRegression, LinearSVC, NBSVM, SGD, NaiveBayes, SVC, KNN, MLP, LightGBM, XGBoost),
    *(DecisionTree, RandomForest, ExtraTrees, Bagging, AdaBoost),
)


@dataclass
class Encoded:
    encoder: FrozenEncoder
    limits: Array

    def block(self, batch: Batch) -> Block:
        return min_max(self.encoder.embed(batch.texts), self.limits)


def embed(checkpoint: str, revision: str, texts: list[str], threads: int) -> Array:
    """`revision` is here to key the stored result."""
    return FrozenEncoder(checkpoint, threads).embed(texts)


class WithEncoder(Pipeline):
    def fit_features(self, train: list[str], validation: list[str]) -> Fitted:
        checkpoint, threads = choose(self.params, self.context.language), self.context.threads
        options = (checkpoint, revision(checkpoint), train + validation, threads)
        vectors = self.context.shared(embed, *options, libraries=("torch", "transformers"))
        ours, held = vectors[: len(train)], vectors[len(train) :]
        self.encoded = Encoded(FrozenEncoder(checkpoint, threads), bounds(ours))
        hybrid, blocks, held_blocks = super().fit_features(train, validation)
        return (
            Features(hybrid.lexicon, {**hybrid.parts, "encoder": self.encoded}),
            [*blocks, min_max(ours, self.encoded.limits)],
            [*held_blocks, min_max(held, self.encoded.limits)],
        )

    def save(self, folder: Path) -> None:
        super().save(folder)
        write(folder, "encoded", {"limits": self.encoded.limits})
        (folder / "encoder").mkdir()
        self.encoded.encoder.save(folder / "encoder")

    def load(self, folder: Path) -> None:
        super().load(folder)
        encoder = FrozenEncoder(folder / "encoder", self.context.threads)
        self.features.parts["encoder"] = self.encoded = Encoded(encoder, **read(folder, "encoded"))


def __getattr__(name: str) -> Any:
    for learner in LEARNERS:
        if name == f"Encoded{learner.__name__}":
            return type(name, (WithEncoder, learner), {"__module__": __name__})
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
