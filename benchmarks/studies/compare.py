"""Two models on the same test rows: how far apart they are, and how sure that is."""

from benchmarks.errors import InputError
from benchmarks.options import RunOptions
from benchmarks.report.board import Board, Record
from benchmarks.report.terminal import Terminal
from benchmarks.runner import Run
from benchmarks.score.bootstrap import Estimate
from benchmarks.score.significance import ALPHA, mcnemar, p_value


def compare(options: RunOptions) -> int:
    if len(options.models or ()) != 2:
        raise InputError("compare needs two different models: models=A,B.")
    terminal = Terminal()
    run = Run(options, terminal)
    run.execute()
    for task in () if options.dry_run else run.tasks:
        first, second = (run.lines[task.name, name] for name in options.models or ())
        terminal.say(f"\n{task.name}", "bold")
        if problems := [line for line in (first, second) if line["status"] != "ok"]:
            terminal.finished(problems[0])
        else:
            _show(terminal, run.board, first, second)
    return run.exit_status


def _show(terminal: Terminal, board: Board, first: Record, second: Record) -> None:
    a, b = (board.estimates(line["predictions"]) for line in (first, second))
    rows = [
        (title, f"{100 * a[name].value:.1f}", f"{100 * b[name].value:.1f}", gap(a[name] - b[name]))
        for name, title in (("f1_macro", "macro-F1"), ("accuracy", "accuracy"))
    ]
    terminal.table(("", first["model"], second["model"], "difference (95%)"), rows)

    scored = [next(board.predictions(line["predictions"]).by_seed()) for line in (first, second)]
    only_first, only_second, exact = mcnemar(*(one.guesses == one.labels for one in scored))
    seed = ", first seed" if first["seeds"] > 1 else ""
    terminal.say(
        f"McNemar's test{seed}: of {first['n_test']:,} rows, "
        f"only {first['model']} gets {only_first:,} right and only {second['model']} "
        f"{only_second:,}; p = {exact:.2g}."
    )
    terminal.say(verdict(first["model"], second["model"], a["f1_macro"] - b["f1_macro"]), "bold")


def verdict(first: str, second: str, difference: Estimate) -> str:
    ahead, behind = (first, second) if difference.value >= 0 else (second, first)
    points, p = f"{100 * abs(difference.value):.1f} points of macro-F1", p_value(difference)
    if p < ALPHA:
        return (
            f"{ahead} is better than {behind} by {points}, more than chance explains (p = {p:.2g})."
        )
    return (
        f"{first} and {second} are tied: a gap of {points} may be chance on "
        f"{difference.rows:,} test rows (p = {p:.2g}). Choose by speed or size."
    )


def gap(difference: Estimate) -> str:
    low, high = difference.interval
    return f"{100 * difference.value:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
