"""The tables that `ablate`, `stress` and `reproduce` leave beside a suite's leaderboard."""

from pathlib import Path

import pandas as pd

from benchmarks.engine.keys import digest
from benchmarks.files import portable, replacing, to_cell

FORMAT_VERSION = 1


def write(folder: Path, kind: str, name: str, frame: pd.DataFrame) -> Path:
    """Save `tables/KIND-NAME.csv` in the suite's folder."""
    stem = name if portable(name) == name else f"{portable(name)}-{digest(name)[:6]}"
    path = folder / "tables" / f"{kind}-{stem}.csv"
    safe = frame.map(lambda cell: to_cell(cell) if isinstance(cell, str) else cell)
    with replacing(path) as file:
        safe.assign(format_version=FORMAT_VERSION).to_csv(file, index=False, lineterminator="\n")
    return path
