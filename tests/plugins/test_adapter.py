import os
import shutil

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC, LinearSVC
from skops.io import dump

import benchmarks
from benchmarks.api import Context, Examples, InputError
from benchmarks.cli import main
from benchmarks.plugins import from_sklearn
from benchmarks.plugins.samples import sample
from benchmarks.registry import Registry

PLUGIN = """
import os
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from benchmarks.plugins import from_sklearn

def words(text):
    return text.lower().split()

cost = float(os.environ.get("TEST_COST", 1))
family = from_sklearn("mine", make_pipeline(TfidfVectorizer(analyzer=words), LinearSVC(C=cost)))
"""
TASK = sample("en", 0)


class Backwards(MultinomialNB):
    def fit(self, X, y):
        super().fit(X, y)
        for name in ("classes_", "class_log_prior_", "feature_log_prob_"):
            setattr(self, name, getattr(self, name)[::-1])
        return self


def spec_of(learner):
    return from_sklearn("mine", make_pipeline(TfidfVectorizer(), learner)).models[0]


def built(spec, task=TASK, params=None, **context):
    return spec.target({**spec.params, **(params or {})}, Context(task.classes, **context))


def fitted(spec, task=TASK, **settings):
    model = built(spec, task, **settings)
    model.fit(*(Examples(part.items, part.labels) for part in (task.train, task.validation)))
    return model


@pytest.fixture
def plugin(tmp_path):
    (file := tmp_path / "mine.py").write_text(PLUGIN)
    return file


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "learner",
    [
        Backwards(),
        LinearSVC(),
        SVC(decision_function_shape="ovo"),
        GridSearchCV(MultinomialNB(), {"alpha": [0.1, 1]}, scoring="f1_macro", cv=2),
    ],
)
def test_columns_follow_the_classes_and_survive_saving(tmp_path, learner, classes):
    task, spec = sample("en", 0, classes), spec_of(learner)
    model = fitted(spec, task)
    answer = model.predict_proba(task.test.items)
    assert (answer.argmax(axis=1) == task.test.labels).all()
    assert answer.max() < 1 and len(np.unique(answer[:, 0])) > 10
    model.save(tmp_path)
    (loaded := built(spec, task)).load(tmp_path)
    assert np.array_equal(loaded.predict_proba(task.test.items), answer)


def test_confidence_follows_the_validation_rows():
    model, train = built(spec_of(LinearSVC())), Examples(TASK.train.items, TASK.train.labels)
    noisy = TASK.validation.labels.copy()
    noisy[:18] = (noisy[:18] + 1) % 3
    model.fit(train, Examples(TASK.validation.items, noisy))
    assert model.predict_proba(TASK.test.items).max(axis=1).mean() == pytest.approx(0.6, abs=0.1)


def test_the_seed_and_the_parameters_reach_the_pipeline():
    spec = spec_of(RandomForestClassifier(random_state=99))
    params = {"randomforestclassifier__n_estimators": 3}
    forest = fitted(spec, params=params, seed=5).pipeline[-1]
    assert (forest.random_state, len(forest.estimators_)) == (5, 3)


def test_a_pattern_that_breaks_bengali_words_is_noted():
    assert "token_pattern" in fitted(spec_of(MultinomialNB()), language="bn").context.notes[0]


@pytest.mark.parametrize("function", [os.getcwd, np.load])
def test_a_function_outside_the_definition_is_not_loaded(tmp_path, function):
    spec = spec_of(MultinomialNB())
    fitted(spec).save(tmp_path)
    dump(FunctionTransformer(function), tmp_path / "pipeline.skops")
    with pytest.raises(InputError, match=f"{function.__name__}, which is not in the pipeline"):
        built(spec).load(tmp_path)


def test_what_could_not_be_saved_or_scored_is_refused_at_once():
    with pytest.raises(InputError, match="Define it by name"):
        from_sklearn("mine", make_pipeline(TfidfVectorizer(analyzer=lambda t: t), LinearSVC()))
    with pytest.raises(InputError, match="neither predict_proba nor decision_function"):
        from_sklearn("mine", TfidfVectorizer())


def test_a_moved_plugin_keeps_its_key_and_loads_its_weights(plugin, tmp_path):
    (weights := tmp_path / "weights").mkdir()
    before = Registry([str(plugin)]).find("mine").spec
    (model := fitted(before)).save(weights)
    after = Registry([shutil.move(plugin, str(tmp_path / "moved.py"))]).find("mine").spec
    (loaded := built(after)).load(weights)
    assert np.array_equal(*(each.predict_proba(TASK.test.items) for each in (model, loaded)))
    assert after.inputs({}, "en") == before.inputs({}, "en")


def test_a_changed_parameter_changes_the_key(plugin, monkeypatch):
    before = Registry([str(plugin)]).find("mine").spec.inputs({}, "en")
    monkeypatch.setenv("TEST_COST", "2")
    assert Registry([str(plugin)]).find("mine").spec.inputs({}, "en") != before


def test_one_line_passes_the_checks_and_earns_a_row(plugin, tmp_path):
    assert main(["check", "family=mine", f"plugin={plugin}"]) == 0
    options = {"suite": "demo", "tasks": "demo-english", "models": "mine", "out": tmp_path / "out"}
    (row,) = benchmarks.run(plugin=plugin, **options).to_dict("records")
    assert row["status"] == "ok"
    assert row["auc"] > 0.7
