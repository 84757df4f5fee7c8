"""Made-up texts whose classes can be learnt, and models built from their specs."""

import random
from pkgutil import resolve_name

import numpy as np

from benchmarks.api import Context, Examples
from families.classical import family

SPECS = {spec.name: spec for spec in family.models}
ODD_TEXTS = ["", "   ", "!!!", "NA", "unheard wordz", "তুমি খুব বোকা।", "😀", "a\ud83d b", "x" * 5000]
SMALL = {"dimensions": 12, "trees": 6, "rounds": 15, "units": 16, "epochs": 8}


def examples(sizes, seed=0, noise=0.0):
    """Each class has words of its own, among words that all classes share."""
    draw = random.Random(seed)
    stems = ["river", "বাগান", "كتاب", "stone"]
    labels = [label for label, size in enumerate(sizes) for _ in range(size)]
    draw.shuffle(labels)

    def text(label):
        words = [f"word{draw.randrange(60)}" for _ in range(draw.randrange(2, 6))]
        for _ in range(4):
            stem = stems[draw.randrange(len(sizes)) if draw.random() < noise else label]
            words.append(f"{stem}{draw.randrange(8)}{draw.choice(['', '', '!', '।'])}")
        draw.shuffle(words)
        return " ".join(words)

    return Examples([text(label) for label in labels], np.array(labels, dtype=int))


def build(name, classes=3, params=None, **context):
    spec = SPECS[name]
    small = {key: value for key, value in SMALL.items() if key in spec.params}
    surroundings = Context(tuple("abcd"[:classes]), **context)
    return resolve_name(spec.target)({**spec.params, **small, **(params or {})}, surroundings)


def fitted(name, train, validation=None, params=None, **context):
    classes = train.labels.max() + 1
    model = build(name, classes, params, **context)
    model.fit(train, validation or examples([12] * classes, seed=1))
    return model


def reloaded(model, name, folder):
    model.save(folder)
    fresh = build(name, len(model.context.classes), model.params)
    fresh.load(folder)
    return fresh
