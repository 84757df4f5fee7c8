"""Runs of the faulty models, in this process or in one that a test can signal."""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import psutil
from filelock import FileLock, Timeout

from benchmarks.cli import main
from benchmarks.report.board import Board

SCORES = ["model", "status", "rank", "accuracy", "f1_macro", "f1_macro_lo", "auc"]
# A shell's background job ignores SIGINT, and would pass that on.
START = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
from benchmarks.cli import main
sys.exit(main())
"""
linux = sys.platform == "linux"


class Bench:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        self.plugin = shutil.copy(Path(__file__).with_name("faulty.py"), folder)

    def command(self, models, options):
        fixed = ["run", "suite=demo", "tasks=demo-english", f"plugin={self.plugin}"]
        return [*fixed, f"out={self.out}", f"models={models}", *options]

    def run(self, models, *options):
        return main(self.command(models, options))

    @contextmanager
    def launched(self, models, *options):
        command = [sys.executable, "-c", START, *self.command(models, options)]
        with (self.folder / "printed").open("ab") as printed:
            process = subprocess.Popen(command, stdout=printed, stderr=printed)
        try:
            yield process
        finally:
            process.kill()
            process.wait()

    def printed(self):
        return (self.folder / "printed").read_text()

    def board(self):
        return Board(self.out / "demo").read().set_index("model", drop=False)

    def marks(self, name):
        file = self.folder / f"{name}.marks"
        return [int(pid) for pid in file.read_text().split()] if file.exists() else []

    def open_gate(self):
        (self.folder / "open").touch()

    def stored(self, pattern):
        return sorted((self.out / ".store").glob(pattern))

    def idle(self):
        """Whether no worker holds an entry's lock."""
        with suppress(Timeout):
            for lock in self.stored("locks/*-*"):
                FileLock(lock, blocking=False).acquire().lock.release()
            return True
        return False

    def predictions(self, model):
        return Board(self.out / "demo").predictions(self.board().at[model, "predictions"])

    def assert_valid(self):
        """Every scored row has predictions that can be read."""
        for model in self.board().query("status == 'ok'").index:
            assert len(self.predictions(model).frame)

    def assert_same(self, other):
        pd.testing.assert_frame_equal(self.board()[SCORES], other.board()[SCORES], check_exact=True)
        for model in self.board().index:
            own, theirs = (bench.predictions(model).frame for bench in (self, other))
            pd.testing.assert_frame_equal(own, theirs, check_exact=True)

    def assert_three_faults_cost_three_rows(self, *options):
        assert self.run("sleeper,raiser,killed,steady", "timeout=3", *options) == 1
        board = self.board()
        assert board["status"].to_dict() == {
            "steady": "ok",
            "sleeper": "timeout",
            "raiser": "failed",
            "killed": "failed",
        }
        assert "stopped after 3 s" in board.at["sleeper", "note"]
        assert "ZeroDivisionError" in board.at["raiser", "note"]
        assert "was killed" in board.at["killed", "note"]
        assert board.at["steady", "texts_per_second"] > 0
        assert [len(self.marks(name)) for name in ("sleeper", "raiser", "killed")] == [1, 1, 1]
        assert "1 / 0" in next(self.out.glob("demo/logs/*")).read_text()
        self.assert_valid()
        until(lambda: not any(map(lives, self.marks("sleeper") + self.marks("child"))))


def until(condition):
    """The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def lives(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def descendants(pid):
    return [child.pid for child in psutil.Process(pid).children(recursive=True)]
