"""A suite's folder of results: adding rows to it, and ranking them against each other."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from benchmarks.errors import InputError
from benchmarks.files import portable, replacing
from benchmarks.report import leaderboard
from benchmarks.score.bootstrap import Estimate, estimates
from benchmarks.score.predictions import Predictions
from benchmarks.score.significance import ALPHA, pairwise

Record = dict[str, Any]


class Board:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.file = folder / leaderboard.FILE
        self._estimates: dict[str, dict[str, Estimate]] = {}

    def read(self) -> pd.DataFrame:
        return leaderboard.read(self.file) if self.file.exists() else leaderboard.table([])

    def predictions(self, name: str) -> Predictions:
        """The file that a row's `predictions` column names."""
        return Predictions.read(self._inside(name))

    def estimates(self, name: str) -> dict[str, Estimate]:
        """The bootstrap of that file. Its name changes with its content, so it is kept."""
        if name not in self._estimates:
            self._estimates[name] = estimates(list(self.predictions(name).by_seed()))
        return self._estimates[name]

    def tasks(self) -> dict[str, Record]:
        """What the audit said of each task: `language`, `class_counts`, `warnings`, `caveats`."""
        file = self.folder / "tasks.json"
        return dict(json.loads(file.read_bytes())["tasks"]) if file.exists() else {}

    def describe(self, tasks: Mapping[str, Record]) -> None:
        with self._lock(), replacing(self.folder / "tasks.json") as file:
            content = {"format_version": 1, "tasks": self.tasks() | dict(tasks)}
            file.write_text(json.dumps(content, indent=1, ensure_ascii=False), encoding="utf-8")

    def add(self, new: Iterable[Record]) -> pd.DataFrame:
        """Merge rows, whose predictions are in place, into the board, and return all of it.

        A row replaces its namesake, except that a skipped one never displaces a result. A task's
        rows on other data move to `earlier/`, with their predictions left where they are.
        """
        with self._lock():
            old = self.read().to_dict("records")
            rows = {identity(row): row for row in old}
            new = list(new)
            current = {r["task"]: r["data_fingerprint"] for r in new if r.get("data_fingerprint")}
            outdated = [
                rows.pop(key)
                for key, row in list(rows.items())
                if current.get(row["task"], row["data_fingerprint"]) != row["data_fingerprint"]
            ]
            self._set_aside([row for row in outdated if row["status"] == "ok"])
            replaced = set()
            for row in new:
                before = rows.get(identity(row), {})
                if row["status"] != "skipped" or before.get("status") != "ok":
                    replaced.add(before.get("predictions"))
                    rows[identity(row)] = row
            board = self._ranked([dict(row) for row in rows.values()])
            leaderboard.write(board, self.file)
            for name in filter(None, replaced - set(board["predictions"])):
                self._inside(name).unlink(missing_ok=True)
        return board

    def _ranked(self, rows: list[Record]) -> pd.DataFrame:
        """The rows with intervals, ranks and ties. Only those on the same test rows compete."""
        contests = defaultdict(list)
        for row in rows:
            row.update(rank=None, tied_with_best=None)
            # A row whose predictions were deleted keeps its scores, but can't be tested.
            with suppress(InputError):
                for name in ("accuracy", "f1_macro") if row["status"] == "ok" else ():
                    interval = self.estimates(row["predictions"])[name].interval
                    row[f"{name}_lo"], row[f"{name}_hi"] = interval
            if row["status"] == "ok" and row["protocol"] == "clean":
                contests[row["task"], row["folds"]].append(row)
        for contest in contests.values():
            contest.sort(key=lambda row: (-row["f1_macro"], row["model"], row["variant"]))
            for row in contest:
                row["rank"] = 1 + sum(other["f1_macro"] > row["f1_macro"] for other in contest)
            tested = [row for row in contest if row["predictions"] in self._estimates]
            if tested and tested[0] is contest[0]:
                scores = [self._estimates[row["predictions"]]["f1_macro"] for row in tested]
                for row, p_value in zip(tested, pairwise(scores)[0], strict=True):
                    row["tied_with_best"] = bool(p_value >= ALPHA)
        board = leaderboard.table(rows).assign(unscored=lambda frame: frame["status"] != "ok")
        order = ["task", "protocol", "unscored", "folds", "f1_macro", "model", "variant"]
        ascending = [name != "f1_macro" for name in order]
        board = board.sort_values(order, ascending=ascending, ignore_index=True)
        return board.drop(columns="unscored")

    def _set_aside(self, rows: list[Record]) -> None:
        for task, fingerprint in {(row["task"], row["data_fingerprint"]) for row in rows}:
            file = self.folder / "earlier" / f"{portable(task)}-{portable(fingerprint)}.csv"
            kept = leaderboard.read(file).to_dict("records") if file.exists() else []
            kept += [r for r in rows if (r["task"], r["data_fingerprint"]) == (task, fingerprint)]
            leaderboard.write(leaderboard.table({identity(r): r for r in kept}.values()), file)

    def _inside(self, name: str) -> Path:
        path = self.folder / name
        if not path.resolve().is_relative_to(self.folder.resolve() / "predictions"):
            raise InputError(f"{self.file} names {name!r}, which is outside its predictions.")
        return path

    def _lock(self) -> FileLock:
        return FileLock(self.folder / ".lock")


def identity(row: Record) -> tuple[str, ...]:
    return tuple(row[name] for name in leaderboard.IDENTITY)
