import errno
import os
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from benchmarks.api import Outputs
from benchmarks.cli import main
from benchmarks.engine import upkeep
from benchmarks.engine.store import WEIGHTS, Store, key_of

plain = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
values = st.recursive(
    plain, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3)
)
names = st.text().filter(lambda name: name != "code")
recipes = st.dictionaries(names, values, max_size=4)


def backwards(value):
    if isinstance(value, dict):
        return {name: backwards(value[name]) for name in reversed(value)}
    return list(map(backwards, value)) if isinstance(value, list) else value


@given(recipes)
def test_a_key_is_a_safe_file_name_and_ignores_the_order_of_names(recipe):
    assert set(key_of(recipe)) <= set("0123456789abcdef-")
    assert key_of(recipe) == key_of(backwards(recipe))


@given(recipes, names, values, values)
def test_any_other_value_gives_another_key(recipe, name, one, other):
    assume(one != other)
    first, second = (key_of(recipe | {name: value}).split("-") for value in (one, other))
    assert first[0] != second[0]


@given(recipes, values, values)
def test_code_decides_the_second_part_alone(recipe, one, other):
    assume(one != other)
    first, second = (key_of(recipe | {"code": code}).split("-") for code in (one, other))
    assert first[0] == second[0]
    assert first[1] != second[1]


@given(st.text(min_size=2), st.data())
def test_moving_the_boundary_between_two_values_gives_another_key(text, data):
    cut = data.draw(st.integers(1, len(text) - 1))
    assert key_of({"a": [text[:cut], text[cut:]]}) != key_of({"a": [text, ""]})


def test_values_that_look_alike_have_their_own_keys():
    arrays = [np.zeros(2), np.zeros((1, 2)), np.zeros(2, int)]
    alike = [1, 1.0, True, "1", [1], None, "null", [0.0, 0.0], *arrays]
    assert len({key_of({"a": value}) for value in alike}) == len(alike)


def put(store, key, kind="fit", seconds=1.25):
    with store.lock(key), store.write(key) as draft:
        draft.facts.update(kind=kind, seconds=seconds)
        draft.put_outputs("test", Outputs(np.eye(3)))
        if kind == "fit":
            (draft.folder / WEIGHTS).mkdir()
            (draft.folder / WEIGHTS / "w").write_bytes(b"weights")
    return store[key].folder


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / ".store")


@given(st.sampled_from(["entry.json", "test.npz", f"{WEIGHTS}/w"]), st.booleans(), st.data())
def test_no_cut_or_changed_byte_reaches_a_reader(tmp_path_factory, name, cut, data):
    store = Store(tmp_path_factory.mktemp("store"))
    file = put(store, "a-1") / name
    sound, content = store.get("a-1", weights=True), bytearray(file.read_bytes())
    at = data.draw(st.integers(0, len(content) - 1))
    content[at] ^= data.draw(st.integers(1, 255))
    file.write_bytes(content[:at] if cut else content)
    # In the record, a space may turn into a tab without harm.
    assert store.get("a-1", weights=True) in ([None, sound] if name == "entry.json" else [None])
    assert name != f"{WEIGHTS}/w" or store.get("a-1") == sound


def test_a_changed_fact_is_noticed(store):
    record = put(store, "a-1") / "entry.json"
    record.write_text(record.read_text().replace("1.25", "9.25"))
    assert store.get("a-1") is None


def test_a_failed_write_leaves_the_entry_that_was_there(store):
    put(store, "a-1")
    with pytest.raises(ZeroDivisionError), store.write("a-1") as draft:
        draft.facts["seconds"] = 1 / 0
    assert store.get("a-1", weights=True).facts["seconds"] == 1.25
    put(store, "a-1", seconds=2)
    assert store.get("a-1", weights=True).facts["seconds"] == 2
    assert not any(store.folder.glob("drafts/*"))


def test_a_vague_error_on_a_full_disk_is_put_down_to_the_disk(store, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=0))
    with pytest.raises(OSError, match=os.strerror(errno.ENOSPC)), store.write("a-1"):
        raise RuntimeError("unexpected pos 64 vs 0")


@pytest.fixture
def mixed(store):
    """One item of each kind."""
    os.utime(put(store, "a-old") / "entry.json", (0, 0))
    put(store, "a-new")
    put(store, "b-1", "shared")
    (put(store, "c-1") / "test.npz").unlink()
    for kind in ("drafts", "checkpoints"):
        (store.folder / kind / "d-1").mkdir(parents=True)
        (store.folder / kind / "d-1" / "part").write_bytes(b"x" * 1_500_000)
    return store


def command(store, *options):
    return main(["store", f"out={store.folder.parent}", *options])


def kinds(store):
    return sorted(item.kind for item in upkeep.inventory(store))


def test_the_store_is_shown_by_kind(mixed, capsys):
    assert command(mixed) == 0
    lines = {line.split()[0]: line.split()[-3:] for line in capsys.readouterr().out.splitlines()}
    assert lines["drafts"] == ["1", "1.5", "MB"]
    assert kinds(mixed) == sorted(upkeep.KINDS)
    files = [file for file in mixed.folder.rglob("*") if file.is_file()]
    assert sum(i.size for i in upkeep.inventory(mixed)) == sum(f.stat().st_size for f in files)


@pytest.mark.parametrize("kind", sorted(set(upkeep.KINDS) - {"results"}))
def test_pruning_removes_that_kind_alone(mixed, kind):
    assert command(mixed, f"prune={kind}") == 0
    assert kinds(mixed) == sorted(set(upkeep.KINDS) - {kind})
    assert mixed.get("a-new")


def test_pruning_all_leaves_what_lies_beside_the_store(mixed, tmp_path):
    (tmp_path / "leaderboard.csv").write_text("mine")
    assert command(mixed, "prune=all") == 0
    assert kinds(mixed) == []
    assert (tmp_path / "leaderboard.csv").read_text() == "mine"


def test_beside_a_run_only_abandoned_drafts_go(mixed):
    with mixed.in_use(), mixed.lock("e-1"), mixed.write("e-1"):
        assert command(mixed, "prune=all") == 1
        assert [folder.name for folder in mixed.folder.glob("drafts/*")] == ["e-1"]
        assert kinds(mixed) == sorted(upkeep.KINDS)
    assert mixed.get("e-1")


def test_bad_options_remove_nothing(mixed, tmp_path, capsys):
    assert command(mixed, "prune=drafts,wieghts") == 2
    assert "Did you mean 'weights'" in capsys.readouterr().err
    assert main(["store", f"out={tmp_path / 'nowhere'}", "prune=all"]) == 2
    assert kinds(mixed) == sorted(upkeep.KINDS)
    assert not (tmp_path / "nowhere").exists()
