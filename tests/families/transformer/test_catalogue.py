import subprocess
import sys

import huggingface_hub
import pytest

from benchmarks.api import InputError, Unavailable, Workload
from families.transformer import checkpoints, family, parameters

SPECS = {spec.name: spec for spec in family.models if not spec.members}
FILES = ("config.json", "model.safetensors", "tokenizer.json")
COMMIT = "c0ffee" + "0" * 34


def fill(folder, names=FILES):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        (folder / name).write_text("{}")
    return folder


@pytest.fixture
def hub_cache(tmp_path, monkeypatch):
    """The place of `some/model` in an empty cache, with the hub out of reach."""

    def unreachable(*args, **kwargs):
        raise ConnectionError("no route")

    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", unreachable)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    (fill(tmp_path / "models--some--model" / "refs", ()) / "main").write_text(COMMIT)
    return tmp_path / "models--some--model" / "snapshots" / COMMIT


def test_planning_imports_no_numerical_library(tmp_path):
    script = (
        "import sys; from families.transformer import family;"
        "spec = family.patterns['hf:HUB_ID'](sys.argv[1]); spec.inputs(spec.params, 'en');"
        "assert not {'numpy', 'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, fill(tmp_path)], check=True)


@pytest.mark.parametrize("name", SPECS)
def test_defaults_are_valid_and_more_text_takes_longer(name):
    spec = SPECS[name]
    parameters.check(spec.params)
    assert set(spec.space) <= set(spec.params)
    small, large = (Workload(n, 15 * n, 2, "en", False, spec.params) for n in (200, 20_000))
    assert 0 < spec.seconds(small) < spec.seconds(large)


def test_attention_takes_short_names_and_ids():
    spec = family.patterns["attention:A+B"]("mdeberta+hf:some/model")
    assert parameters.checkpoints(spec.params) == ["microsoft/mdeberta-v3-base", "some/model"]
    assert spec.params["precision"] == "fp32"


@pytest.mark.parametrize(
    ("names", "message"),
    [("minilm", "two encoders"), ("minlm+bert", "Did you mean 'minilm'"), ("bert+hf:", "needs")],
)
def test_bad_members_are_refused(names, message):
    with pytest.raises(InputError, match=message):
        family.patterns["attention:A+B"](names)


@pytest.mark.parametrize(
    "bad",
    [
        {"epochs": 0},
        {"learning_rate": float("nan")},
        {"pooling": "max"},
        {"fusion_heads": 5},
        {"top_layers": 0},
    ],
)
def test_bad_parameters_are_refused_before_any_work(bad):
    spec = SPECS["fusionbullynet"]
    with pytest.raises(InputError, match=next(iter(bad))):
        spec.inputs({**spec.params, **bad}, "mul")


def test_a_folders_revision_follows_its_content_alone(tmp_path):
    first, second = fill(tmp_path / "first"), fill(tmp_path / "second")
    assert checkpoints.revision(str(first)) == checkpoints.revision(str(second))
    (second / "model.safetensors").write_text("[]")
    assert checkpoints.revision(str(first)) != checkpoints.revision(str(second))


def test_a_folder_without_weights_is_unavailable(tmp_path):
    with pytest.raises(Unavailable, match="no weights"):
        checkpoints.revision(str(fill(tmp_path, ["config.json", "vocab.txt"])))


def test_a_missing_folder_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="neither a folder nor"):
        checkpoints.revision(str(tmp_path / "absent"))


def test_a_cached_model_needs_no_network(hub_cache):
    fill(hub_cache)
    assert checkpoints.revision("some/model") == COMMIT
    assert checkpoints.locate("some/model") == hub_cache


def test_a_half_cached_model_is_unavailable_with_the_cause(hub_cache):
    fill(hub_cache, ["config.json", "tokenizer.json"])
    with pytest.raises(Unavailable, match=r"some/model.*no route"):
        checkpoints.revision("some/model")
