"""Making jobs: each has a recipe, a key and needs, and exists once however often it is asked."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from typing import Any

from benchmarks.api import Params, Workload
from benchmarks.data.prepare import Prepared
from benchmarks.engine import keys
from benchmarks.engine.inputs import Handout
from benchmarks.engine.job import Job, Order, Outcome, Setup
from benchmarks.engine.machine import Machine, slowness
from benchmarks.engine.store import Store, key_of
from benchmarks.engine.treatment import Treatment
from benchmarks.options import RunOptions
from benchmarks.registry import Registered

_ENGINE = "benchmarks.engine"
_DEFAULT_TIMEOUT = 3600
"""Or twenty times a job's estimate, if that is more."""


@dataclass(frozen=True)
class Site:
    """One fold of a task, as this run treats it."""

    task: Prepared
    fold: int
    treatment: Treatment

    @cached_property
    def handout(self) -> Handout:
        return Handout(self.task, self.fold)

    def workload(self, params: Params, gpu: bool = False) -> Workload:
        size = self.handout.rows, self.handout.words, len(self.task.classes)
        return Workload(*size, self.task.language, gpu, params)

    def title(self, setup: Setup) -> str:
        parts = [f"{setup.model} on {self.task.name}"]
        parts += [f"seed {setup.seed}"] if setup.seed else []
        parts += [f"fold {self.fold}"] if len(self.task.folds) > 1 else []
        return ", ".join(parts)


