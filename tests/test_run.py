"""Whole runs, as a user makes them."""

import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import benchmarks
from benchmarks.report import leaderboard
from tests.samples import board, cli, comments, fits, noise, write_comments, write_plugin

PUBLISHED = Path(__file__).parents[1] / "results"
MODELS = "majority,cue,stack-mlp:cue+tfidf-lr"


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    options = {
        "data": write_comments(folder, rows=240, wrong=0.3),
        "plugin": write_plugin(folder),
        "out": folder / "out",
    }
    assert cli("run", **options, models=MODELS) == 0
    assert cli("run", **options, models="vote-soft:cue+tfidf-lr", seeds=2, folds=3) == 0
    return options


def test_every_score_follows_from_the_stored_predictions(done):
    assert_scores_follow(done["out"] / "mine")
    source = pd.read_csv(done["data"])
    for file in done["out"].glob("mine/predictions/*/*"):
        stored = pd.read_parquet(file)
        assert (source["label"][stored["row"]].to_numpy() == stored["label"]).all()


@pytest.mark.parametrize(
    "file", sorted(PUBLISHED.glob("*/leaderboard.csv")), ids=lambda file: file.parent.name
)
def test_published_scores_follow_from_the_published_predictions(file):
    assert_scores_follow(file.parent)


def assert_scores_follow(folder):
    for line in pd.read_csv(folder / "leaderboard.csv").query("status == 'ok'").itertuples():
        stored = pd.read_parquet(folder / line.predictions)
        columns = [name for name in stored if name.startswith("p_")]
        stored["guess"] = stored[columns].idxmax(axis=1).str[2:]
        by_seed = []
        for _, rows in stored.groupby("seed"):
            test, validation = rows[rows["split"] == "test"], rows[rows["split"] == "validation"]
            truth, guess, scores = test["label"], test["guess"], test[columns].to_numpy()
            weighted = {"average": "weighted", "zero_division": 0}
            by_seed.append(
                {
                    "accuracy": sk.accuracy_score(truth, guess),
                    "f1_macro": sk.f1_score(truth, guess, average="macro"),
                    "f1_weighted": sk.f1_score(truth, guess, **weighted),
                    "precision_weighted": sk.precision_score(truth, guess, **weighted),
                    "recall_weighted": sk.recall_score(truth, guess, **weighted),
                    "auc": sk.roc_auc_score(pd.get_dummies(truth), scores),
                    "auprc": sk.average_precision_score(pd.get_dummies(truth), scores),
                    "validation_f1_macro": sk.f1_score(
                        validation["label"], validation["guess"], average="macro"
                    ),
                    "n_test": len(test),
                    "seeds": stored["seed"].nunique(),
                }
            )
        expected = pd.DataFrame(by_seed).mean().to_dict()
        assert {name: getattr(line, name) for name in expected} == pytest.approx(expected, abs=1e-5)
        assert line.accuracy_lo <= line.accuracy <= line.accuracy_hi


def test_rows_are_ranked_among_those_on_the_same_test_rows(done):
    lines = board(done["out"])
    assert lines.groupby("variant")["rank"].min().to_dict() == {"": 1, "folds=3 seeds=2": 1}
    plain = lines[lines["variant"] == ""].set_index("model")
    assert plain["f1_macro"].is_monotonic_decreasing
    assert plain["tied_with_best"].iloc[0]
    assert not plain.loc["majority", "tied_with_best"]
    assert set(lines["n_test"]) == {36, 240}


def test_an_ensemble_pays_for_its_members(done):
    lines = board(done["out"]).query("variant == ''").set_index("model")
    stack, members = lines.loc["stack-mlp:cue+tfidf-lr"], lines.loc[["cue", "tfidf-lr"]]
    assert stack["texts_per_second"] < members["texts_per_second"].min()
    for cost in ("fit_seconds", "size_mb", "peak_memory_mb"):
        assert stack[cost] >= 0.99 * members[cost].sum()


def test_repeating_a_run_in_another_order_changes_nothing(done):
    file = done["out"] / "mine" / "leaderboard.csv"
    before, stored = file.read_bytes(), fits(done["out"])
    returned = benchmarks.run(**done, models=MODELS.split(",")[::-1])
    assert (file.read_bytes(), fits(done["out"])) == (before, stored)
    pd.testing.assert_frame_equal(returned, leaderboard.read(file))


