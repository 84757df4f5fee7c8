"""A feature set: its parts, fitted once for all the learners that use it."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Protocol, Self

from benchmarks.api import Array, Context, Params
from families.classical.grams import Grams
from families.classical.lexicon import Batch, Lexicon
from families.classical.marks import Marks
from families.classical.matrix import Block
from families.classical.storage import read, write
from families.classical.terms import Terms
from families.classical.vectors import Vectors
from families.word2vec import cbow

# A feature set has each part whose name is among its parameters.
PARTS = {"terms": Terms, "grams": Grams, "dimensions": Vectors, "marks": Marks}


class Part(Protocol):
    def block(self, batch: Batch) -> Block: ...


@dataclass
class Features:
    lexicon: Lexicon
    parts: dict[str, Part]

    def blocks(self, batch: Batch) -> list[Block]:
        return [part.block(batch) for part in self.parts.values()]

    def save(self, folder: Path) -> None:
        stored: dict[str, Any] = {name: self.parts[name] for name in PARTS if name in self.parts}
        for name, part in {"lexicon": self.lexicon, **stored}.items():
            write(folder, name, {field.name: getattr(part, field.name) for field in fields(part)})

    @classmethod
    def load(cls, folder: Path, params: Params) -> Self:
        parts = {name: kind(**read(folder, name)) for name, kind in PARTS.items() if name in params}
        return cls(Lexicon(**read(folder, "lexicon")), parts)


Fitted = tuple[Features, list[Block], list[Block]]
"""A feature set, and its blocks for the training and the validation rows."""


def fit_features(
    params: Params, context: Context, train: list[str], validation: list[str]
) -> Fitted:
    vectors = None
    if "dimensions" in params:
        size = params["dimensions"]
        vectors = context.shared(cbow, train, size, context.seed, libraries=("gensim",))
    options: tuple[Any, ...] = (
        params.get("terms"),
        params.get("bigrams", False),
        params.get("grams"),
    )
    options += (vectors, params.get("marks"))
    return context.shared(build, train, validation, *options, libraries=("numpy", "scipy"))


def build(
    train: list[str],
    validation: list[str],
    terms: int | None,
    bigrams: bool,
    grams: int | None,
    vectors: tuple[list[str], Array] | None,
    marks: int | None = None,
) -> Fitted:
    lexicon = Lexicon.fit(train)
    batch = lexicon.read(train)
    parts: dict[str, Part] = {}
    if terms:
        parts["terms"] = Terms.fit(batch, terms, bigrams, scaled=vectors is not None)
    if grams:
        parts["grams"] = Grams.fit(batch, grams)
    if vectors:
        parts["dimensions"] = Vectors.fit(batch, *vectors)
    if marks:
        parts["marks"] = Marks.fit(batch, marks)
    features = Features(lexicon, parts)
    return features, features.blocks(batch), features.blocks(lexicon.read(validation))
