"""The tiny tasks of the conformance checks: easy to learn, and the same in every process."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.api import Array

# Sorting by name, by size or by first appearance each puts these in another order.
CLASSES = ("threat", "insult", "none")
_CYCLE = (2, 1, 1, 0, 1, 2, 0, 1, 2)
_SIZES = (108, 45, 72)
TRAIN_ROWS = _SIZES[0]
TRAIN_WORDS = 7 * TRAIN_ROWS

_LETTERS = {"bn": "কখগঘচছজঝটঠডতথদধন", "ar": "بتثجحخدذرزسشصضطع"}
_LATIN = "bakedimopustvrgl"

ODD_TEXTS = [
    "",
    " ",
    "!!!",
    "NA",
    "😀👍🏽",
    "তুমি খুব বোকা।",
    "أَنْتَ غَبِيٌّ؟",
    "你好",
    "two\nlines\r\nand\ta tab",
    "nul\x00 joiner\u200d mark\u202e",
    "</s> [SEP] <pad> __label__0",
    "https://example.com/a?b=c @someone",
    "x" * 2_000,
    "many words " * 2_000,
]


@dataclass(frozen=True)
class Part:
    items: list[Any]
    """Texts for a model. For a combiner, each row's probabilities by member and class."""
    labels: Array


@dataclass(frozen=True)
class Sample:
    classes: tuple[str, ...]
    train: Part
    validation: Part
    test: Part
    odd: list[Any]


def sample(language: str, members: int, classes: int = len(CLASSES)) -> Sample:
    """Texts in the language's letters, or the outputs of `members` models if there are any."""
    random = np.random.default_rng(0)
    letters = np.reshape(list(_LETTERS.get(language, _LATIN)), (4, 4))
    # Each class has words in letters of its own, and the last row's are common to all.
    words = [["".join(random.choice(own, 4)) for _ in range(5)] for own in letters]

    def item(label: int) -> Any:
        if members:
            return random.dirichlet(1 + 6 * np.eye(classes)[label], members)
        chosen = list(random.choice(words[label], random.integers(2, 10)))
        chosen += list(random.choice(words[-1], random.integers(4)))
        return " ".join(random.permutation(chosen))

    labels = [np.resize([label for label in _CYCLE if label < classes], size) for size in _SIZES]
    train, validation, test = (Part([item(label) for label in each], each) for each in labels)
    odd = _odd_outputs(members, classes) if members else ODD_TEXTS
    return Sample(CLASSES[:classes], train, validation, test, odd)


def _odd_outputs(members: int, classes: int) -> list[Array]:
    """Members that are all undecided, all certain, and certain of different classes."""
    certain = np.eye(classes)
    undecided = np.full((members, classes), 1 / classes)
    return [undecided, certain[[0] * members], certain[np.arange(members) % classes]]
