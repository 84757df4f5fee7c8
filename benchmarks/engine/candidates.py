"""The models that a gathering combiner, such as `auto-stack`, may choose among."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress

from benchmarks.data.prepare import Prepared
from benchmarks.engine.graph import Site
from benchmarks.engine.row import Row
from benchmarks.engine.store import Store
from benchmarks.errors import InputError, Unavailable
from benchmarks.registry import PUBLISHED, Registry

PARAMETER = "candidates"


def plain(names: Iterable[str], registry: Registry) -> Iterator[str]:
    """The models among these that stand alone, with each combiner's members in its place."""
    for name in names:
        spec = registry.find(name).spec
        if not (spec.gathers or spec.teacher):
            yield from plain(spec.members, registry) if spec.members else [name]


def seen(task: Prepared, store: Store, registry: Registry) -> Iterator[str]:
    """The models that the store has fitted to the task's classes or its parent's, in any way."""
    classes = [list(each.classes) for each in (task, task.parent) if each]
    setups = [facts["setup"] for facts in store.facts() if facts.get("kind") == "fit"]
    for name in {setup["model"] for setup in setups if setup["classes"] in classes}:
        with suppress(InputError):  # Its plugin is not in this run.
            yield from plain([name], registry)


def is_fitted(row: Row, store: Store) -> bool:
    """A merged row counts if the row that it sums is fitted."""
    fits = row.with_members()[0].fits.values()
    return not row.skipped and all(store.get(job.key) for job in fits)


def cost(row: Row, site: Site) -> float:
    """The estimate of its fit. Unlike a measured time, that is the same on every machine."""
    if not row.skipped and row.model.family != PUBLISHED:
        with suppress(Unavailable):
            return row.model.spec.seconds(site.workload(row.fits[0, 0].order.setup.params))
    return math.inf


def pinned(row: Row) -> dict[str, str]:
    """The options that give the row the same candidates, whatever a store holds."""
    return {
        f"params.{part.name}.{PARAMETER}": ",".join(member.name for member in part.members)
        for part in row.with_members()
        if part.model.spec.gathers
    }