class Graph:
    """Handlers are named `module:function` within the engine."""

    def __init__(self, options: RunOptions, store: Store, machine: Machine, weights: bool) -> None:
        """`weights` asks for the weights that the named rows predict with, even by a refit."""
        self.options, self.store, self.machine, self.weights = options, store, machine, weights
        self._jobs: dict[str, Job] = {}
        self._handouts: dict[str, Handout] = {}
        self._code = cache(keys.code)

    def model_job(
        self,
        handler: str,
        site: Site,
        model: Registered,
        setup: Setup,
        arguments: dict[str, Any],
        needs: tuple[Job, ...] = (),
    ) -> Job:
        """A job that runs a family's code."""
        spec, machine, task, handout = model.spec, self.machine, site.task, site.handout
        self._handouts[handout.key] = handout
        usable = machine.gpus if spec.gpu and self.options.device != "cpu" else ()
        gpus = len(usable if spec.several_gpus else usable[:1])
        setup = replace(setup, device=self.options.device if spec.gpu else "cpu")
        cores = machine.cores * gpus // len(machine.gpus) if gpus else machine.cores
        cpus = max(1, min(spec.cpus or cores, self.options.threads or cores, cores))
        seconds = spec.seconds(site.workload(setup.params, bool(gpus)))
        seconds *= arguments.get("trials", 1)
        if not (spec.cpus or gpus):
            seconds *= slowness() * cores / cpus

        module, _, function = f"{_ENGINE}.{handler}".partition(":")
        code = self._code(tuple(model.modules()))
        recipe = {
            **{name: value for name, value in asdict(setup).items() if name != "origin"},
            **arguments,
            "lexicon": keys.digest(arguments.get("lexicon"))[:16],
            "data": handout.key,
            "device": _device(setup.device, gpus, machine),
            "target": spec.target if isinstance(spec.target, str) else None,
            "inputs": dict(spec.inputs(setup.params, task.language)),
            "libraries": keys.versions([*spec.requires, *site.treatment.libraries]),
            "code": self._code((module, "benchmarks.pipeline"), imports=False)
            | self._code(site.treatment.modules)
            | code,
        }
        scored = function in ("fit", "combine")
        first = scored and (setup.seed, site.fold) == (0, 0)
        order = self._order(handler, recipe, setup, arguments | {"rows": handout.key})
        job = Job(
            title=site.title(setup) + ("" if scored else f", {function}"),
            order=replace(order, code=code),
            recipe=recipe,
            family=model.family,
            needs=needs,
            seconds=seconds,
            cpus=cpus,
            memory_gb=spec.memory_gb,
            gpu=gpus,
            timeout=self.options.timeout or max(_DEFAULT_TIMEOUT, 20 * seconds),
            identity=[task.name, task.protocol, setup.model] if first else None,
        )
        return self._jobs.setdefault(job.key, job)

    def own_job(
        self,
        handler: str,
        site: Site,
        family: str,
        setup: Setup,
        arguments: dict[str, Any],
        needs: tuple[Job, ...] = (),
    ) -> Job:
        """A short job that runs the harness's code alone."""
        if "rows" in arguments:
            self._handouts[site.handout.key] = site.handout
        recipe = {**arguments, "code": self._handler_code(handler)}
        order = self._order(handler, recipe, setup, arguments)
        job = Job(site.title(setup), order, recipe, family, needs, seconds=0.3)
        return self._jobs.setdefault(job.key, job)

    def timing_job(self, fit: Job, seconds: float) -> Job:
        handler, is_combiner = "timing:measure", "members" in fit.order.arguments
        recipe = {
            "fit": fit.key,
            "hardware": self.machine.hardware,
            "threads": self.machine.cores,
            "code": self._handler_code(handler),
        }
        arguments = {"fit": fit.key, "rows": fit.order.arguments["rows"], "keep": self.weights}
        job = replace(
            fit,
            title=f"{fit.title}, timing",
            order=self._order(handler, recipe, fit.order.setup, arguments),
            recipe=recipe,
            needs=(fit,),
            seconds=seconds,
            cpus=fit.cpus if is_combiner else self.machine.cores,
            gpu=min(fit.gpu, 1),
            timing=True,
            loads=True,
            fresh=not is_combiner,
            identity=None,
        )
        return self._jobs.setdefault(job.key, job)

    def with_needs(self, wanted: list[Job]) -> list[Job]:
        """The jobs and all that they need. Those that the store holds have their outcome."""
        found: dict[Job, None] = {}

        def visit(job: Job) -> None:
            if job in found:
                return
            found[job] = None
            if job.outcome is None and self.store.get(job.key, weights=job.order.weights):
                job.outcome = Outcome("ok")
            if job.outcome:
                return
            if job.loads:
                self.keep_weights(job.needs[0])
                found.pop(job.needs[0], None)
            if (changes := self.store.changes(job.identity, job.recipe)) is not None:
                named = ", ".join(changes[:3]) + (", ..." if changes[3:] else "")
                job.why = f"changed: {named}" if changes else "lost from the store"
            for need in job.needs:
                visit(need)

        for job in wanted:
            visit(job)
        return list(found)

    def keep_weights(self, fit: Job) -> None:
        """Have the fit run again if its entry has lost them."""
        fit.order = replace(fit.order, weights=True)
        if fit.outcome == Outcome("ok") and not self.store[fit.key].weights:
            fit.outcome = None

    def hand_out(self, jobs: Iterable[Job]) -> None:
        """Put the rows into the store for the jobs that are still to run."""
        needed = {job.order.arguments.get("rows") for job in jobs if job.outcome is None}
        for key in self._handouts.keys() & needed:
            self._handouts[key].write(self.store)

    def _order(
        self, handler: str, recipe: dict[str, Any], setup: Setup, arguments: dict[str, Any]
    ) -> Order:
        key = key_of(recipe)
        if self.options.reuse == "stale" and self.store.get(key) is None:
            key = self.store.stale(key) or key
        return Order(f"{_ENGINE}.{handler}", key, setup, arguments)

    def _handler_code(self, handler: str) -> dict[str, str]:
        return self._code((f"{_ENGINE}.{handler.partition(':')[0]}",), imports=False)


def _device(asked: str, gpus: int, machine: Machine) -> str:
    """The device as far as the parent can tell: `auto` on a Mac may mean its GPU."""
    return f"cuda x{gpus}" if gpus else asked if machine.hardware.startswith("Darwin") else "cpu"
