import threading
from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from benchmarks.engine import local, pool, process
from benchmarks.engine.job import Job, Order, Outcome, Setup
from benchmarks.engine.machine import Machine, memory_limit
from benchmarks.engine.schedule import ATTEMPTS, LOST, work_through

MACHINE = Machine(cores=4, memory_gb=8, gpus=("2", "5"), hardware="test")


def job(name="a", **needs):
    return Job(name, Order("", name, Setup(name, "", {}, [], "en"), {}), {}, "family", **needs)


@pytest.fixture
def executor(monkeypatch, tmp_path):
    """Its jobs run until it closes, and note the GPUs that they were given."""
    closed, given = threading.Event(), {}

    def run(job, gpus, progress):
        given[job.title] = gpus
        closed.wait()

    monkeypatch.setattr(local, "this_machine", lambda: MACHINE)
    monkeypatch.setattr(local, "Pool", lambda *_: SimpleNamespace(run=run, close=closed.set))
    executor = local.LocalExecutor(tmp_path, tmp_path / "log")
    executor.given = given
    yield executor
    executor.close()


@pytest.mark.parametrize(
    ("needs", "started"),
    [
        ([{}] * 5, [1, 1, 1, 1, 0]),
        ([{"cpus": 3}, {"cpus": 2}, {}], [1, 0, 1]),
        ([{"memory_gb": 5}, {"memory_gb": 4}, {"memory_gb": 3}], [1, 0, 1]),
        ([{"memory_gb": 99}, {}], [1, 0]),
        ([{"gpu": True}] * 3 + [{}], [1, 1, 0, 1]),
        ([{"gpu": 2}, {"gpu": 1}], [1, 0]),
        ([{"timing": True}, {}], [1, 0]),
        ([{}, {"timing": True}], [1, 0]),
    ],
)
def test_jobs_share_the_machine_within_its_means(executor, needs, started):
    assert [bool(executor.start(job(**each), print)) for each in needs] == started


def test_each_gpu_goes_to_one_job(executor):
    for each in (job("a", gpu=True), job("b"), job("c", gpu=True)):
        executor.start(each, print)
    executor.close()
    assert executor.given == {"a": "2", "b": "", "c": "5"}


@pytest.mark.parametrize(("losses", "status"), [(ATTEMPTS - 1, "ok"), (ATTEMPTS, "failed")])
def test_a_lost_job_is_retried_but_not_for_ever(losses, status):
    outcomes = iter([Outcome(LOST, "its node died")] * losses + [Outcome("ok")] * 2)

    def start(job, progress):
        (future := Future()).set_result(next(outcomes))
        return future

    first = job("a")
    done = work_through([first, job("b", needs=(first,))], SimpleNamespace(start=start), print)
    assert [(each.title, each.outcome.status) for each in done] == [("a", status), ("b", status)]


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": "5000"}),
        (
            "0::/slurm/job/step",
            {"slurm/job/memory.max": "5000", "slurm/job/step/memory.max": "max"},
        ),
        ("4:memory:/docker/abc", {"memory/memory.limit_in_bytes": "5000"}),
        ("4:memory:/job\n1:cpu:/other", {"memory/job/memory.limit_in_bytes": "5000"}),
    ],
)
def test_a_containers_memory_limit_counts(tmp_path, membership, files):
    for name, text in (files | {"other/memory.max": "1", "self": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert memory_limit(tmp_path, tmp_path / "self") == 5000


def test_when_workers_outgrow_the_machine_together_the_largest_goes(monkeypatch, tmp_path):
    class Holding:
        closed = False

        def __init__(self, gb):
            self.memory_gb = lambda: gb

        def close(self):
            self.closed = True

    monkeypatch.setattr(pool, "this_machine", lambda: MACHINE)
    workers = pool.Pool(tmp_path, tmp_path / "log")
    large, small, idle = Holding(5), Holding(3), Holding(1)
    workers._idle.append((("family", "", 1), idle))
    assert workers._allowance(large) > 5
    assert not idle.closed
    assert workers._allowance(small) > 3
    assert idle.closed
    assert workers._allowance(large) < 5


def test_a_kill_by_the_kernel_is_reported_as_out_of_memory(monkeypatch):
    monkeypatch.setattr(process, "oom_kills", iter([7, 8]).__next__)
    worker = process.Worker("builtins:print", 1, "", None)
    worker.kill()
    assert worker.ask({})["cause"].startswith("out of memory")
    worker.close()
