"""Importance sampling: an epoch skips some of the rows that teach little for what they cost.

A row that is read in a share of the epochs weighs that much more, so the expected gradient stays.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.optimize import brentq
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression

from benchmarks.api import Array

FOLDS = 3
# The rarest visit, as a share of the mean. It bounds a row's weight.
RAREST = 0.4


def visit_rates(rows: Sequence[Sequence[int]], labels: Array, share: float) -> Array:
    """The share of the epochs that reads each row, so that an epoch has `share` of the tokens."""
    if share == 1:
        return np.ones(len(rows))
    lengths = np.array([len(row) for row in rows])
    # For a given cost, the variance is least at the gradient's size over the root of the cost.
    worth = np.sqrt((_errors(rows, labels) + 1e-3) / lengths)

    def rates(scale: float) -> Array:
        return np.clip(scale * worth, RAREST * share, 1)

    return rates(brentq(lambda x: rates(x) @ lengths - share * lengths.sum(), 0, 2 / worth.min()))


def visited(rates: Array, seed: int, epoch: int) -> Array:
    """The rows of an epoch. Each row's visits are evenly spaced, from a random start."""
    start = np.random.default_rng(seed).random(len(rates))
    return np.flatnonzero((start + epoch * rates) % 1 + rates >= 1)


def _errors(rows: Sequence[Sequence[int]], labels: Array) -> Array:
    """The probability that a bag of tokens, fitted on other rows, gives to the wrong classes."""
    used, columns = np.unique(list(chain.from_iterable(rows)), return_inverse=True)
    owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    counts = csr_array((np.ones(len(columns)), (owners, columns)), shape=(len(rows), len(used)))
    features = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
    errors, folds = np.ones(len(rows)), np.argsort(np.argsort(labels, kind="stable")) % FOLDS
    for held in (folds == fold for fold in range(FOLDS)):
        if held.any() and len(np.unique(labels[~held])) > 1:
            learner = LogisticRegression(C=5, tol=1e-3, max_iter=1000)
            learner.fit(features[~held], labels[~held])
            right = learner.classes_ == labels[held, None]
            errors[held] = 1 - (learner.predict_proba(features[held]) * right).sum(axis=1)
    return errors
