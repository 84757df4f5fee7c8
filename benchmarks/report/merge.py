"""One suite's results from several folders as one board, with nothing private left in it."""

import re
from collections.abc import Sequence
from pathlib import Path
from shutil import copyfile

import pandas as pd

from benchmarks.engine import keys
from benchmarks.errors import InputError
from benchmarks.files import portable, replacing
from benchmarks.report import leaderboard
from benchmarks.report.board import Board, Record, identity

TABLES = "tables/[!.]*.csv"
# An error's message may quote the comment on which the model broke.
_WITHHELD = "the cause is in the run's own results"
_FOLDER_NAME = r"""[^\s/\\:'",;+]+(?: [^\s/\\:'",;+]+){0,2}"""
_FOLDERS = re.compile(rf"(?<![\w./\\<])(?:~|[A-Za-z]:(?=\\))?(?:[/\\]{_FOLDER_NAME})+[/\\]")


def without_paths(text: str) -> str:
    """The text with each absolute path cut down to its last part."""
    return _FOLDERS.sub(".../", text)


def merge(sources: Sequence[Board], merged: Board, studies: Sequence[Board] = ()) -> None:
    """Fill the empty folder of `merged`. Ranks and ties are worked out afresh.

    Of `studies`, only the side tables are taken.
    """
    chosen: dict[tuple[str, ...], tuple[Record, Board]] = {}
    data: dict[str, tuple[str, Board]] = {}
    tasks: dict[str, Record] = {}
    for source in sources:
        rows, described = source.read().to_dict("records"), source.tasks()
        public = {identity(row): row for row in map(_public, rows)}
        if len(public) < len(rows):
            raise InputError(f"{source.file} has models that only their folders' paths tell apart.")
        for key, row in public.items():
            if fingerprint := row["data_fingerprint"]:
                first, where = data.setdefault(task := row["task"], (fingerprint, source))
                if first != fingerprint:
                    raise InputError(
                        f"{task} has different data in {where.folder} (fingerprint {first}) and "
                        f"{source.folder} ({fingerprint}), so their rows can't share a board."
                    )
                tasks |= {task: described[task]} if task in described else {}
            if row["status"] == "ok" or key not in chosen or chosen[key][0]["status"] != "ok":
                chosen[key] = row, source
    for source in (*sources, *studies):
        _add_tables(source, merged, source.read()["model"].tolist())

    merged.folder.mkdir(parents=True, exist_ok=True)
    merged.describe(tasks)
    merged.add(_carried(row, source, merged) for row, source in chosen.values())


def _public(row: Record) -> Record:
    row = row | {name: without_paths(row[name]) for name in ("model", "variant", "note", "command")}
    if row["status"] == "failed":
        row["note"] = _WITHHELD
    return row


def _carried(row: Record, source: Board, merged: Board) -> Record:
    """The row, once its predictions have been checked and copied."""
    if row["status"] != "ok":
        return row
    stored = source.predictions(row["predictions"])
    if row["stale"] is not True and _code_changed(stored.about.get("code", {})):
        row = row | {
            "stale": True,
            "note": "; ".join(filter(None, [leaderboard.STALE, row["note"]])),
        }
    # The file is named after the model, whose name may have held a path.
    digest = portable(Path(row["predictions"]).stem.rpartition("-")[2])
    name = f"predictions/{portable(row['task'])}/{portable(row['model'])}-{digest}.parquet"
    with replacing(merged.folder / name) as file:
        copyfile(source.folder / row["predictions"], file)
    return row | {"predictions": name}


def _code_changed(digests: dict[str, str]) -> bool:
    """Whether the project's own modules differ from a fit's. A plugin's may not be to hand."""
    own = {file: v for file, v in digests.items() if file.startswith(("benchmarks/", "families/"))}
    modules = [file.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for file in own]
    return keys.code(modules, imports=False) != own


def _add_tables(source: Board, merged: Board, models: Sequence[str]) -> None:
    """A model's lines replace its earlier ones, unless only those have a result."""
    for path in sorted(source.folder.glob(TABLES)):
        lines = read_table(path).map(without_paths)
        if {"status", "note"} <= set(lines):
            lines.loc[lines["status"] == "failed", "note"] = _WITHHELD
        name = path.name
        # A table named after a model may hold only the start of its path, and ends in a digest.
        if any(without_paths(model) != model and portable(model)[:8] in name for model in models):
            name = f"{name.partition('-')[0]}-{name.rpartition('-')[2]}"
        if (target := merged.folder / "tables" / name).exists():
            old = read_table(target)
            lines = lines[~subjects(lines).isin(results(old) - results(lines))]
            lines = pd.concat([old[~subjects(old).isin(set(subjects(lines)))], lines])
        with replacing(target) as file:
            lines.to_csv(file, index=False, lineterminator="\n")


def read_table(path: Path) -> pd.DataFrame:
    """A side table with its cells as written."""
    try:
        return pd.read_csv(path, dtype=str, keep_default_na=False)
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Move it away.") from error


def subjects(lines: pd.DataFrame) -> pd.Series:
    """The task and model that each line of a side table is about, as far as it says."""
    named = lines.reindex(columns=list(leaderboard.IDENTITY), fill_value="").to_numpy()
    return pd.Series([" ".join(filter(None, line)) for line in named], lines.index, str)


def results(lines: pd.DataFrame) -> set[str]:
    return set(subjects(lines[lines["status"] == "ok"] if "status" in lines else lines))
