import pandas as pd
import pytest

from benchmarks.data.own import own_suite
from benchmarks.errors import InputError

TEXTS = ["Nice work, friend", "you are a clown", 'She said "well done"', "go away\nnobody asked"]
TEXTS += ["see you at the café; bring tea", "what a silly take"]
FRAME = pd.DataFrame({"text": TEXTS, "label": ["fine", "rude"] * 3})
CSV = FRAME.to_csv(index=False, lineterminator="\n")


def read(data, **options):
    return own_suite(data, **options).tasks[0].read()


def written(folder, content, name="comments.csv"):
    (folder / name).write_bytes(content.encode())
    return folder / name


def pairs(dataset):
    return dataset.rows[["text", "label"]].to_dict("list")


@pytest.mark.parametrize("header", ["text,label", "words,kind"])
@pytest.mark.parametrize(
    "save",
    [
        lambda head, body: f"{head}\n{body}",
        lambda head, body: FRAME.to_csv(index=False, sep=";", header=head.split(",")),
        lambda head, body: FRAME.to_csv(index=False, sep="\t", header=head.split(",")),
        lambda head, body: FRAME.to_csv(header=head.split(",")),
        lambda head, body: f"\ufeff{head}\n{body}",
        lambda head, body: f"{head}\n{body}".replace("\n", "\r\n"),
        lambda head, body: f" {head.upper().replace(',', ' , ')} \n{body}",
        lambda head, body: f"\n,\n{head}\n\n,\n{body}\n,\n \n",
        lambda head, body: f"Moderation export\n\n{head}\n{body}",
        lambda head, body: f"Moderation export,\n,\n{head}\n{body}",
    ],
)
def test_the_same_table_saved_in_other_ways(tmp_path, header, save):
    dataset = read(written(tmp_path, save(header, CSV.partition("\n")[2])))
    assert pairs(dataset) == FRAME.to_dict("list")
    assert dataset.language == "en"


WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_keeps_values_as_written(tmp_path, suffix):
    frame = pd.DataFrame(
        {"text": ["NA", "null", "007", "ভালো"], "label": ["None", "01", "1", "nan"]}
    )
    WRITERS[suffix](frame, tmp_path / f"posts.{suffix}")
    suite = own_suite(tmp_path / f"posts.{suffix}")
    assert (suite.name, suite.tasks[0].name) == ("posts", "posts")
    assert pairs(suite.tasks[0].read()) == frame.to_dict("list")
    assert suite.tasks[0].read().rows["row"].tolist() == [0, 1, 2, 3]


def test_a_dataframe_with_typed_and_missing_values():
    frame = pd.DataFrame({0: ["a b", None, "c d", "e f"], 1: [1, 0, None, 0]}, index=[9, 8, 7, 7])
    assert own_suite(frame).name == "data"
    rows = read(frame).rows
    assert rows[["text", "label", "row"]].to_numpy().tolist() == [["a b", "1", 0], ["e f", "0", 3]]


def test_unusable_rows_are_located_and_row_agrees_with_pandas(tmp_path):
    path = written(tmp_path, CSV + "\n ,rude\nno label,\n,\ntext,label\nlast one,fine\n")
    dataset = read(path)
    assert pd.read_csv(path)["text"].iloc[dataset.rows["row"]].tolist() == [*TEXTS, "last one"]
    notes = "\n".join(dataset.notes)
    for note in ("no text: line 10", "no label: line 11", "no label: line 12", "again: line 13"):
        assert note in notes


def test_a_title_with_a_comma_and_a_padded_separator(tmp_path):
    path = written(tmp_path, 'Export, March\nlabel, text\nfine, "so, so"\nrude, go away\n')
    dataset = read(path)
    assert pairs(dataset) == {"text": ["so, so", "go away"], "label": ["fine", "rude"]}
    assert "comments.csv: 1 skipped as a title: line 1" in dataset.notes


