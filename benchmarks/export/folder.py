"""An export on disk: writing it whole or not at all, checking it, and opening it."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from benchmarks.engine.job import Setup
from benchmarks.errors import InputError, Unavailable
from benchmarks.export.manifest import FORMAT, FORMAT_VERSION, Manifest, SavedPart
from benchmarks.export.parts import Part
from benchmarks.export.predictor import ModelFailed, Predictor
from benchmarks.options import Many, Options, UserPath
from benchmarks.registry import Registry

MANIFEST, CARD, CHECKSUMS, PARTS = "export.json", "README.md", "SHA256SUMS", "parts"
_CODE = (
    "*.py",
    "*.pyc",
    "*.so",
    "*.pkl",
    "*.pickle",
    "*.joblib",
    "*.pt",
    "*.pth",
    "pytorch_model*",
)
_LITTER = (".DS_Store", "._*", "Thumbs.db", "desktop.ini")
"""What file managers leave behind."""


class LoadOptions(Options):
    model: UserPath
    plugin: Many[UserPath] = ()
    device: Literal["auto", "cpu", "cuda"] = "auto"


def check_target(target: Path) -> None:
    """Refuse a place where writing would destroy anything but an earlier export."""
    if not target.exists():
        return
    if not target.is_dir():
        raise InputError(f"to={target} is a file, not a folder.")
    held = {path.name for path in target.iterdir() if not _matches(path.name, _LITTER)}
    if held and _raw_manifest(target) is None:
        raise InputError(f"to={target} is not empty and is not an export. Name a new folder.")
    if others := sorted(held - {MANIFEST, CARD, CHECKSUMS, PARTS}):
        raise InputError(
            f"to={target} holds {others[0]!r}, which is no part of an export and would be lost. "
            "Move it, or name a new folder."
        )


@contextmanager
def drafting(target: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `target` if the block ends without an error."""
    target = target.resolve()
    draft, old = (target.with_name(f".{uuid.uuid4().hex[:12]}") for _ in range(2))
    draft.mkdir(parents=True)
    try:
        yield draft
        check_target(target)
        if target.exists():
            target.rename(old)
        draft.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)


def write(folder: Path, manifest: Manifest, parts: Sequence[Part], card: str) -> None:
    for at, part in enumerate(parts):
        if part.weights:
            # Not the files' modes: some libraries save weights for their owner's eyes alone.
            shutil.copytree(part.weights, folder / PARTS / str(at), copy_function=shutil.copyfile)
    (folder / MANIFEST).write_bytes(manifest.model_dump_json(indent=1).encode() + b"\n")
    (folder / CARD).write_bytes(card.encode())
    seal(folder)


def seal(folder: Path) -> None:
    """List the checksums, as `sha256sum` does. The card has none, so that it can be edited."""
    lines = [f"{checksum}  {name}\n" for name, checksum in _checksums(folder).items()]
    (folder / CHECKSUMS).write_bytes("".join(lines).encode())


def read(folder: Path) -> Manifest:
    """The manifest of a folder whose files are all as they were written."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. `bullybench export` writes one to load.")
    if (raw := _raw_manifest(folder)) is None:
        raise InputError(
            f"{folder} is not an export, or is damaged: {MANIFEST} is missing or unreadable."
        )
    if isinstance(version := raw.get("format_version"), int) and version > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer bullybench. Upgrade to load it.")
    if not (folder / CHECKSUMS).is_file():
        raise _damaged(folder, f"{CHECKSUMS} is missing")
    lines = (folder / CHECKSUMS).read_text("utf-8", errors="replace").splitlines()
    listed = {name: checksum for checksum, _, name in (line.partition("  ") for line in lines)}
    found = _checksums(folder)
    for name in listed | found:
        if name not in found:
            raise _damaged(folder, f"{name!r} is missing")
        if listed.get(name) != found[name]:
            raise _damaged(folder, f"{name!r} {'has changed' if name in listed else 'was added'}")
        if _matches(Path(name).name, _CODE):
            raise InputError(f"{name!r} is code or a pickle, which an export must not hold.")
    try:
        return Manifest.model_validate(raw)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, (MANIFEST, *problem["loc"])))
        raise _damaged(folder, f"{place}: {problem['msg']}") from None


def load(options: LoadOptions) -> Predictor:
    folder = options.model.resolve()
    manifest = read(folder)
    registry = Registry.installed(options.plugin)
    parts = [
        _part(saved, folder / PARTS / str(at), registry, options.device)
        for at, saved in enumerate(manifest.parts)
    ]
    if options.device == "cuda" and not any(part.model.spec.gpu for part in parts):
        raise InputError(f"device=cuda, but {manifest.model} runs on the CPU alone.")
    try:
        return Predictor(parts, manifest.threshold)
    except ModelFailed as error:
        raise InputError(f"The export can't be loaded: {error}") from None


def _part(saved: SavedPart, weights: Path, registry: Registry, device: str) -> Part:
    if saved.family not in {family.name for family, _ in registry.families}:
        raise InputError(
            f"{saved.model!r} belongs to the family {saved.family!r}, which is not installed. "
            "Install its package, or give its file with plugin=FILE.py."
        )
    model = registry.find(saved.model)
    if model.family != saved.family:
        raise InputError(f"{saved.model!r} is of the family {model.family!r} here, not the saved.")
    try:
        model.check_installed()
    except Unavailable as error:
        raise InputError(f"{saved.model} can't be loaded: {error}") from None
    setup = Setup(
        **saved.model_dump(exclude={"family", "params", "members", "into"}),
        origin=model.origin,
        # A parameter that is newer than the export has its default.
        params={**model.spec.params, **saved.params},
        device=device if model.spec.gpu else "cpu",
    )
    return Part(model, setup, None if saved.into else weights, saved.members, saved.into)


def _raw_manifest(folder: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, RecursionError):
        raw = (folder / MANIFEST).is_file() and json.loads((folder / MANIFEST).read_bytes())
        if isinstance(raw, dict) and raw.get("format") == FORMAT:
            return raw
    return None


def _checksums(folder: Path) -> dict[str, str]:
    checksums = {}
    for path in [folder / MANIFEST, *sorted((folder / PARTS).rglob("*"))]:
        name = path.relative_to(folder).as_posix()
        if path.is_symlink() and path.is_dir():
            raise _damaged(folder, f"{name!r} is a link to another folder")
        if path.is_file() and not _matches(path.name, _LITTER):
            with path.open("rb") as file:
                checksums[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return checksums


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatch(name.lower(), pattern.lower()) for pattern in patterns)


def _damaged(folder: Path, problem: str) -> InputError:
    return InputError(f"The export {folder} is damaged: {problem}. Copy or export it again.")
