import re
import subprocess
import sys

import pandas as pd
import pytest
from pydantic import ValidationError

from benchmarks.data import public
from benchmarks.data.declared import DatasetSpec, Mixture, SuiteSpec
from benchmarks.data.suites import (
    dataset_names,
    dataset_spec,
    describe_suites,
    harmless_labels,
    load_dataset,
    load_suite,
)
from benchmarks.errors import InputError, Unavailable


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    monkeypatch.setenv("BENCHMARKS_OFFLINE", "1")


def place(folder, name, labels):
    spec = dataset_spec(name)
    path = folder / name / "copy.csv"
    path.parent.mkdir()
    texts = [f"{name} comment {n}" for n in range(len(labels))]
    pd.DataFrame({spec.text: texts, spec.label: labels}).to_csv(path, index=False)
    return path


def test_the_suites_and_their_tasks():
    assert {suite["name"]: suite["tasks"] for suite in describe_suites()} == {
        "arabic": ["arcyc", "arabic-abusive", "mpold", "alsuwaylimi"],
        "bengali": ["bengali-5", "bengali-2"],
        "bengali-external": ["bengali-hate", "bengali-threat"],
        "bilingual": ["english-arabic"],
        "demo": ["demo-bengali", "demo-english", "demo-arabic"],
        "english": ["sosnet-6", "sosnet-5", "twitter-offensive", "twitter-facebook"],
    }


def test_listing_imports_nothing_heavy():
    code = (
        "import sys; from benchmarks.data.suites import describe_suites; describe_suites();"
        "assert not {'pandas', 'numpy', 'pydantic'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_every_declaration_is_valid_and_names_its_harmless_labels():
    tasks = [task for suite in describe_suites() for task in suite["tasks"]]
    assert all(harmless_labels(name) for name in tasks + dataset_names())
    assert harmless_labels("bengali-2") == harmless_labels("english-arabic") == ("not bully",)
    assert harmless_labels("sosnet-5") == ("not_cyberbullying",)


def test_a_faulty_declaration_is_refused():
    with pytest.raises(ValidationError, match="not among the labels"):
        DatasetSpec.model_validate(dataset_spec("sosnet").model_dump() | {"harmless": ["fine"]})
    with pytest.raises(ValidationError, match="must come earlier"):
        SuiteSpec.model_validate({"description": "", "tasks": {"a": {"parent": "b"}}})


@pytest.mark.parametrize("load", [load_suite, load_dataset, harmless_labels])
def test_a_misspelt_name(load):
    with pytest.raises(InputError, match="Did you mean"):
        load("bengali-hat")


def test_the_demo_is_embedded_and_marked(tmp_path):
    datasets = [task.read() for task in load_suite("demo", tmp_path).tasks]
    assert [dataset.language for dataset in datasets] == ["bn", "en", "ar"]
    for dataset in datasets:
        assert dataset.caveats == ("demonstration on model-written comments, not a benchmark",)
        assert "not bully" in set(dataset.rows["label"])


def test_reading_is_late_and_shared(tmp_path, monkeypatch):
    monkeypatch.setenv("BENCHMARKS_DATA", str(tmp_path))
    fine, merged = load_suite("bengali").tasks
    place(tmp_path, "bengali-cyberbullying", ["Troll ", "not bully", "spam"])
    assert merged.parent is fine
    assert merged.read() is fine.read()
    assert set(merged.merge) == set(dataset_spec("bengali-cyberbullying").labels) - {"not bully"}
    assert fine.read().rows["label"].tolist() == ["troll", "not bully"]
    assert "copy.csv: 1 left out, an unknown label: line 4" in fine.read().notes
    assert re.fullmatch("3 of 44,001 rows, .* no known checksum or counts", fine.read().caveats[0])


def test_the_whole_copy_is_known_by_its_counts_and_preferred(tmp_path):
    labels = ["not bully"] * 15_340 + ["threat"] * 1_694 + ["troll"] * 26_967
    path = place(tmp_path, "bengali-cyberbullying", labels)
    path.with_name("comments.csv").write_text("comment,label\nhello,troll\n")
    dataset = load_dataset("bengali-cyberbullying", tmp_path)
    assert (len(dataset.rows), dataset.caveats) == (44_001, ())


def test_a_missing_dataset_says_which_file_to_put_where(tmp_path):
    with pytest.raises(Unavailable) as error:
        load_suite("bengali", tmp_path).tasks[0].read()
    folder = tmp_path / "bengali-cyberbullying"
    assert f"Put 'bangla_online_comments_dataset.xlsx' in {folder}" in str(error.value)


def test_a_mixture_is_binary_capped_and_repeatable(tmp_path):
    place(tmp_path, "sosnet", ["age", "gender"] * 10 + ["not_cyberbullying"] * 3)
    place(tmp_path, "arcyc", ["yes", "no"] * 4)
    mixture = Mixture(
        datasets=["sosnet", "arcyc"],
        optional=["arbcyd"],
        harmless="a",
        harmful="b",
        most=5,
        caveat="c",
    )
    first, second = (
        public.read_mixture(mixture, lambda name: load_dataset(name, tmp_path), harmless_labels)
        for _ in range(2)
    )
    counts = first.rows.groupby(["language", "label"]).size().to_dict()
    assert counts == {("ar", "a"): 4, ("ar", "b"): 4, ("en", "a"): 3, ("en", "b"): 5}
    assert first.rows.equals(second.rows)
    assert (first.language, first.caveats[0]) == ("mul", "c, from sosnet, arcyc")
    assert any("arbcyd is missing" in note for note in first.notes)


@pytest.mark.parametrize("name", ["bengali-cyberbullying", "bengali-hate", "sosnet", "arcyc"])
def test_real_files_are_read_as_pandas_reads_them(real_data, name):
    spec, dataset = dataset_spec(name), load_dataset(name, real_data)
    plain = pd.read_csv(real_data / name / dataset.rows["source"][0], dtype=str, na_filter=False)
    texts = plain[spec.text].str.replace(r"\r\n?", "\n", regex=True)
    assert dataset.rows["text"].tolist() == texts.iloc[dataset.rows["row"]].tolist()
    assert len(dataset.rows) == (texts.str.strip() != "").sum()
    partial = len(plain) < spec.rows
    assert dataset.caveats == (f"{len(plain):,} of {spec.rows:,} rows",) * partial


def test_every_line_of_the_messy_file_is_accounted_for(real_data):
    dataset = load_dataset("arabic-abusive", real_data)
    lines = (real_data / "arabic-abusive" / "Cyber_2021.csv").read_text("utf-8").split("\n")
    lost = [note for note in dataset.notes if "left out" in note or "blank" in note]
    located = re.findall(r"\d+", " ".join(note.rpartition(":")[2] for note in lost))
    kept = sum(text.count("\n") + 1 for text in dataset.rows["text"])
    assert 1 + kept + len(set(located)) == len(lines)
    assert set(dataset.rows["label"]) == {"cyber", "not cyber"}


@pytest.mark.parametrize("name", ["hatecheck", "hatecheck-arabic"])
def test_hatecheck_keeps_its_functionality_and_target(real_data, name):
    rows = load_dataset(name, real_data).rows
    assert rows["functionality"].nunique() > 20
    assert {"women", ""} <= set(rows["target"])
