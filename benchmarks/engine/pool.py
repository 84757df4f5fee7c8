"""The workers of one machine, reused within a family so that start-up is paid once."""

import threading
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from benchmarks.engine.job import Job, Outcome
from benchmarks.engine.machine import this_machine
from benchmarks.engine.process import Worker

_IDLE_WORKERS = 4
_IDLE_MEMORY_GB = 1.5
_MEMORY_SHARE = 0.9


class Pool:
    def __init__(self, store: Path, log: Path) -> None:
        self._store, self._log = store, log
        self._idle: list[tuple[tuple[str, str, int], Worker]] = []
        self._busy: set[Worker] = set()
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
            self._busy.add(worker)

        request = {
            "title": job.title,
            "order": asdict(job.order),
            "store": str(self._store),
            "threads": job.cpus,
        }
        limit = _MEMORY_SHARE * this_machine().memory_gb
        outcome = Outcome(**worker.ask(request, job.timeout, limit, progress))

        with self._lock:
            self._busy.remove(worker)
            sound = outcome.status == "ok" and worker.memory_gb() < _IDLE_MEMORY_GB
            if reusable and sound and not self._closed:
                self._idle.append((kind, worker))
                if len(self._idle) > max(_IDLE_WORKERS, this_machine().cores):
                    self._idle.pop(0)[1].close()
            else:
                worker.close()
        return outcome

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._busy:
                worker.kill()
            while self._idle:
                self._idle.pop()[1].close()
