"""`auto-stack` and `student` in whole runs, over tiny plugin models."""

import json
import shlex
import shutil

import pandas as pd
import pytest

from benchmarks.cli import main
from benchmarks.data.dataset import Dataset, Suite, Task
from benchmarks.data.group import content, copy_ids
from benchmarks.engine.store import Store
from tests.samples import board, cli, comments, fits, write_comments, write_plugin

MODELS = """
class Half(Cue):
    "Knows one of each class's two cues, so it needs its other half."

    def fit(self, train, validation):
        super().fit(train, validation)
        self.counts = {w: self.counts[w] for w in self.cues}

class First(Half):
    cues = ["lovely", "clown", "beware"]

class Second(Half):
    cues = ["thanks", "useless", "regret"]

class Raiser(Cue):
    def fit(self, train, validation):
        1 / 0

family = Family("mine", [
    spec("first", First, slow=True),
    spec("second", Second),
    spec("dear", Second, seconds=lambda work: 50),
    spec("raiser", Raiser),
    spec("absent", requires=("no_such_module",)),
])
"""


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gathering")
    data, plugin = write_comments(folder, rows=600), write_plugin(folder, MODELS)
    options = {"data": data, "plugin": plugin, "out": folder / "out"}
    models = "dear,raiser,absent,first,second,student"
    assert cli("run", **options, models=models, **{"params.raiser.smoothing": 2}) == 1
    return options


@pytest.fixture
def again(done, tmp_path):
    return done | {"out": shutil.copytree(done["out"], tmp_path / "out")}


def lines(options, suite="mine"):
    return board(options["out"], suite).set_index("model")


def entries(options, kind):
    store = Store(options["out"] / ".store")
    every = [store[folder.name] for folder in store.folder.glob("entries/*")]
    return [entry for entry in every if entry.facts["kind"] == kind]


def of_model(found):
    return {entry.facts["title"].split()[0]: entry for entry in found}


def test_failing_candidates_are_left_out_and_the_cheaper_twin_is_chosen(done):
    rows = lines(done)
    assert rows.at["auto-stack", "status"] == "ok"
    left_out, chose, rule = rows.at["auto-stack", "note"].split("; ")
    assert left_out == "left out raiser (failed), absent (skipped)"
    assert chose == "chose first+second"
    assert rule.startswith("combined by ")
    assert rows.at["auto-stack", "accuracy"] > rows.loc[["first", "second"], "accuracy"].max()


def test_the_stack_pays_for_chosen_members_and_the_student_for_its_teachers_fits(done):
    rows, fitted = lines(done), of_model(entries(done, "fit") + entries(done, "combine"))
    seconds = {name: entry.facts["seconds"] for name, entry in fitted.items()}
    stack = seconds["first"] + seconds["second"] + seconds["auto-stack"]
    assert rows.at["auto-stack", "fit_seconds"] == pytest.approx(stack, rel=1e-3)
    assert rows.at["student", "fit_seconds"] == pytest.approx(stack + seconds["student"], rel=1e-3)
    sizes = {name: e.facts["size_mb"] for name, e in of_model(entries(done, "measure")).items()}
    stack = sizes["first"] + sizes["second"] + sizes["auto-stack"]
    assert rows.at["auto-stack", "size_mb"] == pytest.approx(stack, rel=1e-3)
    assert rows.at["student", "size_mb"] == pytest.approx(sizes["student"], rel=1e-3)


def test_chosen_members_alone_label_texts_that_are_no_held_out_ones(done):
    assert set(of_model(entries(done, "label"))) == {"first", "second", "auto-stack"}
    (rows,), (transfer,) = entries(done, "rows"), entries(done, "write")
    texts = json.loads((rows.folder / "texts.json").read_bytes())
    made = json.loads((transfer.folder / "texts.json").read_bytes())
    held_out = copy_ids(map(content, texts["validation"] + texts["test"]))
    assert made and set(copy_ids(map(content, made))).isdisjoint(held_out)
    assert lines(done).at["student", "accuracy"] > 0.8


def test_stored_models_are_candidates_and_nothing_is_fitted_again(again):
    before = fits(again["out"])
    assert cli("run", **again, models="student") == 0
    first = (again["out"] / "mine" / "leaderboard.csv").read_bytes()
    assert lines(again).at["auto-stack", "note"].startswith("chose first+second")
    assert cli("run", **again, models="student") == 0
    assert (again["out"] / "mine" / "leaderboard.csv").read_bytes() == first
    assert fits(again["out"]) == before


