"""Finished work, kept under the digest of all that decided it."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from benchmarks.api import Outputs
from benchmarks.engine.keys import digest
from benchmarks.files import replacing

FORMAT_VERSION = 1
WEIGHTS = "model"
WEIGHTS_CAP_MB = 3000


def key_of(recipe: Mapping[str, Any]) -> str:
    """Two digests, of everything but the code and of the code, so that `reuse=stale` can match."""
    rest = {name: value for name, value in recipe.items() if name != "code"}
    return f"{digest([FORMAT_VERSION, rest])[:24]}-{digest(recipe.get('code'))[:8]}"


@dataclass(frozen=True)
class Entry:
    folder: Path
    facts: dict[str, Any]
    """What the job reported, such as its notes and its time."""
    sizes: dict[str, int]

    @property
    def weights(self) -> Path | None:
        """The folder that the model saved, if it is still whole."""
        folder = self.folder / WEIGHTS
        return folder if folder.is_dir() and self.whole(weights=True) else None

    def whole(self, *, weights: bool = False) -> bool:
        """Whether the weights, or else all other files, still have the size they were saved at."""
        files = {
            self.folder / name: size
            for name, size in self.sizes.items()
            if name.startswith(f"{WEIGHTS}/") == weights
        }
        return all(file.is_file() and file.stat().st_size == size for file, size in files.items())

    def outputs(self, split: str) -> Outputs:
        with np.load(self.folder / f"{split}.npz") as arrays:
            return Outputs(arrays["probabilities"], arrays.get("logits"))


@dataclass(frozen=True)
class Draft:
    """An entry that is being written."""

    folder: Path
    facts: dict[str, Any]

    def put_outputs(self, split: str, outputs: Outputs) -> None:
        arrays = {name: array for name, array in vars(outputs).items() if array is not None}
        np.savez(self.folder / f"{split}.npz", **arrays)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, key: str, *, weights: bool = False) -> Entry | None:
        """The entry, unless it is missing or damaged, or lacks the weights asked for."""
        folder = self.folder / "entries" / key
        try:
            record = json.loads((folder / "entry.json").read_bytes())
            entry = Entry(folder, record["facts"], record["sizes"])
        except (OSError, ValueError, KeyError):
            return None
        return entry if entry.whole() and (entry.weights or not weights) else None

    def __getitem__(self, key: str) -> Entry:
        if (entry := self.get(key)) is None:
            raise FileNotFoundError(f"The store entry {key} is gone. Run the command again.")
        return entry

    def stale(self, key: str) -> str | None:
        """The key of the newest entry that differs from `key` in its code alone."""
        twins = (self.folder / "entries").glob(f"{key.partition('-')[0]}-*")
        newest_first = sorted(twins, key=lambda folder: -folder.stat().st_mtime)
        return next((folder.name for folder in newest_first if self.get(folder.name)), None)

    def lock(self, key: str) -> FileLock:
        """Held while an entry is made, so that runs which share the store make it once."""
        return FileLock(self.folder / "locks" / key)

    def checkpoint(self, key: str) -> Path:
        return self.folder / "checkpoints" / key

    @contextmanager
    def write(self, key: str) -> Iterator[Draft]:
        """A draft that becomes the entry if the block ends without an error. Hold the lock."""
        draft = Draft(self.folder / "drafts" / key, {})
        final = self.folder / "entries" / key
        shutil.rmtree(draft.folder, ignore_errors=True)
        draft.folder.mkdir(parents=True)
        try:
            yield draft
            sizes = {
                file.relative_to(draft.folder).as_posix(): file.stat().st_size
                for file in draft.folder.rglob("*")
                if file.is_file()
            }
            record = {"format_version": FORMAT_VERSION, "facts": draft.facts, "sizes": sizes}
            (draft.folder / "entry.json").write_text(json.dumps(record))
            final.parent.mkdir(exist_ok=True)
            shutil.rmtree(final, ignore_errors=True)
            draft.folder.rename(final)
            shutil.rmtree(self.checkpoint(key), ignore_errors=True)
        finally:
            shutil.rmtree(draft.folder, ignore_errors=True)

    def remember(self, identity: Any, recipe: Mapping[str, Any]) -> None:
        """Note what a row was last made from, so that its next refit can say why."""
        with replacing(self._history(identity)) as file:
            file.write_text(json.dumps(recipe))

    def changes(self, identity: Any, recipe: Mapping[str, Any]) -> list[str] | None:
        """What differs from the recipe last remembered; None if there was none."""
        try:
            old = json.loads(self._history(identity).read_bytes())
        except (OSError, ValueError):
            return None
        found = []
        for name, new in json.loads(json.dumps(recipe)).items():
            if isinstance(new, dict) and isinstance(before := old.get(name), dict):
                found += [part for part in before | new if before.get(part) != new.get(part)]
            elif new != old.get(name):
                found.append(name)
        return found

    def _history(self, identity: Any) -> Path:
        return self.folder / "history" / f"{digest(identity)[:24]}.json"
