import pandas as pd
import pytest

from benchmarks.data.dataset import Dataset, Suite, Task
from tests.samples import board, cli, comments, write_plugin


@pytest.fixture
def options(tmp_path, monkeypatch):
    rows = comments().assign(language="en", source="mine.csv", row=range(150))
    fine = Task("three", lambda: Dataset(rows, "en"))
    merged = Task("two", fine.read, fine, merge={"rude": "bad", "threat": "bad"})
    monkeypatch.setattr("benchmarks.runner.choose", lambda _: Suite("mine", (fine, merged)))
    plugin = write_plugin(tmp_path, 'family = Family("mine", [spec("cue", slow=True)])')
    return {"suite": "mine", "plugin": plugin, "models": "cue", "out": tmp_path}


def test_a_slow_models_merged_row_is_summed_from_its_finer_one(options, tmp_path):
    assert cli("run", **options) == 0
    three, two = board(tmp_path).itertuples()
    fine, merged = (pd.read_parquet(tmp_path / "mine" / line.predictions) for line in (three, two))
    assert merged["p_bad"].to_numpy() == pytest.approx(fine["p_rude"] + fine["p_threat"], abs=1e-6)
    assert two.note == "summed from its three probabilities"
    assert two.texts_per_second == three.texts_per_second


def test_the_paper_protocol_refits_it(options, tmp_path):
    assert cli("run", **options, protocol="paper") == 0
    assert list(board(tmp_path)["note"]) == ["", ""]
