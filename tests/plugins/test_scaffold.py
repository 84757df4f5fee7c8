import tomllib

import pytest

from benchmarks.cli import main


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_package_registers_a_model_that_passes_its_own_test(tmp_path, monkeypatch, capsys):
    assert main(["new", "family=my-own"]) == 0
    assert "pip install -e ./my-own" in capsys.readouterr().out
    folder = tmp_path / "my-own"
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    assert project["dependencies"] == ["numpy"]

    # What installing would leave, without touching this environment.
    (installed := folder / "src" / "bullybench_my_own-0.1.0.dist-info").mkdir()
    (installed / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0.1.0\n")
    target = project["entry-points"]["bullybench.families"]["my-own"]
    (installed / "entry_points.txt").write_text(f"[bullybench.families]\nmy-own = {target}\n")
    monkeypatch.syspath_prepend(folder / "src")

    shipped = {}
    exec((folder / "tests" / "test_family.py").read_text(), shipped)
    shipped["test_every_model_passes_the_checks"]()
    assert "my-own-bayes: ok\n\n1 passed" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["../up", "Big", "a b", "1st", "a--b", "x" * 41, "classical"])
def test_a_bad_name_writes_nothing(tmp_path, capsys, name):
    assert main(["new", f"family={name}"]) == 2
    assert repr(name) in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_nothing_is_overwritten(tmp_path, capsys):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "README.md").write_text("kept")
    assert main(["new", "family=mine"]) == 2
    assert "already exists" in capsys.readouterr().err
    assert [file.read_text() for file in (tmp_path / "mine").iterdir()] == ["kept"]
