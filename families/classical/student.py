"""A linear model and one hidden layer over word and character n-grams, punctuation and length.

It learns the training labels and its teacher's probabilities together. It sees only whether a
feature is present, so that a telling n-gram counts as much in a long comment as in a short one.
The n-grams of a known word are summed in advance, as in the linear models.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.api import Array, Examples, InputError, Lessons, LogitModel
from families.classical.features import Features, fit_features
from families.classical.lexicon import Batch
from families.classical.linear import count_ratios
from families.classical.matrix import Flat, flatten, one_hot, product, split, tally
from families.classical.storage import read, write

Layers = dict[str, Array]

BATCH = 256
# Small data gets smaller batches, so that an epoch still has this many steps.
MIN_STEPS = 30
DROPOUT = 0.4
# The true labels of training texts are learnt by heart long before the lessons are learnt.
LABEL_WEIGHT = 0.3
TEXTS_AT_ONCE = 2048
# A feature is this times its naive Bayes ratio, so that the telling ones are learnt fastest.
VALUE = 0.08


def forward(sums: Array, layers: Layers) -> tuple[Array, Array]:
    """The logits and the hidden layer, from the first layer's sums: linear scores, then units."""
    sums, classes = sums + layers["bias"], layers["output"].shape[1]
    hidden = np.maximum(sums[:, classes:], 0)
    return sums[:, :classes] + hidden @ layers["output"], hidden


class Adagrad:
    """With one step size per row of a layer. A step touches only the features of its batch."""

    def __init__(self, layers: Layers, rate: float, random: np.random.Generator) -> None:
        self.layers, self.rate, self.random = layers, rate, random
        self.squares = {name: np.full(len(rows), 1e-4, np.float32) for name, rows in layers.items()}

    def step(self, x: Flat, targets: Array) -> float:
        """The batch's summed loss. A row of `targets` sums to that row's weight."""
        present = np.zeros(x.shape[1], bool)
        present[x.indices] = True
        used, places = present.nonzero()[0], present.cumsum(dtype=np.int32) - 1
        kept = self.random.random(x.nnz, np.float32) >= DROPOUT
        values = x.data * kept / (1 - DROPOUT)
        x = sparse.csr_array((values, places[x.indices], x.indptr), (len(targets), len(used)))
        logits, hidden = forward(x @ self.layers["first"][used], self.layers)
        said = LogitModel.softmax(logits).astype(np.float32)
        error = said * targets.sum(axis=1, keepdims=True) - targets
        back = np.hstack([error, error @ self.layers["output"].T * (hidden > 0)])
        self._move("first", used, x.T @ back)
        self._move("bias", slice(None), back.sum(axis=0, keepdims=True))
        self._move("output", slice(None), hidden.T @ error)
        return -float(np.vdot(targets, np.log(said + 1e-9)))

    def _move(self, name: str, rows: Array | slice, slope: Array) -> None:
        self.squares[name][rows] += np.einsum("ij,ij->i", slope, slope) / slope.shape[1]
        slope *= (self.rate / np.sqrt(self.squares[name][rows]))[:, None]
        self.layers[name][rows] -= slope


