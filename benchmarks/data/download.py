"""Fetching one copy of a dataset. Nothing reaches its folder until all of it has been checked."""

import io
import logging
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data.declared import Copy
from benchmarks.data.table import FORMATS
from benchmarks.errors import Unavailable

SILENCE_SECONDS = 15.0
TOTAL_SECONDS = 300.0


def can_download(copy: Copy) -> bool:
    return bool(copy.kaggle) or all(file.url for file in copy.files)


def tables_in(folder: Path) -> list[Path]:
    """The data files of a folder, without read-me, hidden and Excel lock files."""
    return sorted(
        path
        for path in folder.glob("[!.~]*")
        if path.suffix.lower() in FORMATS.keys() - {".txt", ".json"} and path.is_file()
    )


def download(copy: Copy, folder: Path, is_genuine: Callable[[list[Path]], bool]) -> None:
    """Put the copy's files in `folder`, or raise `Unavailable` with the cause."""
    if os.environ.get("BENCHMARKS_OFFLINE", "").lower() not in ("", "0", "false"):
        raise Unavailable("BENCHMARKS_OFFLINE is set")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(
            prefix=".", dir=folder.parent, ignore_cleanup_errors=True
        ) as scratch:
            fetch = _from_kaggle if copy.kaggle else _from_addresses
            paths = _in_time(lambda: fetch(copy, Path(scratch)))
            if not is_genuine(paths):
                raise ValueError("it has neither the known checksum nor the known counts")
            folder.mkdir(exist_ok=True)
            for path in paths:
                if not (folder / path.name).exists():
                    path.replace(folder / path.name)
    # The network, Kaggle's client and the disk each fail in their own ways.
    except Exception as error:
        raise Unavailable(" ".join(str(error).split())[:200] or type(error).__name__) from error


def _in_time(fetch: Callable[[], list[Path]]) -> list[Path]:
    """Neither library bounds a whole download, and Kaggle's first request has no time-out."""
    result: Future[list[Path]] = Future()

    def work() -> None:
        try:
            result.set_result(fetch())
        except Exception as error:
            result.set_exception(error)

    # A daemon, unlike an executor's thread, does not keep the program from ending.
    thread = threading.Thread(target=work, daemon=True)
    with _quiet():
        thread.start()
        thread.join(TOTAL_SECONDS)
    if not result.done():
        raise TimeoutError(f"it took more than {TOTAL_SECONDS:g} seconds")
    return result.result()


@contextmanager
def _quiet() -> Iterator[None]:
    """Both libraries log to the terminal, and kagglehub's progress bar has no switch."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(before)


def _from_addresses(copy: Copy, scratch: Path) -> list[Path]:
    import pooch

    # pooch's own logger stands outside the tree that `logging.disable` governs.
    pooch.get_logger().setLevel(logging.ERROR)
    get = pooch.HTTPDownloader(timeout=SILENCE_SECONDS, chunk_size=1 << 16)
    return [
        Path(pooch.retrieve(str(file.url), file.sha256, file.name, scratch, downloader=get))
        for file in copy.files
    ]


def _from_kaggle(copy: Copy, scratch: Path) -> list[Path]:
    import kagglehub

    fetched = Path(kagglehub.dataset_download(str(copy.kaggle), output_dir=str(scratch / "kaggle")))
    (file,) = copy.files
    found = [path for path in tables_in(fetched) if path.name == file.name] or tables_in(fetched)
    if len(found) != 1:
        raise ValueError(f"it holds no file {file.name!r}")
    # On Kaggle's and Colab's own machines the answer is a read-only folder elsewhere.
    return [Path(shutil.copyfile(found[0], scratch / found[0].name))]
