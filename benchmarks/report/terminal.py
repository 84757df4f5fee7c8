"""What a run shows: its data, its plan, its progress and its table."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from benchmarks.data.prepare import Prepared
from benchmarks.engine.job import Job
from benchmarks.engine.machine import Machine
from benchmarks.engine.row import Row

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_PLAIN_WIDTH = 200
_PLAIN_PROGRESS_SECONDS = 60


def plain(text: str, style: str = "") -> Text:
    """Users' text as text: no markup and no escape sequence is obeyed."""
    return Text(_CONTROL.sub(" ", text), style)


def duration(seconds: float | None) -> str:
    if seconds is None or pd.isna(seconds):
        return "-"
    if seconds < 90:
        return f"{seconds:.{0 if seconds >= 1 else 1}f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class Terminal:
    def __init__(self, *, quiet: bool = False, stderr: bool = False) -> None:
        self.console = Console(quiet=quiet, stderr=stderr, highlight=False)
        if not self.console.is_terminal:
            self.console.width = _PLAIN_WIDTH

    def say(self, text: str = "", style: str = "") -> None:
        self.console.print(plain(text, style), soft_wrap=True)

    def table(self, heads: Sequence[str], rows: Sequence[Sequence[str]], left: int = 1) -> None:
        """The first `left` columns hold words, and the others figures."""
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for index, head in enumerate(heads):
            words = index < left
            justify: Any = "left" if words else "right"
            table.add_column(plain(head), justify=justify, overflow="fold", no_wrap=not words)
        for row in rows:
            table.add_row(*map(plain, row))
        self.console.print(table)

    def task(self, task: Prepared) -> None:
        fold, counts = task.folds[0], task.rows["label"].value_counts()
        sizes = ", ".join(f"{len(rows):,} {part}" for part, rows in vars(fold).items())
        folds = f" in each of {len(task.folds)} folds" if len(task.folds) > 1 else ""
        self.say(f"{task.name} ({task.language}, {task.protocol}): {sizes}{folds}", "bold")
        classes = ", ".join(f"{name} {count:,}" for name, count in counts.head(12).items())
        self.say(f"  Classes: {classes}{', ...' if len(counts) > 12 else ''}")
        for note in (*task.notes, *task.warnings, *(f"Note: {note}." for note in task.caveats)):
            self.say(f"  {note}")

    def plan(self, rows: Sequence[Row], jobs: Sequence[Job], machine: Machine) -> None:
        planned, lines = set(jobs), []
        for row in rows:
            own = [job for fit in row.jobs() for job in (fit, *fit.needs) if job in planned]
            waiting = {j for j in own if j.outcome is None and (j in row.jobs() or not row.members)}
            seconds = sum(job.seconds for job in waiting)
            why = next((f"refit, {job.why}" for job in waiting if job.why), "")
            state = "skipped" if row.skipped else duration(seconds) if waiting else "stored"
            if row.waiting:
                state, why = "later", "planned once the models that it rests on have ended"
            lines.append(
                (
                    row.task.name,
                    bool(row.sources()),
                    seconds,
                    (row.task.name, row.name, state, row.skipped or why),
                )
            )
        self.say()
        cheapest_first = [line for *_, line in sorted(lines)]
        self.table(("task", "model", "about", ""), cheapest_first, left=4)
        if seconds := sum(_share(job, machine) * job.seconds for job in jobs if not job.outcome):
            self.say(f"About {duration(seconds)} on {machine.hardware}.\n")

    def finished(self, line: dict[str, Any]) -> None:
        title = f"{line['model']} on {line['task']}"
        if line["status"] == "ok":
            scores = f"accuracy {line['accuracy']:.1%}, macro-F1 {line['f1_macro']:.1%}"
            fit = f", fitted in {duration(line['fit_seconds'])}" if line["fit_seconds"] else ""
            self.say(f"{title}: {scores}{fit}")
        else:
            self.say(f"{title}: {line['status']}, {line['note']}", "red")

    def leaderboard(self, board: pd.DataFrame) -> None:
        heads = ("#", "model", "accuracy", "macro-F1 (95%)", "AUC", "fit", "texts/s", "ms/text")
        for (task, protocol), rows in board.groupby(["task", "protocol"], sort=False):
            self.say(
                f"\n{task}" + ("" if protocol == "clean" else f", protocol={protocol}"), "bold"
            )
            scored = rows[rows["status"] == "ok"]
            if len(scored):
                self.table(heads, [_cells(row) for row in scored.to_dict("records")], left=2)
            for (status, note), same in rows[rows["status"] != "ok"].groupby(["status", "note"]):
                self.say(f"{status}: {', '.join(same['model'])}: {note}", "yellow")
        if board["tied_with_best"].any():
            self.say("\n* The best, or not told apart from it by these test rows.")

    @contextmanager
    def progress(self, jobs: Sequence[Job], machine: Machine) -> Iterator[Progress]:
        progress = Progress(self, jobs, machine)
        if self.console.is_terminal:
            with Live(progress, console=self.console, refresh_per_second=1, transient=True):
                yield progress
        else:
            yield progress


