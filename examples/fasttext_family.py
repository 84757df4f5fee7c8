"""fastText as a plugin. Needs `pip install fasttext-community`; then pass `plugin=` this file."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import fasttext
import numpy as np

from benchmarks.api import Array, Examples, Family, Model, Spec, tokenize


class FastText(Model):
    def fit(self, train: Examples, validation: Examples) -> None:
        rows = zip(train.labels, train.texts, strict=True)
        lines = [f"__label__{label} {' '.join(tokenize(text))}\n" for label, text in rows]
        # fastText reads its file in order, so the seed shuffles it. Two threads would race.
        np.random.default_rng(self.context.seed).shuffle(lines)
        with TemporaryDirectory() as folder:
            (file := Path(folder, "train.txt")).write_text("".join(lines), "utf-8")
            settings = {"seed": self.context.seed, "thread": 1, "verbose": 0, **self.params}
            self.model = fasttext.train_supervised(str(file), **settings)

    def predict_proba(self, texts: Sequence[str]) -> Array:
        table = np.zeros((len(texts), len(self.context.classes)))
        labels, scores = self.model.predict([" ".join(tokenize(text)) for text in texts], k=-1)
        for row, names, values in zip(table, labels, scores, strict=True):
            # The likeliest label comes first, which is not the order of the classes.
            row[[int(name.removeprefix("__label__")) for name in names]] = values
        return table / table.sum(axis=1, keepdims=True)

    def save(self, folder: Path) -> None:
        self.model.save_model(str(folder / "model.bin"))

    def load(self, folder: Path) -> None:
        self.model = fasttext.load_model(str(folder / "model.bin"))


PARAMS = {"epoch": 15, "lr": 0.5, "dim": 32, "minn": 2, "maxn": 5, "bucket": 200_000}
family = Family(
    "fasttext", [Spec("fasttext", FastText, params=PARAMS, requires=("fasttext",), cpus=1)]
)
