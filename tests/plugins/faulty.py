"""A plugin with one sound model, and one for each fault that `check` should find."""

import os
import pickle
import time

import numpy as np

from benchmarks.api import Combiner, Family, Model, Spec, Unavailable


class Letters(Model):
    def features(self, texts):
        return np.array([[text.count(chr(97 + n)) for n in range(26)] for text in texts], float)

    def fit(self, train, validation):
        targets = np.eye(len(self.context.classes))[train.labels]
        self.weights = np.linalg.lstsq(self.features(train.texts).clip(0, 9), targets)[0]

    def predict_proba(self, texts):
        odds = np.exp((self.features(texts) @ self.weights).clip(-9, 9))
        return odds / odds.sum(axis=1, keepdims=True)

    def save(self, folder):
        np.save(folder / "weights.npy", self.weights)

    def load(self, folder):
        self.weights = np.load(folder / "weights.npy")


class Sorted(Letters):
    def predict_proba(self, texts):
        return super().predict_proba(texts)[:, np.argsort(self.context.classes)]


class Unnormalised(Letters):
    def predict_proba(self, texts):
        return 2 * super().predict_proba(texts)


class Unseeded(Letters):
    def fit(self, train, validation):
        super().fit(train, validation)
        self.weights *= 1 + np.random.default_rng().random(self.weights.shape) / 10


class BatchScaled(Letters):
    def features(self, texts):
        return super().features(texts) * (1 + (len(texts) == 1))


class NeedsWords(Letters):
    def predict_proba(self, texts):
        return super().predict_proba([text[0] + text[1:] for text in texts])


class Forgetful(Letters):
    def load(self, folder):
        self.weights = 0 * np.load(folder / "weights.npy")


class Pickled(Letters):
    def save(self, folder):
        (folder / "weights.bin").write_bytes(pickle.dumps(self.weights))


class Crashes(Letters):
    def fit(self, train, validation):
        os._exit(3)


class Hangs(Letters):
    def predict_proba(self, texts):
        time.sleep(600)


class Downloads(Letters):
    def fit(self, train, validation):
        if os.environ.get("HF_HUB_OFFLINE") == "1":
            raise Unavailable("no weights")


class ReversedVote(Combiner):
    def fit(self, members, labels):
        pass

    def predict_proba(self, members):
        return np.mean([member.probabilities for member in members], axis=0)[:, ::-1]

    def save(self, folder):
        pass

    load = save


MODELS = [Sorted, Unnormalised, Unseeded, BatchScaled, NeedsWords, Forgetful, Pickled, Crashes]
faulty = Family(
    "faulty",
    [
        *(Spec(model.__name__, model) for model in [*MODELS, Letters, Downloads]),
        Spec("ReversedVote", ReversedVote, members=("a", "b")),
        Spec("Missing", Letters, requires=("no_such_module",)),
        Spec("Long", Letters, seconds=lambda work: 3600),
    ],
)
hanging = Family("hanging", [Spec("Hangs", Hangs)])
