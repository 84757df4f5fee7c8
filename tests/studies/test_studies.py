import pandas as pd
import pytest

from benchmarks.data.suites import describe_suites
from benchmarks.engine.params import overrides
from benchmarks.registry import Registry
from benchmarks.studies.papers import Experiment, Paper, load_paper, paper_names
from tests.samples import board, cli, write_comments, write_plugin


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies")
    plugin = write_plugin(folder, 'family = Family("mine", [spec("cue"), spec("twin")])')
    return {"data": write_comments(folder, rows=300), "plugin": plugin, "out": folder / "out"}


def test_compare_says_who_is_better_or_that_they_are_tied(options, capsys):
    assert cli("compare", **options, models="majority,cue") == 0
    shown = capsys.readouterr().out
    assert "cue is better than majority" in shown
    assert "McNemar's test: of 45 rows" in shown
    assert cli("compare", **options, models="twin,cue") == 0
    assert "twin and cue are tied" in capsys.readouterr().out
    assert cli("compare", **options, models="cue") == 2


def test_published_predictions_serve_as_rival_and_member(options, tmp_path):
    assert cli("run", **options, models="vote-soft:cue+majority") == 0
    elsewhere = {"data": options["data"], "from": options["out"], "out": tmp_path}
    models = "published:cue,vote-soft:published:cue+majority"
    assert cli("compare", **elsewhere, models=models) == 0
    here, there = (board(out).set_index("model")["auc"] for out in (tmp_path, options["out"]))
    assert here["published:cue"] == there["cue"]
    assert here["vote-soft:published:cue+majority"] == there["vote-soft:cue+majority"]

    other = elsewhere | {"data": write_comments(tmp_path, seed=9)}
    assert cli("run", **other, models="published:cue") == 1
    assert "on other rows" in board(tmp_path)["note"].item()


def test_ablate_runs_every_condition_without_the_leak(options):
    assert cli("ablate", **options, models="cue") == 0
    table = pd.read_csv(options["out"] / "mine" / "tables" / "ablate-mine-cue.csv")
    assert list(table["condition"]) == [*(f"EC {number}" for number in range(1, 8)), "raw"]
    assert table["steps"][6] == "basic,censored,emoji,inject"
    change = table["f1_macro"] - table["f1_macro"][0]
    assert table["f1_macro_change"].to_numpy() == pytest.approx(change)
    assert table["accuracy"].between(table["accuracy_lo"], table["accuracy_hi"]).all()


@pytest.mark.parametrize("name", paper_names())
def test_recipes_name_real_tasks_models_and_parameters(name):
    paper, registry = load_paper(name), Registry.installed()
    tasks = {(suite["name"], task) for suite in describe_suites() for task in suite["tasks"]}
    for experiment in paper.experiments:
        assert (experiment.suite, experiment.task) in tasks
        assert all(registry.find(model).spec.name == model for model in experiment.claims)
    for model, params in paper.params.items():
        assert overrides(registry.find(model).spec, params) == params


def test_reproduce_sets_both_protocols_beside_the_claim(tmp_path, monkeypatch):
    claims = {"majority": 50, "vote-soft:tfidf-lr+char-lr": 90}
    experiment = Experiment(suite="demo", task="demo-english", claims=claims)
    paper = Paper(citation="A test", experiments=[experiment])
    monkeypatch.setattr("benchmarks.studies.reproduce.load_paper", lambda name: paper)
    assert cli("reproduce", paper="test", models="majority", out=tmp_path) == 0
    assert cli("reproduce", paper="test", models="vote-soft:majority+tfidf-nb", out=tmp_path) == 0
    assert cli("reproduce", paper="test", models="tfidf-svc", out=tmp_path) == 2

    table = pd.read_csv(tmp_path / "demo" / "tables" / "reproduce-test.csv")
    assert list(table["claimed"]) == [0.5, 0.9]
    assert not table["comparable"].any()
    assert "other members than vote-soft:tfidf-lr+char-lr" in table["note"][1]
    scores = board(tmp_path, "demo").set_index(["model", "protocol"])["accuracy"]
    for line in table.itertuples():
        expected = scores[line.model, "paper"], scores[line.model, "clean"]
        assert (line.paper, line.clean) == pytest.approx(expected)
