"""What a bag of words leaves out: punctuation, the first and last words, and length."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import log2
from typing import Self

import numpy as np
import regex

from families.classical.lexicon import Batch
from families.classical.matrix import Block, csr

_PUNCTUATION = regex.compile(r"[^\w\s]{1,2}")
# About what one word weighs in a row of TF-IDF.
VALUE = 0.15


def _marks(batch: Batch) -> Iterator[set[str]]:
    words = batch.words(batch.ids)
    ends = batch.rows.searchsorted(np.arange(len(batch.texts) + 1)).tolist()
    for text, start, end in zip(batch.texts, ends, ends[1:], strict=False):
        marks = set(_PUNCTUATION.findall(text))
        if end > start:
            marks |= {f"first {words[start]}", f"last {words[end - 1]}"}
        # A mark for every half-doubling passed, so that one split of a tree can ask "how long?".
        for unit, length in (("words", end - start), ("characters", len(text))):
            marks.update(f"{unit} {step}" for step in range(int(2 * log2(length + 1))))
        yield marks


@dataclass
class Marks:
    marks: list[str]

    @classmethod
    def fit(cls, batch: Batch, limit: int) -> Self:
        counts = Counter(mark for marks in _marks(batch) for mark in sorted(marks))
        return cls([mark for mark, count in counts.most_common(limit) if count > 1])

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {mark: column for column, mark in enumerate(self.marks)}

    def block(self, batch: Batch) -> Block:
        known = self._columns
        found = [sorted(known[mark] for mark in marks if mark in known) for marks in _marks(batch)]
        rows = np.arange(len(found)).repeat([len(columns) for columns in found])
        columns = np.array([column for columns in found for column in columns])
        return Block(csr(np.full(len(rows), VALUE), rows, columns, (len(found), len(known))))
