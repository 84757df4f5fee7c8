"""A made-up task: one word among the filler decides the class."""

from pkgutil import resolve_name

import numpy as np

from benchmarks.api import Context, Examples
from families.rnn import family

CLASSES = ("bird", "fruit", "river")
CUES = [["sparrow", "পাখি"], ["mango", "تفاح"], ["delta", "নদী"]]
SPECS = {spec.name: spec for spec in family.models}
SMALL = {"units": 8, "embedding_size": 8, "min_steps": 24, "epochs": 3}


def examples(rows, seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(len(CLASSES), size=rows)
    texts = []
    for label in labels:
        words = [f"w{i}" for i in rng.integers(60, size=rng.integers(1, 12))]
        texts.append(" ".join(rng.permutation([*words, rng.choice(CUES[label])])))
    return Examples(texts, labels)


TRAIN, VALIDATION, TEST = examples(200, 0), examples(45, 1), examples(60, 2)


def make(name, context=None, **params):
    spec = SPECS[name]
    context = context or Context(CLASSES, device="cpu")
    return resolve_name(spec.target)({**spec.params, **params}, context)


def fitted(name, context=None, **params):
    model = make(name, context, **params)
    model.fit(TRAIN, VALIDATION)
    return model
