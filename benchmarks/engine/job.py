"""A unit of work: what the scheduler tracks, and the order that a worker receives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from benchmarks.api import Context, Params
from benchmarks.registry import Registered, Registry


@dataclass(frozen=True)
class Setup:
    """All that it takes to build a model in another process, as plain values."""

    model: str
    origin: str
    params: dict[str, Any]
    classes: list[str]
    language: str
    seed: int = 0
    device: str = "auto"
    balance: str = "none"
    steps: list[str] = field(default_factory=list)

    def registered(self) -> Registered:
        registry = Registry([self.origin])
        return registry.augmenters.get(self.model) or registry.find(self.model)

    def factory(self) -> Callable[[Params, Context], Any]:
        return self.registered().factory()

    def surroundings(self) -> dict[str, Any]:
        """The arguments of `Context` that the setup decides."""
        names = ("language", "seed", "device", "balance")
        return {"classes": tuple(self.classes), **{name: getattr(self, name) for name in names}}


@dataclass(frozen=True)
class Order:
    """What a worker is told. It names store entries, none of which holds a test label."""

    handler: str
    """`module:function`, called with a `Shift` and the `Draft` to fill."""
    key: str
    setup: Setup
    arguments: dict[str, Any]
    weights: bool = False
    """Whether an entry that has lost its weights must be made again."""
    code: dict[str, str] | None = None
    """The digests of the model's source that went into the key."""


@dataclass(frozen=True)
class Outcome:
    status: str
    """`ok`, `skipped`, `failed` or `timeout`."""
    cause: str = ""


@dataclass(eq=False)
class Job:
    title: str
    order: Order
    recipe: dict[str, Any]
    """All that decides the result. The key is its digest."""
    family: str
    needs: tuple[Job, ...] = ()
    seconds: float = 1.0
    cpus: int = 1
    memory_gb: float = 1.0
    gpu: int = 0
    """How many GPUs it takes."""
    timing: bool = False
    """A timing has the machine to itself."""
    loads: bool = False
    """Whether it loads the weights of the first job that it needs."""
    fresh: bool = False
    """Whether it needs a process that has run nothing else."""
    timeout: float = 3600
    identity: Any = None
    """Names the row across changes of its recipe."""
    why: str = ""
    """What changed, if the row was made before."""
    outcome: Outcome | None = None

    @property
    def key(self) -> str:
        return self.order.key
