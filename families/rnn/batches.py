"""Texts as word ids, and their grouping into batches of like length."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, count, islice

import numpy as np

from benchmarks.api import Array, tokenize
from families.rnn.vocabulary import NOTHING

NOTHING_ID = 0
PREDICT_TOKENS = 4096


class Encoded:
    """Word ids end to end, so that memory grows with the words and not with the longest text.

    An id is a place in `words`, the distinct words of these texts.
    """

    def __init__(self, texts: Sequence[str], max_tokens: int) -> None:
        index = defaultdict(count(1).__next__, {NOTHING: NOTHING_ID})

        # Tokenising is slow, and most of what lies between spaces has been seen before.
        @cache
        def ids(chunk: str) -> list[int]:
            return [index[word] for word in tokenize(chunk)]

        documents = [
            [*islice(chain.from_iterable(map(ids, text.split())), max_tokens)] or [NOTHING_ID]
            for text in texts
        ]
        self.ids = np.fromiter(chain.from_iterable(documents), np.int32)
        self.words = list(index)
        self.lengths = np.fromiter(map(len, documents), np.int32)
        self.starts = np.cumsum(self.lengths) - self.lengths

    def batch(self, rows: Array) -> tuple[Array, Array]:
        """These rows' ids, padded to the longest by repeating a row's last, and their lengths."""
        lengths = self.lengths[rows]
        steps = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
        return self.ids[self.starts[rows, None] + steps], lengths


def training_batches(lengths: Array, size: int, rng: np.random.Generator) -> list[Array]:
    """One pass over the rows. Jitter on the lengths gives each pass other batches."""
    order = np.argsort(lengths * rng.uniform(0.9, 1.1, len(lengths)), kind="stable")
    batches = np.array_split(order, -(-len(order) // size))
    return [batches[i] for i in rng.permutation(len(batches))]


def prediction_batches(lengths: Array) -> Iterator[Array]:
    """Every row once, longest first, in batches of about the same number of words."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        size = max(1, PREDICT_TOKENS // int(lengths[order[0]]))
        yield order[:size]
        order = order[size:]


def unpadded_batches(lengths: Array) -> Iterator[Array]:
    """Every row once, in batches of one length each."""
    order = np.argsort(lengths, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        size = max(1, PREDICT_TOKENS // int(lengths[rows[0]]))
        yield from np.split(rows, range(size, len(rows), size))
