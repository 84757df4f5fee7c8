"""Texts as word ids, and their grouping into batches of like length."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np

from benchmarks.api import Array

UNKNOWN = 0
PREDICT_TOKENS = 4096


def vocabulary(documents: Sequence[Sequence[str]], min_count: int) -> list[str]:
    """The words in id order. Rarer ones share the first, and so train it for unseen words."""
    counts = Counter(chain.from_iterable(documents))
    return ["", *(word for word, count in counts.most_common() if count >= min_count)]


class Encoded:
    """Word ids end to end, so that memory grows with the words and not with the longest text."""

    def __init__(self, documents: Sequence[Sequence[str]], index: Mapping[str, int]) -> None:
        # A text without words reads as one unknown word.
        documents = [words or [""] for words in documents]
        self.lengths = np.array([len(words) for words in documents], np.int32)
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.ids = np.array([index.get(w, UNKNOWN) for words in documents for w in words], np.int32)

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
