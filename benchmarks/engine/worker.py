"""The worker process: orders arrive as lines of JSON, and outcomes leave the same way."""

import json
import os
import pkgutil
import select
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchmarks.engine import disk, keys
from benchmarks.engine.job import Order, Setup
from benchmarks.engine.process import kill_tree
from benchmarks.engine.shift import Shift
from benchmarks.engine.store import Store
from benchmarks.errors import Unavailable

Send = Callable[[dict[str, Any]], None]
# As torch says it on a GPU and on the CPU, then TensorFlow, C++ and the system.
_OUT_OF_MEMORY = (
    "OutOfMemoryError",
    "can't allocate memory",
    "ResourceExhaustedError",
    "bad_alloc",
    "Cannot allocate memory",
)


def serve(handle: Callable[[Any, Send], dict[str, Any]]) -> None:
    """Answer each line of standard input with `handle`'s result, until the parent is gone."""
    _end_with_parent()
    # Models print, and may read: neither must touch the conversation with the parent.
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(message: dict[str, Any]) -> None:
        replies.write(json.dumps(message) + "\n")  # In one piece: a model's threads report too.
        replies.flush()

    for line in requests:
        try:
            reply = {"status": "ok", **handle(json.loads(line), send)}
        except Unavailable as error:
            reply = {"status": "skipped", "cause": str(error)}
        except (Exception, SystemExit) as error:
            with suppress(OSError):  # The log may be on a full disk.
                traceback.print_exc()
            reply = {"status": "failed", "cause": _cause(error)}
            reply |= {"disk_full": True} if disk.says_full(error) else {}
        with suppress(OSError):
            sys.stdout.flush()
        send(reply)


def carry_out(request: dict[str, Any], send: Send) -> dict[str, Any]:
    order = Order(**request["order"] | {"setup": Setup(**request["order"]["setup"])})
    store = Store(Path(request["store"]))
    print(f"== {request['title']} ({order.key})", flush=True)
    with store.lock(order.key):
        # Another run may have made the entry while this one waited, which is no time-out's time.
        if store.get(order.key, weights=order.weights) is None:
            send({"progress": 0.0})
            if order.code and order.code != keys.code(order.setup.registered().modules()):
                raise RuntimeError("its source changed during the run. Run the command again")
            shift = Shift(order, store, request["threads"], lambda done: send({"progress": done}))
            with store.write(order.key) as draft:
                draft.facts.update(kind=order.handler.partition(":")[2], title=request["title"])
                pkgutil.resolve_name(order.handler)(shift, draft)
    return {}


def _cause(error: BaseException) -> str:
    text = " ".join(f"{type(error).__name__}: {error}".split())[:400].removesuffix(":")
    starved = isinstance(error, MemoryError) or any(sign in text for sign in _OUT_OF_MEMORY)
    return f"out of memory ({text})" if starved else text


def _end_with_parent() -> None:
    """Fork a watcher that kills this process tree when the parent's end of the pipe closes.

    A thread would not do: a model that hangs in compiled code may hold the interpreter's lock.
    """
    if os.fork() == 0:
        try:
            os.close(1)
            hang_up = select.poll()
            hang_up.register(0, select.POLLHUP)
            hang_up.poll()
            kill_tree(os.getpgrp())
        finally:
            os._exit(1)
