"""Every command as a user starts it, on the demo and on ten times the Bengali comments.

They run in order and share a store, so each after the first `run` finds its fits there.
"""

import subprocess
import sys
import time
from importlib.resources import files
from random import Random

import pandas as pd
import pytest

from benchmarks.cli import main
from benchmarks.engine.pool import Pool
from tests.perf.rows import prepared

COMMANDS = {
    "run": "run {data} models=tfidf-lr,char-linearsvc",
    "run, again": "run {data} models=tfidf-lr,char-linearsvc",
    "audit": "audit {data}",
    "compare": "compare {data} models=tfidf-lr,char-linearsvc",
    "stress": "stress {data} models=char-linearsvc harmless={harmless} download=false",
    "export": "export {data} model=char-linearsvc to=exported",
    "predict": "predict model=exported {data} to=answers.csv",
    "report": "report {data}",
    "publish": "publish to=site",
    "ablate": "ablate {data} models=tfidf-lr",
    "store": "store",
}


def bullybench(words, folder):
    command = [sys.executable, "-m", "benchmarks", *words]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def tenfold():
    """Each comment ten times, with its second half from another of its class."""
    random, rows = Random(0), []
    for label, texts in prepared("bengali-5").rows.groupby("label")["text"]:
        words = [text.split() for text in texts]
        for first in words * 10:
            second = random.choice(words)
            spliced = first[: (len(first) + 1) // 2] + second[len(second) // 2 :]
            rows.append((" ".join(spliced), label))
    return pd.DataFrame(rows, columns=["text", "label"])


@pytest.fixture(scope="module", params=["demo", "tenfold"])
def place(request, tmp_path_factory):
    """A folder with `comments.csv`, and the name of its harmless class."""
    folder = tmp_path_factory.mktemp(request.param)
    demo = files("suites") / "demo/bengali.csv"
    rows = pd.read_csv(demo) if request.param == "demo" else tenfold()
    rows.to_csv(folder / "comments.csv", index=False)
    return folder, next(label for label in rows["label"].unique() if label.startswith("not"))


@pytest.mark.parametrize("words", ["--help", "list models", "list suites", "run --help"])
def test_answers_at_once(benchmark, tmp_path, words):
    benchmark.group = "No data"
    benchmark.pedantic(bullybench, (words.split(), tmp_path), rounds=3)


def test_harness_share_of_a_quick_run(benchmark, monkeypatch, real_data, tmp_path, capsys):
    """The share of a cold run in which no worker has a job. Importing the harness is left out."""
    spans, run_job = [], Pool.run

    def watched(*arguments):
        start = time.perf_counter()
        outcome = run_job(*arguments)
        spans.append(pd.Interval(start, time.perf_counter()))
        return outcome

    monkeypatch.setattr(Pool, "run", watched)
    benchmark.group = "run suite=bengali preset=quick"
    words = ["run", "suite=bengali", "preset=quick", f"out={tmp_path}"]
    assert benchmark.pedantic(main, (words,)) == 0
    busy = reached = 0
    for span in sorted(spans):
        busy, reached = (
            busy + max(span.right - max(span.left, reached), 0),
            max(reached, span.right),
        )
    with capsys.disabled():
        print(f"\nThe harness's share: {1 - busy / benchmark.stats.stats.min:.1%}")


@pytest.mark.parametrize("name", COMMANDS)
def test_command(benchmark, place, name):
    folder, harmless = place
    benchmark.group = folder.name.rstrip("0")
    words = [w.format(data="data=comments.csv", harmless=harmless) for w in COMMANDS[name].split()]
    benchmark.pedantic(bullybench, (words, folder))
