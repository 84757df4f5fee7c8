"""TF-IDF of words and word pairs, equal to scikit-learn's with `sublinear_tf=True`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from benchmarks.api import Array
from families.classical.index import Index
from families.classical.lexicon import Batch
from families.classical.matrix import Block, csr, product, tally


def inverse_frequency(texts_with: Array, texts: int) -> Array:
    return (np.log((1 + texts) / (1 + texts_with)) + 1).astype(np.float32)


def most_common(counts: Array, limit: int) -> Array:
    """The positions of the `limit` largest counts above zero, in their own order."""
    best = np.argsort(-counts, kind="stable")[:limit]
    return np.sort(best[counts[best] > 0])


def _pairs(batch: Batch) -> tuple[Array, Array]:
    """The row and key of each pair of neighbouring words."""
    within = batch.rows[1:] == batch.rows[:-1]
    return batch.rows[1:][within], (batch.ids[:-1] << 32 | batch.ids[1:])[within]


@dataclass
class Terms:
    word_columns: Array
    """By word number; -1 for none. The last entry stands for every unseen word."""
    pair_keys: Array
    """Sorted. Their columns come first, in this order."""
    idf: Array
    scale: Array
    """Multiplies each column once the row has unit length."""

    @classmethod
    def fit(cls, batch: Batch, limit: int, bigrams: bool, scaled: bool) -> Self:
        word_counts = np.bincount(tally(batch.rows, batch.ids)[1], minlength=len(batch.known))
        keys = pair_counts = np.zeros(0, np.int64)
        if bigrams:
            rows, pairs = _pairs(batch)
            keys, numbers = np.unique(pairs, return_inverse=True)
            pair_counts = np.bincount(tally(rows, numbers)[1], minlength=len(keys))
            keys, pair_counts = keys[pair_counts > 1], pair_counts[pair_counts > 1]
        counts = np.concatenate([pair_counts, word_counts])
        kept = most_common(counts, limit)
        columns = np.full(len(counts) + 1, -1, np.int32)
        columns[kept] = np.arange(len(kept))
        # Learners refuse a matrix without columns, so an empty vocabulary gets a blank one.
        idf = inverse_frequency(counts[kept] if len(kept) else np.zeros(1), len(batch.texts))
        terms = cls(columns[len(keys) :], keys[kept[kept < len(keys)]], idf, np.ones_like(idf))
        if scaled and len(kept):
            terms.scale = 1 / terms.block(batch).values.max(axis=0).toarray().ravel()
        return terms

    @cached_property
    def _index(self) -> Index:
        return Index(self.pair_keys)

    def _entries(self, batch: Batch) -> tuple[Array, Array, Array]:
        rows, columns = batch.rows, self.word_columns.take(batch.ids, mode="clip")
        kept = columns >= 0
        rows, columns = rows[kept], columns[kept]
        if len(self.pair_keys):
            pair_rows, pairs = _pairs(batch)
            found, places = self._index.find(pairs)
            rows = np.concatenate([rows, pair_rows[found]])
            columns = np.concatenate([columns, places])
        rows, columns, counts = tally(rows, columns)
        values = (1 + np.log(counts)) * self.idf[columns]
        values *= self.scale[columns] / np.sqrt(np.bincount(rows, values**2))[rows]
        return values, rows, columns

    def block(self, batch: Batch) -> Block:
        return Block(csr(*self._entries(batch), (len(batch.texts), len(self.idf))))

    def scores(self, batch: Batch, weights: Array) -> Array:
        """`block(batch).times(weights)`."""
        return product(*self._entries(batch), len(batch.texts), weights)
