"""Writing files safely: whole or not at all, under portable names, with text kept as text."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# A spreadsheet runs a cell that begins like this. Leading apostrophes count too, so that
# `from_cell` can undo `to_cell` exactly.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex[:12]}{path.suffix}")
    try:
        yield temporary
        with temporary.open("rb") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def portable(name: str) -> str:
    """A short form of the name that every file system accepts. Distinct names may share one."""
    return re.sub(r"[^A-Za-z0-9]+", "-", name).strip("-").lower()[:60] or "x"


def to_cell(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would otherwise run it."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and to_cell(cell[1:]) == cell else cell
