"""The peers of the classical models, as a skilled user of each library would set them up."""

import re

import numpy as np
from sklearn import ensemble, svm
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.tree import DecisionTreeClassifier

from benchmarks.api import tokenize
from families.classical import LEARNERS
from tests.perf.rows import THREADS

# scikit-learn's own tokens break up Bengali words.
WORDS = {"tokenizer": tokenize, "token_pattern": None, "lowercase": False}
TFIDF = {"sublinear_tf": True, "dtype": np.float32}
PUNCTUATION = re.compile(r"""[\n!-/:-@\[-`{-~।،؟]""")


def vectorisers(train):
    """A function from texts to scores: `char-linearsvc` built from scikit-learn's parts."""
    words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, **WORDS, **TFIDF)
    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, **TFIDF)
    learner = svm.LinearSVC(C=0.2, tol=0.01, random_state=0)
    return make_pipeline(make_union(words, grams), learner).fit(train.texts, train.labels).predict


def fasttext(train, file, **settings):
    """A function from texts to labels. Few dimensions make it faster and no worse."""
    from fasttext import train_supervised

    def spaced(text):
        return PUNCTUATION.sub(" ", text.lower())

    lines = (f"__label__{n} {spaced(t)}\n" for t, n in zip(train.texts, train.labels, strict=True))
    file.write_text("".join(lines), "utf-8")
    tuned = {"dim": 16, "minn": 3, "maxn": 5, "wordNgrams": 2, "bucket": 500_000, "lr": 0.5}
    # Small sets need more passes.
    tuned["epoch"] = max(8, 100_000 // len(train.texts))
    model = train_supervised(str(file), thread=THREADS, verbose=0, **tuned | settings)
    numbers = {label: int(label.removeprefix("__label__")) for label in model.labels}
    return lambda texts: [numbers[best] for (best,) in model.predict(list(map(spaced, texts)))[0]]


def _estimators(rows):
    """Each learner that a library offers, with the settings that it has here."""
    from lightgbm import LGBMClassifier
    from xgboost import XGBClassifier

    settings = {name: learner.params for name, learner in LEARNERS.items()}

    def booster(name):
        given = settings[name]
        return {
            "n_estimators": given["rounds"],
            "learning_rate": given["learning_rate"],
            "colsample_bytree": given["column_share"],
            "max_depth": given.get("depth", -1),
            "max_bin": 63,
            "early_stopping_rounds": 10,
        }

    light = {"min_child_samples": 5, "reg_lambda": 1, "force_col_wise": True, "verbosity": -1}
    forest = {"n_estimators": settings["rf"]["trees"], "min_samples_split": 10}
    return {
        "lr": LogisticRegression(C=settings["lr"]["C"]),
        "svc": svm.SVC(cache_size=2000),
        "linearsvc": svm.LinearSVC(C=settings["linearsvc"]["C"], tol=0.01),
        "gb": LGBMClassifier(**booster("gb"), **light),
        "xgboost": XGBClassifier(**booster("xgboost")),
        "lightgbm": LGBMClassifier(**booster("lightgbm"), **light),
        "rf": ensemble.RandomForestClassifier(**forest),
        "extratrees": ensemble.ExtraTreesClassifier(**forest),
        "dt": DecisionTreeClassifier(max_leaf_nodes=300, min_samples_leaf=2),
        "adaboost": ensemble.AdaBoostClassifier(
            DecisionTreeClassifier(max_features=0.2, max_leaf_nodes=64), learning_rate=0.3
        ),
        "bagging": ensemble.BaggingClassifier(
            DecisionTreeClassifier(max_features=0.3, min_samples_split=10), 20
        ),
        "knn": KNeighborsClassifier(25, metric="cosine", weights=lambda far: 1.001 - far),
        "mlp": MLPClassifier(
            learning_rate_init=0.002, max_iter=30, early_stopping=True, n_iter_no_change=3
        ),
        "nb": MultinomialNB(alpha=settings["nb"]["alpha"]),
        "sgd": SGDClassifier(alpha=1 / (settings["sgd"]["C"] * rows), max_iter=20, tol=None),
    }


def plain_loop(train, held, texts):
    """Each learner's labels for the texts, from one TF-IDF matrix. `held` stops the boosters."""
    vectoriser = TfidfVectorizer(**WORDS, **TFIDF)
    whole = [vectoriser.fit_transform(train.texts), *map(vectoriser.transform, (held.texts, texts))]
    answers = {}
    for name, estimator in _estimators(len(train.texts)).items():
        x, held_x, new_x = whole
        if (columns := LEARNERS[name].caps.get("columns", np.inf)) < x.shape[1]:
            x, held_x, new_x = map(
                SelectKBest(chi2, k=columns).fit(x, train.labels).transform, whole
            )
        offered = estimator.get_params()
        common = {"random_state": 0} | ({} if name == "lr" else {"n_jobs": THREADS})
        estimator.set_params(**{key: value for key, value in common.items() if key in offered})
        stopping = {}
        if name == "xgboost":
            stopping = {"eval_set": [(held_x, held.labels)], "verbose": False}
        elif "early_stopping_rounds" in offered:
            stopping = {"eval_X": held_x, "eval_y": held.labels}
        answers[name] = estimator.fit(x, train.labels, **stopping).predict(new_x)
    return answers