class Student(LogitModel):
    def fit(self, train: Examples, validation: Examples) -> None:
        for name in ("terms", "grams", "marks", "units", "epochs", "learning_rate"):
            if self.params[name] <= 0:
                raise InputError(f"The parameter {name} must be above 0, not {self.params[name]}.")
        context, classes = self.context, len(self.context.classes)
        lessons = context.lessons or Lessons([], np.empty((0, classes)))
        others = validation.texts + lessons.texts
        self.features, own, rest = fit_features(self.params, context, train.texts, others)
        truth, held = one_hot(train.labels, classes), len(validation.texts)
        ratios = np.vstack([count_ratios(block, truth, 1.0) for block in own])
        values = (VALUE * ratios.max(axis=1)).astype(np.float32)
        own_x, x = (flatten([block.presence() for block in blocks]) for blocks in (own, rest))
        for matrix in (own_x, x):
            matrix.data *= values[matrix.indices]
        held_x, x = x[:held], sparse.vstack([own_x, x[held:]], format="csr")
        targets = np.vstack([LABEL_WEIGHT * truth, lessons.probabilities])
        targets *= context.class_weights(train.labels)
        layers = self._learn(x, targets.astype(np.float32), held_x, validation.labels)
        # Half precision halves the files. It is taken now, so that a loaded model is the same.
        first = (layers.pop("first") * values[:, None]).astype(np.float16)
        parts = split(first, [block.width for block in own])
        self._set(layers | dict(zip(self.features.parts, parts, strict=True)))

    def _learn(self, x: Flat, targets: Array, held_x: Flat, held_labels: Array) -> Layers:
        """The layers after the epoch that does best on validation."""
        from sklearn.metrics import f1_score

        random, units = np.random.default_rng(self.context.seed), self.params["units"]
        rows, classes = targets.shape
        layers = {
            "first": np.zeros((x.shape[1], classes + units), np.float32),
            "bias": np.full((1, classes + units), 0.1, np.float32),
            "output": random.normal(0, units**-0.5, (units, classes)).astype(np.float32),
        }
        optimiser, epochs = (
            Adagrad(layers, self.params["learning_rate"], random),
            self.params["epochs"],
        )
        steps, least, best = min(max(rows // BATCH, MIN_STEPS), rows), np.inf, layers
        mean = {name: layer.copy() for name, layer in layers.items()}
        for epoch in range(epochs):
            batches = np.array_split(random.permutation(rows), steps)
            loss = sum(optimiser.step(x[batch], targets[batch]) for batch in batches)
            # A running mean of the epochs evens out the noise of the last steps.
            share = 2 / (epoch + 2)
            mean = {name: (1 - share) * mean[name] + share * layers[name] for name in layers}
            self.context.progress((epoch + 1) / epochs)
            if not len(held_labels):
                best = mean
                continue
            logits = forward(held_x @ mean["first"], mean)[0]
            said = self.softmax(logits / self.temperature(logits, held_labels))
            score = f1_score(held_labels, said.argmax(axis=1), average="macro")
            self.context.epoch(loss / rows, score)
            held_loss = -np.log(said[np.arange(len(said)), held_labels] + 1e-9).mean()
            if held_loss < least:
                least, best = held_loss, mean
        return best

    def _set(self, layers: Layers) -> None:
        self.layers = {name: layer.astype(np.float32) for name, layer in layers.items()}
        self.parts = dict[str, Any](self.features.parts)
        # `Grams.table` multiplies by the IDF, of which this model knows nothing.
        self.over_idf = self.layers["grams"] / self.parts["grams"].idf[:, None]
        self.table = self._by_word(self.features.lexicon.words)

    def _by_word(self, words: Sequence[str]) -> Array:
        return np.ascontiguousarray(self.parts["grams"].table(words, self.over_idf)[:, :-1])

    def _sums(self, batch: Batch) -> Array:
        """Every block's `presence()`, times the first layer."""
        sums = sum(
            self.parts[name].block(batch).presence().times(self.layers[name])
            for name in ("terms", "marks")
        )
        rows, ids, _ = tally(batch.rows, batch.ids)
        words, new = np.zeros((len(ids), self.table.shape[1]), np.float32), ids >= len(self.table)
        words[~new] = self.table[ids[~new]]
        if batch.unseen:
            words[new] = self._by_word(batch.unseen)[ids[new] - len(self.table)]
        return sums + product(np.ones(len(ids)), rows, np.arange(len(ids)), len(batch.texts), words)

    def predict_logits(self, texts: Sequence[str]) -> Array:
        logits = np.empty((len(texts), len(self.context.classes)), np.float32)
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            some = slice(start, start + TEXTS_AT_ONCE)
            sums = self._sums(self.features.lexicon.read(texts[some]))
            logits[some] = forward(sums, self.layers)[0]
        return logits

    def save(self, folder: Path) -> None:
        self.features.save(folder)
        halved = {name: self.layers[name].astype(np.float16) for name in self.parts}
        write(folder, "student", self.layers | halved)

    def load(self, folder: Path) -> None:
        self.features = Features.load(folder, self.params)
        self._set(read(folder, "student"))
