"""What a worker has at hand while it carries out one order."""

import pickle
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from benchmarks.api import Context
from benchmarks.engine import keys
from benchmarks.engine.inputs import Rows
from benchmarks.engine.job import Order, Setup
from benchmarks.engine.store import Store, key_of


@dataclass(frozen=True)
class Shift:
    order: Order
    store: Store
    threads: int
    report: Callable[[float], None]

    @property
    def rows(self) -> Rows:
        return Rows(self.store[self.order.arguments["rows"]])

    def context(self, setup: Setup | None = None) -> StoreContext:
        surroundings = (setup or self.order.setup).surroundings()
        return StoreContext(**surroundings, threads=self.threads, shift=self)


@dataclass
class StoreContext(Context):
    """A context whose shared steps come from the store, and whose progress is shown."""

    shift: Shift = field(kw_only=True)
    seconds_spared: float = 0.0
    """What the shared steps cost when they were made, less the time spent on them now."""
    _reported_at: float = 0.0

    def progress(self, fraction: float) -> None:
        if time.monotonic() - self._reported_at > 0.5:
            self._reported_at = time.monotonic()
            self.shift.report(float(fraction))

    def shared[T](self, step: Callable[..., T], *args: Any, libraries: Sequence[str] = ()) -> T:
        if "<" in step.__qualname__:
            raise TypeError(f"context.shared needs a module-level function: {step.__qualname__}")
        began = time.perf_counter()
        store = self.shift.store
        recipe = {
            "step": f"{step.__module__}:{step.__qualname__}",
            "arguments": keys.digest(args),
            "libraries": keys.versions(libraries),
            "code": keys.code([step.__module__]),
        }
        key = key_of(recipe)
        with store.lock(key):
            if entry := store.get(key):
                with (entry.folder / "value.pickle").open("rb") as stored:
                    value: T = pickle.load(stored)
            else:
                with store.write(key) as draft, (draft.folder / "value.pickle").open("wb") as file:
                    start = time.perf_counter()
                    value = step(*args)
                    seconds = time.perf_counter() - start
                    draft.facts.update(kind="shared", title=recipe["step"], seconds=seconds)
                    pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
        self.seconds_spared += store[key].facts["seconds"] - (time.perf_counter() - began)
        return value
