"""Hoque et al.'s PPC 6: a word list per class, and tokens that say how often a text hits each."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from benchmarks.errors import InputError
from benchmarks.text.tokenize import tokenize

if TYPE_CHECKING:
    from benchmarks.api import Array

FORMAT = 1
FOLDS = 10
MIN_TEXTS = 2
"""A listed word occurs in at least this many distinct texts of its class."""
MIN_RATIO = 3
"""And in a share of that class's texts at least this many times its share of any other's."""

# For one, two and more hits. They are in the language's script, which its encoders can spell.
_PREFIXES = {"bn": ("কখ", "কঘ", "কছ"), "ar": ("بث", "بج", "بذ")}
_LATIN_PREFIXES = ("qx", "qy", "qz")
_BENGALI_DIGITS = str.maketrans("0123456789", "০১২৩৪৫৬৭৮৯")


def token(label: int, hits: int, language: str) -> str:
    """The token for a text with this many words from one class's list."""
    text = f"{_PREFIXES.get(language, _LATIN_PREFIXES)[min(hits, 3) - 1]}{label}"
    return text.translate(_BENGALI_DIGITS) if language == "bn" else text


@dataclass(frozen=True)
class Lexicon:
    """Words, each with the one class that it points to."""

    words: Mapping[str, int]
    language: str

    @classmethod
    def learn(cls, texts: Sequence[str], labels: Array, n_classes: int, language: str) -> Lexicon:
        table = _Table(_tokenized(texts), labels, n_classes)
        return cls(table.words(without_fold=None), language)

    def inject(self, texts: Sequence[str]) -> list[str]:
        """Each text, after one token for each class whose list it hits."""
        return list(map(self._inject, texts, _tokenized(texts), strict=True))

    def _inject(self, text: str, words: Iterable[str]) -> str:
        hits = Counter(self.words[word] for word in words if word in self.words)
        tokens = [token(label, hits[label], self.language) for label in sorted(hits)]
        return " ".join([*tokens, text])

    def to_json(self) -> str:
        stored = {"format": FORMAT, "language": self.language, "words": dict(self.words)}
        return json.dumps(stored, sort_keys=True)

    @classmethod
    def from_json(cls, text: str) -> Lexicon:
        try:
            stored = json.loads(text)
            if stored["format"] == FORMAT:
                words = {word: int(label) for word, label in stored["words"].items()}
                return cls(words, str(stored["language"]))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError("The stored class word lists are damaged.") from error
        raise InputError(
            f"The stored class word lists have format {stored['format']!r}, "
            f"and this version reads format {FORMAT}."
        )


def cross_fitted(texts: Sequence[str], labels: Array, n_classes: int, language: str) -> list[str]:
    """Training texts, each injected from lists that were learnt without its fold.

    Leaving out only the row itself would leak: a word's class would flip with the row's own label.
    """
    tokenized = _tokenized(texts)
    table = _Table(tokenized, labels, n_classes)
    lexicons = [Lexicon(table.words(without_fold=fold), language) for fold in range(FOLDS)]
    return [
        lexicons[_fold(words)]._inject(text, words)
        for text, words in zip(texts, tokenized, strict=True)
    ]


def _tokenized(texts: Sequence[str]) -> list[list[str]]:
    tokens = cache(tokenize)
    return [[word for piece in text.split() for word in tokens(piece)] for text in texts]


def _fold(words: Iterable[str]) -> int:
    """A fold that follows from the words alone, so that copies share it and no label moves it."""
    return zlib.crc32(" ".join(sorted(set(words))).encode()) % FOLDS


class _Table:
    """Which words occur in which distinct labelled texts."""

    def __init__(self, tokenized: Sequence[list[str]], labels: Array, n_classes: int) -> None:
        import numpy as np

        rows = set(zip(map(frozenset, tokenized), map(int, labels), strict=True))
        self.vocabulary = sorted({word for words, _ in rows for word in words})
        index = {word: position for position, word in enumerate(self.vocabulary)}
        self.n_classes = n_classes
        self.labels = np.array([label for _, label in rows], dtype=int)
        self.folds = np.array([_fold(words) for words, _ in rows], dtype=int)
        # One entry for each word of each row.
        self.row = np.repeat(np.arange(len(rows)), [len(words) for words, _ in rows])
        self.word = np.array([index[word] for words, _ in rows for word in words], dtype=int)

    def words(self, without_fold: int | None) -> dict[str, int]:
        import numpy as np

        kept = self.folds != without_fold
        entries = kept[self.row]
        counts = np.zeros((len(self.vocabulary), max(self.n_classes, 2)))
        np.add.at(counts, (self.word[entries], self.labels[self.row[entries]]), 1)
        # Shares, not counts: otherwise the largest class would own every common word.
        shares = counts / np.bincount(self.labels[kept], minlength=counts.shape[1]).clip(min=1)
        best = shares.argmax(axis=1)
        second, first = np.sort(shares, axis=1)[:, -2:].T
        listed = (counts[np.arange(len(best)), best] >= MIN_TEXTS) & (first >= MIN_RATIO * second)
        return {self.vocabulary[word]: int(best[word]) for word in np.flatnonzero(listed)}
