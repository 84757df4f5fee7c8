"""What the harness gives a model, and what it demands back."""

import json
import subprocess
import sys

import pandas as pd
import pytest

from benchmarks import registry
from benchmarks.api import Unavailable
from benchmarks.engine.machine import this_machine
from tests.families.transformer.tiny import build
from tests.samples import board, cli, comments, fits, write_comments, write_plugin

MISFITS = """
class Reversed(Cue):
    def predict_proba(self, texts):
        return super().predict_proba(texts)[:, ::-1]

class Unnormalised(Cue):
    def predict_proba(self, texts):
        return 2 * super().predict_proba(texts)

class Short(Cue):
    def predict_proba(self, texts):
        return super().predict_proba(texts)[1:]

class Forgetful(Cue):
    def load(self, folder):
        self.counts = {}

class SlowToWake(Cue):
    "Its clock jumps by an hour during its first prediction."

    def load(self, folder):
        super().load(folder)
        self.asleep = True

    def predict_proba(self, texts):
        if getattr(self, "asleep", False):
            self.asleep, clock = False, time.perf_counter
            time.perf_counter = lambda: clock() + 3600
        return super().predict_proba(texts)

family = Family("mine", [
    spec("cue"), spec("reversed", Reversed), spec("unnormalised", Unnormalised),
    spec("short", Short), spec("forgetful", Forgetful), spec("slow-to-wake", SlowToWake),
    spec("absent", requires=("no_such_library",), extra="rnn"),
])
"""


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contract")
    plugin = write_plugin(folder, MISFITS)
    return {"data": write_comments(folder, rows=450, wrong=0), "plugin": plugin, "out": folder}


@pytest.fixture(scope="module")
def lines(options):
    models = "reversed,unnormalised,forgetful,slow-to-wake,vote-soft:cue+short,vote-soft:cue+absent"
    assert cli("run", **options, models=models) == 1
    return board(options["out"]).set_index("model")


@pytest.mark.parametrize(
    ("model", "status", "cause"),
    [
        ("reversed", "failed", "order of context.classes"),
        ("unnormalised", "failed", "sum to 1"),
        ("short", "failed", "shape"),
        ("forgetful", "failed", "loaded model"),
        ("vote-soft:cue+short", "failed", "needs short"),
        ("vote-soft:cue+absent", "skipped", "needs absent: no_such_library not installed"),
    ],
)
def test_a_wrong_answer_is_never_a_score(lines, model, status, cause):
    assert lines.loc[model, "status"] == status
    assert cause in lines.loc[model, "note"]
    assert pd.isna(lines.loc[model, "accuracy"])


def test_warm_up_stays_out_of_the_timing(lines):
    line = lines.loc["slow-to-wake"]
    assert line["n_test"] / line["texts_per_second"] < 1800


def test_a_missing_library_skips_with_the_install_command(options, lines):
    assert cli("run", **options, models="cue,absent") == 1
    assert 'pip install ".[rnn]"' in board(options["out"]).query("model == 'absent'")["note"].item()


def test_a_missing_gensim_names_the_script_that_builds_it(monkeypatch):
    found = registry.Registry.installed().find("w2v-lr")
    monkeypatch.setattr(registry, "find_spec", lambda name: None if name == "gensim" else name)
    with pytest.raises(Unavailable, match=r'tools/build_gensim\.py && pip install "\.\[classical'):
        found.check_installed()


def test_no_worker_is_handed_a_test_label(options, lines):
    (file,) = options["out"].glob(".store/entries/*/labels.json")
    assert set(json.loads(file.read_text())) == {"train", "validation"}


def test_a_combiner_is_scored_on_rows_that_it_did_not_learn(tmp_path):
    plugin = write_plugin(
        tmp_path,
        """
        import zlib
        from benchmarks.api import Combiner

        class Hash(Cue):
            def predict_proba(self, texts):
                draws = [np.random.default_rng(zlib.crc32(t.encode())) for t in texts]
                return np.array([draw.dirichlet([1, 1, 1]) for draw in draws])

        class Parrot(Combiner):
            def fit(self, members, labels):
                self.seen = dict(zip(map(bytes, members[0].probabilities), labels))
            def predict_proba(self, members):
                return np.eye(3)[[self.seen.get(bytes(p), 0) for p in members[0].probabilities]]
            def save(self, folder): pass
            def load(self, folder): self.seen = {}

        family = Family("mine", [spec("hash", Hash), spec("parrot", Parrot, members=("hash",))])
        """,
    )
    assert (
        cli("run", data=write_comments(tmp_path), plugin=plugin, models="parrot", out=tmp_path) == 0
    )
    assert board(tmp_path).query("model == 'parrot'")["validation_f1_macro"].item() < 0.2


