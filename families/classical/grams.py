"""Character n-grams, factored: texts by words, times words by n-grams.

A word is the IDF-weighted set of its n-grams, and a text is the sum of its words. The sum is
divided by the length that it would have if those words shared no n-gram. Unlike the true length,
that needs one number per word, so a linear model can score a text without listing its n-grams.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count, repeat
from operator import itemgetter
from typing import Self

import numpy as np

from benchmarks.api import Array
from families.classical.lexicon import Batch
from families.classical.matrix import Block, Flat, csr, tally
from families.classical.terms import inverse_frequency, most_common

SIZES = (2, 3, 4, 5)
# Rarer words would add millions of candidates that are too rare to be kept.
WORDS_SURVEYED = 150_000


@lru_cache(maxsize=64)
def _cutter(length: int) -> Callable[[str], tuple[str, ...]]:
    return itemgetter(*(slice(at, at + n) for n in SIZES for at in range(length - n + 1)))


def _cut(
    words: Sequence[str], number: Callable[[Sequence[str]], Iterable[int]]
) -> tuple[Array, Array]:
    """Each word's position beside the number of each distinct n-gram. Negative ones are dropped."""
    numbers: list[int] = []
    ends = [0]
    for word in words:
        numbers += number(_cutter(len(word) + 2)(f" {word} "))
        ends.append(len(numbers))
    columns = np.fromiter(numbers, np.int64, len(numbers))
    rows = np.arange(len(words)).repeat(np.diff(ends))
    return tally(rows[columns >= 0], columns[columns >= 0])[:2]


def _mix(
    batch: Batch, rows: Array, words: Array, counts: Array, squares: Array, width: int
) -> Flat:
    """Texts by words. `squares` holds the squared length of each entry's word."""
    values = 1 + np.log(counts)
    lengths = np.sqrt(np.bincount(rows, values**2 * squares))
    values /= np.maximum(lengths, 1)[rows]  # Only a text without known n-grams is shorter than 1.
    return csr(values, rows, words, (len(batch.texts), width))


@dataclass
class Grams:
    grams: list[str]
    idf: Array

    @classmethod
    def fit(cls, batch: Batch, limit: int) -> Self:
        index: dict[str, int] = defaultdict(count().__next__)
        words, columns = _cut(batch.known[:WORDS_SURVEYED], lambda cut: map(index.__getitem__, cut))
        counts = np.bincount(columns, np.bincount(tally(batch.rows, batch.ids)[1])[words])
        kept = most_common(counts * (counts > 1), limit)
        names, texts = list(index), len(batch.texts)
        idf = inverse_frequency(np.minimum(counts[kept], texts), texts)
        return cls([names[column] for column in kept], idf)

    @cached_property
    def _index(self) -> dict[str, int]:
        return {gram: column for column, gram in enumerate(self.grams)}

    def _basis(self, words: Sequence[str]) -> tuple[Flat, Array]:
        """Words by n-grams, and each row's squared length."""
        find, missing = self._index.get, repeat(-1)
        rows, columns = _cut(words, lambda cut: map(find, cut, missing))
        values = self.idf[columns]
        squares = np.bincount(rows, values**2, len(words))
        return csr(values, rows, columns, (len(words), len(self.idf))), squares

    def block(self, batch: Batch) -> Block:
        rows, ids, counts = tally(batch.rows, batch.ids)
        distinct, words = np.unique(ids, return_inverse=True)
        basis, squares = self._basis(batch.words(distinct))
        return Block(_mix(batch, rows, words, counts, squares[words], len(distinct)), basis)

    def table(self, words: Sequence[str], weights: Array) -> Array:
        """A row per word: its scores under a linear model, then its squared length."""
        basis, squares = self._basis(words)
        return np.column_stack([basis @ weights, squares]).astype(np.float32)

    def scores(self, batch: Batch, weights: Array, table: Array) -> Array:
        """`block(batch).times(weights)`, given the `table` of the known words."""
        rows, ids, counts = tally(batch.rows, batch.ids)
        entries = table.take(ids, axis=0, mode="clip")
        if batch.unseen:
            new = (ids >= len(table)).nonzero()[0]
            entries[new] = self.table(batch.unseen, weights)[ids[new] - len(table)]
        mix = _mix(batch, rows, np.arange(len(ids)), counts, entries[:, -1], len(ids))
        return (mix @ entries.astype(float))[:, :-1]
