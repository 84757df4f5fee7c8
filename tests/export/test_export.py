import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import benchmarks
from benchmarks.data.dataset import Task
from benchmarks.data.prepare import Preparer
from benchmarks.export import choice, folder
from benchmarks.export.parts import parts_of
from benchmarks.export.predictor import ModelFailed, Predictor
from benchmarks.options import RunOptions
from benchmarks.report.terminal import Terminal
from benchmarks.runner import Run
from tests.export.helpers import FORMAT_1, PLUGIN, command, scored_test_rows

DATA = {"suite": "demo", "tasks": "demo-english"}
VARIANT = {"params.words.top": 8}


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    """A board on which `slow-words` is best, and then a variant of `words`."""
    options = DATA | {"out": tmp_path_factory.mktemp("out"), "plugin": PLUGIN}
    assert command("run", **options, **VARIANT, models="majority,words,slow-words") == 0
    return options


def manifest(export):
    return json.loads((export / "export.json").read_bytes())


def test_the_best_is_exported_and_needs_its_plugin(options, tmp_path):
    assert command("export", **options, to=tmp_path) == 0
    assert manifest(tmp_path)["model"] == "slow-words"
    assert "plugin=toy_plugin.py" in (tmp_path / "README.md").read_text()
    assert str(PLUGIN.parent) not in (tmp_path / "export.json").read_text()
    with pytest.raises(benchmarks.InputError, match=r"plugin=FILE\.py"):
        benchmarks.load(tmp_path)
    texts, scored = scored_test_rows(options["out"], "slow-words")
    with benchmarks.load(tmp_path, plugin=PLUGIN) as model:
        with pytest.raises(ModelFailed, match="it exploded"):
            model.predict_proba(["explode"])
        np.testing.assert_array_equal(model.predict_proba(texts), scored)


def test_a_latency_limit_leads_to_a_variant_which_replaces_an_earlier_export(options, tmp_path):
    to = shutil.copytree(FORMAT_1, tmp_path / "model")
    assert command("export", **options, max_latency_ms=19, to=to) == 0
    assert [(p["model"], p["params"]["top"]) for p in folder.read(to).model_dump()["parts"]] == [
        ("words", 8)
    ]
    assert list(tmp_path.iterdir()) == [to]


def test_the_threshold_is_applied_and_has_the_precision_reported(options, tmp_path):
    wanted = {"model": "slow-words", "positive": "threat", "min_precision": 0.75}
    assert command("export", **options, **wanted, to=tmp_path) == 0
    board = pd.read_csv(options["out"] / "demo/leaderboard.csv").set_index("model")
    rows = pd.read_parquet(options["out"] / "demo" / board.loc["slow-words", "predictions"])
    saved = manifest(tmp_path)
    for split, part in rows[rows["p_threat"] >= saved["threshold"]["value"]].groupby("split"):
        precision = np.average(part["label"] == "threat", weights=part["repeats"])
        assert saved["about"]["operating_point"][split]["precision"] == pytest.approx(precision)
    assert saved["about"]["operating_point"]["validation"]["precision"] >= 0.75
    texts, scored = scored_test_rows(options["out"], "slow-words")
    with benchmarks.load(tmp_path, plugin=PLUGIN) as model:
        flagged = np.array(model.predict(texts)) == "threat"
    np.testing.assert_array_equal(flagged, scored[:, 2] >= saved["threshold"]["value"])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"max_latency_ms": 1e-9}, "The fastest is"),
        ({"positive": "threat"}, "go together"),
        ({"positive": "thread", "min_precision": 0.5}, "Did you mean 'threat'"),
        ({"model": "majority", "positive": "threat", "min_precision": 0.9}, "No threshold reaches"),
        ({"model": "majority", "preset": "quick"}, "model= to export that one"),
        ({"protocol": "paper"}, "can't choose"),
        ({"task": "demo-arabic"}, "of one task"),
    ],
)
def test_a_request_that_cant_be_met_writes_nothing(options, tmp_path, capsys, given, message):
    assert command("export", **options, **given, to=tmp_path / "model") == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_winner_from_a_plugin_that_is_not_given_is_reported(options, tmp_path, capsys):
    assert command("export", **DATA, out=options["out"], to=tmp_path) == 2
    assert "plugin=" in capsys.readouterr().err


@pytest.mark.parametrize("earlier_export", [False, True])
def test_other_files_are_never_overwritten(options, tmp_path, earlier_export):
    if earlier_export:
        shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    mine = tmp_path / ("notes.txt" if earlier_export else "README.md")
    mine.write_text("mine")
    assert command("export", **options, to=tmp_path) == 2
    assert command("export", **options, to=mine) == 2
    assert mine.read_text() == "mine"


def test_a_failed_write_leaves_the_earlier_export(tmp_path):
    to = shutil.copytree(FORMAT_1, tmp_path / "model")
    with pytest.raises(KeyboardInterrupt), folder.drafting(to):
        raise KeyboardInterrupt
    assert folder.read(to) == folder.read(FORMAT_1)
    assert list(tmp_path.iterdir()) == [to]


def test_without_a_board_the_preset_runs_first(tmp_path, monkeypatch):
    monkeypatch.setattr("benchmarks.engine.plan.preset_models", lambda *_: ["majority"])
    given = {"suite": "demo", "out": tmp_path / "out", "to": tmp_path / "model"}
    assert command("export", **given, dry_run="true") == 0
    assert not list(tmp_path.iterdir())
    assert command("export", **given) == 0
    assert manifest(tmp_path / "model")["model"] == "majority"


def test_the_choice_ignores_test_scores_and_other_folds():
    rows = pd.DataFrame(
        {
            "model": ["lucky", "sound", "folded"],
            "f1_macro": [0.9, 0.5, 0.9],
            "validation_f1_macro": [0.6, 0.7, 0.8],
            "folds": [1, 1, 5],
        }
    )
    assert choice.best(rows.assign(variant="", latency_p50_ms=1), None)["model"] == "sound"


def test_a_nested_stack_of_merged_rows_runs_only_its_chosen_members(options):
    given = options | VARIANT | {"models": "nested"}
    run = Run(RunOptions.parse(given), Terminal(quiet=True))
    fine = run.suite.tasks[0]
    coarse = Task("coarse", fine.read, fine, {"threat": "bully", "insult": "bully"})
    run.suite, run.tasks = replace(run.suite, name="merged"), [Preparer()(coarse)]
    run.execute(weights=True)
    row = run.rows[-1]
    assert [part.setup.model for part in parts_of(row, run.store)] == [
        *("words", "words", "last", "nested")
    ]
    with Predictor.from_row(row, run.store) as model:
        assert model.classes == ("bully", "not bully")
        said = model.predict_proba(row.task.rows["text"].iloc[row.task.folds[0].test])
    np.testing.assert_allclose(said, run.store[row.fits[0, 0].key].outputs("test").probabilities)
