"""The static site. It is built and checked aside, so a refusal leaves its folder as it was."""

import hashlib
import json
import platform
from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from shutil import copyfile
from tempfile import TemporaryDirectory
from typing import Literal

from pydantic import Field

from benchmarks.engine import keys
from benchmarks.errors import InputError, unknown
from benchmarks.files import replacing
from benchmarks.options import Many, Options, UserPath
from benchmarks.report import html, leaderboard
from benchmarks.report.board import Board, Record, identity
from benchmarks.report.merge import TABLES, merge, read_table, results

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
# In the order of writing: the manifest marks a folder as published, and a leaderboard names only
# predictions that are there.
_FILES = (MANIFEST, "predictions/*/*.parquet", TABLES, "tasks.json", leaderboard.FILE, html.REPORT)


class PublishOptions(Options):
    sources: Many[UserPath] = Field((Path("results/local"),), alias="from")
    tables: Many[UserPath] = ()
    to: UserPath = Path("results")
    suites: Many[str] | None = None
    reports: bool = True
    allow: Many[Literal["stale", "loss"]] = ()


def publish(options: PublishOptions) -> dict[str, int]:
    """The number of rows of each suite that was written. Other published suites stay."""
    sources = _by_suite("from", options.sources)
    for suite in set(options.suites or ()) - set(sources):
        raise unknown("suite of these results", suite, sources)
    sources = {suite: sources[suite] for suite in options.suites or sorted(sources)}
    studies = _by_suite("tables", options.tables)
    if not options.suites and (lone := sorted(studies.keys() - sources.keys())):
        raise InputError(f"tables= has {lone[0]}, for which from= has no leaderboard.")
    _check_place(options.to, list(sources))
    with TemporaryDirectory() as aside:
        staged = {suite: Board(Path(aside, suite)) for suite in sources}
        for suite, board in staged.items():
            merge(sources[suite], board, studies.get(suite, ()))
            if "stale" not in options.allow:
                _check_fresh(board)
            if "loss" not in options.allow:
                _check_nothing_lost(Board(options.to / suite), board)
        for board in staged.values():
            manifest = json.dumps(_manifest(board), indent=1, ensure_ascii=False)
            (board.folder / MANIFEST).write_text(manifest + "\n", encoding="utf-8")
            if options.reports:
                html.write_report(board)
        published = {board.folder.name: board for board in _boards(options.to)}
        listed = {s: b for s, b in published.items() if (b.folder / MANIFEST).exists()} | staged
        index = html.index([listed[suite] for suite in sorted(listed)])

        for suite, board in staged.items():
            _install(board.folder, options.to / suite)
        with replacing(options.to / "index.html") as file:
            file.write_text(index, encoding="utf-8")
        return {suite: len(board.read()) for suite, board in staged.items()}


def _boards(folder: Path) -> list[Board]:
    return [Board(file.parent) for file in sorted(folder.glob(f"*/{leaderboard.FILE}"))]


def _by_suite(option: str, folders: Sequence[Path]) -> dict[str, list[Board]]:
    found = defaultdict(list)
    for folder in folders:
        if not (boards := _boards(folder)):
            raise InputError(
                f"{option}={folder} holds no SUITE/{leaderboard.FILE}. Run a suite first."
            )
        for board in boards:
            found[board.folder.name].append(board)
    return found


def _check_place(to: Path, suites: Sequence[str]) -> None:
    """Only what an earlier `publish` wrote may be replaced."""
    if to.exists() and not to.is_dir():
        raise InputError(f"to={to} is a file, not a folder.")
    if (to / ".store").exists():
        raise InputError(f"to={to} holds a run's store, with the comments. Publish elsewhere.")
    index = to / "index.html"
    foreign = (
        [index] if index.exists() and html.GENERATOR.encode() not in index.read_bytes() else []
    )
    for folder in (to / suite for suite in suites):
        if (folder / MANIFEST).exists():
            if _format_version(folder / MANIFEST) > FORMAT_VERSION:
                raise InputError(f"{folder} was published by a newer bullybench. Upgrade first.")
        elif folder.is_file() or any(folder.glob("*")):
            foreign.append(folder)
    if foreign:
        raise InputError(f"{foreign[0]} was not written by `publish`. Move it, or change to=.")


def _format_version(manifest: Path) -> int:
    try:
        return int(json.loads(manifest.read_bytes())["format_version"])
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{manifest} is not a manifest. Move its folder, or change to=."
        ) from error


def _check_fresh(board: Board) -> None:
    if stale := [_title(row) for row in board.read().to_dict("records") if row["stale"] is True]:
        raise InputError(
            f"{board.folder.name} has stale rows, made by other code than is installed here: "
            f"{_listed(stale)}. Run them again, or give allow=stale to publish them marked."
        )


def _check_nothing_lost(old: Board, new: Board) -> None:
    """A result is also lost where a failure, or a result on other data, would take its place."""
    rows = {identity(row): row for row in new.read().to_dict("records")}
    lost = []
    for row in old.read().to_dict("records"):
        same = ("status", "data_fingerprint") if row["status"] == "ok" else ()
        if not (heir := rows.get(identity(row))) or any(heir[name] != row[name] for name in same):
            lost.append(_title(row))
    for name in _names(old.folder, TABLES):
        kept = results(read_table(new.folder / name)) if (new.folder / name).exists() else None
        if kept is None or results(read_table(old.folder / name)) - kept:
            lost.append(f"lines of {name}")
    if lost:
        raise InputError(
            f"{old.folder} would lose {_listed(lost)}. To keep what is published, put "
            f"{old.folder.parent} first in from=; to drop it, give allow=loss."
        )


def _manifest(board: Board) -> Record:
    rows = board.read()
    libraries = defaultdict(set)
    for name in filter(None, rows["predictions"]):
        for library, number in board.predictions(name).about.get("libraries", {}).items():
            libraries[library].add(number)
    known = rows[rows["data_fingerprint"] != ""]
    return {
        "format_version": FORMAT_VERSION,
        "suite": board.folder.name,
        "rows": len(rows),
        "versions": {
            "published_with": {
                "bullybench": version("bullybench"),
                "python": platform.python_version(),
                **keys.versions(["pandas", "plotly", "pyarrow", "scipy"]),
            },
            "fitted_with": {name: sorted(libraries[name]) for name in sorted(libraries)},
        },
        "hardware": sorted(set(rows["hardware"]) - {""}),
        "data_fingerprints": dict(zip(known["task"], known["data_fingerprint"], strict=True)),
        "sha256": {
            name: hashlib.sha256((board.folder / name).read_bytes()).hexdigest()
            for name in _names(board.folder, *_FILES)
        },
    }


def _install(staged: Path, folder: Path) -> None:
    names = _names(staged, *_FILES)
    for name in names:
        with replacing(folder / name) as file:
            copyfile(staged / name, file)
    for name in set(_names(folder, *_FILES)) - set(names):
        (folder / name).unlink()


def _names(folder: Path, *patterns: str) -> list[str]:
    files = (file for pattern in patterns for file in sorted(folder.glob(pattern)))
    return [file.relative_to(folder).as_posix() for file in files]


def _title(row: Record) -> str:
    protocol = "" if row["protocol"] == "clean" else f"protocol={row['protocol']}"
    return " ".join(filter(None, [row["model"], row["variant"], protocol, "on", row["task"]]))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
