"""From tasks, models and options to the rows of a leaderboard and the jobs that make them."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from benchmarks.api import Range, Workload
from benchmarks.data.prepare import Prepared
from benchmarks.engine import keys, published
from benchmarks.engine.inputs import Handout
from benchmarks.engine.job import Job, Order, Outcome, Setup
from benchmarks.engine.machine import Machine, slowness
from benchmarks.engine.params import overrides
from benchmarks.engine.store import Store, key_of
from benchmarks.engine.treatment import Treatment
from benchmarks.errors import Unavailable
from benchmarks.options import RunOptions
from benchmarks.registry import PUBLISHED, Registered, Registry

_TIMING_SECONDS = 3
_DEFAULT_TIMEOUT = 3600
"""Or twenty times a job's estimate, if that is more."""


@dataclass(eq=False)
class Row:
    """One model on one task."""

    task: Prepared
    name: str
    model: Registered
    changed: dict[str, str]
    """The options that differ from the defaults."""
    members: list[Row] = field(default_factory=list)
    """The rows whose outputs it combines, or the one whose classes it merges."""
    fits: dict[tuple[int, int], Job] = field(default_factory=dict)
    """By seed and fold."""
    timing: Job | None = None
    """Of its own part only: a row also pays for its members."""
    notes: list[str] = field(default_factory=list)
    skipped: str = ""

    @property
    def variant(self) -> str:
        return " ".join(f"{key}={value}" for key, value in sorted(self.changed.items()))

    def with_members(self) -> list[Row]:
        """Every row that this one rests on, once each, and then itself."""
        below = [row for member in self.members for row in member.with_members()]
        return list(dict.fromkeys([*below, self]))

    def jobs(self) -> list[Job]:
        return [*self.fits.values(), *filter(None, [self.timing])]


