import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import benchmarks
from benchmarks.export import describe, folder
from tests.export.helpers import FORMAT_1


@pytest.fixture
def export(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "model")


def weights(export):
    return max((export / "parts").rglob("*.safetensors"), key=lambda file: file.stat().st_size)


def edit(export, change):
    manifest = json.loads((export / "export.json").read_bytes())
    change(manifest)
    (export / "export.json").write_text(json.dumps(manifest))


def test_format_1_still_opens_and_repeats_its_probabilities():
    """Never export this folder again: it stands for those that users have kept."""
    expected = pd.read_csv(Path(__file__).with_name("format-1.csv"))
    before = set(psutil.Process().children())
    with benchmarks.load(FORMAT_1) as model:
        columns = [f"p_{name}" for name in model.classes]
        said = model.predict_proba(expected["text"])
        assert model.predict(expected["text"]) == expected["prediction"].tolist()
        assert model.predict_proba([]).shape == (0, len(columns))
        for wrong in ("one text", [None], expected):
            with pytest.raises(benchmarks.InputError):
                model.predict_proba(wrong)
    np.testing.assert_allclose(said, expected[columns], atol=1e-5)
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "not a folder"),
        (lambda export: (export / "export.json").unlink(), "missing or unreadable"),
        (lambda export: (export / "export.json").write_text('{"form'), "missing or unreadable"),
        (lambda export: (export / "SHA256SUMS").unlink(), "SHA256SUMS is missing"),
        (lambda export: weights(export).unlink(), "safetensors' is missing"),
        (lambda export: weights(export).write_bytes(b""), "safetensors' has changed"),
        (lambda export: (export / "parts/0/extra.json").touch(), "was added"),
        (lambda export: edit(export, lambda m: m["classes"].reverse()), "json' has changed"),
        (lambda export: edit(export, lambda m: m.update(format_version=2)), "Upgrade"),
    ],
)
def test_damage_is_named(export, damage, message):
    damage(export)
    with pytest.raises(benchmarks.InputError, match=message):
        benchmarks.load(export)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"origin": "json:loads"}, "origin"),
        ({"model": "json:loads"}, "Unknown model"),
        ({"family": "plugin.py"}, "not installed"),
        ({"members": [5]}, "before its members"),
    ],
)
def test_a_manifest_with_right_checksums_still_names_no_code(export, change, message):
    edit(export, lambda manifest: manifest["parts"][0].update(change))
    folder.seal(export)
    with pytest.raises(benchmarks.InputError, match=message):
        benchmarks.load(export)


def test_a_pickle_is_refused(export):
    (export / "parts/0/pytorch_model.bin").write_bytes(pickle.dumps({}))
    folder.seal(export)
    with pytest.raises(benchmarks.InputError, match="code or a pickle"):
        benchmarks.load(export)


def test_weights_that_their_model_cant_read_are_reported(export):
    weights(export).write_bytes(b"nonsense")
    folder.seal(export)
    with pytest.raises(benchmarks.InputError, match="can't be loaded"):
        benchmarks.load(export)


def test_the_card_may_be_edited_and_file_managers_may_litter(export):
    (export / "README.md").write_text("Ours.")
    (export / "parts/.DS_Store").touch()
    assert folder.read(export) == folder.read(FORMAT_1)


def test_a_class_name_stays_text_in_the_card():
    manifest = folder.read(FORMAT_1)
    manifest.about["class_counts"] = {"<b>[x](y)\n# z": 1}
    assert r"\<b\>\[x\](y) # z" in describe.card(manifest, None)
