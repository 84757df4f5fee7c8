import errno
import os
import random
import signal
import time
from dataclasses import replace

import pytest

from benchmarks.cli import main
from benchmarks.engine import pool
from benchmarks.engine.machine import this_machine
from tests.engine.running import Bench, descendants, linux, lives, until

GRID = ("steady,dawdler,vote-soft:steady+dawdler", "seeds=8")


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("undisturbed"))
    assert bench.run(*GRID) == 0
    return bench


def test_a_hang_an_error_and_a_kill_cost_a_row_each(bench):
    bench.assert_three_faults_cost_three_rows()


def test_a_failure_is_tried_again_and_takes_its_ensemble_along(bench):
    for _ in range(2):
        assert bench.run("vote-soft:steady+quitter") == 1
    assert (len(bench.marks("steady")), len(bench.marks("quitter"))) == (1, 2)
    note = bench.board().at["vote-soft:steady+quitter", "note"]
    assert note.startswith("needs quitter: SystemExit: had enough")


def test_running_out_of_memory_costs_one_row(bench, monkeypatch):
    monkeypatch.setattr(pool, "this_machine", lambda: replace(this_machine(), memory_gb=0.45))
    assert bench.run("greedy,hoarder,parent-of-hoarder,steady", "timeout=100") == 1
    board = bench.board()
    assert board.at["steady", "status"] == "ok"
    starved = board.drop("steady")
    assert set(starved["status"]) == {"failed"}
    assert starved["note"].str.startswith("out of memory").all()


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_a_valid_board_and_no_process(bench, sign):
    with bench.launched("steady,sleeper") as run:
        until(lambda: bench.marks("child") and "steady" in bench.board().index)
        started = descendants(run.pid)
        assert {*bench.marks("sleeper"), *bench.marks("child")} <= set(started)
        run.send_signal(sign)
        assert run.wait(60) == (-sign if sign == signal.SIGKILL else 130)
    until(lambda: not any(map(lives, started)))
    assert bench.board()["status"].to_dict() == {"steady": "ok"}
    bench.assert_valid()
    assert "Traceback" not in bench.printed()


def test_twenty_kills_change_no_score(bench, undisturbed):
    chance = random.Random(0)
    # Placed by the work done, so that they fall all over the run on a machine of any speed.
    entries = len(undisturbed.stored("entries/*"))
    for stage in sorted(chance.choices(range(entries - 2), k=20)):
        with bench.launched(*GRID) as run:
            until(
                lambda run=run, stage=stage: (
                    run.poll() is not None
                    or (
                        any(bench.out.glob(f"demo/logs/*-{run.pid}.log"))
                        and len(bench.stored("entries/*")) >= stage
                    )
                )
            )
            time.sleep(chance.uniform(0, 0.05))
        assert run.returncode in (-signal.SIGKILL, 0)
        bench.assert_valid()
    assert bench.run(*GRID) == 0
    bench.assert_same(undisturbed)
    assert not bench.stored("drafts/*/new")


def test_two_runs_share_one_out_and_fit_nothing_twice(bench, undisturbed):
    with bench.launched(*GRID) as first, bench.launched(*GRID) as second:
        assert (first.wait(120), second.wait(120)) == (0, 0)
    assert (len(bench.marks("steady")), len(bench.marks("dawdler"))) == (8, 8)
    bench.assert_same(undisturbed)


def test_a_run_keeps_the_rows_that_another_adds_meanwhile(bench):
    with bench.launched("gated") as first:
        until(lambda: bench.marks("gate"))
        assert bench.run("steady") == 0
        bench.open_gate()
        assert first.wait(120) == 0
    assert bench.board()["status"].to_dict() == {"gated": "ok", "steady": "ok"}


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: data[:-9] + b"7" * 8 + data[-1:]],
    ids=["truncated", "overwritten"],
)
def test_damaged_entries_are_made_again(bench, damage):
    assert bench.run("steady") == 0
    before = bench.board().at["steady", "auc"]
    for file in bench.stored("entries/*/*.*"):
        if file.name != "entry.json":
            file.write_bytes(damage(file.read_bytes()))
    assert bench.run("steady") == 0
    assert len(bench.marks("steady")) == 2
    assert bench.board().at["steady", "auc"] == before


@pytest.mark.skipif(not linux, reason="needs /dev/full")
def test_a_full_disk_in_a_worker_stops_the_run_and_blames_no_model(bench, capsys):
    assert bench.run("steady") == 0
    assert bench.run("steady,spiller") == 1
    assert "error: The disk is full" in capsys.readouterr().err
    assert bench.board()["status"].to_dict() == {"steady": "ok"}
    assert not bench.stored("drafts/*")
    bench.open_gate()
    assert bench.run("steady,spiller") == 0
    assert len(bench.marks("steady")) == 1


def test_a_full_disk_in_the_parent_damages_no_result(bench, capsys, monkeypatch):
    def no_space(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def results():
        return {file: file.read_bytes() for file in bench.out.glob("demo/**/*.*") if file.is_file()}

    assert bench.run("steady") == 0
    before = results()
    monkeypatch.setattr(os, "fsync", no_space)
    assert bench.run("steady,other") == 1
    assert "error: The disk is full" in capsys.readouterr().err
    assert results() == before


def test_pruning_spares_a_running_run_and_clears_up_after_a_killed_one(bench, capsys):
    with bench.launched("steady,gated") as run:
        until(lambda: bench.marks("gate") and "steady" in bench.board().index)
        before, started = bench.stored("[edc]*/*"), descendants(run.pid)
        assert main(["store", f"out={bench.out}", "prune=all"]) == 1
        assert "a run is using the store" in capsys.readouterr().out
        assert bench.stored("[edc]*/*") == before
    until(lambda: not any(map(lives, started)))
    assert bench.stored("drafts/*")
    assert bench.stored("checkpoints/*/state")
    assert main(["store", f"out={bench.out}", "prune=drafts,checkpoints"]) == 0
    assert bench.stored("[dc]*/*") == []
    bench.open_gate()
    assert bench.run("steady,gated") == 0
    assert len(bench.marks("steady")) == 1
