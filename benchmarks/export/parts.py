"""A fitted row as a list of parts, each of which follows the parts that it reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from benchmarks.engine.job import Setup
from benchmarks.errors import InputError
from benchmarks.registry import Registered

if TYPE_CHECKING:
    from benchmarks.engine.row import Row
    from benchmarks.engine.store import Store


@dataclass(frozen=True)
class Part:
    """A model, a combiner, or the merging of a model's classes."""

    model: Registered
    setup: Setup
    weights: Path | None
    """What it saved. A merge saves nothing."""
    members: tuple[int | None, ...] = ()
    """The position of each member among the parts; None for one that it didn't choose."""
    into: tuple[int, ...] = ()
    """For a merge, the class into which each of its member's classes goes."""


def parts_of(row: Row, store: Store) -> list[Part]:
    """The row's fit for the first seed and fold, last, after the members that it uses."""
    parts: list[Part] = []
    places: dict[Row, int] = {}

    def place(row: Row) -> int:
        if row in places:
            return places[row]
        entry = store.get(row.fits[0, 0].key) if row.fits else None
        if entry is None or not (entry.weights or "into" in entry.facts):
            cause = row.skipped or "it has no saved fit"
            raise InputError(f"{row.name} can't be run on new texts: {cause}.")
        chosen = entry.facts.get("chosen") or range(len(row.members))
        members = tuple(place(m) if at in chosen else None for at, m in enumerate(row.members))
        setup = Setup(**entry.facts["setup"] | {"origin": row.model.origin})
        into = tuple(entry.facts.get("into", ()))
        parts.append(Part(row.model, setup, entry.weights, members, into))
        return places.setdefault(row, len(parts) - 1)

    place(row)
    return parts
