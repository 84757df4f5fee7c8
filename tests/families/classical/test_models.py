import json
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.api import Examples, InputError, Unavailable, Workload
from families.classical import FEATURES, LEARNERS
from tests.families.classical.samples import ODD_TEXTS, SPECS, build, examples, fitted, reloaded

PAIRS = [name for name in SPECS if "-" in name and not name.startswith("hybridbert")]
TRAIN, TEST = examples([70, 60, 50]), examples([20, 20, 20], seed=2)


def assert_probabilities(rows, texts, classes):
    assert rows.shape == (len(texts), classes)
    assert (rows >= 0).all()
    np.testing.assert_allclose(rows.sum(axis=1), 1)


@pytest.mark.parametrize("name", PAIRS)
def test_learns_and_repeats_itself_after_loading_in_any_batch(name, tmp_path):
    model = fitted(name, TRAIN)
    texts = TEST.texts + ODD_TEXTS
    rows = model.predict_proba(texts)
    assert_probabilities(rows, texts, 3)
    assert (rows[: len(TEST.texts)].argmax(axis=1) == TEST.labels).mean() > 0.75
    loaded = reloaded(model, name, tmp_path)
    np.testing.assert_array_equal(loaded.predict_proba(texts), rows)
    alone = np.vstack([loaded.predict_proba([text]) for text in texts[-12:]])
    np.testing.assert_allclose(alone, rows[-12:], atol=1e-6)
    assert loaded.predict_proba([]).shape == (0, 3)
    assert {path.suffix for path in tmp_path.iterdir()} <= {".json", ".safetensors", ".skops"}


@pytest.mark.parametrize("learner", LEARNERS)
def test_two_classes_repeat_on_any_number_of_threads(learner):
    train, test = examples([60, 40]), examples([20, 20], seed=2)
    one, two = (fitted(f"char-{learner}", train, threads=n, seed=3) for n in (1, 2))
    rows = one.predict_proba(test.texts)
    assert (rows.argmax(axis=1) == test.labels).mean() > 0.75
    np.testing.assert_array_equal(two.predict_proba(test.texts), rows)


@pytest.mark.parametrize("features", ["style", "hybrid", "w2v"])
@pytest.mark.parametrize("learner", LEARNERS)
def test_an_empty_vocabulary_and_one_validation_row(features, learner):
    train = Examples(["!!!", "", "?", "...", " ", "-"], np.array([0, 1, 2, 0, 1, 2]))
    model = fitted(f"{features}-{learner}", train, Examples(["hello"], np.array([1])))
    assert_probabilities(model.predict_proba(ODD_TEXTS), ODD_TEXTS, 3)


@pytest.mark.parametrize("learner", LEARNERS)
def test_weights_favour_the_small_class(learner):
    train, test = examples([180, 25], noise=0.8), examples([100, 100], seed=2, noise=0.8)
    held = examples([70, 10], seed=1, noise=0.8)
    params = {"dt": {"leaves": 4}, "adaboost": {"leaves": 2}, "sgd": {"C": 0.05}}.get(learner)
    plain, weighted = (
        fitted(f"tfidf-{learner}", train, held, params, balance=balance).predict_proba(test.texts)
        for balance in ("none", "weights")
    )
    assert weighted[:, 1].mean() > plain[:, 1].mean()


@pytest.mark.parametrize("name", ["tfidf-svc", "char-linearsvc"])
def test_margins_become_graded_calibrated_probabilities(name):
    train, held, test = (examples([150] * 3, seed, noise=0.6) for seed in range(3))
    rows = fitted(name, train, held).predict_proba(test.texts)
    assert len(np.unique(rows[:, 0])) > 400
    assert rows.max(axis=1).mean() == pytest.approx(
        (rows.argmax(1) == test.labels).mean(), abs=0.06
    )
    misled = fitted(name, train, Examples(held.texts[:2], np.array([1, 1])))
    np.testing.assert_array_equal(misled.predict_proba(test.texts).argmax(1), rows.argmax(1))


