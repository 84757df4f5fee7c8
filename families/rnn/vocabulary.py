"""The rows of the embedding table, and which of them make up a word.

A row belongs to a piece: a whole word or, where `ngrams` is above 0, a character n-gram too. So
a word that training never saw still has a vector, from the pieces that it shares with others.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from benchmarks.api import Array

# The word that stands for a dropped word and for a text without words, and its piece's row.
NOTHING, UNKNOWN = "", 0
SHORTEST_NGRAM = 2
LETTERS_TO_CUT = 40
# The spread of the words' starting vectors. Word2Vec's own depends on the size of the corpus.
SPREAD = 0.2


def cut(word: str, ngrams: int) -> Iterable[str]:
    """A word's distinct pieces. `<` and `>`, which are in no word, mark its ends."""
    if not ngrams or word == NOTHING:
        return (word,)
    marked = f"<{word[:LETTERS_TO_CUT]}>"
    sizes = range(SHORTEST_NGRAM, ngrams + 1)
    grams = [marked[i : i + size] for size in sizes for i in range(len(marked) - size + 1)]
    return dict.fromkeys([marked, *grams])


def common_pieces(words: Sequence[str], ids: Array, ngrams: int, min_count: int) -> list[str]:
    """The pieces in row order. Words with none of them share the first row, and so train it."""
    counts: Counter[str] = Counter()
    for word, count in zip(words, np.bincount(ids, minlength=len(words)).tolist(), strict=True):
        for piece in cut(word, ngrams):
            counts[piece] += count
    del counts[NOTHING]
    return [NOTHING, *(piece for piece, count in counts.most_common() if count >= min_count)]


class Vocabulary:
    def __init__(self, pieces: list[str], ngrams: int) -> None:
        self.rows = {piece: row for row, piece in enumerate(pieces)}
        self.ngrams = ngrams

    def spell(self, words: Sequence[str]) -> csr_array:
        """Words by rows of the table, with a 1 for each piece of a word."""
        row = self.rows.get
        found = [[*filter(None, map(row, cut(word, self.ngrams)))] or [UNKNOWN] for word in words]
        rows = np.fromiter(chain.from_iterable(found), np.int32)
        starts = np.cumsum([0, *map(len, found)], dtype=np.int32)
        ones = np.ones(len(rows), np.float32)
        return csr_array((ones, rows, starts), shape=(len(words), len(self.rows)))

    def starting_table(self, words: list[str], vectors: Array, seed: int) -> Array:
        """A little noise, plus for each piece the mean vector of the `words` that have it."""
        shape = len(self.rows), vectors.shape[1]
        table = np.random.default_rng(seed).normal(scale=SPREAD / 10, size=shape)
        if len(words) > 1:
            spelling = self.spell(words)
            # Word2Vec's vectors share one large direction, which says nothing about any word.
            means = spelling.T @ (vectors - vectors.mean(axis=0))
            means /= spelling.sum(axis=0)[:, None] + 1
            means[UNKNOWN] = 0
            composed = spelling @ means / np.sqrt(spelling.sum(axis=1))[:, None]
            table += means * SPREAD / (composed.std() or 1)
        return table.astype(np.float32)
