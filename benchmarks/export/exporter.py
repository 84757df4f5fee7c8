"""The `export` command: choose a row, fit it if need be, and write a folder that works."""

from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import Field

from benchmarks.data.choose import choose
from benchmarks.engine.row import Row
from benchmarks.engine.timing import TOLERANCE, drift
from benchmarks.errors import InputError, unknown
from benchmarks.export import choice, describe, folder
from benchmarks.export.parts import parts_of
from benchmarks.export.predictor import ModelFailed
from benchmarks.export.threshold import operating_point
from benchmarks.options import RunOptions, UserPath
from benchmarks.report import html
from benchmarks.report.board import Record
from benchmarks.report.leaderboard import BORROWED
from benchmarks.report.terminal import Terminal
from benchmarks.runner import Run

_TEXTS_TRIED = 64


class ExportOptions(RunOptions):
    to: UserPath
    task: str | None = None
    model: str | None = None
    max_latency_ms: float | None = Field(None, gt=0)
    positive: str | None = None
    min_precision: float | None = Field(None, gt=0, le=1)


def export(options: ExportOptions, terminal: Terminal) -> None:
    _check(options)
    given = options.given(RunOptions)
    given["tasks"] = [_task(options, terminal)]
    if options.model:
        given["models"] = [options.model]
    run = Run(RunOptions.parse(given), terminal)
    classes = run.tasks[0].classes
    if options.positive is not None and options.positive not in classes:
        raise unknown("class", options.positive, classes)

    if not options.model:
        if (candidates := _candidates(run, given)) is None:
            return
        line = choice.best(candidates, options.max_latency_ms)
        terminal.say(
            f"Chose {_title(line)}, with a validation macro-F1 of "
            f"{line['validation_f1_macro']:.1%}, from {len(candidates)} of the board's rows.",
            "bold",
        )
        run = _run_for(line, given, terminal)
    board = run.execute(weights=True)
    if options.dry_run:
        return
    html.write_report(run.board)

    row = next(row for row in run.rows if (row.name,) == run.options.models)
    if (made := run.lines[row.task.name, row.name])["status"] != "ok":
        raise ModelFailed(f"{row.name} can't be exported: {made['status']}, {made['note']}")
    lines = board[board["predictions"] == made["predictions"]]
    limit = options.max_latency_ms
    if limit and not options.model and lines["latency_p50_ms"].max() > limit:
        terminal.say(f"Timed anew on this machine, {row.name} is too slow. Choosing again.")
        export(options, terminal)
    else:
        _write(options, run, row, choice.best(lines, limit))


def _check(options: ExportOptions) -> None:
    if (options.positive is None) != (options.min_precision is None):
        raise InputError("positive= and min_precision= go together.")
    if options.model and {"models", "preset"} & options.model_fields_set:
        raise InputError("Give model= to export that one, or models= or preset= to choose among.")
    if options.protocol == "paper" and not options.model:
        raise InputError("Rows of protocol=paper leak, so they can't choose a model. Give model=.")
    target = options.to.resolve()
    results = options.out.resolve()
    if results.is_relative_to(target) or target == results / choose(options).name:
        raise InputError(f"to={options.to} is where the results go (out=). Name another folder.")
    folder.check_target(options.to)


def _task(options: ExportOptions, terminal: Terminal) -> str:
    named = {*(options.tasks or ()), *filter(None, [options.task])}
    if len(named) > 1:
        raise InputError("An export is of one task. Name it with task=.")
    if named:
        return named.pop()
    first, *others = (task.name for task in choose(options).tasks)
    if others:
        terminal.say(f"Exporting for {first}; task= chooses {' or '.join(others)}.")
    return first


def _candidates(run: Run, given: dict[str, Any]) -> pd.DataFrame | None:
    """The board's rows; or the run's, if there are none or it was asked for. None in a dry run."""
    task = run.tasks[0]

    def usable(board: pd.DataFrame) -> pd.DataFrame:
        same_data = (board["task"] == task.name) & (board["data_fingerprint"] == task.fingerprint)
        scored = (board["status"] == "ok") & (board["protocol"] == "clean")
        # Published predictions come without the model that made them.
        borrowed = board["note"].str.contains(BORROWED, regex=False)
        return board[same_data & scored & ~borrowed]

    rows = usable(run.board.read())
    if len(rows) and given.keys().isdisjoint({"models", "preset", *choice.FIT_OPTIONS}):
        return rows
    rows = usable(run.execute())
    if run.options.dry_run:
        return None
    asked = run.options.models
    made = [
        line.get("predictions")
        for (_, model), line in run.lines.items()
        if not asked or model in asked
    ]
    if not (ours := rows["predictions"].isin(made)).any():
        raise ModelFailed("No model finished, so there is none to export.")
    return rows[ours]


def _run_for(line: Record, given: dict[str, Any], terminal: Terminal) -> Run:
    kept = {key: value for key, value in given.items() if key not in choice.FIT_OPTIONS}
    try:
        return Run(RunOptions.parse(kept | choice.options_of(line)), terminal)
    except InputError as error:
        raise InputError(
            f"{_title(line)} can't be made again. {error} Add the plugin= that its row was run "
            "with, or name another with model=."
        ) from None


def _write(options: ExportOptions, run: Run, row: Row, line: Record) -> None:
    point = None
    if options.positive is not None and options.min_precision is not None:
        point = operating_point(row, run.store, options.positive, options.min_precision)
    parts = parts_of(row, run.store)
    manifest = describe.manifest_of(parts, row.task, line, point)
    with folder.drafting(options.to) as draft:
        folder.write(draft, manifest, parts, describe.card(manifest, point))
        _try_out(draft, run, row)
    for sentence in point.sentences() if point else ():
        run.terminal.say(sentence)
    run.terminal.say(f"Exported {_title(line)} to {options.to}. Its model card is {folder.CARD}.")


def _try_out(draft: Path, run: Run, row: Row) -> None:
    """Open the folder as a user will, and compare its answers with those that were scored."""
    texts = row.task.rows["text"].iloc[row.task.folds[0].test[:_TEXTS_TRIED]]
    scored = run.store[row.fits[0, 0].key].outputs("test").probabilities[:_TEXTS_TRIED]
    device = "cpu" if run.options.device == "cpu" else "auto"
    given = {"model": draft, "plugin": run.options.plugin or None, "device": device}
    with folder.load(folder.LoadOptions.parse(given)) as predictor:
        moved = drift(predictor.predict_proba(texts), scored)
    if moved > TOLERANCE:
        raise ModelFailed(
            f"Once exported, the probabilities of {row.name} are off by {moved:.2f}, so nothing "
            "was written."
        )


def _title(line: Record) -> str:
    return f"{line['model']} {line['variant']}".strip()
