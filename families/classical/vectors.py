"""Dense features: the mean of a text's word vectors, scaled to the training rows' range."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from benchmarks.api import Array
from families.classical.lexicon import Batch
from families.classical.matrix import Block, csr, tally


def bounds(values: Array) -> Array:
    """Each column's minimum and range, for `min_max`."""
    span = np.ptp(values, axis=0)
    return np.stack([values.min(axis=0), np.where(span > 0, span, 1)])


def min_max(values: Array, limits: Array) -> Block:
    return Block(((values - limits[0]) / limits[1]).clip(0, 1).astype(np.float32, copy=False))


@dataclass
class Vectors:
    word_rows: Array
    """By word number; -1 for none. The last entry stands for every unseen word."""
    vectors: Array
    limits: Array

    @classmethod
    def fit(cls, batch: Batch, words: list[str], vectors: Array) -> Self:
        index = {word: row for row, word in enumerate(words)}
        rows = np.array([*(index.get(word, -1) for word in batch.known), -1], np.int32)
        part = cls(rows, vectors, np.zeros(0))
        part.limits = bounds(part._means(batch))
        return part

    def _means(self, batch: Batch) -> Array:
        words = self.word_rows.take(batch.ids, mode="clip")
        rows, words, counts = tally(batch.rows[words >= 0], words[words >= 0])
        shares = counts / np.bincount(rows, counts)[rows]
        return csr(shares, rows, words, (len(batch.texts), len(self.vectors))) @ self.vectors

    def block(self, batch: Batch) -> Block:
        return min_max(self._means(batch), self.limits)
