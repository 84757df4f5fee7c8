"""A model-written task that a tiny network can learn, and models set up for it."""

import numpy as np

from benchmarks.api import Context, Examples
from families.transformer import family
from families.transformer.model import FineTuned

CLASSES = ("kind", "rude", "other")
SIGNS = ("joy", "ugh", "zzz")
FILLERS = ["a", "it", "is", "at", "all", "we", "see"]


def examples(rows, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % len(CLASSES)
    words = [[SIGNS[label], *random.choice(FILLERS, random.integers(4))] for label in labels]
    return Examples([" ".join(random.permutation(each)) for each in words], labels)


TRAIN, VALIDATION, TEST = examples(48), examples(12, seed=1), examples(30, seed=2)
QUICK = {"learning_rate": 0.004, "batch_size": 16, "min_steps": 0, "precision": "fp32"}
PLAIN_NOTE = "fitted in fp32 on 1 core"


def model(*folders, context=None, **params):
    if len(folders) == 1:
        spec = family.patterns["hf:HUB_ID"](folders[0])
    else:
        spec = family.patterns["attention:A+B"]("+".join(f"hf:{each}" for each in folders))
        params = {"fusion_width": 16, "hidden": 16, "head_learning_rate": 0.0, **params}
    return FineTuned({**spec.params, **QUICK, **params}, context or Context(CLASSES, device="cpu"))


def fitted(*folders, **params):
    result = model(*folders, **params)
    result.fit(TRAIN, VALIDATION)
    return result


def accuracy(model):
    return (model.predict_proba(TEST.texts).argmax(1) == TEST.labels).mean()
