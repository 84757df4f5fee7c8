"""Texts to word numbers. A spelling that training saw costs one look-up, not a tokeniser call."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from struct import Struct
from typing import Self

import numpy as np

from benchmarks.api import Array, tokenize

# Word numbers travel as bytes, because joining bytes is far quicker than chaining lists.
_NUMBER = Struct("<i")


def _pieces(text: str) -> list[str]:
    """Stretches that no word crosses. Cutting at the commonest marks makes more of them known."""
    return text.replace("।", " ").replace(",", " ").replace(".", " ").replace("?", " ").split()


@dataclass(frozen=True)
class Batch:
    """Some texts as one run of words."""

    texts: Sequence[str]
    rows: Array
    """Each word's text."""
    ids: Array
    """Each word's position in `known + unseen`."""
    known: list[str]
    unseen: list[str]

    def words(self, ids: Array) -> list[str]:
        size = len(self.known)
        return [self.known[i] if i < size else self.unseen[i - size] for i in ids.tolist()]


@dataclass
class Lexicon:
    words: list[str]
    """Those of the training texts, most frequent first."""
    pieces: list[str]
    """The words, and those `_pieces` that occur twice, as typed."""
    piece_ids: Array
    piece_bounds: Array
    """Where each piece's word numbers start and end in `piece_ids`."""

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        counts: Counter[str] = Counter()
        repeated = {}
        for piece, count in Counter(chain.from_iterable(map(_pieces, texts))).items():
            tokens = tokenize(piece)
            for word in tokens:
                counts[word] += count
            if count > 1:
                repeated[piece] = tokens
        index = {word: number for number, (word, _) in enumerate(counts.most_common())}
        pieces = repeated | {word: [word] for word in index if tokenize(word) == [word]}
        ids = np.array([index[word] for tokens in pieces.values() for word in tokens], "<i4")
        bounds = np.cumsum([0, *map(len, pieces.values())], dtype=np.int32)
        return cls(list(index), list(pieces), ids, bounds)

    @cached_property
    def _tables(self) -> tuple[dict[str, bytes], dict[str, bytes]]:
        packed, bounds = self.piece_ids.tobytes(), (self.piece_bounds * _NUMBER.size).tolist()
        spelt = (packed[start:end] for start, end in pairwise(bounds))
        return (
            dict(zip(self.pieces, spelt, strict=True)),
            {word: _NUMBER.pack(number) for number, word in enumerate(self.words)},
        )

    def read(self, texts: Sequence[str]) -> Batch:
        pieces, words = self._tables
        unseen: dict[str, bytes] = {}
        known, join = pieces.get, b"".join

        def spell(piece: str) -> bytes:
            if piece in pieces:  # Punctuation alone.
                return b""
            numbers = []
            for word in tokenize(piece):
                if not (number := words.get(word) or unseen.get(word)):
                    number = unseen[word] = _NUMBER.pack(len(words) + len(unseen))
                numbers.append(number)
            return join(numbers)

        packed = [join([known(piece) or spell(piece) for piece in _pieces(t)]) for t in texts]
        lengths = np.fromiter(map(len, packed), np.int64, len(packed)) // _NUMBER.size
        ids = np.frombuffer(join(packed), "<i4").astype(np.int64)
        return Batch(texts, np.arange(len(texts)).repeat(lengths), ids, self.words, list(unseen))
