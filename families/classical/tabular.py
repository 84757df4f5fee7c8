"""Learners that take one plain matrix, narrowed to what they can handle."""

from abc import abstractmethod

import numpy as np

from benchmarks.api import Array
from families.classical.lexicon import Batch
from families.classical.matrix import Block, Flat, flatten, one_hot
from families.classical.pipeline import Pipeline, Rows


def chi_squared(block: Block, members: Array) -> Array:
    """scikit-learn's `chi2`, without multiplying the block out."""
    observed = block.transposed_times(members).astype(float)
    expected = np.outer(observed.sum(axis=1), members.mean(axis=0, dtype=float))
    return ((observed - expected) ** 2 / np.maximum(expected, 1e-12)).sum(axis=1)


def principal_axes(values: Array, count: int) -> Array:
    """The `count` directions of most variance as columns, above a row that centres the result."""
    mean = values.mean(axis=0)
    centred = values - mean
    axes = np.linalg.eigh((centred.T @ centred).astype(float))[1][:, ::-1][:, :count]
    return np.vstack([axes, -mean @ axes])


class Tabular(Pipeline):
    """`columns` caps each sparse block and `components` each dense one, where they are given.

    `presence` turns every value above zero into 1, so that a text's length moves no value.
    """

    @abstractmethod
    def learn_flat(
        self, x: Flat, labels: Array, weights: Array, held_x: Flat, held_labels: Array
    ) -> None: ...

    @abstractmethod
    def predict_flat(self, x: Flat) -> Array: ...

    def learn(self, train: Rows, validation: Rows) -> None:
        self.state["presence"] = self.params.get("presence", False)
        members = one_hot(train.labels, len(self.context.classes))
        for at, block in enumerate(train.blocks):
            limit = self.params.get("components" if block.dense else "columns")
            if limit and block.dense:
                self.state[f"axes{at}"] = axes = principal_axes(block.values, limit)
                if axes.shape[1] < block.width:
                    self.context.note(f"Vectors reduced to {limit} principal components.")
            elif limit and limit < block.width:
                best = np.argsort(-chi_squared(block, members), kind="stable")[:limit]
                self.state[f"columns{at}"] = np.sort(best)
                self.context.note(f"Sparse features cut to the best {limit:,} of each kind.")
        rows, weights = self.balanced(Rows(self._narrow(train.blocks), train.labels))
        held_x = flatten(self._narrow(validation.blocks))
        self.learn_flat(flatten(rows.blocks), rows.labels, weights, held_x, validation.labels)

    def _narrow(self, blocks: list[Block]) -> list[Block]:
        narrowed = list(blocks)
        for at, block in enumerate(blocks):
            if (axes := self.state.get(f"axes{at}")) is not None:
                narrowed[at] = Block((block.values @ axes[:-1] + axes[-1]).astype(np.float32))
            elif (columns := self.state.get(f"columns{at}")) is not None:
                narrowed[at] = block.select(columns)
        if self.state.get("presence"):
            return [Block(block.expand()).presence() for block in narrowed]
        return narrowed

    def predict(self, batch: Batch) -> Array:
        return self.predict_flat(flatten(self._narrow(self.features.blocks(batch))))
