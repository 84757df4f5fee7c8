"""The errors that a user is meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """The request or its data is wrong. The command line prints the message and exits with 2."""


class Unavailable(Exception):
    """A model or dataset can't be had here. Its rows are `skipped`, with this message as cause."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest known ones."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    close = [by_folded[match] for match in get_close_matches(name.casefold(), by_folded, n=3)]
    if close:
        hint = f"Did you mean {' or '.join(map(repr, close))}?"
    else:
        names = list(by_folded.values())
        hint = f"Known: {', '.join(names[:30]) or 'none'}{', ...' if len(names) > 30 else '.'}"
    return InputError(f"Unknown {kind} {name!r}. {hint}")
