import shlex

import numpy as np
import pandas as pd
import pytest

from benchmarks.cli import main
from benchmarks.data.prepare import Preparer
from benchmarks.data.suites import load_dataset, load_suite
from benchmarks.stress import cases
from benchmarks.stress.measure import scores
from tests.export.helpers import DEMO, command

PLUGIN = '''
import numpy as np
from benchmarks.api import Family, Model, Spec

class Keyword(Model):
    """Calls a text an insult if it holds a word, and harmless otherwise."""

    def fit(self, train, validation): pass
    def save(self, folder): pass
    def load(self, folder): pass

    def predict_proba(self, texts):
        if self.params["fragile"] and any("atheists" in text for text in texts):
            raise RuntimeError("it broke")
        words = self.params["words"].split()
        return np.eye(3)[[0 if any(word in text for word in words) else 1 for text in texts]]

family = Family("toy", [
    Spec("keyword", Keyword, params={"words": "idiot women you", "fragile": False}),
    Spec("fragile", Keyword, params={"words": "", "fragile": True}),
])
'''
HATECHECK = """functionality,test_case,label_gold,target_ident
rude_h,those idiot elves,hateful,elves
rude_h,those dreadful elves,hateful,elves
kind_nh,bless the dwarves,non-hateful,dwarves
object_nh,an idiot printer,non-hateful,
"""


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stress")
    demo = pd.read_csv(DEMO)["text"]
    long = demo[demo.str.split().str.len() > 9].tolist()
    other = [long[0].upper(), f"RT {long[1]} lol", "an idiot wrote that", "vile rot", "fine day"]
    labels = ["age"] * 4 + ["not_cyberbullying"]
    sosnet = pd.DataFrame({"tweet_text": other, "cyberbullying_type": labels}).to_csv(index=False)
    for name, content in {"hatecheck": HATECHECK, "sosnet": sosnet}.items():
        (folder / name).mkdir()
        (folder / name / "made-up.csv").write_text(content)
    (folder / "toy.py").write_text(PLUGIN)
    given = {"suite": "demo", "tasks": "demo-english", "data_dir": folder, "download": "false"}
    given |= {"plugin": folder / "toy.py", "out": folder / "out"}
    assert command("stress", **given, models="keyword") == 0
    return given


def table(options, name, model="keyword"):
    lines = pd.read_csv(options["out"] / f"demo/tables/stress-{name}.csv")
    assert (lines["format_version"] == 1).all()
    return lines[lines["model"] == model].set_index("case")


def test_hatecheck_is_scored_by_functionality_and_target(options):
    lines = table(options, "hatecheck")
    assert list(lines.index) == ["all", "kind_nh", "object_nh", "rude_h", "dwarves", "elves"]
    assert lines["accuracy"].tolist() == [0.5, 1, 0, 0.5, 1, 0.5]
    assert np.isnan(lines.loc["rude_h", "false_alarms"])
    assert "4 of 3,728 rows" in lines.loc["all", "note"]


def test_a_biased_model_is_found_out(options):
    alarms = table(options, "identity")["false_alarms"]
    assert (alarms["women"], alarms["men"], alarms["no identity"]) == (1, 0, 0)


def test_disguises_slip_past_a_keyword(options):
    lines = table(options, "spelling")
    assert lines["n"].nunique() == 1
    assert (lines["caught"].drop("as written") < lines.loc["as written", "caught"]).all()


def test_transfer_drops_copies_and_near_copies_and_says_what_is_missing(options):
    lines = table(options, "transfer")
    assert lines.loc["sosnet", ["n", "caught", "false_alarms"]].tolist() == [3, 0.5, 0]
    assert lines.loc["sosnet", "note"].startswith("2 of 5 texts removed")
    assert lines.loc["twitter-offensive", "status"] == "skipped"
    assert "DATA_DIR/twitter-offensive" in lines.loc["twitter-offensive", "note"]


def test_a_lines_command_makes_it_again(tmp_path, monkeypatch):
    monkeypatch.chdir(DEMO.parent)
    given = {"data": DEMO, "models": "tfidf-lr", "params.tfidf-lr.C": 9, "harmless": "not bully"}
    assert command("stress", **given, checks="spelling,identity", sample=20, out=tmp_path) == 0
    name = "english/tables/stress-spelling.csv"
    (line,) = set(pd.read_csv(tmp_path / name)["command"])
    assert main([*shlex.split(line)[1:], f"out={tmp_path / 'again'}"]) == 0
    assert (tmp_path / "again" / name).read_bytes() == (tmp_path / name).read_bytes()


def test_a_failure_costs_one_check_and_earlier_lines_stay_once(options):
    before = table(options, "identity")
    assert command("stress", **options, models="fragile,keyword", checks="identity,spelling") == 1
    assert table(options, "identity", "fragile")["status"].tolist() == ["failed"]
    assert set(table(options, "spelling", "fragile")["status"]) == {"ok"}
    assert command("stress", **options, models="fragile", checks="identity") == 1
    pd.testing.assert_frame_equal(table(options, "identity"), before, check_dtype=False)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"models": "majority"}, "harmless=CLASS"),
        ({"models": "majority", "harmless": "not bully,insult,threat"}, "harmless=CLASS"),
        ({"models": "majority", "harmless": "not-bully"}, "Did you mean 'not bully'"),
        ({"models": "majority", "checks": "speling"}, "Did you mean 'spelling'"),
        ({"harmless": "not bully"}, "Name the models"),
    ],
)
def test_bad_requests_are_refused_before_any_fit(tmp_path, capsys, given, message):
    assert command("stress", data=DEMO, out=tmp_path, **given) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_each_language_has_sentences_and_bengali_says_it_has_no_hatecheck():
    for task in map(Preparer(), load_suite("demo").tasks):
        setting = cases.Setting(task, ("not bully",), 10, load_dataset)
        assert all(case.rows["text"].is_unique for case in cases.identity(setting))
        assert {len(case.rows) for case in cases.spelling(setting)} == {10}
        if task.language == "bn":
            assert [case.rows for case in cases.hatecheck(setting)] == [None]


def test_scores_count_harmful_and_harmless_rows_apart():
    line = scores(pd.DataFrame({"harmful": [1, 1, 1, 1, 0, 0]}), np.array([1, 1, 1, 0, 1, 0]) > 0)
    assert (line["caught"], line["false_alarms"]) == (0.75, 0.5)
    assert line["f1_macro"] == pytest.approx((0.75 + 0.5) / 2)
