"""Which texts are the same comment."""

import hashlib
from collections.abc import Iterable

import numpy as np
import regex

from benchmarks.api import Array, normalize

_LINK_OR_MENTION = regex.compile(r"(?:https?://|\bwww\.)\S+|@\w+")
# The ASCII symbols are those that people use as punctuation. Emoji carry meaning and stay.
_PUNCTUATION_OR_SPACE = regex.compile(r"[\p{P}\p{Z}\p{Cc}\u200b$+<=>^`|~]+")


def content(text: str) -> str:
    """A text in its normal form, without links and mentions."""
    return _LINK_OR_MENTION.sub(" ", normalize(text))


def copy_ids(contents: Iterable[str]) -> Array:
    """A number per text, equal where the texts differ in punctuation and spacing at most."""
    return stable_ids(_PUNCTUATION_OR_SPACE.sub("", text) for text in contents)


def stable_ids(values: Iterable[str]) -> Array:
    """A 64-bit hash of each value, the same on every machine. Sorting by it shuffles."""
    hashes = (
        hashlib.blake2b(value.encode(errors="replace"), digest_size=8).digest() for value in values
    )
    return np.frombuffer(b"".join(hashes), dtype="<u8")
