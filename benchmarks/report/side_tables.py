"""The tables that `ablate`, `stress` and `reproduce` leave beside a suite's leaderboard."""

from pathlib import Path

import pandas as pd

from benchmarks.engine.keys import digest
from benchmarks.files import from_cell, portable, replacing, to_cell

FORMAT_VERSION = 1


def write(folder: Path, kind: str, name: str, frame: pd.DataFrame) -> Path:
    """Save `tables/KIND-NAME.csv` in the suite's folder."""
    safe = frame.map(lambda cell: to_cell(cell) if isinstance(cell, str) else cell)
    with replacing(path := location(folder, kind, name)) as file:
        safe.assign(format_version=FORMAT_VERSION).to_csv(file, index=False, lineterminator="\n")
    return path


def read(path: Path) -> pd.DataFrame:
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
    frame = frame.drop(columns="format_version", errors="ignore")
    return frame.map(lambda cell: from_cell(cell) if isinstance(cell, str) else cell)


def location(folder: Path, kind: str, name: str) -> Path:
    stem = name if portable(name) == name else f"{portable(name)}-{digest(name)[:6]}"
    return folder / "tables" / f"{kind}-{stem}.csv"
