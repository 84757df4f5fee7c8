import hashlib
import json

import pandas as pd
import pytest

from benchmarks.cli import main
from benchmarks.engine import keys
from benchmarks.report import side_tables
from benchmarks.report.board import Board
from benchmarks.report.merge import without_paths
from tests.report.boards import contents, make_board


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def refused(tmp_path, capsys):
    def check(words, message):
        before = contents(tmp_path)
        assert main(["publish", *words.split()]) == 2
        assert message in capsys.readouterr().err
        assert contents(tmp_path) == before

    return check


def publish(words=""):
    assert main(["publish", "reports=false", *words.split()]) == 0


def test_defaults_write_a_site_and_leave_the_run_alone(tmp_path):
    local = tmp_path / "results/local"
    make_board(local / "s #1", {"a": 2}, about={"libraries": {"numpy": "2.0"}})
    side_tables.write(local / "s #1", "stress", "a", pd.DataFrame({"f1": [0.5]}))
    before, site = contents(local), tmp_path / "results/s #1"
    assert main(["publish"]) == 0
    assert contents(local) == before
    manifest = json.loads((site / "manifest.json").read_text())
    assert (manifest["hardware"], manifest["data_fingerprints"]) == (["a CPU"], {"t": "f1"})
    assert manifest["versions"]["fitted_with"] == {"numpy": ["2.0"]}
    assert {"leaderboard.csv", "tables/stress-a.csv"} < set(manifest["sha256"])
    for name, digest in manifest["sha256"].items():
        assert hashlib.sha256((site / name).read_bytes()).hexdigest() == digest
    assert "./s%20%231/report.html" in (tmp_path / "results/index.html").read_text()

    publish()
    assert not (site / "report.html").exists()
    assert "report.html" not in (tmp_path / "results/index.html").read_text()


def test_merging_ranks_afresh_and_a_later_result_wins(tmp_path):
    make_board(tmp_path / "one/s", {"a": 1, "b": 3, "c": 0.2})
    make_board(tmp_path / "two/s", {"b": 0.5, "d": 2}, hardware="a GPU")
    make_board(tmp_path / "two/s", {"c": 0}, status="failed", predictions="")
    publish("from=one,two to=site")
    board = Board(tmp_path / "site/s")
    rows = board.read()
    assert list(zip(rows["model"], rows["rank"], strict=True)) == [
        *zip("dabc", range(1, 5), strict=True)
    ]
    assert all(board.predictions(name).classes for name in rows["predictions"])


def test_other_suites_stay_published(tmp_path, refused):
    for suite in ("first", "second"):
        make_board(tmp_path / "run" / suite, {"a": 1})
    publish("from=run to=site suites=first")
    assert not (tmp_path / "site/second").exists()
    publish("from=run to=site suites=second")
    assert "first/leaderboard.csv" in (tmp_path / "site/index.html").read_text()
    refused("from=run to=site suites=frist", "Did you mean 'first'")


def test_different_data_and_missing_predictions_are_refused(tmp_path, refused):
    board = make_board(tmp_path / "one/s", {"a": 1})
    make_board(tmp_path / "two/s", {"b": 1}, data_fingerprint="f2")
    refused("from=one,two to=site", "different data")
    (board.folder / board.read()["predictions"][0]).unlink()
    refused("from=one to=site", "missing or damaged")
    refused("from=nowhere", "Run a suite first")


@pytest.mark.parametrize("how", [{"stale": True}, {"about": {"code": {"benchmarks/api.py": "0"}}}])
def test_stale_rows_need_consent_and_are_marked(tmp_path, refused, how):
    make_board(tmp_path / "run/s", {"new": 1}, about={"code": keys.code(["families.ensemble"])})
    make_board(tmp_path / "run/s", {"old": 2}, **how)
    refused("from=run to=site", "here: old on t.")
    publish("from=run to=site allow=stale")
    assert Board(tmp_path / "site/s").read()["stale"].tolist() == [True, False]


