import hashlib
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.data import download
from benchmarks.data.declared import DatasetSpec
from benchmarks.data.public import read_dataset
from benchmarks.errors import Unavailable

BODY = b"text,label\nthank you,fine\ngo away,rude\n"
SHA256 = hashlib.sha256(BODY).hexdigest()
PAGES = {"/good": BODY, "/altered": BODY.replace(b"you", b"all"), "/login": b"<html>Sign in</html>"}


@pytest.fixture(autouse=True)
def online(monkeypatch):
    monkeypatch.delenv("BENCHMARKS_OFFLINE", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def server():
    requests, finished = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            if self.path == "/silent":
                finished.wait(30)
                return
            body = PAGES.get(self.path, BODY)
            self.send_response(404 if self.path == "/gone" else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:20] if self.path == "/cut" else body)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{http.server_port}", requests=requests)
        finished.set()
        http.shutdown()


def load(folder, *copies, fetch=True):
    credit = dict.fromkeys(["description", "source", "citation", "licence"], "a test")
    spec = DatasetSpec(**credit, language="en", harmless=["fine"], rows=2, copies=copies)
    return read_dataset("tiny", spec, folder, fetch)


def file(server, page, name="a.csv", sha256=SHA256):
    return {"name": name, "url": f"{server.url}/{page}", "sha256": sha256}


def contents(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


@pytest.mark.parametrize("sha256", [SHA256, None])
def test_a_download_is_quiet_and_happens_once(server, tmp_path, capfd, sha256):
    for _ in range(2):
        dataset = load(tmp_path, {"files": [file(server, "good", sha256=sha256)]})
        assert (dataset.rows["label"].tolist(), dataset.caveats) == (["fine", "rude"], ())
    assert server.requests == ["/good"]
    assert contents(tmp_path) == ["tiny", "tiny/a.csv"]
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("page", "sha256"),
    [("altered", SHA256), ("gone", SHA256), ("cut", None), ("login", None), ("silent", None)],
)
def test_a_broken_download_leaves_nothing(server, tmp_path, monkeypatch, page, sha256):
    monkeypatch.setattr(download, "SILENCE_SECONDS", 0.5)
    with pytest.raises(Unavailable, match=r"Put 'a.csv' in .*tiny.*not downloaded"):
        load(tmp_path, {"files": [file(server, page, sha256=sha256)]})
    assert contents(tmp_path) == []


def test_files_arrive_together_or_not_at_all(server, tmp_path):
    with pytest.raises(Unavailable, match=r"'a.csv' and 'b.csv'"):
        load(tmp_path, {"files": [file(server, "good"), file(server, "gone", "b.csv")]})
    assert contents(tmp_path) == []


def test_a_mirror_is_tried_next(server, tmp_path):
    dataset = load(
        tmp_path, {"files": [file(server, "gone")]}, {"files": [file(server, "good", "b.csv")]}
    )
    assert set(dataset.rows["source"]) == {"b.csv"}


def test_downloads_can_be_switched_off(server, tmp_path, monkeypatch):
    with pytest.raises(Unavailable):
        load(tmp_path, {"files": [file(server, "good")]}, fetch=False)
    monkeypatch.setenv("BENCHMARKS_OFFLINE", "1")
    with pytest.raises(Unavailable, match="BENCHMARKS_OFFLINE"):
        load(tmp_path, {"files": [file(server, "good")]})
    assert server.requests == []


def from_kaggle(folder, monkeypatch, dataset_download):
    monkeypatch.setitem(
        sys.modules, "kagglehub", SimpleNamespace(dataset_download=dataset_download)
    )
    return load(folder, {"kaggle": "someone/tiny", "files": [{"name": "a.csv", "sha256": SHA256}]})


def test_kaggle(tmp_path, monkeypatch, capfd):
    def dataset_download(handle, output_dir):
        assert handle == "someone/tiny"
        print("100%", file=sys.stderr)
        Path(output_dir).mkdir()
        Path(output_dir, "Another name .csv").write_bytes(BODY)
        return output_dir

    assert len(from_kaggle(tmp_path, monkeypatch, dataset_download).rows) == 2
    assert contents(tmp_path) == ["tiny", "tiny/Another name .csv"]
    assert capfd.readouterr() == ("", "")


def test_a_download_that_never_ends_is_given_up(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "TOTAL_SECONDS", 0.1)
    finished = threading.Event()
    with pytest.raises(Unavailable, match=r"more than 0.1 seconds"):
        from_kaggle(tmp_path, monkeypatch, lambda handle, output_dir: finished.wait(30))
    finished.set()
    assert contents(tmp_path) == []
