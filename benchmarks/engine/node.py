"""What runs on a cluster's node: the checks at the start, and each job."""

import hashlib
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from queue import SimpleQueue

import ray
from filelock import FileLock, Timeout

from benchmarks.engine import keys
from benchmarks.engine.job import Job, Outcome
from benchmarks.engine.machine import Machine, this_machine
from benchmarks.engine.pool import Pool


def source() -> str:
    """A digest of this project's code. A job's key names the parent's, so a node's must match."""
    root = Path(__file__).parents[2]
    files = sorted(
        file for top in ("benchmarks", "families") for file in root.glob(f"{top}/**/*.py")
    )
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()


def describe(cores: int) -> tuple[Machine, str]:
    _confine(cores)
    return this_machine(), source()


def obstacle(probe: Path) -> str:
    """Why this node can't share the store, in which the parent has made and locked `probe`."""
    if not probe.exists():
        return "can't see it"
    try:
        with FileLock(probe, blocking=False):
            return "ignores the locks in it"
    except Timeout:
        return "" if os.access(probe.parent, os.W_OK) else "can't write to it"
    except OSError as error:
        return f"can't write to it ({error.strerror})"


def carry_out(job: Job, cores: int, store: Path, log: Path) -> Iterator[float | Outcome]:
    """The job's progress, and then its outcome."""
    _confine(cores)
    for module, wanted in job.recipe.get("libraries", {}).items():
        if (found := keys.versions([module])[module]) != wanted:
            yield Outcome("failed", f"its node has {module} {found or 'missing'}, not {wanted}")
            return
    reports: SimpleQueue[float | None] = SimpleQueue()
    gpus = ",".join(map(str, ray.get_gpu_ids()))
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(_pool(store, log).run, job, gpus, reports.put)
        future.add_done_callback(lambda _: reports.put(None))
        while (done := reports.get()) is not None:
            yield done
    yield future.result()


def _confine(cores: int) -> None:
    """Make `this_machine`, here and in workers, count only the cores that Ray was given."""
    os.environ["LOKY_MAX_CPU_COUNT"] = str(cores)


@cache
def _pool(store: Path, log: Path) -> Pool:
    """Ray keeps a process per core and reuses it, so each needs to keep one worker only."""
    return Pool(store, log, idle_workers=1)
