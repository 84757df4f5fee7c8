"""Telling a full disk from a model's fault."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_FULL = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT))
_LAST_BYTES = 1 << 16


def says_full(error: BaseException) -> bool:
    """Judged by its text, since compiled libraries pass on the system's words but no number."""
    return any(words in str(error) for words in _FULL)


@contextmanager
def blaming(folder: Path) -> Iterator[None]:
    """Put any error down to the disk if that is full: NumPy and torch don't say so themselves."""
    try:
        yield
    except Exception as error:
        if folder.exists() and shutil.disk_usage(folder).free < _LAST_BYTES:
            raise OSError(errno.ENOSPC, _FULL[0]) from error
        raise


@contextmanager
def explaining(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not says_full(error):
            raise
        raise OSError(
            f"The disk is full ({error}). Finished work is kept. Make room, for instance with "
            f"`bullybench store out={out} prune=weights,shared`, and run the same command again."
        ) from error
