import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.audit.findings import AuditOptions, audit
from benchmarks.audit.show import show
from benchmarks.cli import main
from benchmarks.data import public
from benchmarks.data.suites import load_dataset
from benchmarks.report.terminal import Terminal


def comments(count, seed=0):
    """Rows whose label follows from the word `nasty` or `lovely` alone."""
    random = np.random.default_rng(seed)
    kinds = [("nasty", "bad"), ("lovely", "good")] * (count // 2)
    return [
        (" ".join([word, *(f"w{n}" for n in random.choice(60, 9, replace=False))]), label)
        for word, label in kinds
    ]


def table(rows, columns=("text", "label")):
    return pd.DataFrame(rows, columns=list(columns))


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    empty = tmp_path_factory.mktemp("no-data")
    return lambda **options: audit(AuditOptions.parse({"data_dir": empty, **options}))["tasks"][0]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    rows = comments(300)
    rows[7] = (rows[7][0], "bad")
    rows += [
        rows[0],
        (f"@someone {rows[0][0].upper()}!", "bad"),
        (f"{rows[2][0]} indeed", "bad"),
        (rows[4][0], "good"),
        ("তুমি খুব বোকা ok", "[red]rare"),
        ("https://example.com", "good"),
    ]
    file = tmp_path_factory.mktemp("planted") / "planted.csv"
    table(rows).to_csv(file, index=False)
    return file


@pytest.fixture(scope="module")
def found(findings, planted):
    return findings(data=planted)


def numbers(cited):
    return [row["row"] for row in cited]


def test_a_class_too_small_to_run_is_counted_and_marked(found):
    counts = {c["label"]: (c["rows"], c["distinct"], c["too_small"]) for c in found["classes"]}
    assert counts == {
        "bad": (154, 152, False),
        "good": (151, 151, False),
        "[red]rare": (1, 1, True),
    }


def test_lengths_and_scripts(found):
    assert found["lengths"]["words"] == {"min": 1, "median": 10, "p95": 10, "max": 11}
    assert found["scripts"] == {"Latin": 305, "Bengali": 1, "several": 1, "none": 1}


def test_duplicates_are_counted_and_located(found):
    copies = found["duplicates"]
    counts = ("identical_rows", "repeated_rows", "near_copies", "blank_rows")
    assert [copies[name] for name in counts] == [2, 3, 1, 1]
    assert [numbers(each["rows"]) for each in copies["most_repeated"]] == [[0, 300, 301], [4, 303]]
    assert [numbers(each["rows"]) for each in copies["most_varied"]] == [[2, 302]]


def test_conflicts_are_counted_and_located(found):
    conflicts = found["conflicts"]
    assert (conflicts["texts"], conflicts["rows"], conflicts["outvoted_rows"]) == (1, 2, 1)
    assert conflicts["pairs"] == [{"labels": ["bad", "good"], "texts": 1}]
    assert numbers(conflicts["examples"][0]["rows"]) == [4, 303]


def test_only_the_telling_tokens_are_named(found):
    named = [(line["label"], line["token"]) for line in found["giveaways"]]
    assert named == [("bad", "nasty"), ("good", "lovely")]


def test_the_flipped_labels_come_first(found):
    first = found["wrong_labels"]["likeliest"][:2]
    assert {(row["row"], row["suggested"]) for row in first} == {(7, "good"), (303, "bad")}


def test_a_group_never_vouches_for_its_own_labels(findings):
    labels = np.random.default_rng(0).choice(["a", "b"], 60)
    rows = [
        (f"sign{user} post{user}x{post}", label, f"user{user}")
        for user, label in enumerate(labels)
        for post in range(6)
    ]
    data = table(rows, ("text", "label", "user"))
    assert findings(data=data)["wrong_labels"]["agreement"] > 0.9
    assert findings(data=data, group="user")["wrong_labels"]["agreement"] < 0.7


def test_overlap_between_supplied_splits(findings):
    train = comments(40)
    test = [*comments(10, seed=1), train[0], train[1], (f"{train[2][0]} indeed", "bad")]
    assert findings(data=table(train), test=table(test))["split_overlap"] == [
        {"split": "test", "rows": 13, "other": "train", "copies": 2, "near_copies": 1}
    ]


def test_overlap_with_datasets_on_disk_downloads_nothing(findings, monkeypatch):
    monkeypatch.setattr(public, "download", lambda *_: pytest.fail("a download was tried"))
    borrowed = load_dataset("demo-english").rows["text"].head(3)
    rows = [*comments(10), *((text.upper(), "bad") for text in borrowed)]
    first, *rest = findings(data=table(rows))["dataset_overlap"]
    assert first == {"dataset": "demo-english", "rows": 3, "texts": 3}
    assert [line["rows"] for line in rest] == [0, 0]


def test_a_suite_is_not_compared_with_itself(findings):
    compared = findings(suite="demo", tasks="demo-english")["dataset_overlap"]
    assert {line["dataset"] for line in compared} == {"demo-arabic", "demo-bengali"}


def test_a_damaged_dataset_is_noted_and_the_audit_goes_on(tmp_path):
    (tmp_path / "sosnet").mkdir()
    (tmp_path / "sosnet" / "other.csv").write_text("a,b\n1,2\n")
    report = audit(AuditOptions.parse({"data": table(comments(10)), "data_dir": tmp_path}))
    assert [note.split()[0] for note in report["notes"]] == ["sosnet"]


@pytest.mark.parametrize("form", ["json", "text"])
@pytest.mark.parametrize("texts", [False, True])
def test_texts_appear_only_on_request(planted, capsys, form, texts):
    options = [f"data={planted}", f"data_dir={planted.parent}", f"format={form}", f"texts={texts}"]
    assert main(["audit", *options]) == 0
    out = capsys.readouterr().out
    assert (comments(300)[7][0] in out) is texts
    assert "[red]rare" in out
    if form == "json":
        assert json.loads(out)["tasks"][0]["rows"] == 306


@settings(max_examples=20)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a b", "A b!", "a c", "!!!", "😀", "z"]), st.sampled_from("xyz")
        ),
        min_size=1,
        max_size=12,
    )
)
def test_any_small_table_gets_a_report(tmp_path_factory, rows):
    given = {"data": table(rows), "text": "text", "label": "label", "language": "en"}
    report = audit(AuditOptions.parse(given | {"data_dir": tmp_path_factory.getbasetemp()}))
    show(report, Terminal(quiet=True))
    (task,) = json.loads(json.dumps(report, allow_nan=False))["tasks"]
    assert sum(line["rows"] for line in task["classes"]) == len(rows)


def test_the_known_faults_of_the_english_datasets(real_data):
    options = {"suite": "english", "tasks": "sosnet-6,twitter-facebook", "data_dir": real_data}
    sosnet, facebook = audit(AuditOptions.parse(options))["tasks"]
    assert sosnet["conflicts"]["texts"] > 1_500
    assert sosnet["dataset_overlap"][0]["dataset"] == "twitter-offensive"
    assert sosnet["dataset_overlap"][0]["texts"] > 7_500
    positives = next(line for line in facebook["classes"] if line["label"] == "1")
    assert positives["rows"] == 7_822
    assert positives["distinct"] <= 2_789
