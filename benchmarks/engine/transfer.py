"""The job that makes a student's transfer texts out of the training texts."""

import json
import time
from collections.abc import Sequence
from random import Random

import numpy as np

from benchmarks.data.group import content, copy_ids
from benchmarks.data.near import resemble
from benchmarks.engine.shift import Shift
from benchmarks.engine.store import Draft

MOST_PER_ROW = 20
# A teacher's time grows with a text's length.
CROP_WORDS = 16
KEPT_SHARE = 0.8


def write(shift: Shift, draft: Draft) -> None:
    start, texts = time.perf_counter(), shift.rows.read("texts")
    held_out = texts["validation"] + texts["test"]
    made = transfer_texts(texts["train"], held_out, shift.order.arguments["count"])
    (draft.folder / "texts.json").write_text(json.dumps(made))
    notes = [f"taught on {len(made):,} transfer texts"]
    draft.facts.update(seconds=time.perf_counter() - start, notes=notes)


def transfer_texts(train: Sequence[str], held_out: Sequence[str], count: int) -> list[str]:
    """Up to `count` distinct new texts, none a copy or a near copy of a held-out one."""
    random, sources = Random(0), [words for text in train if (words := text.split())]
    count = min(count, MOST_PER_ROW * len(sources))

    def crop() -> list[str]:
        words, size = random.choice(sources), random.randint(1, CROP_WORDS)
        at = random.randint(0, max(len(words) - size, 0))
        return [word for word in words[at : at + size] if random.random() < KEPT_SHARE]

    # Some to spare, since a few are repeats.
    made = [" ".join(crop() + crop()) for _ in range(count + count // 4)]
    contents, barred = list(map(content, made)), list(map(content, held_out))
    ids, first = np.unique(copy_ids(contents), return_index=True)
    taken = copy_ids(["", *barred, *map(content, train)])
    new = np.sort(first[~np.isin(ids, taken)])
    return [made[at] for at in new[~resemble([contents[at] for at in new], barred)][:count]]
