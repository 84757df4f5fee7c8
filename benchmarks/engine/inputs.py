"""The rows of one fold as workers get them: everything but the test labels."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from benchmarks.api import Array, Examples
from benchmarks.engine.keys import digest
from benchmarks.engine.store import Entry, Store, key_of

if TYPE_CHECKING:
    from benchmarks.data.prepare import Prepared

SAMPLE = 5000
"""How many texts of each split a timing may use."""


class Handout:
    """Written to the store only if some job is going to read it."""

    def __init__(self, task: Prepared, fold: int) -> None:
        parts: dict[str, Array] = vars(task.folds[fold])
        texts = {name: task.rows["text"].iloc[rows].tolist() for name, rows in parts.items()}
        self._files: dict[str, Any] = {
            "texts": texts,
            "labels": {name: task.labels[parts[name]].tolist() for name in ("train", "validation")},
            "groups": task.rows["group"].iloc[parts["validation"]].tolist(),
            "languages": task.rows["language"].iloc[parts["train"]].tolist(),
        }
        self.key = key_of({"rows": digest(self._files)})
        # Apart, so that the other texts don't count towards a model's peak memory.
        self._files["sample"] = {name: part[:SAMPLE] for name, part in texts.items()}
        self.rows = len(texts["train"])
        self.words = sum(text.count(" ") + 1 for text in texts["train"])

    def write(self, store: Store) -> None:
        with store.lock(self.key):
            if store.get(self.key) is None:
                with store.write(self.key) as draft:
                    draft.facts["kind"] = "rows"
                    for name, content in self._files.items():
                        (draft.folder / f"{name}.json").write_text(json.dumps(content))


@dataclass(frozen=True)
class Rows:
    """The worker's side of a `Handout`."""

    entry: Entry

    def read(self, name: str) -> Any:
        return json.loads((self.entry.folder / f"{name}.json").read_bytes())

    def splits(self) -> tuple[Examples, Examples, list[str]]:
        """Train, validation, and the test texts."""
        texts, labels = self.read("texts"), self.read("labels")
        train, validation = (
            Examples(texts[name], np.array(labels[name])) for name in ("train", "validation")
        )
        return train, validation, texts["test"]
