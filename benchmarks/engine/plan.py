"""From tasks, models and options to the rows of a leaderboard and the jobs behind each."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import product
from typing import Any

import numpy as np

from benchmarks.api import Range
from benchmarks.data.prepare import Prepared
from benchmarks.engine import candidates, published
from benchmarks.engine.graph import Graph, Site
from benchmarks.engine.job import Job, Setup
from benchmarks.engine.params import overrides
from benchmarks.engine.row import Row
from benchmarks.engine.store import key_of
from benchmarks.engine.transfer import MOST_PER_ROW
from benchmarks.engine.treatment import Treatment
from benchmarks.errors import InputError, Unavailable
from benchmarks.presets import preset_models
from benchmarks.registry import PUBLISHED, Registry


class Planner:
    def __init__(self, graph: Graph, registry: Registry) -> None:
        self.graph, self.registry, self.options = graph, registry, graph.options
        self._rows: dict[tuple[str, str], Row] = {}
        self._sites: dict[str, list[Site]] = {}

    def preset(self, language: str) -> list[str]:
        gpu = bool(self.graph.machine.gpus) and self.options.device != "cpu"
        return preset_models(self.options.preset, language, gpu, self.registry)

    def row(self, task: Prepared, name: str) -> Row:
        if (task.name, name) not in self._rows:
            self._rows[task.name, name] = self._plan(task, name)
        return self._rows[task.name, name]

    def jobs(self, rows: list[Row]) -> list[Job]:
        """All that can be planned by now. Once they have ended, there may be more."""
        while True:
            parts = list(dict.fromkeys(part for row in rows for part in row.with_members()))
            for row in rows if self.graph.weights else ():
                if row.name in (self.options.models or [row.name]):
                    self._keep_weights(row)
            stacks = [part for part in parts if part.model.spec.gathers]
            unknown = [stack for stack in stacks if not stack.outcome()]
            jobs = self.graph.with_needs([job for part in parts for job in part.jobs()])
            ready = [p for p in parts if p.waiting and all(map(Row.finished, p.sources()))]
            for row in ready:
                self._complete(row)
            # A stack that was found in the store has only now shown whose weights it needs.
            if not ready and not any(stack.outcome() for stack in unknown):
                return jobs

    def _keep_weights(self, row: Row) -> None:
        if row.fits and row.fits[0, 0].identity:
            self.graph.keep_weights(row.fits[0, 0])
        if not row.model.spec.gathers:
            needed = row.members
        else:
            done = (outcome := row.outcome()) and outcome.status == "ok"
            needed = row.chosen(self.graph.store) if done else []
        for member in needed:
            self._keep_weights(member)

    def _sites_of(self, task: Prepared) -> list[Site]:
        if task.name not in self._sites:
            treatment = Treatment(task, self.options, self.registry)
            self._sites[task.name] = [Site(task, at, treatment) for at in range(len(task.folds))]
        return self._sites[task.name]

    def _params(self, row: Row) -> dict[str, Any]:
        spec = row.model.spec
        return {**spec.params, **overrides(spec, self.options.params.get(row.name, {}))}

    def _plan(self, task: Prepared, name: str) -> Row:
        model = self.registry.find(name)
        row = Row(task, name, model, dict(self._sites_of(task)[0].treatment.changed))
        spec, params = model.spec, self._params(row)
        if spec.gathers:
            # They are no variant: a stack that has more to choose from replaces the earlier one.
            row.members = self._candidates(row, params.pop(candidates.PARAMETER, ""))
        elif spec.members:
            row.members = [self.row(task, member) for member in spec.members]
        elif task.parent and spec.slow and task.protocol == "clean":
            row.members = [self.row(task.parent, name)]
            row.notes = [f"summed from its {task.parent.name} probabilities", *row.members[0].notes]
        elif spec.teacher:
            if params["transfer"] < 0:
                raise InputError(f"params.{name}.transfer must be 0 or more.")
            row.teacher = self.row(task, spec.teacher)
        row.changed |= {
            f"params.{name}.{key}": str(value).lower() if isinstance(value, bool) else str(value)
            for key, value in params.items()
            if value != spec.params[key]
        }
        if row.teacher and len(task.folds) > 1:
            row.skipped = "its teacher's weights are kept for one fold only: leave out folds="
            row.teacher = None
        elif spec.gathers or row.teacher or any(member.waiting for member in row.members):
            row.waiting = True
        else:
            self._complete(row)
        return row

    def _candidates(self, row: Row, listed: str) -> list[Row]:
        task, store = row.task, self.graph.store

        def rows(names: Sequence[str]) -> list[Row]:
            return [self.row(task, name) for name in candidates.plain(names, self.registry)]

        if listed:
            if not (found := rows([name.strip() for name in listed.split(",") if name.strip()])):
                raise InputError(f"params.{row.name}.candidates={listed} names no plain model.")
        else:
            seen = rows(list(candidates.seen(task, store, self.registry)))
            found = rows(self.options.models or self.preset(task.language))
            found += [other for other in seen if candidates.is_fitted(other, store)]
            found = found or rows(self.preset(task.language))
        site = self._sites_of(task)[0]
        return sorted(set(found), key=lambda other: (candidates.cost(other, site), other.name))

    def _complete(self, row: Row) -> None:
        """Give the row its jobs, or the reason why it has none."""
        task, spec, params = row.task, row.model.spec, self._params(row)
        row.waiting = False
        if spec.gathers or spec.members:
            make = self._combine
        elif row.model.family == PUBLISHED:
            make = self._restore
        else:
            make = self._merge if row.members else self._fit
        try:
            if spec.gathers:
                params.pop(candidates.PARAMETER, None)
                self._leave_out_failures(row)
            for source in row.sources():
                row.changed |= source.changed
            for source in row.sources():
                if (outcome := source.outcome()) and outcome.status != "ok":
                    prefix = "" if source.name == row.name else f"needs {source.name}: "
                    raise Unavailable(prefix + outcome.cause)
            row.model.check_installed()
            for seed, site in product(range(self.options.seeds), self._sites_of(task)):
                about = list(task.classes), task.language, seed
                setup = Setup(row.name, row.model.origin, params, *about)
                row.fits[seed, site.fold] = make(row, setup, site)
        except Unavailable as error:
            row.skipped, row.fits, row.members, row.teacher = str(error), {}, [], None
            return
        if make not in (self._merge, self._restore):
            # Most of a timing is starting the process and its framework.
            seconds = 0.3 if row.members else 10 if spec.slow else 1.5
            row.timing = self.graph.timing_job(row.fits[0, 0], seconds)

    def _leave_out_failures(self, row: Row) -> None:
        # Without their causes, which are in their own rows and may quote a comment.
        lost = {m: end.status for m in row.members if (end := m.outcome()) and end.status != "ok"}
        row.members = [member for member in row.members if member not in lost]
        names = ", ".join(f"{member.name} ({status})" for member, status in lost.items())
        if not row.members:
            raise Unavailable(f"no candidate is left: {names}")
        row.notes = [f"left out {names}"] if lost else []

    def _fit(self, row: Row, setup: Setup, site: Site) -> Job:
        balance, repeat_rows, note = site.treatment.balance_for(row.model.spec)
        setup = replace(setup, steps=list(site.treatment.steps), balance=balance)
        added = self._augment(setup, site)
        arguments = {
            "added": added and added.key,
            "repeat_rows": repeat_rows,
            "lexicon": site.treatment.leaked_lexicon,
        }
        lessons = self._lessons(row.teacher, setup) if row.teacher else {}
        arguments |= {name: job.key for name, job in lessons.items()}
        needs = (*filter(None, [added]), *lessons.values())
        tuned = self._tune(row, replace(setup, seed=0), site, arguments, needs)
        untuned = "nothing to tune" if self.options.tune and not tuned else ""
        row.notes = list(filter(None, [note, untuned]))
        arguments |= {"tuned": tuned and tuned.key, "keep": (setup.seed, site.fold) == (0, 0)}
        needs += (tuned,) if tuned else ()
        return self.graph.model_job("fitting:fit", site, row.model, setup, arguments, needs)

    def _lessons(self, teacher: Row, setup: Setup) -> dict[str, Job]:
        if teacher.uses_published(self.graph.store):
            raise Unavailable(f"{teacher.name} uses published predictions, which can't label texts")
        # A merged task has its parent's texts, so what a shared member said serves both.
        site = self._sites_of(teacher.task.parent or teacher.task)[0]
        arguments = {"rows": site.handout.key, "count": setup.params["transfer"]}
        texts = self.graph.own_job("transfer:write", site, teacher.model.family, setup, arguments)
        return {"transfer": texts, "taught": self._label(teacher, texts)}

    def _label(self, row: Row, texts: Job) -> Job:
        fit, store = row.fits[0, 0], self.graph.store
        below = {member: self._label(member, texts) for member in row.chosen(store)}
        labelled = [below[member].key if member in below else None for member in row.members]
        arguments = {"fit": fit.key, "transfer": texts.key, "labelled": labelled}
        site, setup = self._sites_of(row.task)[0], fit.order.setup
        needs = (fit, texts, *below.values())
        if row.timing is None:  # A merge, which runs none of its family's code.
            family = row.model.family
            return self.graph.own_job("labelling:label", site, family, setup, arguments, needs)
        job = self.graph.model_job("labelling:label", site, row.model, setup, arguments, needs)
        pace = store[row.timing.key].facts["seconds_per_text"]
        most = MOST_PER_ROW * site.handout.rows
        job.loads, job.seconds = True, 1 + pace * min(texts.order.arguments["count"], most)
        return job

    def _augment(self, setup: Setup, site: Site) -> Job | None:
        if (augmenter := site.treatment.augmenter) is None:
            return None
        augmenter.check_installed()
        params = {**augmenter.spec.params, **site.treatment.augmenter_params}
        own = Setup(augmenter.spec.name, augmenter.origin, params, setup.classes, setup.language)
        return self.graph.model_job("fitting:augment", site, augmenter, own, {})

    def _tune(
        self, row: Row, setup: Setup, site: Site, arguments: dict[str, Any], needs: tuple[Job, ...]
    ) -> Job | None:
        space = {
            name: asdict(values) if isinstance(values, Range) else list(values)
            for name, values in row.model.spec.space.items()
            if name not in self.options.params.get(row.name, {})
        }
        if not (self.options.tune and space):
            return None
        arguments = arguments | {"space": space, "trials": self.options.tune}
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
