"""Tiny models whose quality and speed are known in advance."""

import json
import time
from collections import Counter

import numpy as np

from benchmarks.api import Combiner, Family, Model, Spec


class Words(Model):
    """Naive Bayes on the `top` commonest words."""

    def fit(self, train, validation):
        common = Counter(" ".join(train.texts).split()).most_common(self.params["top"])
        self.counts = {word: [1] * len(self.context.classes) for word, _ in common}
        for text, label in zip(train.texts, train.labels, strict=True):
            for word in set(text.split()) & self.counts.keys():
                self.counts[word][label] += 1

    def predict_proba(self, texts):
        time.sleep(self.params["pause"])
        if "explode" in texts:
            raise RuntimeError("it exploded")
        odds = np.ones((len(texts), len(self.context.classes)))
        for row, text in zip(odds, texts, strict=True):
            for word in text.split()[:50]:
                row *= self.counts.get(word, 1)
        return odds / odds.sum(axis=1, keepdims=True)

    def save(self, folder):
        (folder / "counts.json").write_text(json.dumps(self.counts))

    def load(self, folder):
        self.counts = json.loads((folder / "counts.json").read_text())


class Last(Combiner):
    """Chooses its last member alone."""

    def fit(self, members, labels):
        self.chosen = [len(members) - 1]

    def predict_proba(self, members):
        return members[-1].probabilities

    def save(self, folder):
        (folder / "nothing").touch()

    def load(self, folder):
        pass


family = Family(
    "toy",
    [
        Spec("words", Words, params={"top": 1, "pause": 0.0}, slow=True, cpus=1),
        Spec("slow-words", Words, params={"top": 40, "pause": 0.02}, cpus=1),
        Spec("last", Last, members=("majority", "words"), cpus=1),
        Spec("nested", Last, members=("majority", "last"), cpus=1),
    ],
)