class Progress:
    """The running jobs and the time left. A job's own pace replaces its estimate as it goes."""

    def __init__(self, terminal: Terminal, jobs: Sequence[Job], machine: Machine) -> None:
        self._terminal, self._machine = terminal, machine
        self._waiting = {job for job in jobs if job.outcome is None}
        self._running: dict[Job, tuple[float, float]] = {}
        self._began = self._said = time.monotonic()

    def update(self, job: Job, done: float) -> None:
        now = time.monotonic()
        self._running[job] = self._running.get(job, (now, 0))[0], done
        if not self._terminal.console.is_terminal and now - self._said > _PLAIN_PROGRESS_SECONDS:
            self._said = now
            self._terminal.say(f"... {job.title}: {done:.0%}; {duration(self._left())} left in all")

    def finish(self, job: Job) -> None:
        self._waiting.discard(job)
        self._running.pop(job, None)

    def _left(self) -> float:
        total = 0.0
        for job in list(self._waiting):
            start, done = self._running.get(job, (time.monotonic(), 0))
            spent = time.monotonic() - start
            left = spent * (1 - done) / done if done > 0.03 else max(job.seconds - spent, 1)
            total += left * _share(job, self._machine)
        return total

    def __rich__(self) -> RenderableType:
        spent, left = time.monotonic() - self._began, self._left()
        grid = Table.grid(padding=(0, 1))
        for job, (_, done) in list(self._running.items()):
            grid.add_row(ProgressBar(1, done, width=20), plain(job.title))
        total = Text(f"{duration(spent)} so far, about {duration(left)} left", "bold")
        return Group(grid, total)


def _share(job: Job, machine: Machine) -> float:
    """The part of the machine that the job takes up."""
    return 1 if job.timing else job.cpus / machine.cores


def _cells(row: dict[str, Any]) -> tuple[str, ...]:
    def figure(name: str, form: str, scale: int = 1) -> str:
        return "" if pd.isna(row[name]) else format(scale * row[name], form)

    spread = f" ±{figure('f1_macro_sd', '.1f', 100)}" if row["seeds"] > 1 else ""
    low, high = (figure(f"f1_macro_{end}", ".1f", 100) for end in ("lo", "hi"))
    return (
        figure("rank", "d") + ("*" if row["tied_with_best"] is True else ""),
        " ".join(filter(None, [row["model"], row["variant"], "(stale)" * (row["stale"] is True)])),
        figure("accuracy", ".1f", 100),
        f"{figure('f1_macro', '.1f', 100)}{spread} ({low}-{high})",
        figure("auc", ".3f"),
        duration(row["fit_seconds"]),
        figure("texts_per_second", ",.0f"),
        figure("latency_p50_ms", ".2f"),
    )
