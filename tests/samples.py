"""Small model-written datasets and plugins for tests that run the harness."""

import random
import string
from textwrap import dedent

import pandas as pd

from benchmarks.cli import main
from benchmarks.report import leaderboard

CUES = {"kind": ["lovely", "thanks"], "rude": ["clown", "useless"], "threat": ["beware", "regret"]}

PLUGIN = """
import os, time
import numpy as np
from benchmarks.api import Family, Model, Spec

class Cue(Model):
    "Counts which class each word occurs with."

    def fit(self, train, validation):
        self.counts = {}
        for text, label in zip(train.texts, train.labels):
            for word in text.split():
                self.counts.setdefault(word, [0] * len(self.context.classes))[label] += 1

    def predict_proba(self, texts):
        none = [0] * len(self.context.classes)
        votes = np.array([np.sum([none] + [self.counts.get(w, none) for w in t.split()], axis=0)
                          for t in texts]) + self.params["smoothing"]
        return votes / votes.sum(axis=1, keepdims=True)

    def save(self, folder):
        import json
        (folder / "counts.json").write_text(json.dumps(self.counts))

    def load(self, folder):
        import json
        self.counts = json.loads((folder / "counts.json").read_text())

def spec(name, target=Cue, **more):
    return Spec(name, target, params={"smoothing": 1.0}, cpus=1, **more)
"""


def noise(chance, words=5):
    return " ".join("".join(chance.choices(string.ascii_lowercase, k=6)) for _ in range(words))


def comments(rows=150, seed=0, wrong=0.1):
    """Distinct texts in which one word gives the class away, bar a share of wrong labels."""
    chance = random.Random(seed)
    names = list(CUES)
    labels = [names[row % 3] for row in range(rows)]
    cues = [CUES[chance.choice(names) if chance.random() < wrong else label] for label in labels]
    texts = [f"{chance.choice(cue)} {noise(chance)}" for cue in cues]
    return pd.DataFrame({"text": texts, "label": labels})


def write_comments(folder, **options):
    comments(**options).to_csv(folder / "mine.csv", index=False)
    return folder / "mine.csv"


def write_plugin(folder, more='family = Family("mine", [spec("cue")])'):
    (folder / "plug.py").write_text(PLUGIN + dedent(more))
    return folder / "plug.py"


def cli(command, **options):
    return main([command, *(f"{key}={value}" for key, value in options.items())])


def board(out, suite="mine"):
    return leaderboard.read(out / suite / "leaderboard.csv")


def fits(out):
    """The keys of the stored fits."""
    return {file.parent.name for file in out.glob(".store/entries/*/test.npz")}
