import csv
import json
import tracemalloc
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.data import formats, limits, table
from benchmarks.data.log import Log
from benchmarks.data.table import read_chunks, read_table
from benchmarks.errors import InputError

FILLER = "".join(f"comment number {n},{'rude' if n % 2 else 'fine'}\n" for n in range(8))


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        log = Log(name)
        return read_table(path, log, **options), "\n".join(log.notes())

    return read


@given(
    texts=st.lists(st.text("ab ,;\t|\"'\nঅب", max_size=12), min_size=1, max_size=12),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    text_first=st.booleans(),
)
def test_any_well_formed_file_is_read_back(tmp_path_factory, texts, separator, quoting, text_first):
    frame = pd.DataFrame({"text": texts, "label": [f"c{n % 2}" for n in range(len(texts))]})
    frame = frame if text_first else frame[["label", "text"]]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    frame.to_csv(path, sep=separator, quoting=quoting, index=False)
    assert pd.concat(read_chunks(path)).to_dict("list") == frame.to_dict("list")


@pytest.mark.parametrize("closing", ["", 'he is 6 foot 2",fine\n', '"so, what",fine\n'])
@pytest.mark.parametrize("between", [0, 1, 1000])
def test_a_stray_quote_swallows_no_row(read, closing, between):
    rows, notes = read(f'text,label\n{FILLER}"oh no,rude\n{FILLER * between}{closing}{FILLER}')
    assert len(rows) == 17 + 8 * between + bool(closing)
    assert rows.iloc[8].tolist() == ['"oh no', "rude"]
    assert set(rows["label"]) == {"rude", "fine"}
    assert "stray quote as plain text: line 10" in notes


def test_stray_quotes_with_the_label_first(read):
    rows, _ = read('label\ttext\nfine\thello\nrude\t"oh no\nfine\tgood\nrude\tsix foot 2"\n')
    assert rows["text"].tolist() == ["hello", '"oh no', "good", 'six foot 2"']


def test_quotes_that_may_be_stray_are_pointed_out(read):
    rows, notes = read('text\nfirst\n"second\nthird"\n')
    assert rows["text"].tolist() == ["first", "second\nthird"]
    assert "could each be a record: line 3" in notes


def test_undoubled_quotes_inside_a_quoted_text(read):
    rows, _ = read(f'text,label\n{FILLER}"he said "hi" to me, twice","fine"\n')
    assert rows.iloc[-1].tolist() == ['he said "hi" to me, twice', "fine"]


def test_one_column_keeps_its_commas(read):
    rows, _ = read("text\nwell, well\nso, what\noh, no\n")
    assert rows.to_dict("list") == {"text": ["well, well", "so, what", "oh, no"]}


def test_a_surplus_cell_is_located_or_refused(read, tmp_path):
    rows, notes = read(f"text,label\none, two,fine\n{FILLER}")
    assert rows.index[0] == (1, 3)
    assert "1 left out, more cells than the table's 2: line 2" in notes
    with pytest.raises(InputError, match="line 2: more cells"):
        list(read_chunks(tmp_path / "t.csv"))
    with pytest.raises(InputError, match="Too much"):
        read("text,label\n" + "one, two,fine\n" * 20 + FILLER)


def test_blank_and_repeated_names_stay_apart(read):
    rows, _ = read(",note,note\n0,a,b\n1,c,d\n")
    assert rows.to_dict("list") == {"0": ["0", "1"], "note": ["a", "c"], "note.1": ["b", "d"]}


def test_json_lines(read):
    objects = [{"text": "cut \ud83d", "label": 1}, {"label": None, "tags": ["é"]}]
    rows, notes = read("\n".join([*map(json.dumps, objects), "", "{broken"]), "t.jsonl")
    assert rows.to_numpy().tolist() == [["cut ?", "1", ""], ["", "", '["é"]']]
    assert "not a JSON object: line 4" in notes
    with pytest.raises(InputError, match="not JSON Lines"):
        read(json.dumps(objects), "t.json")


def test_large_whole_numbers_beside_a_missing_one_stay_exact(tmp_path):
    pd.DataFrame({"id": pd.array([2**60 + 1, None])}).to_parquet(tmp_path / "t.parquet")
    assert next(read_chunks(tmp_path / "t.parquet"))["id"].tolist() == [str(2**60 + 1), ""]


def test_streaming_keeps_order_in_constant_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "CHUNK_ROWS", 200)
    peaks = []
    for count in (2_000, 20_000):
        path = tmp_path / f"{count}.csv"
        path.write_text("id,text\n" + "".join(f"{n},some words\n" for n in range(count)))
        seen = 0
        tracemalloc.start()
        for chunk in read_chunks(path):
            assert chunk["id"].tolist() == [str(n) for n in range(seen, seen + len(chunk))]
            seen += len(chunk)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert seen == count
    assert peaks[1] < 3 * peaks[0]


def test_too_many_rows_are_refused_before_the_end(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 500)
    monkeypatch.setattr(table, "CHUNK_ROWS", 100)
    with pytest.raises(InputError, match="limit of 500 rows"):
        read(f"text,label\n{FILLER * 1000}".encode() + b"\xff")


@pytest.mark.parametrize(
    "cell",
    ["a" * 100_001, "a" * 200_000, '"' + "a b\n" * 50_000 + '"', "a" * 3_000_000],
    ids=["just", "far", "quoted", "line"],
)
def test_a_long_text_is_refused_by_line(read, cell):
    with pytest.raises(InputError, match=r"line 10: .* longer than the limit"):
        read(f"text,label\n{FILLER}{cell},fine\n")


def test_a_text_at_the_limit_is_read(read):
    assert len(read(f"text,label\n{'a' * 100_000},fine\n")[0].iloc[0, 0]) == 100_000


def test_a_workbook_is_measured_before_it_is_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_WORKBOOK_BYTES", 1_000_000)
    with zipfile.ZipFile(tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 3_000_000)
    with pytest.raises(InputError, match="unpacks to 3 MB"):
        list(read_chunks(tmp_path / "t.xlsx"))


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        ("", "t.csv", {}, "is empty"),
        ("\ufeff\n,\n", "t.csv", {}, "is empty"),
        ("text,label\n", "t.csv", {}, "is empty"),
        ("", "t.jsonl", {}, "is empty"),
        ("text,label\n", "t.xlsx", {}, "as an Excel workbook"),
        ("text,label\n", "t.parquet", {}, "as Parquet"),
        ("text,label\n", "t.xls", {}, "save it as"),
        ("text\nمرحبا".encode("cp1256"), "t.csv", {}, "encoding="),
        ("text\nhello".encode("utf-16"), "t.csv", {}, "encoding="),
        ("text\nhello".encode("utf-16-le"), "t.csv", {}, "encoding="),
        ("text\nhello", "t.csv", {"encoding": "klingon"}, "encoding=klingon"),
    ],
)
def test_unreadable_files(read, content, name, options, message):
    with pytest.raises(InputError, match=message):
        read(content, name, **options)


def test_bytes_are_read_as_utf8_and_any_others_are_refused_by_column(tmp_path):
    frame, path = pd.DataFrame({"text": ["ভালো".encode()], "id": [b"\xff"]}), tmp_path / "t.parquet"
    assert read_table(frame[["text"]], Log("t"))["text"].tolist() == ["ভালো"]
    frame.to_parquet(path)
    for source in (frame, path):
        with pytest.raises(InputError, match="the column 'id' holds bytes that are not UTF-8"):
            read_table(source, Log("t"))
