"""Working through a graph of jobs, cheapest first."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Protocol

from benchmarks.engine.job import Job, Outcome
from benchmarks.engine.machine import Machine

LOST = "lost"
"""The status of a job that ended with its machine, through no fault of its own."""
ATTEMPTS = 3


class Executor(Protocol):
    machine: Machine
    """The machine that jobs are sized for."""

    def open(self) -> None:
        """Get ready for jobs, or raise `InputError`. Nothing is written before this."""

    def start(self, job: Job, progress: Callable[[Job, float], None]) -> Future[Outcome] | None:
        """None if the job must wait for a running one. A timing waits for all, and all for it."""

    def close(self) -> None:
        """Stop whatever still runs, and leave no process behind."""


def has_room(machine: Machine, job: Job, others: Sequence[Job]) -> bool:
    """Whether the job may join those on the machine. Alone, any job may try."""
    together = [job, *others]
    return not others or (
        not any(each.timing for each in together)
        and sum(each.cpus for each in together) <= machine.cores
        and sum(each.memory_gb for each in together) <= machine.memory_gb
        and sum(each.gpu for each in together) <= len(machine.gpus)
    )


def work_through(
    jobs: Sequence[Job], executor: Executor, progress: Callable[[Job, float], None]
) -> Iterator[Job]:
    """Run the jobs that have no outcome yet, and yield each as it gets one.

    A timing starts only when the machine falls idle by itself, so no core is left waiting for
    it. While a timing runs, the caller is not resumed, and so can't disturb it.
    """
    position = {job: index for index, job in enumerate(jobs)}
    unmet: dict[Job, set[Job]] = {}
    dependents: defaultdict[Job, list[Job]] = defaultdict(list)
    fits: list[tuple[float, int]] = []
    timings: list[tuple[float, int]] = []
    running: dict[Future[Outcome], Job] = {}
    losses: Counter[Job] = Counter()

    def enqueue(job: Job) -> None:
        heapq.heappush(timings if job.timing else fits, (job.seconds, position[job]))

    def settle(job: Job, outcome: Outcome) -> Iterator[Job]:
        job.outcome = outcome
        yield job
        for dependent in dependents.pop(job, []):
            unmet[dependent].discard(job)
            if dependent.outcome is None and outcome.status != "ok":
                status = "skipped" if outcome.status == "skipped" else "failed"
                cause = f"needs {job.order.setup.model}: {outcome.cause}"
                yield from settle(dependent, Outcome(status, cause))
            elif dependent.outcome is None and not unmet[dependent]:
                enqueue(dependent)

    def start_from(queue: list[tuple[float, int]]) -> None:
        while queue and (future := executor.start(job := jobs[queue[0][1]], progress)):
            heapq.heappop(queue)
            running[future] = job

    for job in jobs:
        if job.outcome is None:
            unmet[job] = {need for need in job.needs if need.outcome is None}
            for need in unmet[job]:
                dependents[need].append(job)
            if not unmet[job]:
                enqueue(job)

    while running or fits or timings:
        start_from(timings if timings and not running else fits)
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            job, outcome = running.pop(future), future.result()
            if outcome.status != LOST:
                yield from settle(job, outcome)
                continue
            losses[job] += 1
            if losses[job] < ATTEMPTS:
                enqueue(job)
            else:
                yield from settle(job, Outcome("failed", f"lost {ATTEMPTS} times: {outcome.cause}"))
