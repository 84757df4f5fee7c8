"""One run from start to end: read, plan, work, and record each row as it finishes."""

import os
import pkgutil
import shlex
import time
from collections import defaultdict
from contextlib import ExitStack, closing
from copy import copy
from pathlib import Path

import pandas as pd

from benchmarks.data.choose import choose
from benchmarks.data.prepare import Prepared, Preparer
from benchmarks.engine import candidates, disk
from benchmarks.engine.copies import StoredCopies
from benchmarks.engine.graph import Graph
from benchmarks.engine.job import Job
from benchmarks.engine.plan import Planner
from benchmarks.engine.row import Row
from benchmarks.engine.schedule import Executor, work_through
from benchmarks.engine.store import Store
from benchmarks.errors import InputError, Unavailable, unknown
from benchmarks.options import RunOptions
from benchmarks.presets import preset_models
from benchmarks.registry import Registry
from benchmarks.report import html, leaderboard, records
from benchmarks.report.board import Board, Record
from benchmarks.report.terminal import Terminal

_EXECUTORS = {
    "local": "benchmarks.engine.local:LocalExecutor",
    "ray": "benchmarks.engine.cluster:RayExecutor",
}


class Run:
    """Making one checks the options and reads the data; nothing is written before `execute`."""

    def __init__(self, options: RunOptions, terminal: Terminal) -> None:
        self.options, self.terminal = options, terminal
        self.registry = Registry.installed(options.plugin)
        for name in options.models or ():
            self._check_model(name)
        self.suite = choose(options)
        if options.out.exists() and not options.out.is_dir():
            raise InputError(f"out={options.out} is a file, not a folder.")
        # A dot keeps the store apart from every suite's folder, whatever the user's file is called.
        self.store = Store(options.out.resolve() / ".store")
        self.board = Board(options.out / self.suite.name)
        self.board.read()
        self.rows: list[Row] = []
        self.lines: dict[tuple[str, str], Record] = {}
        """This run's lines of the leaderboard, by task and model."""

        self.tasks: list[Prepared] = []
        self._missing: dict[str, str] = {}
        self._copies = StoredCopies(self.store)
        prepare = Preparer(options.protocol, options.folds, self._copies)
        for task in self.suite.tasks:
            try:
                self.tasks.append(prepare(task))
            except Unavailable as error:
                self._missing[task.name] = str(error)
        if not self.tasks:
            raise InputError("\n".join(dict.fromkeys(self._missing.values())))

    def preprocessed(self, steps: tuple[str, ...]) -> Run:
        """The same run with other preprocessing, without reading and splitting the data again."""
        other = copy(self)
        other.options = self.options.model_copy(update={"preprocess": steps})
        other.rows, other.lines = [], {}
        return other

    def execute(self, *, weights: bool = False) -> pd.DataFrame:
        """The whole board afterwards. `weights` leaves each row's first fit ready to be loaded."""
        log = self.board.folder / "logs" / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.log"
        make = pkgutil.resolve_name(_EXECUTORS[self.options.executor])
        executor: Executor = make(self.store.folder, log.resolve())
        with disk.explaining(self.options.out), ExitStack() as held, closing(executor):
            # A plan counts on what it finds stored, so pruning is kept away from here on.
            held.enter_context(self.store.in_use(create=False))
            graph = Graph(self.options, self.store, executor.machine, weights)
            planner = Planner(graph, self.registry)
            self._plan(planner)
            jobs = planner.jobs(self.rows)
            for task in self.tasks:
                self.terminal.task(task)
            self.terminal.plan(self.rows, jobs, executor.machine)
            if self.options.dry_run:
                return self.board.read()

            held.enter_context(self.store.in_use())
            executor.open()
            self._copies.save()
            log.parent.mkdir(parents=True, exist_ok=True)
            self.board.describe({task.name: _description(task) for task in self.tasks})
            self.board.add([*self._missing_lines(), *self._refresh(self.rows, announce=False)])
            while any(job.outcome is None for job in jobs):
                graph.hand_out(jobs)
                self._work(jobs, executor)
                # A stack is planned after its candidates, and a student after its teacher.
                jobs = planner.jobs(self.rows)
                if lines := self._refresh(self.rows, announce=True):
                    self.board.add(lines)
        if any(line["status"] in ("failed", "timeout") for line in self.lines.values()):
            self.terminal.say(f"The workers' log: {log}")
        return self.board.read()

    @property
    def exit_status(self) -> int:
        statuses = {
            "failed" if line["status"] == "skipped" and self._named(*row) else line["status"]
            for row, line in self.lines.items()
        }
        done = "ok" in statuses and not statuses & {"failed", "timeout"}
        return 0 if done or self.options.dry_run else 1

    def _named(self, task: str, model: str) -> bool:
        """Whether the user asked by name for what a skipped row lacks: its data, or its model."""
        if task in self._missing:
            return task in (self.options.tasks or ())
        return model in (self.options.models or ())

    def _check_model(self, name: str) -> None:
        for member in self.registry.find(name).spec.members:
            self._check_model(member)

    def _models(self, language: str) -> list[str]:
        options = self.options
        return list(options.models or preset_models(options.preset, language, False, self.registry))

    def _plan(self, planner: Planner) -> None:
        device = self.options.device
        if device == "cuda" and not planner.graph.machine.gpus:
            raise InputError("device=cuda, but no NVIDIA GPU is visible here.")
        rows = []
        for task in self.tasks:
            for name in self.options.models or planner.preset(task.language):
                row = planner.row(task, name)
                # A preset is the best that this installation can do, so a stack that lacks one
                # member leaves the others in. Asked for by name, it would fit them in vain.
                members = row.model.spec.members if row.skipped and not self.options.models else ()
                rows += [planner.row(task, member) for member in members]
                rows += [part for part in row.with_members() if part.task is task]
        self.rows = list(dict.fromkeys(rows))
        names = {row.name for row in self.rows} | {self.options.balance} - {"none"}
        names |= {member for row in self.rows for member in row.model.spec.members}
        for name in self.options.params.keys() - names:
            raise unknown("model of this run", name, sorted(names))

    def _work(self, jobs: list[Job], executor: Executor) -> None:
        affected = defaultdict(list)
        for row in self.rows:
            for job in {job for part in row.with_members() for job in part.jobs()}:
                affected[job].append(row)
        with self.terminal.progress(jobs, executor.machine) as progress:
            for job in work_through(jobs, executor, progress.update):
                progress.finish(job)
                if job.identity and job.outcome and job.outcome.status == "ok":
                    self.store.remember(job.identity, job.recipe)
                for row in affected[job]:
                    # A run that shares `out` may have replaced the row, and removed its file.
                    name = self.lines.get((row.task.name, row.name), {}).get("predictions")
                    if name and not (self.board.folder / name).exists():
                        del self.lines[row.task.name, row.name]
                if lines := self._refresh(affected[job], announce=True):
                    self.board.add(lines)

    def _refresh(self, rows: list[Row], *, announce: bool) -> list[Record]:
        """The lines that are new, or have gained their timing."""
        changed = []
        for row in rows:
            if (result := row.outcome()) is None:
                continue
            before = self.lines.get((row.task.name, row.name), {})
            line = {"suite": self.suite.name, "command": self._command(row)}
            line |= records.record(row, result, self.store)
            if line.items() <= before.items():
                continue
            if result.status == "ok" and before:
                line = before | line
            elif result.status == "ok":
                predictions = records.predictions(row, self.store)
                predictions.write(self.board.folder / line["predictions"])
                line |= records.scores(predictions)
            if announce and before.get("status") != result.status:
                self.terminal.finished(line)
            self.lines[row.task.name, row.name] = line
            changed.append(line)
        return changed

    def _missing_lines(self) -> list[Record]:
        lines = [
            dict.fromkeys(leaderboard.IDENTITY, "")
            | {"suite": self.suite.name, "task": task, "model": model, "note": cause}
            | {"family": self.registry.find(model).family}
            | {"protocol": self.options.protocol, "status": "skipped"}
            for task, cause in self._missing.items()
            for model in self._models(self.tasks[0].language)
        ]
        self.lines |= {(line["task"], line["model"]): line for line in lines}
        return lines

    def _command(self, row: Row) -> str:
        """The command that makes this row alone. Files go by their names, to be publishable."""
        options = self.options
        given = {"suite": options.suite, "tasks": options.suite and row.task.name}
        for name in ("data", "test", "validation"):
            if isinstance(file := getattr(options, name), str | Path):
                given[name] = Path(file).name
        for name in ("text", "label", "group", "time", "language", "sheet", "encoding"):
            given[name] = getattr(options, name)
        given |= {
            "header": None if options.header else "false",
            "plugin": ",".join(file.name for file in options.plugin),
            "models": row.name,
            "protocol": None if options.protocol == "clean" else options.protocol,
            **dict(sorted((row.changed | candidates.pinned(row)).items())),
        }
        return shlex.join(["bullybench", "run", *(f"{k}={v}" for k, v in given.items() if v)])


def _description(task: Prepared) -> Record:
    return {
        "language": task.language,
        "class_counts": task.rows["label"].value_counts().to_dict(),
        "warnings": task.warnings,
        "caveats": task.caveats,
    }


def run(options: RunOptions) -> tuple[pd.DataFrame, int]:
    """The `run` command: the leaderboard and the exit status."""
    terminal = Terminal()
    current = Run(options, terminal)
    board = current.execute()
    if not options.dry_run:
        terminal.leaderboard(board[board["task"].isin([task.name for task in current.suite.tasks])])
        terminal.say(f"\nLeaderboard: {current.board.file}")
        terminal.say(f"Report: {html.write_report(current.board)}")
    return board, current.exit_status
