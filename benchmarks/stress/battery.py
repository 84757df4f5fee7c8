"""The `stress` command: fit the models, put each through the checks, and keep the tables."""

import shlex
from functools import cache, partial

import pandas as pd
from pydantic import Field

from benchmarks.data.prepare import Prepared
from benchmarks.data.public import data_folder
from benchmarks.data.suites import harmless_labels, load_dataset
from benchmarks.engine.row import Row
from benchmarks.errors import InputError, unknown
from benchmarks.export.predictor import ModelFailed, Predictor
from benchmarks.options import Many, RunOptions
from benchmarks.report import html
from benchmarks.report.board import Record
from benchmarks.report.leaderboard import IDENTITY
from benchmarks.report.terminal import Terminal
from benchmarks.runner import Run
from benchmarks.stress import tables
from benchmarks.stress.cases import CHECKS, Case, Setting
from benchmarks.stress.measure import COLUMNS, measure


class StressOptions(RunOptions):
    checks: Many[str] = tuple(CHECKS)
    harmless: Many[str] | None = None
    sample: int = Field(2000, ge=1, le=100_000)
    download: bool = True


def stress(options: StressOptions, terminal: Terminal) -> int:
    """The exit status: 1 if a model couldn't be fitted or run, or no check could be."""
    if not options.models:
        raise InputError("Name the models to test, as in models=char-linearsvc.")
    for check in set(options.checks) - set(CHECKS):
        raise unknown("check", check, CHECKS)
    run = Run(options, terminal)
    load = cache(partial(load_dataset, data_dir=options.data_dir, download=options.download))
    settings = [Setting(task, _harmless(task, options), options.sample, load) for task in run.tasks]
    run.execute(weights=True)
    if options.dry_run:
        return 0

    named = {key: line for key, line in run.lines.items() if key[1] in options.models}
    for (task, model), line in named.items():
        if line["status"] != "ok":
            terminal.say(f"Not tested: {model} on {task}: {line['status']}, {line['note']}", "red")
    status, files = run.exit_status, {}
    statuses: set[str] = set()
    for setting in settings:
        rows = [
            row
            for row in run.rows
            if row.task is setting.task
            and named.get((row.task.name, row.name), {}).get("status") == "ok"
        ]
        cases = {check: list(CHECKS[check](setting)) for check in options.checks} if rows else {}
        for row in rows:
            for check, lines in _results(run, row, setting, cases).items():
                tables.show(check, lines, terminal)
                # Tables get published, so they don't say where this machine keeps its data.
                notes = lines["note"].str.replace(f"{data_folder(options.data_dir)}/", "DATA_DIR/")
                command = _command(named[row.task.name, row.name], check, options)
                lines = lines.assign(note=notes, command=command)
                files[check] = tables.save(check, lines, run.board.folder)
                statuses |= set(lines["status"])
    terminal.say()
    for file in files.values():
        terminal.say(f"Table: {file}")
    terminal.say(f"Report: {html.write_report(run.board)}")
    return 1 if "failed" in statuses or "ok" not in statuses else status


def _harmless(task: Prepared, options: StressOptions) -> tuple[str, ...]:
    for name in options.harmless or ():
        if name not in task.classes:
            raise unknown(f"class of {task.name}", name, task.classes)
    known = options.harmless or (harmless_labels(task.name) if options.suite else ())
    harmless = tuple(name for name in task.classes if name in known)
    if not 0 < len(harmless) < len(task.classes):
        raise InputError(
            f"Say with harmless=CLASS which classes of {task.name} mean no abuse: some, but not "
            f"all, of {', '.join(map(repr, task.classes))}."
        )
    return harmless


def _command(line: Record, check: str, options: StressOptions) -> str:
    """The command that makes one model's lines in one check's table."""
    program, _, *words = shlex.split(line["command"])
    words += [f"harmless={','.join(options.harmless)}"] if options.harmless else []
    words += [f"sample={options.sample}"] if "sample" in options.model_fields_set else []
    return shlex.join([program, "stress", *words, f"checks={check}"])


def _results(
    run: Run, row: Row, setting: Setting, cases: dict[str, list[Case]]
) -> dict[str, pd.DataFrame]:
    """Each check's lines. A model that fails on some texts still meets the other checks."""
    line = run.lines[row.task.name, row.name]
    identity = {name: line[name] for name in IDENTITY}
    results: dict[str, list[Record]] = {}
    with Predictor.from_row(row, run.store) as predictor:
        for check, its_cases in cases.items():
            try:
                results[check] = measure(its_cases, predictor, setting.harmless)
            except ModelFailed as error:
                failed = {"status": "failed", "note": str(error)}
                results[check] = [{"source": row.task.name, "by": "all", "case": "all", **failed}]
    return {
        check: pd.DataFrame([identity | line for line in lines])
        .reindex(columns=[*IDENTITY, *COLUMNS])
        .assign(data_fingerprint=row.task.fingerprint)
        for check, lines in results.items()
    }
