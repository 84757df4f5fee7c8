import csv
import os

import numpy as np
import pandas as pd
import pytest

import benchmarks
from benchmarks.files import from_cell
from tests.export.helpers import FORMAT_1, command

TEXTS = ["you idiot", "", "=1+1", "NA", "two\nlines", "@you ;=2", "  ", "তুমি", "-5", "you idiot"]


@pytest.fixture(scope="module")
def model():
    with benchmarks.load(FORMAT_1) as model:
        yield model


@pytest.fixture(autouse=True)
def one_model_and_small_chunks(model, monkeypatch):
    monkeypatch.setattr("benchmarks.export.scoring.load", lambda options: model)
    monkeypatch.setattr(model, "close", lambda: None)
    monkeypatch.setattr("benchmarks.data.table.CHUNK_ROWS", 4)


@pytest.fixture
def data(tmp_path):
    table = {"=id": [f"0{at}" for at in range(len(TEXTS))], "text": TEXTS, "prediction": "old"}
    pd.DataFrame(table).to_csv(tmp_path / "in.csv", index=False)
    return tmp_path / "in.csv"


def cells(path, delimiter=","):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter=delimiter))


@pytest.mark.parametrize(("suffix", "delimiter"), [(".csv", ","), (".tsv", "\t")])
def test_every_row_and_column_is_kept_and_no_cell_is_a_formula(model, data, suffix, delimiter):
    to = data.with_name(f"out{suffix}")
    assert command("predict", model=FORMAT_1, data=data, to=to) == 0
    header, *rows = cells(to, delimiter)
    added = ["prediction", *(f"p_{name}" for name in model.classes)]
    assert header == ["'=id", "text", "input_prediction", *added]
    assert [list(map(from_cell, row[:3])) for row in rows] == cells(data)[1:]
    assert not [cell for row in rows for cell in row if cell.startswith(("=", "@"))]
    assert [row[3] for row in rows] == model.predict(TEXTS)
    said = np.array([row[4:] for row in rows], float)
    np.testing.assert_allclose(said, model.predict_proba(TEXTS), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "read"),
    [("out.parquet", pd.read_parquet), ("out.jsonl", lambda path: pd.read_json(path, lines=True))],
)
def test_typed_formats_hold_the_texts_as_they_were(model, data, name, read):
    assert command("predict", model=FORMAT_1, data=data, to=data.with_name(name)) == 0
    table = read(data.with_name(name))
    assert table["text"].tolist() == TEXTS
    assert table["prediction"].tolist() == model.predict(TEXTS)


@pytest.mark.parametrize("header", [True, False])
def test_blank_lines_in_a_single_column_keep_their_places(tmp_path, header):
    texts = ["", "a", "b", "", "c", "d", "", "", "e", "f"] * 40
    data, to = tmp_path / "in.csv", tmp_path / "out.csv"
    data.write_text("\ntext\n" * header + "\n".join(texts) + "\n")
    assert command("predict", model=FORMAT_1, data=data, to=to, header=header) == 0
    assert [row[0] for row in cells(to)[1:]] == texts


def test_the_input_is_never_overwritten(data, capsys):
    before = data.read_bytes()
    os.link(data, data.with_name("same.csv"))
    for name in ("in.csv", "same.csv"):
        assert command("predict", model=FORMAT_1, data=data, to=data.with_name(name)) == 2
        assert "is the input file" in capsys.readouterr().err
    assert data.read_bytes() == before


def test_a_bad_record_far_down_leaves_the_earlier_output(tmp_path, capsys):
    data, to = tmp_path / "in.csv", tmp_path / "out.csv"
    data.write_text("id,text\n" + "1,hello there\n" * 400 + "2,one,too many\n")
    to.write_text("earlier")
    assert command("predict", model=FORMAT_1, data=data, to=to) == 2
    assert "line 402" in capsys.readouterr().err
    assert to.read_text() == "earlier"
    assert set(tmp_path.iterdir()) == {data, to}


@pytest.mark.parametrize(
    ("given", "message"), [({"text": "txt"}, "Did you mean 'text'"), ({"to": "x.xlsx"}, ".csv")]
)
def test_bad_options_are_named(data, capsys, given, message):
    options = {"model": FORMAT_1, "data": data, "to": data.with_name("out.csv")}
    assert command("predict", **options | given) == 2
    assert message in capsys.readouterr().err