def test_a_balance_that_a_model_lacks_is_replaced_and_named(tmp_path):
    plugin = write_plugin(
        tmp_path,
        """
        class Telling(Cue):
            def fit(self, train, validation):
                self.context.note(f"{self.context.balance} {np.bincount(train.labels)}")
                super().fit(train, validation)

        family = Family("mine", [spec("a", Telling), spec("b", Telling, balance=("weights",))])
        """,
    )
    rows = comments(300)
    rows[(rows["label"] == "kind") | (rows.index < 60)].to_csv(tmp_path / "mine.csv", index=False)
    options = {"data": tmp_path / "mine.csv", "plugin": plugin, "out": tmp_path}
    assert cli("run", **options, models="a,b", balance="smote") == 0
    assert board(tmp_path).set_index("model")["note"].to_dict() == {
        "a": "repeated rows in place of smote; none [70 70 70]",
        "b": "class weights in place of smote; weights [70 14 14]",
    }


def test_an_augmenter_adds_training_rows_only(tmp_path):
    plugin = write_plugin(
        tmp_path,
        """
        from benchmarks.api import Augmenter, Examples

        class Echo(Augmenter):
            def augment(self, train, languages):
                return Examples([text + " echo" for text in train.texts], train.labels)

        class Telling(Cue):
            def fit(self, train, validation):
                self.context.note(f"{len(train.texts)} and {len(validation.texts)}")
                super().fit(train, validation)

        family = Family("mine", [spec("a", Telling)], augmenters=[Spec("echo", Echo)])
        """,
    )
    data = write_comments(tmp_path, rows=300)
    assert cli("run", data=data, plugin=plugin, models="a", balance="echo", out=tmp_path) == 0
    assert board(tmp_path)["note"].item() == "420 and 45"


def test_tuning_follows_validation_and_resumes(tmp_path):
    plugin = write_plugin(
        tmp_path,
        f"""
        from benchmarks.api import Range

        class Picky(Cue):
            def fit(self, train, validation):
                with open({str(tmp_path / "fits")!r}, "a") as calls:
                    calls.write("x")
                super().fit(train, validation)
                if self.params["smoothing"] < 2:
                    self.counts = {{}}

        family = Family("mine", [spec("picky", Picky, space={{"smoothing": Range(1.0, 9.0)}})])
        """,
    )
    options = {"data": write_comments(tmp_path), "plugin": plugin, "models": "picky"}
    assert cli("run", **options, tune=4, out=tmp_path) == 0
    (line,) = board(tmp_path).itertuples()
    assert line.accuracy > 0.7
    assert line.note.startswith("best of 4 trials: smoothing=")
    assert cli("run", **options, tune=6, out=tmp_path) == 0
    assert len((tmp_path / "fits").read_text()) == (4 + 1) + (2 + 1)
    assert len(fits(tmp_path)) == 2


def test_keras_and_torch_finish_in_one_run_and_the_parent_imports_neither(tmp_path):
    build("bert", tmp_path / "tiny")
    script = f"""
import sys, benchmarks
board = benchmarks.run(suite="demo", tasks="demo-english", out={str(tmp_path)!r},
                       models="vote-soft:cbow-cnn+hf:{tmp_path / "tiny"}")
assert list(board["status"]) == ["ok"] * 3, board["note"]
assert not {{"torch", "tensorflow", "keras", "transformers"}} & set(sys.modules)
"""
    (tmp_path / "unguarded.py").write_text(script)
    ran = subprocess.run(
        [sys.executable, tmp_path / "unguarded.py"], capture_output=True, text=True
    )
    assert (ran.returncode, ran.stderr) == (0, "")


COUNTING = """
class Counting(Cue):
    def fit(self, train, validation):
        super().fit(train, validation)
        self.context.note(f"given {self.context.threads}, {os.environ['OMP_NUM_THREADS']}")

family = Family("mine", [Spec("counting", Counting, params={"smoothing": 1.0})])
"""


@pytest.mark.parametrize("threads", [1, 9999])
def test_threads_caps_the_cores_of_a_fit(tmp_path, threads):
    files = {"data": write_comments(tmp_path), "plugin": write_plugin(tmp_path, COUNTING)}
    assert cli("run", **files, out=tmp_path, models="counting", threads=threads) == 0
    cores = min(threads, this_machine().cores)
    assert board(tmp_path)["note"][0] == f"given {cores}, {cores}"
