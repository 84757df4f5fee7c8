"""What is computed again, and what never is."""

import pandas as pd
import pytest

from tests.samples import board, cli, fits, write_comments, write_plugin


@pytest.fixture
def options(tmp_path):
    options = {
        "data": write_comments(tmp_path),
        "plugin": write_plugin(tmp_path),
        "models": "cue",
        "out": tmp_path / "out",
    }
    assert cli("run", **options) == 0
    return options


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def test_a_changed_parameter_is_a_new_row(options, capsys):
    assert cli("run", **options, **{"params.cue.smoothing": "1"}) == 0
    assert len(fits(options["out"])) == 1
    assert cli("run", **options, **{"params.cue.smoothing": "2"}) == 0
    assert len(fits(options["out"])) == 2
    assert set(board(options["out"])["variant"]) == {"", "params.cue.smoothing=2.0"}
    assert "refit, changed: smoothing" in capsys.readouterr().out


def test_changed_data_refits_and_sets_the_old_rows_aside(options, capsys):
    (old,) = board(options["out"]).itertuples()
    edit(options["data"], ",kind", ",rude")
    assert cli("run", **options) == 0
    assert "refit, changed: data" in capsys.readouterr().out
    assert board(options["out"])["data_fingerprint"].item() != old.data_fingerprint
    (file,) = (options["out"] / "mine" / "earlier").iterdir()
    assert pd.read_csv(file)["predictions"].item() == old.predictions
    assert (options["out"] / "mine" / old.predictions).exists()


def test_changed_code_refits_unless_it_is_a_comment_or_stale_is_accepted(options, capsys):
    edit(options["plugin"], '"Counts which class', '# Why.\n    "Tallies which class')
    assert cli("run", **options) == 0
    assert len(fits(options["out"])) == 1

    edit(options["plugin"], "+= 1", "+= 2")
    assert cli("run", **options, reuse="stale") == 0
    (line,) = board(options["out"]).itertuples()
    assert (len(fits(options["out"])), line.stale, line.note[:5]) == (1, True, "stale")

    assert cli("run", **options) == 0
    assert (len(fits(options["out"])), board(options["out"])["stale"].item()) == (2, False)
    assert "refit, changed: plug.py" in capsys.readouterr().out


def test_a_change_in_an_imported_neighbour_refits(options, tmp_path):
    (tmp_path / "plug_words.py").write_text("WORDS = ['a']")
    edit(options["plugin"], "import json", "import json, plug_words")
    assert cli("run", **options) == 0
    (tmp_path / "plug_words.py").write_text("WORDS = ['b']")
    assert cli("run", **options) == 0
    assert len(fits(options["out"])) == 3


def test_a_shared_step_runs_once_and_is_charged_to_both(tmp_path):
    plugin = write_plugin(
        tmp_path,
        f"""
        def step(texts):
            with open({str(tmp_path / "calls")!r}, "a") as calls:
                calls.write("x")
            time.sleep(0.4)

        class Sharing(Cue):
            def fit(self, train, validation):
                self.context.shared(step, train.texts)
                super().fit(train, validation)

        family = Family("mine", [spec("a", Sharing), spec("b", Sharing)])
        """,
    )
    assert cli("run", data=write_comments(tmp_path), plugin=plugin, models="a,b", out=tmp_path) == 0
    assert (tmp_path / "calls").read_text() == "x"
    assert board(tmp_path)["fit_seconds"].min() >= 0.4


def test_code_edited_during_a_run_is_not_stored_under_the_old_key(tmp_path):
    plugin = write_plugin(
        tmp_path,
        """
        class Editor(Cue):
            def fit(self, train, validation):
                with open(__file__, "a") as source:
                    source.write("\\nEDITED = True")
                super().fit(train, validation)

        family = Family("mine", [
            spec("editor", Editor, seconds=lambda work: 0),
            Spec("later", Cue, params={"smoothing": 1.0}, memory_gb=1e6),
        ])
        """,
    )
    data = write_comments(tmp_path)
    assert cli("run", data=data, plugin=plugin, models="editor,later", out=tmp_path) == 1
    assert "source changed" in board(tmp_path).query("model == 'later'")["note"].item()