def test_sheets(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(columns=["Exported today"]).to_excel(book, sheet_name="Cover")
        FRAME.to_excel(book, sheet_name="March", index=False, startrow=2, startcol=1)
        book.sheets["March"]["A1"] = "Moderation export"
        FRAME[:2].to_excel(book, sheet_name="April", index=False)
    assert pairs(read(path)) == FRAME.to_dict("list")
    assert "read the sheet 'March'" in read(path).notes[0]
    assert len(read(path, sheet="april").rows) == 2
    with pytest.raises(InputError, match="Did you mean 'April'"):
        read(path, sheet="Apirl")


def test_no_header(tmp_path):
    path = written(tmp_path, CSV.partition("\n")[2])
    assert pairs(read(path, header=False)) == FRAME.to_dict("list")
    assert pairs(read(path, header=False, text=0, label="1")) == FRAME.to_dict("list")
    with pytest.raises(InputError, match="header=false"):
        read(path)


def test_a_named_encoding(tmp_path):
    (tmp_path / "t.csv").write_bytes(CSV.encode("utf-16"))
    assert pairs(read(tmp_path / "t.csv", encoding="utf-16")) == FRAME.to_dict("list")


def test_inference_is_printed():
    frame = FRAME.set_axis(["said", "verdict"], axis=1).assign(id=range(6), user=list("abcdef"))
    notes = read(frame).notes
    assert "data: the text is in column 'said'" in notes
    assert "data: the label is in column 'verdict'" in notes


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (FRAME.rename(columns={"label": "a"}).assign(b=list("xxxyyy")), {}, "'a' or 'b'.*label="),
        (FRAME.assign(comment=TEXTS), {}, "'text' or 'comment'.*text="),
        (FRAME[["label"]].assign(id=range(6)), {}, "no text column"),
        (FRAME[["text"]], {}, "no label column"),
        (FRAME, {"label": "lable"}, "Did you mean 'label'"),
        (FRAME, {"text": "text", "label": "TEXT"}, "both name"),
        (FRAME, {"language": "eng"}, "Did you mean 'en'"),
        (FRAME, {"sheet": "March"}, "sheet= applies to Excel"),
        (FRAME, {"test": "absent.csv"}, "absent.csv does not exist"),
        (FRAME.assign(label=""), {}, "no usable row"),
        (FRAME[:0], {}, "is empty"),
        (pd.DataFrame({"text": "a b", "label": range(201)}), {}, "limit of 200 classes"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(InputError, match=message):
        read(data, **options)


def test_supplied_splits_share_labels_and_keep_their_sources_apart(tmp_path):
    (tmp_path / "held").mkdir()
    test = written(tmp_path / "held", "LABEL;Text\n Rude ;oh dear\nFINE;thank you\n")
    dataset = read(written(tmp_path, CSV), test=test, validation=FRAME[:1])
    rows = dataset.rows
    assert rows["split"].tolist() == ["train"] * 6 + ["validation", "test", "test"]
    assert rows["label"].tolist()[-2:] == ["rude", "fine"]
    assert not rows.duplicated(["source", "row"]).any()
    assert "Label 'rude' includes the rows written ' Rude ' (1)" in dataset.notes


def test_groups():
    rows = read(FRAME.assign(User=[" a", "a", None, "b", "b", ""]), group="user").rows
    assert rows["group"].tolist() == ["a", "a", "", "b", "b", ""]


@pytest.mark.parametrize(
    "times",
    [
        ["9", "10", "100"],
        ["20191231", "20200102", "20200201"],
        ["2024-01-02T01:00+06:00", "2024-01-01 23:00", "2024-02-01"],
        ["02/01/2024", "13/01/2024", "01/02/2024"],
        ["1/2/2024 9:00 AM", "1/13/2024 1:00 PM", "2/1/2024 9:00 AM"],
        ["2 Jan 2024", "Mon Jan 15 10:00:00 +0000 2024", "February 1, 2024"],
    ],
)
def test_times_sort_as_meant(times):
    parsed = read(FRAME[:3].assign(when=times), time="when").rows["time"]
    assert parsed.is_monotonic_increasing
    assert parsed.is_unique


@pytest.mark.parametrize(
    "times",
    [
        ["01/02/2024", "03/04/2024"],
        ["13/01/2024", "01/13/2024"],
        ["13/01/24", "14/01/24"],
        ["01022024", "02012024"],
        ["2024-01-02", "yesterday"],
        ["2024-01-02", "2024-02-31"],
    ],
)
def test_doubtful_times_are_refused(times):
    with pytest.raises(InputError, match=r"data, \w+ \d: the time .*YYYY-MM-DD"):
        read(FRAME[:2].assign(when=times), time="when")


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("bn", "@some_user তুমি খুব ভালো লিখেছ https://example.org/a/b/c"),
        ("ar", "أَنْتَ صديق رائع ok"),
        ("en", "this is the best café in town"),
        ("und", "это очень хороший день"),
        ("und", "今天天气很好"),
        ("und", "این یک روز خیلی خوب است"),
        ("und", "hoy es un dia muy bueno para todos"),
        ("und", "bugün hava çok güzel"),
        ("und", "😀 !!!"),
    ],
)
def test_the_language_follows_from_the_script(language, text):
    dataset = read(FRAME.assign(text=text))
    assert dataset.language == language
    assert set(dataset.rows["language"]) == {language}


def test_a_mixture_has_a_language_for_each_row():
    frame = FRAME.assign(text=["thank you so much", "شكرا جزيلا لك"] * 3)
    assert read(frame).language == "mul"
    assert read(frame).rows["language"].tolist() == ["en", "ar"] * 3
    assert set(read(frame, language="ar").rows["language"]) == {"ar"}
