"""Hoque et al.'s seven preprocessing conditions, for any model and language."""

import pandas as pd

from benchmarks.errors import InputError
from benchmarks.options import RunOptions
from benchmarks.report import side_tables
from benchmarks.report.board import Board, Record
from benchmarks.report.html import write_report
from benchmarks.report.terminal import Terminal
from benchmarks.runner import Run
from benchmarks.studies.compare import gap
from benchmarks.studies.papers import load_paper, steps_under
from benchmarks.text.steps import available


def ablate(options: RunOptions) -> int:
    if not options.models:
        raise InputError("ablate needs models=NAME.")
    if options.preprocess:
        raise InputError("ablate sets the preprocessing itself: leave out preprocess=.")
    terminal, status = Terminal(), 0
    first = Run(options, terminal)
    offered = set.intersection(*(set(available(task.language)) for task in first.tasks))
    results: dict[tuple[str, str], list[Record]] = {}
    for condition, steps in load_paper("hoque").ablation.items():
        steps = steps_under(options.protocol, steps)
        if missing := set(steps) - offered - {"none"}:
            terminal.say(f"{condition} is left out: this language has no {', '.join(missing)}.")
            continue
        terminal.say(f"\n{condition}: {','.join(steps)}", "bold")
        run = first.preprocessed(steps)
        run.execute()
        status = max(status, run.exit_status)
        for (task, model), line in run.lines.items():
            if model in options.models:
                named = line | {"condition": condition, "steps": ",".join(steps)}
                results.setdefault((task, model), []).append(named)

    for (task, model), lines in results.items():
        terminal.say(f"\n{model} on {task}", "bold")
        table = _table(first.board, lines, terminal)
        name = "-".join(filter(None, [task, model, options.protocol.removesuffix("clean")]))
        terminal.say(f"Table: {side_tables.write(first.board.folder, 'ablate', name, table)}")
    if results:
        write_report(first.board)
    return status


def _table(board: Board, lines: list[Record], terminal: Terminal) -> pd.DataFrame:
    """Each condition's scores and its paired difference from the first. Shown as it is made."""
    records, shown, base = [], [], None
    for line in lines:
        named = ("task", "model", "protocol", "condition", "steps", "status", "validation_f1_macro")
        record = {name: line.get(name) for name in named}
        cells = [line["status"], "", "", ""]
        if line["status"] == "ok":
            scores = board.estimates(line["predictions"])
            base = base or scores["f1_macro"]
            change = scores["f1_macro"] - base
            figures = {name: scores[name] for name in ("accuracy", "f1_macro")}
            for name, figure in (figures | {"f1_macro_change": change}).items():
                low, high = figure.interval
                record |= {name: figure.value, f"{name}_lo": low, f"{name}_hi": high}
            cells = [
                "{:.1f} ({:.1f}-{:.1f})".format(*(100 * x for x in (one.value, *one.interval)))
                for one in figures.values()
            ] + [gap(change), f"{100 * line['validation_f1_macro']:.1f}"]
        records.append(record | {"note": line["note"], "command": line["command"]})
        shown.append([line["condition"], line["steps"], *cells])
    heads = ("", "steps", "accuracy", "macro-F1", f"against {lines[0]['condition']}", "validation")
    terminal.table(heads, shown, left=2)
    return pd.DataFrame(records)
