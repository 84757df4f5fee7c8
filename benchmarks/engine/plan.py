"""From tasks, models and options to the rows of a leaderboard and the jobs behind each."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from benchmarks.api import Range
from benchmarks.data.prepare import Prepared
from benchmarks.engine import published
from benchmarks.engine.graph import Graph, Site
from benchmarks.engine.job import Job, Setup
from benchmarks.engine.params import overrides
from benchmarks.engine.store import key_of
from benchmarks.engine.treatment import Treatment
from benchmarks.errors import Unavailable
from benchmarks.registry import PUBLISHED, Registered, Registry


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
    def __init__(self, graph: Graph, registry: Registry) -> None:
        self.graph, self.registry, self.options = graph, registry, graph.options
        self._rows: dict[tuple[str, str], Row] = {}
        self._sites: dict[str, list[Site]] = {}

    def row(self, task: Prepared, name: str) -> Row:
        if task.name not in self._sites:
            treatment = Treatment(task, self.options, self.registry)
            self._sites[task.name] = [Site(task, at, treatment) for at in range(len(task.folds))]
        if (task.name, name) not in self._rows:
            self._rows[task.name, name] = self._plan(task, name, self._sites[task.name])
        return self._rows[task.name, name]

    def jobs(self, rows: list[Row]) -> list[Job]:
        parts = [part for row in rows for part in row.with_members()]
        return self.graph.with_needs([job for part in parts for job in part.jobs()])

    def _plan(self, task: Prepared, name: str, sites: list[Site]) -> Row:
        model = self.registry.find(name)
        given = overrides(model.spec, self.options.params.get(name, {}))
        changed = sites[0].treatment.changed | {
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
            for seed, site in product(range(self.options.seeds), sites):
                setup = Setup(name, model.origin, params, list(task.classes), task.language, seed)
                row.fits[seed, site.fold] = make(row, setup, site)
        except Unavailable as error:
            return replace(row, skipped=str(error), fits={}, members=[])
        if any(part.model.family == PUBLISHED for part in row.with_members()):
            row.notes = ["rests on published predictions, so its costs are not measured"]
        elif make != self._merge:
            # Most of a timing is starting the process and its framework.
            seconds = 0.3 if row.members else 10 if model.spec.slow else 1.5
            row.timing = self.graph.timing_job(row.fits[0, 0], seconds)
        return row

    def _fit(self, row: Row, setup: Setup, site: Site) -> Job:
        balance, repeat_rows, note = site.treatment.balance_for(row.model.spec)
        setup = replace(setup, steps=list(site.treatment.steps), balance=balance)
        added = self._augment(setup, site)
        arguments = {
            "added": added and added.key,
            "repeat_rows": repeat_rows,
            "lexicon": site.treatment.leaked_lexicon,
        }
        tuned = self._tune(row, replace(setup, seed=0), site, arguments, added)
        untuned = "nothing to tune" if self.options.tune and not tuned else ""
        row.notes = list(filter(None, [note, untuned]))
        arguments |= {"tuned": tuned and tuned.key, "keep": (setup.seed, site.fold) == (0, 0)}
        needs = tuple(filter(None, [added, tuned]))
        return self.graph.model_job("fitting:fit", site, row.model, setup, arguments, needs)

    def _augment(self, setup: Setup, site: Site) -> Job | None:
        if (augmenter := site.treatment.augmenter) is None:
            return None
        augmenter.check_installed()
        params = {**augmenter.spec.params, **site.treatment.augmenter_params}
        own = Setup(augmenter.spec.name, augmenter.origin, params, setup.classes, setup.language)
        return self.graph.model_job("fitting:augment", site, augmenter, own, {})

    def _tune(
        self, row: Row, setup: Setup, site: Site, arguments: dict[str, Any], added: Job | None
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
        job = self.graph.model_job("tuning:tune", site, row.model, setup, arguments, needs)
        job.order.arguments["study"] = key_of(job.recipe | {"trials": None})
        return job

    def _combine(self, row: Row, setup: Setup, site: Site) -> Job:
        needs = tuple(member.fits[setup.seed, site.fold] for member in row.members)
        arguments = {"members": [job.key for job in needs]}
        return self.graph.model_job("combining:combine", site, row.model, setup, arguments, needs)

    def _merge(self, row: Row, setup: Setup, site: Site) -> Job:
        fine = row.members[0]
        into = np.zeros(len(fine.task.classes), int)
        into[fine.task.labels] = row.task.labels
        need = fine.fits[setup.seed, site.fold]
        arguments = {"members": [need.key], "into": into.tolist()}
        family = row.model.family
        return self.graph.own_job("combining:merge", site, family, setup, arguments, (need,))

    def _restore(self, row: Row, setup: Setup, site: Site) -> Job:
        if self.graph.weights:
            raise Unavailable("published predictions hold no model that could predict")
        options, model = self.options, row.name.partition(":")[2]
        file = published.find(options.published, row.task, model, row.variant, options.seeds)
        arguments = {**file, "seed": setup.seed, "fold": site.fold}
        return self.graph.own_job("published:restore", site, PUBLISHED, setup, arguments)
