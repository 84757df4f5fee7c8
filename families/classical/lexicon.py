"""Texts to word numbers. A spelling that training saw costs one look-up, not a tokeniser call."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from struct import Struct
from typing import Self

import numpy as np

from benchmarks.api import Array, tokenize
from families.classical.index import Index
from families.classical.pieces import cut, locate

# Word numbers travel as bytes, because joining bytes is far quicker than chaining lists.
_NUMBER = Struct("<i")
# Longer pieces may be piles of marks, which only the tokeniser can normalise quickly.
LONGEST_PLAIN_PIECE = 100
# From this many characters on, NumPy finds the known pieces faster than a dictionary does.
MANY_CHARACTERS = 2000


def _unpack(packed: list[bytes]) -> tuple[Array, Array]:
    """All the word numbers in a row, and how many each item holds."""
    counts = np.fromiter(map(len, packed), np.int64, len(packed)) // _NUMBER.size
    return np.frombuffer(b"".join(packed), "<i4"), counts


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
    """The words, and those pieces that occur twice, as typed."""
    piece_ids: Array
    piece_bounds: Array
    """Where each piece's word numbers start and end in `piece_ids`."""

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        counts: Counter[str] = Counter()
        repeated = {}
        for piece, count in Counter(chain.from_iterable(map(cut, texts))).items():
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

    @cached_property
    def _plain(self) -> re.Pattern[str]:
        """Runs of known characters that carry a word on, and that case folding leaves alone."""
        folded = (letter for letter in set("".join(self.words)) if letter == letter.casefold())
        letters = (letter for letter in folded if tokenize(f"0{letter}") == [f"0{letter}"])
        return re.compile(rf"(?=\w)[0{''.join(letters)}]+")

    @cached_property
    def _index(self) -> tuple[Index, Array, Array]:
        """The pieces by hash, with each one's start in `piece_ids` and its count of words."""
        keys, places = np.unique(locate(" ".join(self.pieces))[2], return_index=True)
        return Index(keys), self.piece_bounds[places], np.diff(self.piece_bounds)[places]

    def read(self, texts: Sequence[str]) -> Batch:
        pieces, words = self._tables
        unseen: dict[str, bytes] = {}
        known, join, plain = pieces.get, b"".join, self._plain.fullmatch

        def number(word: str) -> bytes:
            if not (packed := words.get(word) or unseen.get(word)):
                packed = unseen[word] = _NUMBER.pack(len(words) + len(unseen))
            return packed

        def spell(piece: str) -> bytes:
            """`tokenize` is several times slower than this check that a piece is one word."""
            if len(piece) <= LONGEST_PLAIN_PIECE:
                word = piece.lower() if piece.isascii() else unicodedata.normalize("NFKC", piece)
                if plain(word):
                    return number(word)
            return join(map(number, tokenize(piece)))

        if sum(map(len, texts)) >= MANY_CHARACTERS:
            rows, ids = self._read_many(texts, spell)
        else:
            ids, counts = _unpack([join([known(p) or spell(p) for p in cut(t)]) for t in texts])
            rows = np.arange(len(texts)).repeat(counts)
        return Batch(texts, rows, ids.astype(np.int64), self.words, list(unseen))

    def _read_many(
        self, texts: Sequence[str], spell: Callable[[str], bytes]
    ) -> tuple[Array, Array]:
        index, known_firsts, known_counts = self._index
        line = " ".join(texts)
        starts, ends, hashes = locate(line)
        found, places = index.find(hashes)
        firsts, counts = np.full((2, len(starts)), -1)
        firsts[found], counts[found] = known_firsts[places], known_counts[places]
        new = (counts < 0).nonzero()[0]
        spans = zip(starts[new].tolist(), ends[new].tolist(), strict=True)
        new_ids, counts[new] = _unpack([spell(line[start:end]) for start, end in spans])
        firsts[new] = len(self.piece_ids) + counts[new].cumsum() - counts[new]
        before = np.append(0, counts.cumsum())
        sources = (firsts - before[:-1]).repeat(counts) + np.arange(before[-1])
        borders = starts.searchsorted(np.cumsum([0, *(len(text) + 1 for text in texts)]))
        rows = np.arange(len(texts)).repeat(np.diff(before[borders]))
        return rows, np.concatenate([self.piece_ids, new_ids])[sources]
