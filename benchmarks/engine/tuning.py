"""The job behind `tune=`: a search on validation rows that resumes where it was stopped."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import optuna
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.trial import TrialState

from benchmarks.engine.fitting import fitted, splits
from benchmarks.engine.shift import Shift, StoreContext
from benchmarks.engine.store import Draft
from benchmarks.score.metrics import confusion, f1_macro

_SPENT = (TrialState.COMPLETE, TrialState.PRUNED, TrialState.FAIL)


@dataclass
class _TrialContext(StoreContext):
    trial: optuna.Trial = field(kw_only=True)

    def progress(self, fraction: float) -> None:
        """A trial's own progress is not the job's."""

    def epoch(self, loss: float, validation_f1_macro: float) -> None:
        super().epoch(loss, validation_f1_macro)
        self.trial.report(validation_f1_macro, len(self.curve))
        if self.trial.should_prune():
            raise optuna.TrialPruned


def tune(shift: Shift, draft: Draft) -> None:
    setup, budget = shift.order.setup, shift.order.arguments["trials"]
    train, validation, _ = splits(shift)
    # Named without the budget, so that a larger one goes on from a smaller one's trials.
    name = shift.order.arguments["study"]
    journal = shift.store.checkpoint(name) / "trials.log"
    journal.parent.mkdir(parents=True, exist_ok=True)

    def objective(trial: optuna.Trial) -> float:
        # The defaults go first, so that tuning never ends below them on validation.
        defaults = not study.get_trials(states=_SPENT)
        params = {} if defaults else _suggest(trial, shift.order.arguments["space"])
        context = _TrialContext(
            **setup.surroundings(), threads=shift.threads, shift=shift, trial=trial
        )
        start = time.perf_counter()
        try:
            tried = replace(setup, params=setup.params | params)
            pipeline, _ = fitted(shift, tried, context, train, validation)
            guesses = pipeline.predict(validation.texts).probabilities.argmax(axis=1)
        finally:
            trial.set_user_attr("seconds", time.perf_counter() - start + context.seconds_spared)
        return float(f1_macro(confusion(validation.labels, guesses, len(setup.classes))))

    with shift.store.lock(name):
        study = optuna.create_study(
            storage=JournalStorage(JournalFileBackend(str(journal))),
            study_name=name,
            direction="maximize",
            pruner=optuna.pruners.MedianPruner(n_startup_trials=3),
            load_if_exists=True,
        )
        while (spent := len(study.get_trials(states=_SPENT))) < budget:
            shift.report(spent / budget)
            # Seeded per trial, so that a resumed search draws what an unbroken one would.
            study.sampler = optuna.samplers.TPESampler(seed=spent, n_startup_trials=6)
            study.optimize(objective, n_trials=1, catch=(ValueError,))
        trials = study.get_trials(states=_SPENT)[:budget]

    finished = [trial for trial in trials if trial.state == TrialState.COMPLETE]
    best = max(finished, key=lambda trial: trial.values[0]).params if finished else {}
    chosen = ", ".join(f"{k}={v:.3g}" if type(v) is float else f"{k}={v}" for k, v in best.items())
    draft.facts.update(
        params=best,
        seconds=sum(trial.user_attrs.get("seconds", 0) for trial in trials),
        notes=[f"best of {budget} trials: {chosen or 'the defaults'}"],
    )


def _suggest(trial: optuna.Trial, space: Mapping[str, Any]) -> dict[str, Any]:
    params: dict[str, Any] = {}
    for name, values in space.items():
        if isinstance(values, list):
            params[name] = trial.suggest_categorical(name, values)
        elif isinstance(values["low"], int) and isinstance(values["high"], int):
            params[name] = trial.suggest_int(name, **values)
        else:
            params[name] = trial.suggest_float(name, **values)
    return params
