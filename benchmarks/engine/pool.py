"""The workers of one machine, reused within a family so that start-up is paid once."""

import threading
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

from benchmarks.engine.job import Job, Outcome
from benchmarks.engine.machine import this_machine
from benchmarks.engine.process import Worker

_IDLE_WORKERS = 4
_IDLE_MEMORY_GB = 1.5
_MEMORY_SHARE = 0.9


class Pool:
    def __init__(self, store: Path, log: Path, idle_workers: int | None = None) -> None:
        self._store, self._log = store, log
        self._idle_workers = idle_workers or max(_IDLE_WORKERS, this_machine().cores)
        self._idle: list[tuple[tuple[str, str, int], Worker]] = []
        self._busy: dict[Worker, float] = {}
        """With the memory that each held when it was last looked at."""
        self._lock = threading.Lock()
        self._closed = False

    def run(self, job: Job, gpus: str, progress: Callable[[float], None]) -> Outcome:
        """Carry out the job and wait for it. Several threads may do so at once."""
        kind = (job.family, job.order.setup.origin, job.cpus)
        reusable = not job.fresh and not gpus  # A process keeps its hold on a GPU's memory.
        with self._lock:
            if self._closed:
                return Outcome("failed", "interrupted")
            idle = [pair for pair in self._idle if reusable and pair[0] == kind and pair[1].alive]
            if idle:
                self._idle.remove(idle[0])
                worker = idle[0][1]
            else:
                worker = Worker("benchmarks.engine.worker:carry_out", job.cpus, gpus, self._log)
            self._busy[worker] = 0.0

        request = {
            "title": job.title,
            "order": asdict(job.order),
            "store": str(self._store),
            "threads": job.cpus,
        }
        reply = worker.ask(request, job.timeout, partial(self._allowance, worker), progress)
        outcome = Outcome(reply["status"], reply.get("cause", ""))

        with self._lock:
            del self._busy[worker]
            sound = outcome.status == "ok" and worker.memory_gb() < _IDLE_MEMORY_GB
            if reusable and sound and not self._closed:
                self._idle.append((kind, worker))
                if len(self._idle) > self._idle_workers:
                    self._idle.pop(0)[1].close()
            else:
                worker.close()
        if reply.get("disk_full"):
            # No fault of the model's, and the next job would fare no better.
            raise OSError(f"{job.title}: {outcome.cause}")
        return outcome

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.kill()
            self._dismiss_idle()

    def _allowance(self, worker: Worker) -> float:
        """The memory that it may hold. When all together hold too much, the largest must go."""
        limit = _MEMORY_SHARE * this_machine().memory_gb
        with self._lock:
            self._busy[worker] = worker.memory_gb()
            if sum(self._busy.values()) + _IDLE_MEMORY_GB * len(self._idle) > limit:
                idle = sum(resting.memory_gb() for _, resting in self._idle)
                if sum(self._busy.values()) + idle > limit:
                    self._dismiss_idle()
            others = [held for other, held in self._busy.items() if other is not worker]
        return min(limit, max([limit - sum(others), *others]))

    def _dismiss_idle(self) -> None:
        while self._idle:
            self._idle.pop()[1].close()
