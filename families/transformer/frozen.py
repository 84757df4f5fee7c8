"""Sentence vectors from an encoder that is not trained."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from benchmarks.api import Array
from families.transformer.encoder import Encoder, sorted_batches

MAX_TOKENS = 128


class FrozenEncoder:
    """Runs on the CPU in fp32, so that stored vectors agree with those of any later machine."""

    def __init__(self, checkpoint_or_folder: str | Path, threads: int = 1) -> None:
        self.threads = threads
        self.encoder = Encoder(str(checkpoint_or_folder), MAX_TOKENS, "mean").eval()

    def embed(self, texts: Sequence[str]) -> Array:
        """A float32 row per text: the mean of its tokens' last states."""
        torch.set_num_threads(self.threads)
        rows = self.encoder.tokenize(texts)
        vectors = np.empty((len(rows), self.encoder.width), np.float32)
        with torch.inference_mode():
            for batch in sorted_batches([len(row) for row in rows], "cpu"):
                vectors[batch] = self.encoder([rows[row] for row in batch]).numpy()
        return vectors

    def save(self, folder: Path) -> None:
        """Write a folder that `FrozenEncoder(folder)` loads with no network."""
        self.encoder.save(folder)
