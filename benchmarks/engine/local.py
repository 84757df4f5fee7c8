"""Running jobs on this machine, side by side within its cores, memory and GPUs."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.engine.job import Job, Outcome
from benchmarks.engine.machine import this_machine
from benchmarks.engine.pool import Pool


class LocalExecutor:
    def __init__(self, store: Path, log: Path) -> None:
        self.machine = this_machine()
        self._pool = Pool(store, log)
        self._threads = ThreadPoolExecutor(self.machine.cores)
        self._running: dict[Future[Outcome], tuple[Job, str]] = {}

    def start(self, job: Job, progress: Callable[[Job, float], None]) -> Future[Outcome] | None:
        self._running = {
            future: held for future, held in self._running.items() if not future.done()
        }
        others = [other for other, _ in self._running.values()]
        taken = {gpu for _, gpu in self._running.values()}
        free_gpus = [gpu for gpu in self.machine.gpus if gpu not in taken]
        together = [job, *others]
        if others and (
            any(other.timing for other in together)
            or sum(other.cpus for other in together) > self.machine.cores
            or sum(other.memory_gb for other in together) > self.machine.memory_gb
            or (job.gpu and not free_gpus)
        ):
            return None
        gpu = free_gpus[0] if job.gpu else ""
        future = self._threads.submit(self._pool.run, job, gpu, partial(progress, job))
        self._running[future] = job, gpu
        return future

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown()
