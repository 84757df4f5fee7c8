import pandas as pd
import pytest

from benchmarks.data.prepare import identify
from benchmarks.engine import copies
from benchmarks.engine.store import Store
from tests.samples import comments


@pytest.fixture
def rows(monkeypatch):
    monkeypatch.setattr(copies, "FEWEST_ROWS", 0)
    return pd.concat([comments(60), comments(20)], ignore_index=True)


def test_they_are_found_once_and_come_back_the_same(rows, tmp_path, monkeypatch):
    first = copies.StoredCopies(Store(tmp_path))
    first(rows)
    assert not list(tmp_path.iterdir())
    first.save()
    monkeypatch.setattr("benchmarks.data.prepare.near_clusters", None)
    found, spared = copies.StoredCopies(Store(tmp_path))(rows)
    monkeypatch.undo()
    pd.testing.assert_frame_equal(found, identify(rows)[0])
    assert spared == identify(rows)[1]


def test_other_rows_or_a_damaged_entry_get_a_new_search(rows, tmp_path):
    stored = copies.StoredCopies(Store(tmp_path))
    stored(rows)
    stored.save()
    for other in (rows[::-1].reset_index(drop=True), rows.assign(text=rows["text"] + " too")):
        pd.testing.assert_frame_equal(stored(other)[0], identify(other)[0])
    next(tmp_path.rglob(copies.FILE)).write_bytes(b"cut")
    pd.testing.assert_frame_equal(stored(rows)[0], identify(rows)[0])
