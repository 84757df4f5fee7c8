"""Character n-grams, factored: texts by words, times words by n-grams.

A word is the IDF-weighted set of its n-grams, and a text is the sum of its words. The sum is
divided by the length that it would have if those words shared no n-gram. Unlike the true length,
that needs one number per word, so a linear model can score a text without listing its n-grams.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from benchmarks.api import Array
from families.classical.index import MULTIPLIER, Index
from families.classical.lexicon import Batch
from families.classical.matrix import Block, csr, product, tally
from families.classical.terms import inverse_frequency, most_common

SHORTEST, LONGEST = 2, 5
# Rarer words would add millions of candidates that are too rare to be kept.
WORDS_SURVEYED = 150_000
# So that the hashes stay in the cache.
WORDS_AT_ONCE = 2000


def _windows(words: Sequence[str]) -> tuple[str, Array, Array]:
    """The padded words in a line, each position's word, and the hashes by size and position.

    An n-gram is known by a 64-bit polynomial hash, so that NumPy can cut all words at once.
    A window that runs past its word holds two spaces in a row, as no n-gram does.
    """
    line = f" {'  '.join(words)} " + " " * LONGEST
    owners = np.arange(len(words)).repeat([len(word) + 2 for word in words])
    codes = np.frombuffer(line.encode("utf-32-le"), "<u4").astype(np.uint64)
    hashes, size = [codes[: len(owners)]], len(owners)
    for offset in range(1, LONGEST):
        hashes.append(hashes[-1] * MULTIPLIER + codes[offset : offset + size])
    return line, owners, np.concatenate(hashes[SHORTEST - 1 :])


def _shares(rows: Array, counts: Array, squares: Array) -> Array:
    """Each word's weight in its text, from its count there and its squared length."""
    values = 1 + np.log(counts)
    lengths = np.sqrt(np.bincount(rows, values**2 * squares))
    return values / np.maximum(lengths, 1)[rows]  # Below 1 only where no n-gram is known.


@dataclass
class Grams:
    grams: list[str]
    keys: Array
    """Their hashes, sorted."""
    idf: Array

    @classmethod
    def fit(cls, batch: Batch, limit: int) -> Self:
        line, owners, hashes = _windows(batch.known[:WORDS_SURVEYED])
        ends = np.append(owners, [-1] * LONGEST)
        inside = [ends[n - 1 :][: len(owners)] == owners for n in range(SHORTEST, LONGEST + 1)]
        windows = np.concatenate(inside).nonzero()[0]
        keys, first, numbers = np.unique(hashes[windows], return_index=True, return_inverse=True)
        words, columns, _ = tally(owners[windows % len(owners)], numbers)
        counts = np.bincount(columns, np.bincount(tally(batch.rows, batch.ids)[1])[words])
        kept, texts = most_common(counts * (counts > 1), limit), len(batch.texts)
        places = (divmod(window, len(owners)) for window in windows[first[kept]].tolist())
        grams = [line[at : at + SHORTEST + size] for size, at in places]
        return cls(grams, keys[kept], inverse_frequency(np.minimum(counts[kept], texts), texts))

    @cached_property
    def _index(self) -> Index:
        return Index(self.keys)

    def _entries(self, words: Sequence[str]) -> tuple[Array, Array, Array, Array]:
        """The values, rows and columns of words by n-grams, and each row's squared length."""
        found = []
        for start in range(0, len(words) or 1, WORDS_AT_ONCE):
            _, owners, hashes = _windows(words[start : start + WORDS_AT_ONCE])
            windows, columns = self._index.find(hashes)
            found.append(tally(owners[windows % len(owners)] + start, columns)[:2])
        rows, columns = np.concatenate(found, axis=1)
        values = self.idf[columns]
        return values, rows, columns, np.bincount(rows, values**2, len(words))

    def block(self, batch: Batch) -> Block:
        rows, ids, counts = tally(batch.rows, batch.ids)
        distinct, words = np.unique(ids, return_inverse=True)
        values, owners, columns, squares = self._entries(batch.words(distinct))
        shares = _shares(rows, counts, squares[words])
        return Block(
            csr(shares, rows, words, (len(batch.texts), len(distinct))),
            csr(values, owners, columns, (len(distinct), len(self.idf))),
        )

    def table(self, words: Sequence[str], weights: Array) -> Array:
        """A row per word: its scores under a linear model, then its squared length."""
        values, rows, columns, squares = self._entries(words)
        table = np.empty((len(words), weights.shape[1] + 1), np.float32)
        table[:, :-1], table[:, -1] = product(values, rows, columns, len(words), weights), squares
        return table

    def scores(self, batch: Batch, weights: Array, table: Array) -> Array:
        """`block(batch).times(weights)`, given the `table` of the known words."""
        rows, ids, counts = tally(batch.rows, batch.ids)
        entries = table.take(ids, axis=0, mode="clip")
        if batch.unseen:
            new = (ids >= len(table)).nonzero()[0]
            entries[new] = self.table(batch.unseen, weights)[ids[new] - len(table)]
        shares = _shares(rows, counts, entries[:, -1])
        return product(shares, rows, np.arange(len(ids)), len(batch.texts), entries)[:, :-1]
