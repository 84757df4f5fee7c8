"""Running jobs on the nodes of a Ray cluster, which share the store."""

import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from benchmarks.engine.connection import cluster_address, connected
from benchmarks.engine.job import Job, Outcome
from benchmarks.engine.machine import Machine, this_machine
from benchmarks.engine.schedule import LOST, has_room
from benchmarks.errors import InputError

try:
    import ray
    from ray import exceptions
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
except ImportError as error:
    raise InputError(
        'executor=ray needs Ray: pip install ".[ray]" in the bullybench checkout'
    ) from error

from benchmarks.engine import node as remote

_ANSWER_SECONDS = 120
_POLL_SECONDS = 0.2


@dataclass(eq=False)
class _Node:
    id: str
    name: str
    machine: Machine
    jobs: dict[Future[Outcome], Job] = field(default_factory=dict)
    alive: bool = True

    def running(self) -> list[Job]:
        self.jobs = {future: job for future, job in self.jobs.items() if not future.done()}
        return list(self.jobs.values())

    def fitted(self, job: Job) -> Job:
        """The job cut to this node's size, and without the graph behind it."""
        cpus, memory_gb = self.machine.cores, self.machine.memory_gb
        return replace(
            job, needs=(), cpus=min(job.cpus, cpus), memory_gb=min(job.memory_gb, memory_gb)
        )


class RayExecutor:
    """Chooses each job's node itself, so that none waits for ever for a node that is gone."""

    def __init__(self, store: Path, log: Path) -> None:
        self._store, self._log = store, log
        self._nodes: list[_Node] = []
        self._stack, self._closed = ExitStack(), threading.Event()
        self._carry_out = ray.remote(remote.carry_out)
        self.machine = this_machine()
        # A local Ray has nothing to tell a plan, so a dry run doesn't start one.
        if cluster_address() or ray.is_initialized():
            self._connect()
            self.machine = max(
                (node.machine for node in self._nodes),
                key=lambda machine: (len(machine.gpus), machine.cores, machine.hardware),
            )

    def open(self) -> None:
        if not self._nodes:
            self._connect()
        probe = self._store / "locks" / f"probe-{uuid.uuid4().hex}"
        try:
            with FileLock(probe):
                for node in self._nodes:
                    if obstacle := _answer(node.name, _ask(node.id, remote.obstacle, probe)):
                        raise InputError(
                            f"Every node needs {self._store.parent} (out=) at that path, on a "
                            f"shared file system with locks. The node {node.name} {obstacle}."
                        )
        finally:
            probe.unlink(missing_ok=True)

    def start(self, job: Job, progress: Callable[[Job, float], None]) -> Future[Outcome] | None:
        running = [other for node in self._nodes for other in node.running()]
        if running and any(each.timing for each in (job, *running)):
            return None
        alive = [node for node in self._nodes if node.alive]
        if not alive:
            raise OSError("Every node is lost. Finished work is kept: the same command goes on.")
        able = [node for node in alive if len(node.machine.gpus) >= job.gpu]
        if not able:
            return self._threads.submit(Outcome, "failed", "no node with enough GPUs is left")
        able = [node for node in able if node.machine.memory_gb >= job.memory_gb] or able
        if job.timing:  # Timings are compared with each other, so they stay on one kind of node.
            able = [node for node in able if node.machine.hardware == self.machine.hardware] or able
        for node in sorted(able, key=lambda node: (len(node.jobs), -node.machine.cores)):
            if has_room(node.machine, sized := node.fitted(job), node.running()):
                future = self._threads.submit(
                    self._run, node, sized, lambda done: progress(job, done)
                )
                node.jobs[future] = sized
                return future
        return None

    def close(self) -> None:
        self._closed.set()
        self._stack.close()

    def _connect(self) -> None:
        with ExitStack() as stack:
            stack.enter_context(connected())
            self._nodes = _survey()
            cores = sum(node.machine.cores for node in self._nodes)
            self._threads = stack.enter_context(ThreadPoolExecutor(cores))
            self._stack = stack.pop_all()

    def _run(self, node: _Node, job: Job, progress: Callable[[float], None]) -> Outcome:
        reports = self._carry_out.options(
            name=job.title,
            num_cpus=node.machine.cores if job.timing else job.cpus,
            num_gpus=int(job.gpu),
            memory=int(job.memory_gb * 1e9),
            **_on(node.id),
        ).remote(job, node.machine.cores, self._store, self._log)
        try:
            while not self._closed.is_set():
                if ray.wait([reports], timeout=_POLL_SECONDS)[0]:
                    if isinstance(report := ray.get(next(reports)), Outcome):
                        return report
                    progress(report)
        except exceptions.RayTaskError as error:
            raise error.cause from None  # A model's errors are outcomes, so this is the disk's.
        except exceptions.OutOfMemoryError:
            return Outcome("failed", "out of memory: Ray killed the worker")
        except exceptions.RayError as error:
            living = {each["NodeID"] for each in ray.nodes() if each["Alive"]}
            if isinstance(error, exceptions.NodeDiedError | exceptions.LocalRayletDiedError):
                living.discard(node.id)  # The head takes longer to notice.
            for each in self._nodes:
                each.alive &= each.id in living
            return Outcome(LOST, f"{type(error).__name__} on {node.name}")
        ray.cancel(reports, force=True)
        return Outcome("failed", "interrupted")


def _survey() -> list[_Node]:
    """The nodes that take jobs, each as large as both Ray and its own system allow."""
    offers = [
        each for each in ray.nodes() if each["Alive"] and each["Resources"].get("CPU", 0) >= 1
    ]
    if not offers:
        raise InputError("No node of the Ray cluster offers a CPU.")
    asked = [
        _ask(each["NodeID"], remote.describe, int(each["Resources"]["CPU"])) for each in offers
    ]
    nodes, own_source = [], remote.source()
    for offer, question in zip(offers, asked, strict=True):
        name, resources = offer["NodeManagerHostname"], offer["Resources"]
        machine, source = _answer(name, question)
        if source != own_source:
            raise InputError(f"The node {name} has other bullybench code. Install the same on all.")
        memory_gb = min(machine.memory_gb, int(resources.get("memory", 0) / 1e6) / 1e3)
        gpus = tuple(map(str, range(int(resources.get("GPU", 0)))))
        nodes.append(_Node(offer["NodeID"], name, replace(machine, memory_gb=memory_gb, gpus=gpus)))
    return nodes


def _on(node: str) -> dict[str, Any]:
    strategy = NodeAffinitySchedulingStrategy(node, soft=False)
    return {"scheduling_strategy": strategy, "max_retries": 0}


def _ask(node: str, function: Callable[..., Any], *arguments: Any) -> Any:
    return ray.remote(function).options(num_cpus=0, **_on(node)).remote(*arguments)


def _answer(name: str, question: Any) -> Any:
    try:
        return ray.get(question, timeout=_ANSWER_SECONDS)
    except exceptions.RayError as error:
        last = str(error).strip().splitlines()[-1]
        raise InputError(f"The node {name} can't run bullybench: {last}") from error
