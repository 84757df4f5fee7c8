"""The classical models against scikit-learn and fastText.

Our models remember nothing of the texts that they predict, so every round is a first pass.
"""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.api import Examples
from families.classical import LEARNERS
from families.classical.matrix import flatten
from tests.perf import classical_peers as peers
from tests.perf.rows import THREADS, rows

SVC_ROWS, GB_ROWS, LOOP_ROWS = 2500, 2000, 4000
SCORED_ROWS, STOPPING_ROWS = 3000, 500
TEXTS_JOINED = 20


def long_comments(examples):
    """Each is 20 comments of one class."""
    texts, labels = [], []
    for label in np.unique(examples.labels):
        own = [examples.texts[row] for row in np.flatnonzero(examples.labels == label)]
        for end in range(TEXTS_JOINED, len(own) + 1, TEXTS_JOINED):
            texts.append(" ".join(own[end - TEXTS_JOINED : end]))
            labels.append(label)
    return Examples(texts, np.array(labels))


def unseen_words(examples):
    """Every word gains one of its text's letters at a random place."""
    draw = random.Random(0)

    def misspelt(text):
        letters = [letter for letter in text if letter.isalpha()] or ["x"]
        places = ((word, draw.randrange(len(word) + 1)) for word in text.split())
        return " ".join(word[:at] + draw.choice(letters) + word[at:] for word, at in places)

    return replace(examples, texts=list(map(misspelt, examples.texts)))


TEXTS = {
    "Bengali": ("bengali-5", replace),
    "English": ("sosnet-6", replace),
    "Arabic": ("arcyc", replace),
    "long Bengali comments": ("bengali-5", long_comments),
    "unseen Bengali words": ("bengali-5", unseen_words),
}


@pytest.fixture(scope="module")
def predictor(tmp_path_factory):
    @cache
    def fitted(task, side):
        data = rows(task)
        if side == "scikit-learn":
            return peers.vectorisers(data.train)
        if side == "fastText":
            return peers.fasttext(data.train, tmp_path_factory.mktemp("fasttext") / "train.txt")
        model = data.model("char-linearsvc")
        model.fit(data.train, data.validation)
        return model.predict_proba

    return fitted


@pytest.mark.parametrize(
    ("side", "target"), [("ours", None), ("scikit-learn", 10), ("fastText", 2)]
)
@pytest.mark.parametrize("kind", TEXTS)
def test_throughput(race, predictor, kind, side, target):
    task, change = TEXTS[kind]
    data = rows(task)
    data = replace(data, validation=change(data.validation))
    predict, texts = predictor(task, side), data.validation.texts
    predict(data.train.texts[:10])  # Whatever a model builds on its first call is off the clock.
    answer = race(
        f"char-linearsvc, texts: {kind}",
        side,
        lambda: predict(texts),
        count=len(texts),
        quality=data.f1,
        target=target,
        rounds=2 if side == "scikit-learn" else 5,
    )
    assert data.f1(answer) > 1 / len(data.classes)


def sample(size):
    """Bengali rows, validation rows to stop on, and other validation texts to be scored on."""
    data = rows(train=size)
    texts, labels = data.validation.texts, data.validation.labels
    return data, Examples(texts[-STOPPING_ROWS:], labels[-STOPPING_ROWS:]), texts[:SCORED_ROWS]


def on_hybrid(name, size):
    """Our model with its features fitted, and the same features as matrices for the peer."""
    data, held, texts = sample(size)
    model = data.model(name)
    fitted = features, blocks, _ = model.fit_features(data.train.texts, held.texts)
    model.fit_features = lambda train, validation: fitted
    new = flatten(features.blocks(features.lexicon.read(texts)))
    return data, held, texts, model, flatten(blocks), new


@pytest.fixture(scope="module")
def svc_rows():
    return on_hybrid("hybrid-svc", SVC_ROWS)


@pytest.fixture(scope="module")
def dense_svc(svc_rows):
    return SVC(C=svc_rows[3].params["C"], cache_size=2000)


@pytest.mark.parametrize("side", ["ours", "SVC"])
def test_svc_fit(race, svc_rows, dense_svc, side):
    data, held, _, model, x, _ = svc_rows
    work, count = f"hybrid-svc, rows fitted of {SVC_ROWS:,}", SVC_ROWS
    if side == "ours":
        race(work, side, lambda: model.fit(data.train, held), count=count, rounds=2)
        assert not model.context.notes
    else:
        dense = x.toarray()
        race(work, side, lambda: dense_svc.fit(dense, data.train.labels), count=count, target=10)
        assert dense_svc.fit_status_ == 0


@pytest.mark.parametrize("side", ["ours", "SVC"])
def test_svc_predict(race, svc_rows, dense_svc, side):
    data, held, texts, model, x, new = svc_rows
    texts, work = texts[:1000], f"hybrid-svc, texts after {SVC_ROWS:,} rows"
    options = {"count": len(texts), "quality": data.f1}
    model.fit(data.train, held)
    if side == "ours":
        answer = race(work, side, lambda: model.predict_proba(texts), rounds=3, **options)
        assert data.f1(answer) > 0.4
        return
    if not hasattr(dense_svc, "support_"):
        dense_svc.fit(x.toarray(), data.train.labels)
    dense = new[: len(texts)].toarray()
    answer = race(work, side, lambda: dense_svc.predict(dense), target=10, **options)
    # libsvm stops at a tolerance, so a text that lies on a boundary may fall either way.
    assert (answer == model.predict_proba(texts).argmax(axis=1)).mean() >= 0.998


@pytest.mark.parametrize("side", ["ours", "GradientBoostingClassifier"])
def test_gb_fit(race, side):
    data, held, texts, model, x, new = on_hybrid("hybrid-gb", GB_ROWS)
    peer = GradientBoostingClassifier(max_features=model.params["column_share"], random_state=0)
    fit, predict = {
        "ours": (lambda: model.fit(data.train, held), lambda: model.predict_proba(texts)),
        "GradientBoostingClassifier": (
            lambda: peer.fit(x, data.train.labels),
            lambda: peer.predict(new),
        ),
    }[side]
    work = f"hybrid-gb, rows fitted of {GB_ROWS:,}"
    race(work, side, fit, count=GB_ROWS, quality=lambda _: data.f1(predict()), target=10)
    assert data.f1(predict()) > 0.4


@pytest.mark.parametrize("side", ["ours", "plain loop"])
def test_all_learners(race, side):
    data, held, texts = sample(LOOP_ROWS)
    names = [name for name in LEARNERS if name != "nbsvm"]  # No library has that one.
    models = [data.model(f"tfidf-{name}") for name in names]

    def ours():
        """As a run does it: the features once, and then a learner on each core."""
        fitted = models[0].fit_features(data.train.texts, held.texts)

        def answer(model):
            model.context.threads = 1
            model.fit_features = lambda train, validation: fitted
            model.fit(data.train, held)
            return model.predict_proba(texts)

        with threadpool_limits(1), ThreadPoolExecutor(THREADS) as pool:
            return dict(zip(names, pool.map(answer, models), strict=True))

    def mean_f1(answers):
        return np.mean([data.f1(answers[name]) for name in names])

    answers = race(
        f"{len(names)} learners on tfidf, {LOOP_ROWS:,} rows",
        side,
        ours if side == "ours" else lambda: peers.plain_loop(data.train, held, texts),
        count=len(names),
        quality=mean_f1,
        target=2,
    )
    assert mean_f1(answers) > 0.4
