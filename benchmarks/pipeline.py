"""The one path from raw texts to checked probabilities, for scoring, timing and export alike."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.api import Array, Context, Examples, Lessons, LogitModel, Model, Outputs, Params
from benchmarks.text.inject import Lexicon, cross_fitted
from benchmarks.text.steps import clean, libraries

BATCH = 10_000
"""The most texts that a model is given at once, which bounds its memory."""


class BadOutput(Exception):
    """A model returned something that is not a table of probabilities."""


class Pipeline:
    """Preprocessing steps and a model. `context.classes` may hold classes that train lacks."""

    def __init__(
        self,
        factory: Callable[[Params, Context], Model],
        params: Params,
        context: Context,
        steps: Sequence[str] = (),
    ) -> None:
        self._build = lambda: factory(params, context)
        self.context = context
        self.classes = context.classes
        self.steps = tuple(steps)
        self.lexicon: Lexicon | None = None

    def fit(self, train: Examples, validation: Examples, *, repeat_rows: bool = False) -> None:
        """`repeat_rows` balances the classes for a model that can't do so itself."""
        self._start(np.unique(train.labels).tolist())
        train, validation = self._for_fit(train), self._for_fit(validation)
        if "inject" in self.steps:
            seen = train.texts, train.labels, len(self.known), self.context.language
            self.lexicon = Lexicon.learn(*seen)
            train = replace(train, texts=cross_fitted(*seen))
        else:
            train = replace(train, texts=self._inject(train.texts))
        validation = replace(validation, texts=self._inject(validation.texts))
        if lessons := self.context.lessons:
            known = lessons.probabilities[:, self.known]
            self.context.lessons = Lessons(self._prepared(lessons.texts), known)
        self.model.fit(_evened(train, self.context.seed) if repeat_rows else train, validation)

    def predict(self, texts: Sequence[str]) -> Outputs:
        parts = [self._batch(list(texts[at : at + BATCH])) for at in range(0, len(texts), BATCH)]
        if len(parts) == 1:
            return parts[0]
        nothing = np.empty((0, len(self.classes)), np.float32)
        logits = [part.logits for part in parts if part.logits is not None]
        return Outputs(
            np.concatenate([nothing, *(part.probabilities for part in parts)]),
            np.concatenate(logits) if logits else None,
        )

    def save(self, folder: Path) -> None:
        (folder / "weights").mkdir(parents=True)
        self.model.save(folder / "weights")
        state = {"known": self.known, "lexicon": self.lexicon and self.lexicon.to_json()}
        (folder / "pipeline.json").write_text(json.dumps(state))

    def load(self, folder: Path) -> None:
        state = json.loads((folder / "pipeline.json").read_bytes())
        self.lexicon = state["lexicon"] and Lexicon.from_json(state["lexicon"])
        self._start(state["known"])
        self.model.load(folder / "weights")

    def _start(self, known: list[int]) -> None:
        self.known = known
        self.context.classes = tuple(self.classes[index] for index in known)
        self.model = self._build()

    def _for_fit(self, examples: Examples) -> Examples:
        """The cleaned rows of the classes that the model knows, labelled as it numbers them."""
        rows = np.flatnonzero(np.isin(examples.labels, self.known))
        texts = [examples.texts[row] for row in rows]
        if self.steps:
            used = libraries(self.steps)
            texts = self.context.shared(
                clean, texts, self.steps, self.context.language, libraries=used
            )
        return Examples(texts, np.searchsorted(self.known, examples.labels[rows]))

    def _inject(self, texts: list[str]) -> list[str]:
        return self.lexicon.inject(texts) if self.lexicon else texts

    def _prepared(self, texts: list[str]) -> list[str]:
        if not self.steps:
            return texts
        return self._inject(clean(texts, self.steps, self.context.language))

    def _batch(self, texts: list[str]) -> Outputs:
        texts, logits = self._prepared(texts), None
        if isinstance(self.model, LogitModel):
            logits = np.asarray(self.model.predict_logits(texts), np.float32)
            answer = self.model.softmax(logits)
        else:
            answer = self.model.predict_proba(texts)
        probabilities = checked(answer, len(texts), len(self.known))
        if len(self.known) == len(self.classes):
            return Outputs(probabilities, logits)
        widened = np.zeros((len(texts), len(self.classes)), np.float32)
        widened[:, self.known] = probabilities
        return Outputs(widened)


def checked(answer: Any, rows: int, classes: int) -> Array:
    """A model's answer as probabilities, in the precision in which they are stored."""
    table = np.asarray(answer, np.float64)
    if table.shape != (rows, classes):
        raise BadOutput(f"probabilities have the shape {table.shape}, not {(rows, classes)}")
    if not np.isfinite(table).all() or (table < 0).any():
        raise BadOutput("some probabilities are negative, infinite or NaN")
    sums = table.sum(axis=1, keepdims=True)
    if (np.abs(sums - 1) > 1e-3).any():
        raise BadOutput("some rows of probabilities don't sum to 1")
    return (table / sums).astype(np.float32)


def check_class_order(probabilities: Array, labels: Array) -> None:
    """Refuse columns that would be right far more often than chance allows in another order."""
    size = probabilities.shape[1]
    counts = np.bincount(labels * size + probabilities.argmax(axis=1), minlength=size * size)
    confusion = counts.reshape(size, size)
    enough = max(confusion.trace(), confusion.sum(axis=1).max()) + 1.5 * np.sqrt(len(labels))
    if confusion.max(axis=0).sum() > enough:
        from scipy.optimize import linear_sum_assignment

        if confusion[linear_sum_assignment(confusion, maximize=True)].sum() > enough:
            raise BadOutput("the probability columns are not in the order of context.classes")


def _evened(train: Examples, seed: int) -> Examples:
    """The rows, with those of smaller classes repeated until all classes are equally large."""
    random = np.random.default_rng(seed)
    counts = np.bincount(train.labels)
    rows = np.concatenate(
        [
            np.resize(random.permutation(np.flatnonzero(train.labels == label)), counts.max())
            for label in range(len(counts))
        ]
    )
    random.shuffle(rows)
    return Examples([train.texts[row] for row in rows], train.labels[rows])
