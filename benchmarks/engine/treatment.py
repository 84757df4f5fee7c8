"""What a run does to a task's rows before any model sees them: preprocessing and balancing."""

from functools import cached_property
from typing import Any

from benchmarks.api import Spec
from benchmarks.data.prepare import Prepared
from benchmarks.engine.params import overrides
from benchmarks.errors import InputError, unknown
from benchmarks.options import RunOptions
from benchmarks.presets import default_steps
from benchmarks.registry import Registry
from benchmarks.text import steps
from benchmarks.text.inject import Lexicon

_BALANCES = ("none", "weights", "smote", "adasyn")


class Treatment:
    def __init__(self, task: Prepared, options: RunOptions, registry: Registry) -> None:
        self._task, self._balance = task, options.balance
        default = steps.resolve(default_steps(task.language), task.language)
        self.steps = steps.resolve(options.preprocess or default, task.language)
        if "inject-all" in self.steps and task.protocol != "paper":
            raise InputError("inject-all learns from the test labels, so it needs protocol=paper.")
        self.libraries = steps.libraries(self.steps)
        self.modules = ("benchmarks.text.steps", "benchmarks.text.inject") if self.steps else ()

        self.augmenter = registry.augmenters.get(options.balance)
        if not self.augmenter and options.balance not in _BALANCES:
            raise unknown("balance", options.balance, [*_BALANCES, *registry.augmenters])
        given = options.params.get(options.balance, {})
        self.augmenter_params = overrides(self.augmenter.spec, given) if self.augmenter else {}

        self.changed = {
            name: str(getattr(options, name))
            for name in ("balance", "seeds", "folds", "tune")
            if getattr(options, name) != RunOptions.model_fields[name].default
        } | {f"params.{self._balance}.{k}": str(v) for k, v in self.augmenter_params.items()}
        if self.steps != default:
            self.changed["preprocess"] = ",".join(self.steps) or "none"

    def balance_for(self, spec: Spec) -> tuple[str, bool, str]:
        """The model's own `balance`, whether the harness repeats rows instead, and a note."""
        if self._balance == "none" or self.augmenter:
            return "none", False, ""
        if self._balance in spec.balance:
            return self._balance, False, ""
        if "weights" in spec.balance:
            return "weights", False, f"class weights in place of {self._balance}"
        return "none", True, f"repeated rows in place of {self._balance}"

    @cached_property
    def leaked_lexicon(self) -> Any:
        """Hoque's word lists, from all rows. Made here, since no worker has the test labels."""
        if "inject-all" not in self.steps:
            return None
        task = self._task
        texts = steps.clean(task.rows["text"].tolist(), self.steps, task.language)
        return Lexicon.learn(texts, task.labels, len(task.classes), task.language).to_json()
