"""Finished work, kept under the digest of all that decided it."""

import fcntl
import json
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from benchmarks.api import Outputs
from benchmarks.engine import disk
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
    checksums: dict[str, int] = field(default_factory=dict)

    @property
    def weights(self) -> Path | None:
        """The folder that the model saved, if it is still whole."""
        folder = self.folder / WEIGHTS
        return folder if folder.is_dir() and self.whole(weights=True) else None

    def whole(self, *, weights: bool = False) -> bool:
        """Whether the weights, or else all other files, are still as they were saved."""
        try:
            return all(
                (self.folder / name).stat().st_size == size
                and (name not in self.checksums or _crc(self.folder / name) == self.checksums[name])
                for name, size in self.sizes.items()
                if name.startswith(f"{WEIGHTS}/") == weights
            )
        except OSError:
            return False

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

    def seal(self) -> None:
        """Record the facts, and what it takes to notice damage to them or to any file."""
        files = {
            file.relative_to(self.folder).as_posix(): file
            for file in self.folder.rglob("*")
            if file.is_file()
        }
        record = {
            "format_version": FORMAT_VERSION,
            "facts": self.facts,
            "sizes": {name: file.stat().st_size for name, file in files.items()},
            "checksums": {name: _crc(file) for name, file in files.items()},
        }
        (self.folder / "entry.json").write_text(json.dumps(record | {"seal": _seal(record)}))


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._users = folder / "locks" / "users"

    def get(self, key: str, *, weights: bool = False) -> Entry | None:
        """The entry, unless it is missing or damaged, or lacks the weights asked for."""
        entry = self._read(key)
        return entry if entry and entry.whole() and (not weights or entry.weights) else None

    def __getitem__(self, key: str) -> Entry:
        """An entry that `get` has checked or a job has just made, so its files aren't read."""
        if (entry := self._read(key)) is None:
            raise FileNotFoundError(f"The store entry {key} is gone. Run the command again.")
        return entry

    def facts(self) -> Iterator[dict[str, Any]]:
        """Those of every entry, unchecked."""
        entries = (self._read(folder.name) for folder in self.folder.glob("entries/*"))
        return (entry.facts for entry in entries if entry)

    def stale(self, key: str) -> str | None:
        """The key of the newest entry that differs from `key` in its code alone."""
        twins = (self.folder / "entries").glob(f"{key.partition('-')[0]}-*")
        newest_first = sorted(twins, key=lambda folder: -folder.stat().st_mtime)
        return next((folder.name for folder in newest_first if self.get(folder.name)), None)

    def lock(self, key: str) -> FileLock:
        """Held while an entry is made, so that runs which share the store make it once."""
        return FileLock(self.folder / "locks" / key)

    @contextmanager
    def in_use(self, *, create: bool = True) -> Iterator[None]:
        """Held by any number of runs, to keep pruning away. `create=False` writes nothing."""
        if create:
            self._users.parent.mkdir(parents=True, exist_ok=True)
        elif not self._users.exists():
            yield
            return
        with self._users.open("a+b" if create else "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            yield

    @contextmanager
    def alone(self) -> Iterator[bool]:
        """Whether no run is using the store. If so, none starts before the block ends."""
        self._users.parent.mkdir(exist_ok=True)
        with self._users.open("a+b") as file:
            free = False
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                free = True
            yield free

    def checkpoint(self, key: str) -> Path:
        return self.folder / "checkpoints" / key

    @contextmanager
    def write(self, key: str) -> Iterator[Draft]:
        """A draft that becomes the entry if the block ends without an error. Hold the lock."""
        desk, final = self.folder / "drafts" / key, self.folder / "entries" / key
        draft = Draft(desk / "new", {})
        shutil.rmtree(desk, ignore_errors=True)
        draft.folder.mkdir(parents=True)
        try:
            with disk.blaming(self.folder):
                yield draft
                draft.seal()
            final.parent.mkdir(exist_ok=True)
            # Moved aside, not deleted in place: another run may be reading what it replaces.
            with suppress(FileNotFoundError):
                final.rename(desk / "replaced")
            draft.folder.rename(final)
            shutil.rmtree(self.checkpoint(key), ignore_errors=True)
        finally:
            shutil.rmtree(desk, ignore_errors=True)

    def remember(self, identity: Any, recipe: Mapping[str, Any]) -> None:
        """Note what a row was last made from, so that its next refit can say why."""
        with replacing(self._history(identity)) as file:
            file.write_text(json.dumps(recipe))

    def changes(self, identity: Any, recipe: Mapping[str, Any]) -> list[str] | None:
        """What differs from the recipe last remembered; None if there was none."""
        try:
            old = json.loads(self._history(identity).read_bytes())
        except OSError, ValueError:
            return None
        if not isinstance(old, dict):
            return None
        found = []
        for name, new in json.loads(json.dumps(recipe)).items():
            if isinstance(new, dict) and isinstance(before := old.get(name), dict):
                found += [part for part in before | new if before.get(part) != new.get(part)]
            elif new != old.get(name):
                found.append(name)
        return found

    def _read(self, key: str) -> Entry | None:
        folder = self.folder / "entries" / key
        try:
            record = dict(json.loads((folder / "entry.json").read_bytes()))
            if "seal" in record and record.pop("seal") != _seal(record):
                return None
            return Entry(folder, record["facts"], record["sizes"], record.get("checksums", {}))
        except OSError, ValueError, KeyError, TypeError:
            return None

    def _history(self, identity: Any) -> Path:
        return self.folder / "history" / f"{digest(identity)[:24]}.json"


def _seal(record: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(record).encode())


def _crc(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
