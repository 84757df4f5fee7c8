"""The report and the site's index: single files that work offline."""

from collections.abc import Sequence
from functools import cache
from importlib import resources
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from benchmarks.files import from_cell, replacing
from benchmarks.report import side_tables, tables
from benchmarks.report.board import Board, Record
from benchmarks.report.contests import contests
from benchmarks.report.html.charts import charts

REPORT = "report.html"
EXPLAINED = "report-explained.html"
"""The report with explanations. They quote the data, so it never takes the plain one's name."""
GENERATOR = '<meta name="generator" content="bullybench'

_KINDS = {"ablate": "Ablation", "stress": "Stress test", "reproduce": "Reproduction"}


def write_report(board: Board, explanations: Sequence[Record] = ()) -> Path:
    """Write the report of a suite's folder into that folder."""
    found = contests(board.read())
    page = _render(
        "report.html",
        suite=board.folder.name,
        contests=found,
        tasks=board.tasks(),
        charts=[charts(contest, board) for contest in found],
        tables=[_side_table(file) for file in sorted(board.folder.glob("tables/[!.]*.csv"))],
        explanations=explanations,
        plotly=(resources.files("plotly") / "package_data/plotly.min.js").read_text("utf-8"),
    )
    path = board.folder / (EXPLAINED if explanations else REPORT)
    with replacing(path) as file:
        file.write_text(page, encoding="utf-8")
    return path


def index(boards: Sequence[Board]) -> str:
    """The front page of a site that holds these suites' folders."""
    suites = [
        {
            "name": board.folder.name,
            "contests": contests(board.read()),
            "tasks": board.tasks(),
            "report": (board.folder / REPORT).exists(),
        }
        for board in boards
    ]
    return _render("index.html", suites=suites)


def _render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(version=version("bullybench"), **values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=tables.percent, figure=tables.figure)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _side_table(file: Path) -> Record:
    kind, _, name = file.stem.partition("-")
    table = {"title": _KINDS.get(kind, kind), "name": name, "file": file.name}
    try:
        frame = pd.read_csv(file, dtype=str, keep_default_na=False)
        if (frame.pop("format_version").astype(int) > side_tables.FORMAT_VERSION).any():
            return table | {"problem": "was written by a newer bullybench"}
    except ValueError, KeyError:
        return table | {"problem": "is damaged"}
    columns = [_column(frame[head]) for head in frame if frame[head].any()]
    return table | {"columns": columns, "rows": len(frame)}


def _column(cells: pd.Series) -> Record:
    """Cells stay as written, except that a column of long fractions is rounded."""
    numbers = pd.to_numeric(cells[cells != ""], errors="coerce")
    numeric = bool(numbers.notna().all())
    shown = cells.map(from_cell)
    if numeric and cells.str.contains(r"\.\d{4}|e-").any():
        form = "{:.3f}" if numbers.abs().max() < 100 else "{:,.1f}"
        shown = numbers.map(form.format).reindex(cells.index, fill_value="")
    return {"head": from_cell(str(cells.name)), "numeric": numeric, "cells": shown.tolist()}
