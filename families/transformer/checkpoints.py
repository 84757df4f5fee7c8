"""Where a checkpoint's files are, and which revision they have. Imports no framework."""

import hashlib
from functools import cache
from pathlib import Path

from benchmarks.api import InputError, Unavailable

SMALL_FILES = ["*.json", "*.txt", "*.model"]
WEIGHTS = ["model*.safetensors", "pytorch_model*.bin"]
VOCABULARIES = ["tokenizer.json", "vocab.*", "*.model"]
TIMEOUT_SECONDS = 10


def revision(checkpoint: str) -> str:
    """A hub model's commit, from the local cache if it is there; or a stamp of a folder's files."""
    folder = Path(checkpoint).expanduser()
    if folder.is_dir():
        return _stamp(_checked(folder))
    cached = _cached(checkpoint)
    return cached.name if cached else _remote_revision(checkpoint)


def locate(checkpoint: str) -> Path:
    """The folder with the checkpoint's files, which are downloaded if need be."""
    folder = Path(checkpoint).expanduser()
    if folder.is_dir():
        return _checked(folder)
    return _cached(checkpoint) or _download(checkpoint)


def _has(folder: Path, patterns: list[str]) -> bool:
    return any(path.is_file() for pattern in patterns for path in folder.glob(pattern))


def _missing(folder: Path) -> list[str]:
    needs = {"config.json": ["config.json"], "weights": WEIGHTS, "tokenizer": VOCABULARIES}
    return [name for name, patterns in needs.items() if not _has(folder, patterns)]


def _checked(folder: Path) -> Path:
    if missing := _missing(folder):
        raise Unavailable(f"The checkpoint in {folder} has no {' and no '.join(missing)}.")
    return folder


def _stamp(folder: Path) -> str:
    stamp = hashlib.sha256()
    for path in sorted({path for kind in SMALL_FILES + WEIGHTS for path in folder.glob(kind)}):
        with path.open("rb") as file:
            stamp.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return stamp.hexdigest()


def _cached(checkpoint: str) -> Path | None:
    try:
        from huggingface_hub import try_to_load_from_cache
        from huggingface_hub.utils import validate_repo_id
    except ImportError as error:
        raise Unavailable("huggingface_hub not installed: pip install huggingface-hub") from error
    try:
        validate_repo_id(checkpoint)
    except ValueError as error:
        raise InputError(f"{checkpoint!r} is neither a folder nor a hub model's id.") from error
    config = try_to_load_from_cache(checkpoint, "config.json")
    if isinstance(config, str) and not _missing(Path(config).parent):
        return Path(config).parent
    return None


@cache
def _remote_revision(checkpoint: str) -> str:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    # A file is asked for, not the model's card, which a gated model shows to anyone.
    try:
        url = hf_hub_url(checkpoint, "config.json")
        return str(get_hf_file_metadata(url, timeout=TIMEOUT_SECONDS).commit_hash)
    except Exception as error:  # The hub's errors and its HTTP client's share no narrower base.
        raise _unreachable(checkpoint, error) from error


def _download(checkpoint: str) -> Path:
    from huggingface_hub import snapshot_download

    _remote_revision(checkpoint)  # Fails at once where a download would retry for minutes.
    try:
        # Weights come last and in one format, so that a folder which has them is complete.
        for patterns in (SMALL_FILES, *([kind] for kind in WEIGHTS)):
            found = snapshot_download(checkpoint, allow_patterns=patterns, ignore_patterns="*/*")
            if _has(Path(found), WEIGHTS):
                break
    except Exception as error:
        raise _unreachable(checkpoint, error) from error
    return _checked(Path(found))


def _unreachable(checkpoint: str, error: Exception) -> Unavailable:
    status = getattr(getattr(error, "response", None), "status_code", None)
    cause = f"HTTP {status}" if status else f"{type(error).__name__}: {error}".splitlines()[0]
    return Unavailable(
        f"The weights of {checkpoint} are not cached and could not be downloaded ({cause}). "
        "A gated model needs `hf auth login`; a local folder also serves as a checkpoint."
    )