def test_a_fit_under_other_options_is_no_candidate(again, capsys):
    assert cli("run", **again, models="first,auto-stack", balance="weights", dry_run="true") == 0
    assert "second" not in capsys.readouterr().out


def test_with_no_candidate_it_brings_the_presets_models(done, tmp_path, capsys):
    options = {"data": done["data"], "out": tmp_path, "preset": "quick", "dry_run": "true"}
    assert cli("run", **options, models="auto-stack") == 0
    assert "tfidf-lr" in capsys.readouterr().out


def test_the_command_makes_the_same_row_in_an_empty_store(done, tmp_path, monkeypatch):
    monkeypatch.chdir(done["data"].parent)
    assert main([*shlex.split(lines(done).at["student", "command"])[1:], f"out={tmp_path}"]) == 0
    same = (["auto-stack", "student"], ["variant", "predictions", "auc", "command"])
    pd.testing.assert_frame_equal(lines({"out": tmp_path}).loc[same], lines(done).loc[same])


@pytest.mark.parametrize(
    ("model", "parts"),
    [("auto-stack", ["first", "second", "auto-stack"]), ("student", ["student"])],
)
def test_an_export_holds_what_predicts_and_no_more(again, tmp_path, model, parts):
    for entry in entries(again, "fit"):
        shutil.rmtree(entry.folder / "model")
    assert cli("export", **again, model=model, to=tmp_path / "model") == 0
    manifest = json.loads((tmp_path / "model" / "export.json").read_bytes())
    assert [part["model"] for part in manifest["parts"]] == parts
    refitted = {name for name, entry in of_model(entries(again, "fit")).items() if entry.weights}
    assert refitted == set(parts) - {"auto-stack"}

    needs = {"plugin": again["plugin"]} if model == "auto-stack" else {}
    to = tmp_path / "scored.csv"
    assert cli("predict", model=tmp_path / "model", data=again["data"], to=to, **needs) == 0
    scored = pd.read_csv(to)
    assert (scored["prediction"] == scored["label"]).mean() > 0.8


def test_a_member_that_lost_its_weights_is_refitted_to_teach(again):
    shutil.rmtree(of_model(entries(again, "fit"))["first"].folder / "model")
    assert cli("run", **again, models="student", **{"params.student.transfer": 50}) == 0
    assert board(again["out"])["note"].str.contains("taught on 50 transfer texts").sum() == 1


def test_published_predictions_are_candidates_but_cannot_teach(done, tmp_path):
    options = done | {"out": tmp_path, "from": done["out"]}
    assert cli("run", **options, models="published:first,second,student") == 1
    rows = lines(options)
    assert "chose second+published:first" in rows.at["auto-stack", "note"]
    assert pd.isna(rows.at["auto-stack", "texts_per_second"])
    assert "can't label texts" in rows.at["student", "note"]


def test_a_stack_that_only_left_a_published_candidate_out_can_be_exported(done, tmp_path):
    options = done | {"out": tmp_path / "out", "from": done["out"]}
    assert cli("run", **options, models="published:absent,first,second,auto-stack") == 1
    assert "published:absent" in lines(options).at["auto-stack", "note"]
    assert cli("export", **options, to=tmp_path / "best") == 0
    assert json.loads((tmp_path / "best" / "export.json").read_bytes())["model"] == "auto-stack"


def test_a_merged_task_shares_its_parents_labelling(done, tmp_path, monkeypatch):
    rows = comments(600).assign(language="en", source="mine.csv", row=range(600))
    fine = Task("three", lambda: Dataset(rows, "en"))
    merged = Task("two", fine.read, fine, merge={"rude": "bad", "threat": "bad"})
    monkeypatch.setattr("benchmarks.runner.choose", lambda _: Suite("mine", (fine, merged)))
    options = {"suite": "mine", "plugin": done["plugin"], "out": tmp_path}
    assert cli("run", **options, models="first,second,student") == 0
    titles = [entry.facts["title"] for entry in entries(options, "label")]
    assert titles.count("first on three, label") == 1
    assert "first on two" in titles


def test_what_cannot_be_done_is_said(again, capsys):
    assert cli("run", **again, models="auto-stack", **{"params.auto-stack.candidates": "absent"})
    assert "no candidate is left: absent (skipped)" in capsys.readouterr().out
    assert cli("run", **again, models="student", folds=3) == 1
    assert "leave out folds=" in capsys.readouterr().out
    for bad in ({"params.student.transfer": -1}, {"params.auto-stack.candidates": "student"}):
        assert cli("run", **again, models="student", **bad) == 2