def test_majority_gives_the_class_shares(tmp_path):
    model = reloaded(fitted("majority", examples([1, 3])), "majority", tmp_path)
    assert model.predict_proba(["", "x"]).tolist() == [[0.25, 0.75]] * 2


def test_narrowing_is_noted_and_survives_loading(tmp_path):
    model = fitted("hybrid-rf", TRAIN, params={"columns": 30, "components": 4})
    assert model.estimator.n_features_in_ == 34
    assert len(model.context.notes) == 2
    rows = reloaded(model, "hybrid-rf", tmp_path).predict_proba(TEST.texts)
    assert (rows.argmax(axis=1) == TEST.labels).mean() > 0.9


@pytest.mark.parametrize("name", ["style-nbsvm", "style-lightgbm"])
@pytest.mark.parametrize("second", ["x y z!!", "z y x", "x y z" + " " * 30])
def test_style_sees_punctuation_order_and_length(name, second):
    texts = ["x y z", second]
    model = fitted(name, Examples(texts * 20, np.arange(40) % 2), Examples(texts, np.arange(2)))
    assert model.predict_proba(texts).argmax(axis=1).tolist() == [0, 1]


def test_a_booster_saved_without_presence_still_gets_weighted_values(tmp_path):
    model = fitted("char-lightgbm", TRAIN, params={"presence": False})
    del model.state["presence"]
    model.save(tmp_path)
    loaded = build("char-lightgbm")
    loaded.load(tmp_path)
    np.testing.assert_array_equal(loaded.predict_proba(TEST.texts), model.predict_proba(TEST.texts))


def test_every_pair_is_declared():
    assert len(SPECS) == len(FEATURES) * len(LEARNERS) + 1 == 113
    for spec in SPECS.values():
        assert set(spec.space) <= set(spec.params)
        assert spec.seconds(Workload(33_000, 800_000, 6, "en", False, spec.params)) < 600


def test_work_beyond_a_model_is_refused():
    work = Workload(350_000, 8_000_000, 6, "en", False, {})
    assert SPECS["char-linearsvc"].seconds(work) < 600
    with pytest.raises(Unavailable, match="char-svc takes up to 100,000"):
        SPECS["char-svc"].seconds(work)


@pytest.mark.parametrize(
    ("name", "params"),
    [("char-lr", {"C": 0.0}), ("char-lr", {"grams": -1}), ("char-gb", {"column_share": 1.5})],
)
def test_a_senseless_parameter_is_named(name, params):
    with pytest.raises(InputError, match=next(iter(params))):
        fitted(name, TRAIN, params=params)


def test_a_later_format_is_refused(tmp_path):
    fitted("tfidf-lr", TRAIN).save(tmp_path)
    (tmp_path / "learner.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        build("tfidf-lr").load(tmp_path)


def test_a_tree_file_with_other_types_is_refused(tmp_path):
    from skops.io import dump

    fitted("tfidf-dt", TRAIN).save(tmp_path)
    dump(json.JSONEncoder(), tmp_path / "trees.skops")
    with pytest.raises(InputError, match="more than decision trees"):
        build("tfidf-dt").load(tmp_path)


def test_listing_and_linear_prediction_stay_light(tmp_path):
    model = fitted("hybrid-lr", TRAIN)
    model.save(tmp_path)
    script = f"""
import pathlib, sys
import families.classical
assert "numpy" not in sys.modules
from benchmarks.api import Context
from families.classical.linear import LogisticRegression
model = LogisticRegression({model.params!r}, Context(("a", "b", "c")))
model.load(pathlib.Path(sys.argv[1]))
print(model.predict_proba(["river1 river2"]).argmax())
assert not {{"gensim", "sklearn", "skops", "pandas"}} & set(sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path]).strip() == b"0"
