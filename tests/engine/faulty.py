"""Trivial models, most of which misbehave. Tests copy this file, and find its marks beside it."""

import os
import signal
import subprocess
import sys
import time
import zlib
from pathlib import Path

import numpy as np

from benchmarks.api import Family, Model, Spec

HERE = Path(__file__).parent
BUCKETS = 256


def mark(name, *pids):
    with (HERE / f"{name}.marks").open("a") as file:
        file.write("".join(f"{pid}\n" for pid in pids or [os.getpid()]))


def buckets(text):
    return [zlib.crc32(word.encode()) % BUCKETS for word in text.split()]


def count(texts, labels, classes):
    counts = np.ones((BUCKETS, classes))
    for text, label in zip(texts, labels, strict=True):
        np.add.at(counts[:, label], buckets(text), 1)
    return counts


class Counter(Model):
    """Counts hashed words, with some noise from the seed. Its `habit` comes first."""

    def fit(self, train, validation):
        mark(self.params["name"])
        HABITS[self.params["name"]](self.context)
        counts = self.context.shared(count, train.texts, train.labels, len(self.context.classes))
        noise = np.random.default_rng(self.context.seed).random(counts.shape)
        self.table = np.log((counts + noise) / (counts + noise).sum(axis=0))

    def predict_proba(self, texts):
        scores = np.array([self.table[buckets(text)].sum(axis=0) for text in texts])
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def save(self, folder):
        np.save(folder / "table.npy", self.table)

    def load(self, folder):
        self.table = np.load(folder / "table.npy")


def sleep_with_a_child(context):
    child = subprocess.Popen(["sleep", "600"], start_new_session=True)
    mark("child", child.pid)
    time.sleep(600)


def wait_at_the_gate(context):
    (context.checkpoint / "state").write_text("half done")
    mark("gate")
    while not (HERE / "open").exists():
        time.sleep(0.02)


def hoard(context):
    held = b"x" * 500_000_000
    time.sleep(600)
    return held


def hoard_in_a_child(context):
    subprocess.run([sys.executable, "-c", "import time; x = b'x' * 500_000_000; time.sleep(600)"])


def write_to_a_full_disk(context):
    if not (HERE / "open").exists():
        Path("/dev/full").write_text("x")


HABITS = {
    "steady": lambda context: None,
    "other": lambda context: None,
    "dawdler": lambda context: time.sleep(0.15),
    "sleeper": sleep_with_a_child,
    "gated": wait_at_the_gate,
    "raiser": lambda context: 1 / 0,
    "quitter": lambda context: sys.exit("had enough"),
    "killed": lambda context: os.kill(os.getpid(), signal.SIGKILL),
    "greedy": lambda context: bytearray(1 << 60),
    "hoarder": hoard,
    "parent-of-hoarder": hoard_in_a_child,
    "spiller": write_to_a_full_disk,
}

family = Family(
    "faulty",
    [
        # Cheapest first, so they run in the order above.
        Spec(name, Counter, params={"name": name}, cpus=1, memory_gb=0.1, seconds=lambda _, s=at: s)
        for at, name in enumerate(HABITS)
    ],
)
