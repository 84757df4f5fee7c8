"""Any scikit-learn text pipeline as a family of one model."""

import json
import math
import re
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.api import (
    Array,
    Context,
    Examples,
    Family,
    InputError,
    LogitModel,
    Model,
    Params,
    Spec,
)

FORMAT = 1
LIBRARIES = ("sklearn", "scipy", "numpy")

# The registry names a plugin file's module after its path, which changes when the file moves.
_PLUGIN_MODULE = re.compile(r"^bullybench_plugin_[0-9a-f]+\b")
_WORD_BREAKING_PATTERN = r"(?u)\b\w\w+\b"


def from_sklearn(name: str, pipeline: Any, *, trusted: Sequence[str] = (), **spec: Any) -> Family:
    """A family and a model, both called `name`, from an estimator that takes a list of texts.

    `trusted` names the types of other libraries that only the fitted pipeline holds, such as
    `xgboost.core.Booster`. Other keywords go to `Spec`.
    """
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError(f"{name!r} is no model name: use letters, digits, '.', '_' and '-'.")
    if not (hasattr(pipeline, "predict_proba") or hasattr(pipeline, "decision_function")):
        raise InputError(f"{name} has neither predict_proba nor decision_function.")
    definition = _described(pipeline)
    settings = pipeline.get_params()
    steps = [pipeline, *(value for value in settings.values() if hasattr(value, "get_params"))]
    modules = {type(step).__module__.partition(".")[0] for step in steps} | {"skops", *LIBRARIES}

    def build(params: Params, context: Context) -> Model:
        return SklearnModel(params, context, pipeline, trusted)

    def inputs(params: Params, language: str) -> dict[str, str]:
        """The source alone would miss a value that comes from a file or the environment."""
        import joblib

        return {"pipeline": joblib.hash(definition)}

    defaults: dict[str, Any] = {
        "description": "A scikit-learn pipeline",
        "params": {key: value for key, value in settings.items() if _settable(key, value)},
        "requires": tuple(sorted(each for each in modules if not _PLUGIN_MODULE.match(each))),
        "inputs": inputs,
    }
    return Family(name, [Spec(name, build, **defaults | spec)])


class SklearnModel(Model):
    def __init__(
        self, params: Params, context: Context, definition: Any, trusted: Sequence[str]
    ) -> None:
        super().__init__(params, context)
        self.definition, self.trusted = definition, trusted

    def fit(self, train: Examples, validation: Examples) -> None:
        from sklearn.base import clone

        self.pipeline = clone(self.definition)
        settings = self.pipeline.get_params()
        # One-against-one scores have a column per pair of classes.
        fixed = {"random_state": self.context.seed, "decision_function_shape": "ovr"}
        changes = {key: fixed[_leaf(key)] for key in settings if _leaf(key) in fixed}
        self.pipeline.set_params(**{**self.params, **changes})
        if self.context.language in ("bn", "mul") and any(map(_breaks_words, settings.values())):
            self.context.note("scikit-learn's default token_pattern breaks up Bengali words")
        self.pipeline.fit(train.texts, train.labels)
        self.scale = None
        if not hasattr(self.pipeline, "predict_proba"):
            self.scale = self._calibrate(validation)

    def predict_proba(self, texts: Sequence[str]) -> Array:
        if self.scale is None:
            return self._ordered(self.pipeline.predict_proba(list(texts)))
        return LogitModel.softmax(self.scale * self._scores(texts))

    def save(self, folder: Path) -> None:
        from skops.io import dump

        dump(self.pipeline, folder / "pipeline.skops")
        (folder / "state.json").write_text(json.dumps({"format": FORMAT, "scale": self.scale}))

    def load(self, folder: Path) -> None:
        state = json.loads((folder / "state.json").read_bytes())
        if state["format"] != FORMAT:
            raise InputError(f"{folder} has format {state['format']}; this version reads {FORMAT}.")
        self.scale = state["scale"]
        self.pipeline = _load(folder / "pipeline.skops", self.definition, self.trusted)

    def _ordered(self, table: Array) -> Array:
        return np.asarray(table, float)[:, np.argsort(self.pipeline.classes_)]

    def _scores(self, texts: Sequence[str]) -> Array:
        scores = np.asarray(self.pipeline.decision_function(list(texts)))
        return self._ordered(np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores)

    def _calibrate(self, validation: Examples) -> float:
        if not validation.texts:
            self.context.note("no validation rows, so its scores are not calibrated")
            return 1.0
        return 1 / LogitModel.temperature(self._scores(validation.texts), validation.labels)


def _load(file: Path, definition: Any, trusted: Sequence[str]) -> Any:
    """The saved pipeline, if all that it names is in its definition or belongs to the libraries."""
    from sklearn.base import clone
    from skops.io import dumps, get_untrusted_types, load

    own = {*get_untrusted_types(data=dumps(clone(definition))), *trusted}
    in_plugin = {
        name[match.end() :]: match[0] for name in own if (match := _PLUGIN_MODULE.match(name))
    }
    wanted = get_untrusted_types(file=file)
    for name in wanted:
        match = _PLUGIN_MODULE.match(name)
        if match and (module := in_plugin.get(name[match.end() :])):
            sys.modules[match[0]] = sys.modules[module]
        elif name not in own and not _of_the_libraries(name):
            raise InputError(
                f"{file} holds {name}, which is not in the pipeline's definition. "
                f"If it belongs there, pass trusted=[{name!r}] to from_sklearn."
            )
    return load(file, trusted=wanted)


def _of_the_libraries(name: str) -> bool:
    """Their own classes, and metrics. Some of their other functions run code or unpickle."""
    module, _, attribute = name.rpartition(".")
    found = getattr(sys.modules.get(module), attribute, None)
    home = str(getattr(found, "__module__", ""))
    if isinstance(found, type):
        return home.partition(".")[0] in LIBRARIES
    return home.startswith("sklearn.metrics.")


def _described(value: Any) -> Any:
    """A definition as plain values, the same in every process and wherever its file lies."""
    if isinstance(value, partial):
        return _described([value.func, value.args, value.keywords])
    if name := getattr(value, "__qualname__", None):
        if "<" in name:
            raise InputError(f"{name} can't be saved. Define it by name, at the top of its file.")
        return name
    if hasattr(value, "get_params"):
        return _described([type(value), value.get_params(deep=False)])
    if isinstance(value, Mapping):
        return {key: _described(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, list | tuple):
        return [_described(item) for item in value]
    if _PLUGIN_MODULE.match(type(value).__module__):
        return _described([type(value), vars(value)])
    return value


def _leaf(key: str) -> str:
    return key.rpartition("__")[2]


def _settable(key: str, value: Any) -> bool:
    plain = type(value) in (bool, int, str) or (type(value) is float and math.isfinite(value))
    return plain and _leaf(key) not in ("random_state", "decision_function_shape")


def _breaks_words(step: Any) -> bool:
    default = getattr(step, "token_pattern", None) == _WORD_BREAKING_PATTERN
    return default and step.analyzer == "word" and step.tokenizer is None
