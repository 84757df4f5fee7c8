"""The parent's handle on a worker process."""

import json
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks.engine.machine import oom_kills

# The worker searches for modules where its parent does, whatever the current folder holds.
_START = """
import json, pkgutil, sys
sys.path[:] = json.loads(sys.argv[1])
from benchmarks.engine.worker import serve
serve(pkgutil.resolve_name(sys.argv[2]))
"""
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "RAYON_NUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
)
_FIXED = {
    "PYTHONHASHSEED": "0",
    "KERAS_BACKEND": "tensorflow",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    # Otherwise glibc hands each training step's memory back, and the next step faults it in again.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
}
_POLL_SECONDS = 0.1
_CENSUS_SECONDS = 1.0
"""How often to look for a worker's children, which means reading every process's status."""


class Worker:
    def __init__(self, handler: str, threads: int, gpus: str | None, log: Path | None) -> None:
        """`handler` names a function for `worker.serve`. `gpus=None` leaves all of them visible."""
        environment = os.environ | _FIXED | dict.fromkeys(_THREAD_VARIABLES, str(threads))
        if gpus is not None:
            environment["CUDA_VISIBLE_DEVICES"] = gpus
        with (log or Path(os.devnull)).open("ab") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, json.dumps(list(map(str, sys.path))), handler],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                env=environment,
                start_new_session=True,
            )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._children_bytes, self._counted_at = 0, time.monotonic()
        # When memory runs out, the kernel should pick a worker and spare the parent.
        with suppress(OSError):
            Path(f"/proc/{self._process.pid}/oom_score_adj").write_text("1000")

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def memory_gb(self) -> float:
        """What the worker holds, with the processes that it started."""
        with suppress(psutil.Error):
            process = psutil.Process(self._process.pid)
            if time.monotonic() - self._counted_at > _CENSUS_SECONDS:
                self._counted_at = time.monotonic()
                self._children_bytes = sum(map(_unshared, process.children(recursive=True)))
            return (process.memory_info().rss + self._children_bytes) / 1e9
        return 0.0

    def ask(
        self,
        request: Any,
        timeout: float = float("inf"),
        memory_gb: float | Callable[[], float] = float("inf"),
        progress: Callable[[float], None] = lambda done: None,
    ) -> dict[str, Any]:
        """The reply, which has a `status`. The time-out runs from the first report of progress."""
        kills = oom_kills()
        with suppress(BrokenPipeError, ValueError):  # It died, or another thread killed it.
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()
        deadline = float("inf")
        pending = bytearray()
        while True:
            if select.select([self._replies], [], [], _POLL_SECONDS)[0]:
                received = os.read(self._replies.fileno(), 1 << 20)
                if not received:
                    return self._died(kills)
                pending += received
                if b"\n" in received:
                    *lines, pending = pending.split(b"\n")
                    for message in map(json.loads, lines):
                        if "status" in message:
                            return dict(message)
                        deadline = min(deadline, time.monotonic() + timeout)
                        progress(message["progress"])
            elif not self.alive:
                return self._died(kills)
            if time.monotonic() > deadline:
                self.kill()
                return {"status": "timeout", "cause": f"stopped after {timeout:g} s (timeout=)"}
            allowed = memory_gb() if callable(memory_gb) else memory_gb
            if self.memory_gb() > allowed:
                self.kill()
                return {"status": "failed", "cause": f"out of memory: over {allowed:.1f} GB"}

    def kill(self) -> None:
        """End the worker and all that it started. Safe to call from any thread, and twice."""
        if self._process.returncode is None:
            kill_tree(self._process.pid)
            self._process.wait()
        with suppress(OSError):
            self._requests.close()

    def close(self) -> None:
        self.kill()
        self._replies.close()

    def _died(self, earlier_kills: int) -> dict[str, Any]:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self.kill()
        code = self._process.returncode
        if code == -signal.SIGKILL and oom_kills() > earlier_kills:
            cause = "out of memory: the system killed the worker"
        elif code == -signal.SIGKILL:
            cause = "the worker was killed, perhaps for running out of memory"
        elif code < 0:
            cause = f"the worker crashed: {signal.strsignal(-code)}"
        else:
            cause = f"the worker exited with status {code}"
        return {"status": "failed", "cause": cause}


def kill_tree(leader: int) -> None:
    """Kill a process group, and those of its leader's descendants that have left it."""
    with suppress(psutil.Error):
        for child in psutil.Process(leader).children(recursive=True):
            with suppress(psutil.Error, ProcessLookupError):
                if os.getpgid(child.pid) != leader:
                    child.kill()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _unshared(process: psutil.Process) -> int:
    """A forked child's resident size would count its parent's pages again."""
    with suppress(psutil.Error):
        return int(process.memory_full_info().uss)
    return 0
