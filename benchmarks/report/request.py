"""What the `report` command is asked for, and the page or table that answers it."""

from pathlib import Path
from typing import Literal

from benchmarks.errors import InputError, unknown
from benchmarks.options import Many, RunOptions
from benchmarks.report import html, leaderboard, tables
from benchmarks.report.board import Board
from benchmarks.report.contests import contests


class ReportOptions(RunOptions):
    """A run's options say which fit to explain."""

    format: Literal["html", "markdown", "latex"] = "html"
    explain: Many[Literal["terms", "shap", "errors", "cloud"]] = ()
    sentence: str | None = None


def report(options: ReportOptions) -> str:
    """Carry out the request. Returns what to print: a table, or where the page is."""
    board, given = _board(options), set(options.given())
    if options.format != "html":
        used = {"suite", "data", "out", "format", "tasks", "models"}
        _refuse(given - used, f"has no effect on format={options.format}")
        return _table(board, options)
    if not options.explain and options.sentence is None:
        _refuse(given - {"suite", "data", "out", "format"}, "goes with explain= or sentence=")
        return f"Report: {html.write_report(board)}\n"

    from benchmarks.report.explanations import explain

    _refuse(given & {"dry_run", "preset"}, "is an option of `run` alone")
    path = html.write_report(board, explain(options, options.explain, options.sentence))
    return f"Report, which quotes the data: {path}\n"


def _board(options: ReportOptions) -> Board:
    if (options.suite is None) == (options.data is None):
        raise InputError("Give either suite=NAME or data=FILE.")
    name = options.suite or Path(options.data).stem
    known = [file.parent.name for file in sorted(options.out.glob(f"*/{leaderboard.FILE}"))]
    if not known:
        raise InputError(f"{options.out} holds no results. Run a suite first, or give out=DIR.")
    if name not in known:
        raise unknown(f"suite in {options.out}:", name, known)
    return Board(options.out / name)


def _refuse(stray: set[str], why: str) -> None:
    if stray:
        raise InputError(f"{min(stray)}= {why}.")


def _table(board: Board, options: ReportOptions) -> str:
    rows = board.read()
    for column, wanted in (("task", options.tasks), ("model", options.models)):
        for name in set(wanted or ()) - set(rows[column]):
            raise unknown(f"{column} on this board:", name, rows[column])
        rows = rows[rows[column].isin(wanted)] if wanted else rows
    return tables.render(options.format, contests(rows), board.tasks())