def test_losing_a_row_needs_consent(tmp_path, refused):
    make_board(tmp_path / "one/s", {"a": 1})
    make_board(tmp_path / "two/s", {"b": 2})
    make_board(tmp_path / "broken/s", {"a": 1}, status="failed", predictions="")
    make_board(tmp_path / "other/s", {"a": 1}, data_fingerprint="f2")
    publish("from=one to=site")
    for source in ("two", "broken", "other"):
        refused(f"from={source} to=site", "would lose a on t")
    publish("from=site,two to=site")
    assert Board(tmp_path / "site/s").read()["model"].tolist() == ["b", "a"]
    publish("from=two to=site allow=loss")
    assert len(list(tmp_path.glob("site/s/predictions/*/*"))) == 1


def test_tables_merge_by_model_and_lose_no_line(tmp_path, refused):
    tables = {
        "one": [("a", "ok", "old"), ("b", "ok", "kept"), ("c", "ok", "kept")],
        "two": [("a", "ok", "new"), ("c", "skipped", ""), ("d", "failed", "KeyError: 'word'")],
    }
    for run, lines in tables.items():
        folder = make_board(tmp_path / run / "s", {"a": 1}).folder
        table = pd.DataFrame(lines, columns=["model", "status", "note"])
        side_tables.write(folder, "stress", "x", table)
    publish("from=one to=site")
    refused("from=two to=site", "lines of tables/stress-x.csv")
    publish("from=site,two to=site")
    notes = pd.read_csv(tmp_path / "site/s/tables/stress-x.csv", index_col="model")["note"]
    assert notes[["a", "b", "c"]].tolist() == ["new", "kept", "kept"]
    assert "word" not in notes["d"]


def test_a_studys_tables_can_come_without_its_rows(tmp_path, refused):
    make_board(tmp_path / "run/s", {"a": 1})
    folder = make_board(tmp_path / "study/s", {"b": 1}).folder
    side_tables.write(folder, "ablate", "b", pd.DataFrame({"model": ["b"]}))
    publish("from=run tables=study to=site")
    assert Board(tmp_path / "site/s").read()["model"].tolist() == ["a"]
    assert (tmp_path / "site/s/tables/ablate-b.csv").exists()
    make_board(tmp_path / "study/other", {"b": 1})
    refused("from=run tables=study to=site", "from= has no leaderboard")


def test_only_published_files_are_replaced(tmp_path, refused):
    make_board(tmp_path / "results/local/local", {"a": 1})
    refused("", "was not written by `publish`")
    refused("to=results/local", "was not written by `publish`")
    (tmp_path / "index.html").write_text("mine")
    refused("to=.", "index.html was not written")
    refused("to=index.html", "is a file")


def test_no_path_and_no_error_message_is_published(tmp_path):
    folder, model = tmp_path / "run/s", f"hf:/home/jane/{'deep/' * 12}tuned"
    make_board(folder, {model: 1}, command=f"bullybench run models={model}")
    make_board(folder, {"a": 1}, status="failed", predictions="", note="KeyError: 'jane is'")
    make_board(folder, {"b": 1}, status="skipped", predictions="", note="Put it in /home/jane/d.")
    side_tables.write(folder, "stress", model, pd.DataFrame({"model": [model]}))
    assert main(["publish", "from=run", "to=site"]) == 0
    for file, content in contents(tmp_path / "site").items():
        assert "jane" not in file.name and b"jane" not in content
    assert Board(tmp_path / "site/s").read()["model"][0] == "hf:.../tuned"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("vote-soft:hf:/a/b+hf:~/c/d", "vote-soft:hf:.../b+hf:.../d"),
        ("in /Users/Jane Doe/data/x.csv and /tmp/y", "in .../x.csv and .../y"),
        (r"in C:\Users\jane\x.csv", "in .../x.csv"),
        ("hf:org/name, https://example.org/a/b, 70/15/15, .../b", None),
    ],
)
def test_paths_are_cut_to_their_last_part(text, expected):
    assert without_paths(text) == (expected or text)
