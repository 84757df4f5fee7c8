"""Running jobs on this machine, side by side within its cores, memory and GPUs."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks.engine.job import Job, Outcome
from benchmarks.engine.machine import this_machine
from benchmarks.engine.pool import Pool
from benchmarks.engine.schedule import has_room


class LocalExecutor:
    def __init__(self, store: Path, log: Path) -> None:
        self.machine = this_machine()
        self._pool = Pool(store, log)
        self._threads = ThreadPoolExecutor(self.machine.cores)
        self._running: dict[Future[Outcome], tuple[Job, list[str]]] = {}

    def open(self) -> None:
        """Workers start when a job needs one."""

    def start(self, job: Job, progress: Callable[[Job, float], None]) -> Future[Outcome] | None:
        self._running = {
            future: held for future, held in self._running.items() if not future.done()
        }
        if not has_room(self.machine, job, [other for other, _ in self._running.values()]):
            return None
        taken = {gpu for _, gpus in self._running.values() for gpu in gpus}
        gpus = [gpu for gpu in self.machine.gpus if gpu not in taken][: job.gpu]
        future = self._threads.submit(self._pool.run, job, ",".join(gpus), partial(progress, job))
        self._running[future] = job, gpus
        return future

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown()
