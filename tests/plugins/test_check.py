from importlib.util import find_spec
from pathlib import Path

import pytest

from benchmarks.cli import main
from benchmarks.plugins.check import CheckOptions, check
from families.ensemble import RULES

FAULTY = Path(__file__).with_name("faulty.py")
FASTTEXT = Path(__file__).parents[2] / "examples" / "fasttext_family.py"


def verdicts(**options):
    return {verdict.model: verdict for verdict in check(CheckOptions.parse(options))}


def assert_passes(*needs, **options):
    if missing := [module for module in needs if not find_spec(module)]:
        pytest.skip(f"{missing[0]} is not installed")
    found = verdicts(**options)
    assert found
    assert [v for v in found.values() if v.status != "ok" or v.remarks] == []


@pytest.fixture(scope="module")
def faulty():
    return verdicts(family="faulty", plugin=FAULTY)


@pytest.mark.parametrize(
    ("model", "remark"),
    [
        ("Sorted", "class order: the probability columns are not in the order"),
        ("ReversedVote", "class order: "),
        ("Unnormalised", "probabilities: some rows of probabilities don't sum to 1"),
        ("Unseeded", "determinism: "),
        ("BatchScaled", "batching: "),
        ("NeedsWords", "odd texts: on '': IndexError: string index out of range (faulty.py, line"),
        ("Forgetful", "load: "),
        ("Pickled", "save: weights.bin is a pickle"),
        ("Crashes", "fit: the worker exited with status 3"),
    ],
)
def test_each_fault_is_named(faulty, model, remark):
    assert faulty[model].status == "failed"
    assert faulty[model].remarks[0].startswith(remark)


def test_a_sound_model_passes_after_a_crash(faulty):
    assert (faulty["Letters"].status, faulty["Letters"].remarks) == ("ok", [])


def test_what_cannot_be_had_or_was_not_asked_for_is_skipped(faulty):
    assert {faulty[name].status for name in ("Missing", "Downloads", "Long")} == {"skipped"}


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        ("family=faulty models=Long", 0, "1 passed"),
        ("family=faulty models=Missing", 1, "no_such_module not installed"),
        ("family=hanging timeout=3", 1, "probabilities: stopped after 3 s"),
        ("family=fawlty", 2, "Did you mean 'faulty'"),
        ("family=faulty models=majority", 2, "belongs to the family classical"),
        ("family=faulty params.Letters.size=1", 2, "Unknown parameter of Letters"),
        ("family=faulty params.Leters.size=1", 2, "Did you mean 'Letters'"),
    ],
)
def test_exit_status_and_message(capsys, options, status, said):
    assert main(["check", *options.split(), f"plugin={FAULTY}"]) == status
    assert said in "".join(capsys.readouterr())


def test_classical_models_pass():
    assert_passes("lightgbm", family="classical", models="tfidf-lr,char-linearsvc,tfidf1k-gb")


def test_ensembles_pass():
    rules = [f"{rule}:a+b+c" for rule in RULES]
    assert_passes(family="ensemble", models=[*rules, "auto-stack", "student"])


def test_a_keras_network_passes():
    params = {"cbow-cnn": {"min_steps": 30, "units": 16, "embedding_size": 16}}
    assert_passes("tensorflow", "gensim", family="rnn", models="cbow-cnn", params=params)


def test_a_transformer_passes(tmp_path):
    pytest.importorskip("transformers")
    from tests.families.transformer.tiny import build

    name = f"hf:{build('bert', tmp_path)}"
    params = {name: {"learning_rate": 0.003, "epochs": 8, "min_steps": 0, "max_tokens": 32}}
    assert_passes(family="transformer", models=[name], params=params)


def test_the_fasttext_example_passes():
    assert_passes("fasttext", family="fasttext", plugin=FASTTEXT)
