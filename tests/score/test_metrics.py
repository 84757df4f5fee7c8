import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from benchmarks.score.metrics import areas, calibration_error
from benchmarks.score.predictions import Scored


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(2, 80))
def test_scores_equal_scikit_learns(seed, classes, rows):
    random = np.random.default_rng(seed)
    labels = random.integers(classes, size=rows)
    # Few distinct values, so that there are ties.
    weights = random.integers(1, 5, size=(rows, classes))
    probabilities = weights / weights.sum(axis=1, keepdims=True)
    guesses = probabilities.argmax(axis=1)
    ours = Scored(np.arange(rows), labels, probabilities).scores()

    with warnings.catch_warnings(action="ignore"):
        precision, recall, f1, _ = sk.precision_recall_fscore_support(
            labels, guesses, average="weighted"
        )
        expected = {
            "accuracy": sk.accuracy_score(labels, guesses),
            "f1_macro": sk.f1_score(labels, guesses, average="macro"),
            "f1_weighted": f1,
            "precision_weighted": precision,
            "recall_weighted": recall,
        }
    if len(present := np.unique(labels)) > 1:
        for name, score in (("auc", sk.roc_auc_score), ("auprc", sk.average_precision_score)):
            expected[name] = np.mean([score(labels == c, probabilities[:, c]) for c in present])
    assert {name: ours[name] for name in expected} == pytest.approx(expected)


def test_auc_is_undefined_with_one_class():
    assert np.isnan(list(areas(np.zeros(4, int), np.full((4, 2), 0.5)).values())).all()


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    probabilities = np.array([[0.9, 0.1]] * 10 + [[0.35, 0.65]] * 10)
    labels = np.array([0] * 6 + [1] * 4 + [1] * 8 + [0] * 2)
    assert calibration_error(labels, probabilities) == pytest.approx((0.3 + 0.15) / 2)
