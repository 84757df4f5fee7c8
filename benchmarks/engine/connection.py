"""Joining a Ray cluster, or starting a local one that contacts nothing beyond loopback."""

import logging
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import psutil

from benchmarks.engine.machine import this_machine
from benchmarks.errors import InputError

NO_TPUS = {"TPU": 0}
"""Left to find them itself, Ray asks Google's metadata server about each."""
_OBJECT_STORE_BYTES = 100_000_000  # Rows and results travel through the store, not through Ray.
_CONNECT_SECONDS = 10
# Ray would kill a worker but not what that has started. Left alone, a worker ends with all of it.
_TASK_ENVIRONMENT = {"env_vars": {"RAY_kill_child_processes_on_worker_exit": "0"}}
_GUARD = """
import contextlib, psutil, sys
watched = []
for pid in sys.argv[1:]:
    with contextlib.suppress(psutil.Error):
        watched.append(psutil.Process(int(pid)))
sys.stdin.read()
for process in watched:
    with contextlib.suppress(psutil.Error):
        process.kill()
"""


def cluster_address() -> str | None:
    address = os.environ.get("RAY_ADDRESS")
    return None if address in ("", "local") else address


@contextmanager
def on_loopback() -> Iterator[None]:
    """Keep the Ray processes that start within the block to this machine."""
    # Ray takes a node's address from its route to a public name server, unless clusters are off.
    settings = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
    with (
        patch.dict(os.environ, settings),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # With the dashboard and usage statistics both off, this process would still start and
        # ask three clouds' metadata servers where it is. Ray has no option to prevent that.
        patch("ray._private.node.Node.start_api_server"),
    ):
        yield


@contextmanager
def connected() -> Iterator[None]:
    """A connection that the calling program made is used as it is, and left open."""
    import ray

    with ExitStack() as stack:
        if not ray.is_initialized():
            address = cluster_address()
            if address is None or _check(address) in ("localhost", "127.0.0.1", "::1"):
                stack.enter_context(on_loopback())
            guards = stack.enter_context(ExitStack())
            stack.callback(ray.shutdown)
            earlier = psutil.Process().children()
            on_termination = signal.getsignal(signal.SIGTERM)
            try:
                place: dict[str, Any] = {"address": address} if address else _local()
                place |= {"runtime_env": _TASK_ENVIRONMENT}
                ray.init(**place, log_to_driver=False, logging_level=logging.ERROR)
            except (ConnectionError, RuntimeError) as error:
                raise InputError(f"Ray at {address or 'this machine'}: {error}") from error
            finally:
                if on_termination and threading.current_thread() is threading.main_thread():
                    signal.signal(signal.SIGTERM, on_termination)  # Ray puts in its own.
            if not address:
                guards.enter_context(_guard(set(psutil.Process().children()) - set(earlier)))
        yield


def _guard(started: set[psutil.Process]) -> subprocess.Popen[bytes]:
    """Kills a local Ray's agents if this process is killed. They would linger for a minute."""
    agents = []
    for process in started:
        with suppress(psutil.Error):
            agents += process.children() if process.name() == "raylet" else []
    command = [sys.executable, "-P", "-c", _GUARD, *(str(agent.pid) for agent in agents)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)


def _local() -> dict[str, Any]:
    machine = this_machine()
    return {
        "address": "local",
        "include_dashboard": False,
        "num_cpus": machine.cores,
        "num_gpus": len(machine.gpus),
        "resources": dict(NO_TPUS),
        "object_store_memory": _OBJECT_STORE_BYTES,
        "_memory": int(machine.memory_gb * 1e9),
    }


def _check(address: str) -> str | None:
    """The address's host. Ray itself would go on trying a wrong one for minutes."""
    if address == "auto":
        return None
    try:
        parts = urlsplit(f"//{address}")
        if "://" in address or not parts.port:
            raise ValueError("give the head node's HOST:PORT, or auto")
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise InputError(f"RAY_ADDRESS={address} can't be used: {error}.") from error
    return parts.hostname
