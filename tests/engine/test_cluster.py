"""Ray runs in processes of its own here, and on loopback only."""

import ipaddress
import json
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from tests.engine.running import Bench, descendants, linux, lives, until

needs_ray = pytest.mark.skipif(find_spec("ray") is None, reason="ray is not installed")
GRID = ("steady,gated,vote-soft:steady+gated", "seeds=2")


class RayBench(Bench):
    def command(self, models, options):
        return super().command(models, [*options, "executor=ray"])

    def run(self, models, *options):
        with self.launched(models, *options) as process:
            return process.wait(240)


@pytest.fixture
def bench(tmp_path):
    return RayBench(tmp_path)


@pytest.fixture(scope="module", autouse=True)
def ray_home():
    """Where Ray keeps its files. pytest's own folders have names too long for a socket's."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("HOME", folder)
        patch.delenv("RAY_ADDRESS", raising=False)
        yield Path(folder)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("local"))
    bench.open_gate()
    assert bench.run(*GRID) == 0
    return bench


@pytest.fixture(scope="module")
def two_nodes(ray_home):
    command = [sys.executable, "-P", Path(__file__).with_name("two_nodes.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield json.loads(next(line for line in process.stdout if line.startswith(b'{"address"')))


@pytest.fixture
def cluster(two_nodes, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", two_nodes["address"])
    return two_nodes


def test_a_missing_ray_gives_the_install_command(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delitem(sys.modules, "benchmarks.engine.cluster", raising=False)
    assert Bench(tmp_path).run("steady", "executor=ray") == 2
    assert 'pip install ".[ray]"' in capsys.readouterr().err


@needs_ray
def test_a_dry_run_starts_no_ray_and_writes_nothing(bench, ray_home):
    before = sorted(ray_home.glob("ray/*"))
    assert bench.run("steady", "dry_run=true") == 0
    assert not bench.out.exists()
    assert sorted(ray_home.glob("ray/*")) == before


@needs_ray
def test_an_address_where_nothing_listens_is_bad_input(bench, monkeypatch):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        monkeypatch.setenv("RAY_ADDRESS", f"127.0.0.1:{reserved.getsockname()[1]}")
        assert bench.run("steady") == 2
    assert "RAY_ADDRESS=127.0.0.1" in bench.printed()
    assert not bench.out.exists()


@needs_ray
def test_a_hang_an_error_and_a_kill_cost_a_row_each_and_are_not_retried(bench):
    bench.assert_three_faults_cost_three_rows()


@needs_ray
@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGKILL])
def test_a_local_ray_keeps_to_loopback_and_ends_with_the_run(bench, sign):
    with bench.launched("steady,sleeper") as run:
        until(lambda: bench.marks("child") and "steady" in bench.board().index)
        started, hosts, scripts = descendants(run.pid), set(), set()
        for pid in (run.pid, *started):
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(pid)
                scripts |= {Path(word).name for word in process.cmdline()}
                links = process.net_connections()
                hosts |= {end.ip for link in links for end in (link.laddr, link.raddr) if end}
        run.send_signal(sign)
        assert run.wait(60) == (130 if sign == signal.SIGINT else -sign)
    assert hosts
    assert all(ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback for host in hosts)
    assert "raylet" in scripts
    assert "dashboard.py" not in scripts
    until(lambda: not any(map(lives, started)))
    assert bench.board()["status"].to_dict() == {"steady": "ok"}


@needs_ray
def test_two_nodes_score_as_one_machine_does(bench, cluster, local):
    bench.open_gate()
    assert bench.run(*GRID) == 0
    bench.assert_same(local)
    assert bench.board()["hardware"].str.contains(", 1 core").all()


@needs_ray
@pytest.mark.skipif(not linux, reason="needs /proc")
def test_an_out_that_the_nodes_do_not_share_is_refused(bench, cluster):
    # This path leads each process to its own current folder, as an unshared disk would.
    start = """
import sys
from pathlib import Path
from benchmarks import cli, runner
runner.Store = lambda folder, Store=runner.Store: Store(Path("/proc/self/cwd/.store"))
sys.exit(cli.main())
"""
    command = [sys.executable, "-c", start, *bench.command("steady", [])]
    done = subprocess.run(command, cwd=bench.folder, capture_output=True, text=True, timeout=240)
    assert done.returncode == 2
    assert "shared file system" in done.stderr
    assert not bench.marks("steady")
    assert not bench.out.exists()


@needs_ray
@pytest.mark.skipif(not linux, reason="needs /dev/full")
def test_a_full_disk_on_a_node_stops_the_run(bench, cluster):
    assert bench.run("spiller") == 1
    assert "error: The disk is full" in bench.printed()
    assert bench.board().empty


@needs_ray
def test_a_job_lost_with_its_node_is_run_on_another(bench, cluster, local):
    """Last in this file, since it leaves the cluster a node short."""
    with bench.launched(*GRID) as run:
        until(lambda: len(bench.marks("gate")) == 2)
        node = [cluster["raylet"], *descendants(cluster["raylet"])]
        assert len(set(bench.marks("gate")) & set(node)) == 1
        for pid in node:
            with suppress(psutil.NoSuchProcess):
                psutil.Process(pid).kill()
        until(lambda: not any(map(lives, node)))
        bench.open_gate()
        assert run.wait(240) == 0
    assert len(bench.marks("gated")) == 3
    bench.assert_same(local)
