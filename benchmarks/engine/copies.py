"""Which texts are copies of each other, kept in the store: it is most of preparing a large file."""

import unicodedata

import numpy as np
import pandas as pd

from benchmarks.data.prepare import identify
from benchmarks.engine import keys
from benchmarks.engine.store import Store, key_of

FILE = "copies.npz"
# Below this, finding them is quicker than working out the key.
FEWEST_ROWS = 5000


class StoredCopies:
    """Stands in for `identify`. It writes nothing before `save`, since a run may yet be refused."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._new: dict[str, tuple[pd.DataFrame, int]] = {}

    def __call__(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, int]:
        if len(rows) < FEWEST_ROWS:
            return identify(rows)
        key = key_of(
            {
                "copies": keys.digest([rows["text"].tolist(), rows["label"].tolist()]),
                "libraries": keys.versions(["regex"]) | {"unicode": unicodedata.unidata_version},
                "code": keys.code([identify.__module__]),
            }
        )
        if entry := self.store.get(key):
            with np.load(entry.folder / FILE) as columns:
                return rows.assign(**columns), entry.facts["spared"]
        found, spared = identify(rows)
        self._new[key] = found[["copy", "cluster"]].copy(), spared
        return found, spared

    def save(self) -> None:
        while self._new:
            key, (found, spared) = self._new.popitem()
            with self.store.lock(key):
                if self.store.get(key) is None:
                    with self.store.write(key) as draft:
                        np.savez(draft.folder / FILE, **dict(found.items()))
                        draft.facts.update(kind="shared", title="copies", spared=spared)