class Planner:
    def __init__(
        self, options: RunOptions, registry: Registry, store: Store, machine: Machine, weights: bool
    ) -> None:
        """`weights` asks for every first fit's weights, even if that takes a refit."""
        self.options, self.registry, self.store, self.machine = options, registry, store, machine
        self.weights = weights
        self._rows: dict[tuple[str, str], Row] = {}
        self._jobs: dict[str, Job] = {}
        self._handouts: dict[tuple[str, int], Handout] = {}
        self._treatments: dict[str, Treatment] = {}
        self._code = cache(keys.code)

    def row(self, task: Prepared, name: str) -> Row:
        if (task.name, name) not in self._rows:
            self._rows[task.name, name] = self._plan(task, name)
        return self._rows[task.name, name]

    def jobs(self, rows: list[Row]) -> list[Job]:
        """All that the rows need. Those that the store already holds have their outcome."""
        wanted = [job for row in rows for part in row.with_members() for job in part.jobs()]
        for job in wanted:
            if job.timing and self.store.get(job.key) is None:
                job.needs[0].order = replace(job.needs[0].order, weights=True)
        found: dict[Job, None] = {}

        def visit(job: Job) -> None:
            if job not in found:
                found[job] = None
                if self.store.get(job.key, weights=job.order.weights):
                    job.outcome = Outcome("ok")
                    return
                if (changes := self.store.changes(job.identity, job.recipe)) is not None:
                    named = ", ".join(changes[:3]) + (", ..." if changes[3:] else "")
                    job.why = f"changed: {named}" if changes else "lost from the store"
                for need in job.needs:
                    visit(need)

        for job in wanted:
            visit(job)
        return list(found)

    def hand_out(self, jobs: list[Job]) -> None:
        """Put the rows into the store for the jobs that are still to run."""
        needed = {job.order.arguments.get("rows") for job in jobs if job.outcome is None}
        for handout in self._handouts.values():
            if handout.key in needed:
                handout.write(self.store)
        self._handouts.clear()

    def _plan(self, task: Prepared, name: str) -> Row:
        model, options = self.registry.find(name), self.options
        if task.name not in self._treatments:
            self._treatments[task.name] = Treatment(task, options, self.registry)
        given = overrides(model.spec, options.params.get(name, {}))
        changed = self._treatments[task.name].changed | {
            f"params.{name}.{key}": str(value).lower() if isinstance(value, bool) else str(value)
            for key, value in given.items()
            if value != model.spec.params[key]
        }
        row = Row(task, name, model, changed)
        if model.spec.members:
            make, row.members = self._combine, [self.row(task, m) for m in model.spec.members]
        elif model.family == PUBLISHED:
            make = self._restore
        elif task.parent and model.spec.slow and task.protocol == "clean":
            make, row.members = self._merge, [self.row(task.parent, name)]
            row.notes = [f"summed from its {task.parent.name} probabilities", *row.members[0].notes]
        else:
            make = self._fit
        for member in row.members:
            row.changed |= member.changed
        try:
            for member in row.members:
                if member.skipped:
                    prefix = "" if member.name == name else f"needs {member.name}: "
                    raise Unavailable(prefix + member.skipped)
            model.check_installed()
            params = {**model.spec.params, **given}
            for seed, fold in product(range(options.seeds), range(len(task.folds))):
                classes = list(task.classes)
                setup = Setup(name, model.origin, params, classes, task.language, seed)
                row.fits[seed, fold] = make(row, setup, fold)
        except Unavailable as error:
            return replace(row, skipped=str(error), fits={}, members=[])
        if any(part.model.family == PUBLISHED for part in row.with_members()):
            row.notes = ["rests on published predictions, so its costs are not measured"]
        elif make != self._merge:
            row.timing = self._timing(row)
        return row

    def _fit(self, row: Row, setup: Setup, fold: int) -> Job:
        treatment, spec = self._treatments[row.task.name], row.model.spec
        balance, repeat_rows, note = treatment.balance_for(spec)
        setup = replace(setup, steps=list(treatment.steps), balance=balance)
        added = None
        if augmenter := treatment.augmenter:
            augmenter.check_installed()
            name = augmenter.spec.name
            params = {**augmenter.spec.params, **treatment.augmenter_params}
            own = Setup(name, augmenter.origin, params, setup.classes, setup.language)
            added = self._job("fitting:augment", row.task, fold, augmenter, own, {})
        arguments = {
            "added": added and added.key,
            "repeat_rows": repeat_rows,
            "lexicon": treatment.leaked_lexicon,
        }
        tuned = self._tune(row, replace(setup, seed=0), fold, arguments, added)
        if self.options.tune and not tuned:
            note = "; ".join(filter(None, [note, "nothing to tune"]))
        row.notes = [note] if note else []
        arguments |= {"tuned": tuned and tuned.key, "keep": (setup.seed, fold) == (0, 0)}
        needs = tuple(filter(None, [added, tuned]))
        return self._job("fitting:fit", row.task, fold, row.model, setup, arguments, needs, row)

    def _tune(
        self, row: Row, setup: Setup, fold: int, arguments: dict[str, Any], added: Job | None
    ) -> Job | None:
        space = {
            name: asdict(values) if isinstance(values, Range) else list(values)
            for name, values in row.model.spec.space.items()
            if name not in self.options.params.get(row.name, {})
        }
        if not (self.options.tune and space):
            return None
        arguments = arguments | {"space": space, "trials": self.options.tune}
        needs = (added,) if added else ()
        job = self._job("tuning:tune", row.task, fold, row.model, setup, arguments, needs)
        job.order.arguments["study"] = key_of(job.recipe | {"trials": None})
        return job

    def _combine(self, row: Row, setup: Setup, fold: int) -> Job:
        needs = tuple(member.fits[setup.seed, fold] for member in row.members)
        arguments = {"members": [job.key for job in needs]}
        return self._job(
            "combining:combine", row.task, fold, row.model, setup, arguments, needs, row
        )

    def _merge(self, row: Row, setup: Setup, fold: int) -> Job:
        fine = row.members[0]
        into = np.zeros(len(fine.task.classes), int)
        into[fine.task.labels] = row.task.labels
        need = fine.fits[setup.seed, fold]
        arguments = {"members": [need.key], "into": into.tolist()}
        return self._own_job("combining:merge", row, setup, fold, arguments, (need,))

    def _restore(self, row: Row, setup: Setup, fold: int) -> Job:
        if self.weights:
            raise Unavailable("published predictions hold no model that could predict")
        options, model = self.options, row.name.partition(":")[2]
        file = published.find(options.published, row.task, model, row.variant, options.seeds)
        arguments = {**file, "seed": setup.seed, "fold": fold}
        return self._own_job("published:restore", row, setup, fold, arguments)

    def _own_job(
        self,
        handler: str,
        row: Row,
        setup: Setup,
        fold: int,
        arguments: dict[str, Any],
        needs: tuple[Job, ...] = (),
    ) -> Job:
        """A short job that runs the harness's code alone."""
        handler = f"benchmarks.engine.{handler}"
        recipe = {**arguments, "code": self._code((handler.partition(":")[0],), imports=False)}
        order = Order(handler, self._key(recipe), setup, arguments)
        job = Job(_title(row.task, setup, fold), order, recipe, row.model.family, needs, 0.3)
        return self._jobs.setdefault(job.key, job)

    def _timing(self, row: Row) -> Job:
        fit = row.fits[0, 0]
        recipe = {
            "fit": fit.key,
            "hardware": self.machine.hardware,
            "threads": self.machine.cores,
            "code": self._code(("benchmarks.engine.timing",), imports=False),
        }
        arguments = {"fit": fit.key, "rows": fit.order.arguments["rows"], "keep": self.weights}
        order = Order(
            "benchmarks.engine.timing:measure", self._key(recipe), fit.order.setup, arguments
        )
        job = replace(
            fit,
            title=f"{fit.title}, timing",
            order=order,
            recipe=recipe,
            needs=(fit,),
            seconds=_TIMING_SECONDS * (0.1 if row.members else 4 if row.model.spec.slow else 1),
            cpus=fit.cpus if row.members else self.machine.cores,
            timing=True,
            fresh=not row.members,
            identity=None,
        )
        return self._jobs.setdefault(job.key, job)

    def _job(
        self,
        handler: str,
        task: Prepared,
        fold: int,
        model: Registered,
        setup: Setup,
        arguments: dict[str, Any],
        needs: tuple[Job, ...] = (),
        row: Row | None = None,
    ) -> Job:
        """A job that runs a family's code. `row` is given if its result is that row's."""
        spec, machine = model.spec, self.machine
        if (task.name, fold) not in self._handouts:
            self._handouts[task.name, fold] = Handout(task, fold)
        handout = self._handouts[task.name, fold]
        gpu = spec.gpu and bool(machine.gpus) and self.options.device != "cpu"
        setup = replace(setup, device=self.options.device if spec.gpu else "cpu")
        work = Workload(
            handout.rows, handout.words, len(task.classes), task.language, gpu, setup.params
        )
        seconds = spec.seconds(work) * arguments.get("trials", 1)
        if spec.cpus is None and not gpu:
            seconds *= slowness()

        handler = f"benchmarks.engine.{handler}"
        treatment = self._treatments[task.name]
        recipe = {
            **{name: value for name, value in asdict(setup).items() if name != "origin"},
            **arguments,
            "lexicon": keys.digest(arguments.get("lexicon"))[:16],
            "data": handout.key,
            "device": _device(setup.device, gpu, machine),
            "target": spec.target if isinstance(spec.target, str) else None,
            "inputs": dict(spec.inputs(setup.params, task.language)),
            "libraries": keys.versions([*spec.requires, *treatment.libraries]),
            "code": self._code((handler.partition(":")[0], "benchmarks.pipeline"), imports=False)
            | self._code((*model.modules(), *treatment.modules)),
        }
        first = row is not None and (setup.seed, fold) == (0, 0)
        arguments = arguments | {"rows": handout.key}
        cores = machine.cores // len(machine.gpus) if gpu else machine.cores
        job = Job(
            title=_title(task, setup, fold) + ("" if row else f", {handler.partition(':')[2]}"),
            order=Order(handler, self._key(recipe), setup, arguments, first and self.weights),
            recipe=recipe,
            family=model.family,
            needs=needs,
            seconds=seconds,
            cpus=max(1, min(spec.cpus or cores, cores)),
            memory_gb=spec.memory_gb,
            gpu=gpu,
            timeout=self.options.timeout or max(_DEFAULT_TIMEOUT, 20 * seconds),
            identity=[task.name, task.protocol, setup.model] if first else None,
        )
        return self._jobs.setdefault(job.key, job)

    def _key(self, recipe: dict[str, Any]) -> str:
        key = key_of(recipe)
        if self.options.reuse == "stale" and self.store.get(key) is None:
            return self.store.stale(key) or key
        return key


def _device(asked: str, gpu: bool, machine: Machine) -> str:
    """The device as far as the parent can tell: `auto` on a Mac may mean its GPU."""
    return "cuda" if gpu else asked if machine.hardware.startswith("Darwin") else "cpu"


def _title(task: Prepared, setup: Setup, fold: int) -> str:
    parts = [f"{setup.model} on {task.name}"]
    parts += [f"seed {setup.seed}"] if setup.seed else []
    parts += [f"fold {fold}"] if len(task.folds) > 1 else []
    return ", ".join(parts)
