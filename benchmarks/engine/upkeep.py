"""What takes up the store's space, and giving it back."""

import shutil
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout

from benchmarks.engine.store import WEIGHTS, Store

KINDS = {
    "results": "predictions and timings, and the rows that they were made from",
    "weights": "saved models; refitted when an export or a new timing needs them",
    "shared": "steps that models share, such as cleaned text and word vectors",
    "superseded": "entries that have been made again by other code",
    "damaged": "entries that fail their checksums",
    "checkpoints": "where unfinished fits and tuning go on from",
    "drafts": "entries that a job is writing, or that a killed one left",
}


@dataclass(frozen=True)
class Item:
    kind: str
    folder: Path
    size: int


def inventory(store: Store) -> list[Item]:
    """Weights come before the entry that holds them, and don't count towards its size."""
    items = [
        Item(kind, folder, _size(folder))
        for kind in ("drafts", "checkpoints")
        for folder in store.folder.glob(f"{kind}/*/")
    ]
    seen = set()
    for folder in sorted(store.folder.glob("entries/*/"), key=_made, reverse=True):
        entry, size = store.get(folder.name), _size(folder)
        without_code = folder.name.partition("-")[0]
        if entry is None or without_code in seen:
            items.append(Item("superseded" if entry else "damaged", folder, size))
            continue
        seen.add(without_code)
        if weights := _size(folder / WEIGHTS):
            items.append(Item("weights", folder / WEIGHTS, weights))
        kind = "shared" if entry.facts.get("kind") == "shared" else "results"
        items.append(Item(kind, folder, size - weights))
    return items


def prune(store: Store, kinds: Collection[str]) -> tuple[list[Item], list[Item]]:
    """What was removed, and what was spared because a run may need it."""
    if not store.folder.is_dir():
        return [], []
    if "results" in kinds:
        kinds = {*kinds, "weights"}
    removed: list[Item] = []
    spared: list[Item] = []
    with store.alone() as alone:
        for item in inventory(store):
            if item.kind in kinds:
                gone = (alone or item.kind == "drafts") and _remove(store, item)
                (removed if gone else spared).append(item)
    return removed, spared


def total(items: Iterable[Item]) -> str:
    return f"{sum(item.size for item in items) / 1e6:,.1f} MB"


def _remove(store: Store, item: Item) -> bool:
    key = (item.folder.parent if item.kind == "weights" else item.folder).name
    try:
        with store.lock(key).acquire(blocking=False), suppress(FileNotFoundError):
            shutil.rmtree(item.folder)
    except Timeout:
        return False
    return True


def _size(folder: Path) -> int:
    size = 0
    with suppress(FileNotFoundError):  # A run may be moving it.
        for file in folder.rglob("*"):
            size += file.lstat().st_size if file.is_file() else 0
    return size


def _made(folder: Path) -> float:
    with suppress(OSError):
        return (folder / "entry.json").stat().st_mtime
    return 0.0