def test_a_cold_run_gives_the_same_scores(done, tmp_path):
    again = benchmarks.run(
        **done | {"out": tmp_path, "data": pd.read_csv(done["data"])}, models="tfidf-lr"
    )
    first = board(done["out"]).query("model == 'tfidf-lr' and variant == ''")
    assert again["auc"].item() == first["auc"].item()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"modles": "cue"}, "Did you mean 'models'"),
        ({"models": "char-linearsvm"}, "Did you mean 'char-linearsvc'"),
        ({"models": "vote-soft:cue+tfidf-lrr"}, "Did you mean 'tfidf-lr'"),
        ({"models": "vote-sofft:cue+tfidf-lr"}, "Did you mean 'vote-soft:cue+tfidf-lr'"),
        ({"data": None, "suite": "bengal"}, "Did you mean 'bengali'"),
        ({"data": None}, "suite=NAME or data=FILE"),
        ({"data": "nowhere.csv"}, "nowhere.csv"),
        ({"text": "txet"}, "txet"),
        ({"tasks": "mien"}, "Did you mean 'mine'"),
        ({"seeds": "0"}, "seeds=0"),
        ({"preset": "fast"}, "'quick'"),
        ({"balance": "smoet"}, "Did you mean 'smote'"),
        ({"preprocess": "inject-all"}, "protocol=paper"),
        ({"params.cue.smothing": "1"}, "Did you mean 'smoothing'"),
        ({"params.cue.smoothing": "much"}, "params.cue.smoothing=much"),
        ({"params.cu.smoothing": "2"}, "Did you mean 'cue'"),
        ({"plugin": "nowhere.py"}, "nowhere.py"),
    ],
)
def test_bad_input_gets_one_message_and_touches_nothing(done, capsys, change, message):
    def snapshot():
        return {file: file.stat().st_mtime_ns for file in done["out"].rglob("*")}

    before = snapshot()
    options = {k: v for k, v in (done | {"models": "cue"} | change).items() if v is not None}
    assert cli("run", **options) == 2
    (said,) = capsys.readouterr().err.splitlines()
    assert message in said
    assert snapshot() == before


def test_a_dry_run_shows_the_plan_and_writes_nothing(done, tmp_path, capsys):
    assert cli("run", **done | {"out": tmp_path / "new"}, models=MODELS, dry_run="true") == 0
    shown = capsys.readouterr().out
    assert "168 train, 36 validation, 36 test" in shown
    assert "stack-mlp:cue+tfidf-lr" in shown
    assert not (tmp_path / "new").exists()


def test_random_labels_cannot_be_learned_from_duplicates(tmp_path):
    chance = random.Random(0)
    distinct = [(noise(chance, 6), chance.choice("ab")) for _ in range(400)]
    forms = ("{}", "{}!!", "RT @sam: {}", "{} really", "{} https://example.com/x")
    rows = [(form.format(text), label) for text, label in distinct for form in forms]
    options = {"data": pd.DataFrame(rows, columns=["text", "label"]), "out": tmp_path}
    benchmarks.run(**options, models="tfidf-lr")
    lines = benchmarks.run(**options, models="tfidf-lr", protocol="paper").set_index("protocol")
    assert lines.loc["clean", "accuracy_lo"] < 0.5 < lines.loc["clean", "accuracy_hi"]
    assert lines.loc["paper", "accuracy"] > 0.95
    assert pd.isna(lines.loc["paper", "rank"])


def test_a_class_missing_from_train_or_test_is_noted(tmp_path):
    rows = comments(240)
    train = pd.concat([rows[:180].query("label != 'kind'"), comments(30, 7).assign(label="other")])
    test = pd.concat([rows[180:], pd.DataFrame({"text": ["!!!"], "label": ["rude"]})])
    lines = benchmarks.run(data=train, test=test, models="tfidf-xgboost", out=tmp_path)
    (line,) = lines.itertuples()
    assert (line.status, line.n_test) == ("ok", 61)
    assert "no train row of class 'kind'" in line.note
    assert "no test row of class 'other', so AUC covers the others" in line.note
    stored = pd.read_parquet(tmp_path / "data" / line.predictions).query("split == 'test'")
    present = [sk.roc_auc_score(stored["label"] == c, stored[f"p_{c}"]) for c in set(test["label"])]
    assert line.auc == pytest.approx(np.mean(present))
    assert stored["p_kind"].max() == 0


def test_names_stay_text_in_the_csv(tmp_path):
    comments().to_csv(tmp_path / "=1+1.csv", index=False)
    lines = benchmarks.run(data=tmp_path / "=1+1.csv", models="majority", out=tmp_path)
    assert lines["task"].item() == "=1+1"
    assert pd.read_csv(tmp_path / "=1+1" / "leaderboard.csv")["task"].item() == "'=1+1"


def test_a_task_without_its_data_is_skipped_with_instructions(tmp_path, capsys):
    (tmp_path / "alsuwaylimi").mkdir()
    comments().to_csv(tmp_path / "alsuwaylimi" / "alsuwaylimi.csv", index=False)
    options = {"suite": "arabic", "models": "majority", "data_dir": tmp_path, "out": tmp_path}
    assert cli("run", **options) == 0
    lines = board(tmp_path, "arabic").set_index("task")
    assert (lines.loc["alsuwaylimi", "status"], lines.loc["mpold", "status"]) == ("ok", "skipped")
    assert str(tmp_path / "mpold") in lines.loc["mpold", "note"]
    assert cli("run", **options, tasks="alsuwaylimi,mpold") == 1
    assert cli("run", **options, tasks="mpold") == 2
    assert str(tmp_path / "mpold") in capsys.readouterr().err
