import sys

import numpy as np
import pytest

from benchmarks.api import Context, Unavailable
from families.classical import LEARNERS
from families.classical.oversample import oversample
from tests.families.classical.samples import examples, fitted


def resample(sizes, balance):
    labels = np.arange(len(sizes)).repeat(sizes)
    x = np.random.default_rng(0).normal(size=(len(labels), 4)).astype(np.float32)
    context = Context(tuple("abcd"[: len(sizes)]), balance=balance)
    filled, filled_labels = oversample(x, labels, context)
    np.testing.assert_array_equal(filled[: len(x)], x)
    return np.bincount(filled_labels), context.notes


@pytest.mark.parametrize("balance", ["smote", "adasyn"])
def test_small_classes_are_filled_and_a_lone_row_is_reported(balance):
    sizes, notes = resample([100, 30, 3, 1], balance)
    np.testing.assert_allclose(sizes, [100, 100, 100, 1], atol=15)
    assert notes == [f"{balance.upper()} added nothing to d."]


def test_adasyn_on_nearly_equal_classes_says_that_it_added_nothing():
    sizes, notes = resample([100, 99], "adasyn")
    assert sizes.tolist() == [100, 99]
    assert "added nothing" in notes[0]


@pytest.mark.parametrize("name", [*(f"hybrid-{name}" for name in LEARNERS), "char-lr", "w2v-nb"])
@pytest.mark.parametrize("balance", ["smote", "adasyn"])
def test_every_learner_takes_the_new_rows(name, balance):
    model = fitted(name, examples([70, 20], noise=0.4), balance=balance)
    test = examples([20, 20], seed=2)
    assert (model.predict_proba(test.texts).argmax(axis=1) == test.labels).mean() > 0.6
    assert not any("added nothing" in note for note in model.context.notes)


def test_a_missing_library_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "imblearn.over_sampling", None)
    with pytest.raises(Unavailable, match="pip install imbalanced-learn"):
        resample([10, 5], "smote")
