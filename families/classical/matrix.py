"""A feature matrix as blocks side by side, each in the form that is cheapest to multiply."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from benchmarks.api import Array

type Flat = Any
"""One plain matrix: a NumPy array or a CSR array."""

FEW_ENTRIES = 200


@dataclass(frozen=True)
class Block:
    """The columns `values @ basis`, or `values` alone where there is no basis."""

    values: Flat
    basis: Flat = None

    @property
    def width(self) -> int:
        return int((self.values if self.basis is None else self.basis).shape[1])

    @property
    def dense(self) -> bool:
        return isinstance(self.values, np.ndarray)

    def times(self, weights: Array) -> Array:
        return self.values @ (weights if self.basis is None else self.basis @ weights)

    def transposed_times(self, rows: Array) -> Array:
        sums = self.values.T @ rows
        return sums if self.basis is None else self.basis.T @ sums

    def select(self, columns: Array) -> Block:
        if self.basis is None:
            return Block(self.values[:, columns])
        return Block(self.values, self.basis[:, columns])

    def presence(self) -> Block:
        """1 for each value above zero. With a basis, the product then counts words."""
        basis = None if self.basis is None else (self.basis > 0).astype(np.float32)
        return Block((self.values > 0).astype(np.float32), basis)

    def expand(self) -> Flat:
        if self.basis is None:
            return self.values
        # Summed in float64, so that the order of a batch's words can't move a value past a split.
        return (self.values.astype(float) @ self.basis).astype(np.float32)


def split(weights: Array, widths: Sequence[int]) -> list[Array]:
    """The rows of `weights` that belong to each block."""
    return np.split(weights, np.cumsum(widths)[:-1])


def times(blocks: Sequence[Block], weights: Array) -> Array:
    shares = split(weights, [block.width for block in blocks])
    return np.sum([block.times(share) for block, share in zip(blocks, shares, strict=True)], axis=0)


def transposed_times(blocks: Sequence[Block], rows: Array) -> Array:
    return np.vstack([block.transposed_times(rows) for block in blocks])


def flatten(blocks: Sequence[Block]) -> Flat:
    parts = [block.expand() for block in blocks]
    if all(block.dense for block in blocks):
        return np.hstack(parts)
    flat = sparse.hstack([sparse.csr_array(part) for part in parts], format="csr")
    flat.sort_indices()
    return flat


def csr(values: Array, rows: Array, columns: Array, shape: tuple[int, int]) -> Flat:
    """From entries in row order, with the 32-bit indices that scikit-learn's trees need."""
    starts = rows.searchsorted(np.arange(shape[0] + 1)).astype(np.int32)
    return sparse.csr_array((values.astype(np.float32), columns.astype(np.int32), starts), shape)


def tally(rows: Array, columns: Array) -> tuple[Array, Array, Array]:
    """The distinct (row, column) pairs in order, and how often each occurs."""
    keys = rows << 32 | columns
    keys.sort()
    # By hand, because `np.unique` takes several times as long on a single text.
    changes = np.ones(len(keys) + 1, bool)
    changes[1:-1] = keys[1:] != keys[:-1]
    edges = changes.nonzero()[0]
    keys = keys[edges[:-1]]
    return keys >> 32, keys & 0xFFFFFFFF, edges[1:] - edges[:-1]


def product(values: Array, rows: Array, columns: Array, height: int, weights: Array) -> Array:
    """`csr(...) @ weights`. For a few entries, building the matrix would take most of the time."""
    if len(values) > FEW_ENTRIES:
        return csr(values, rows, columns, (height, len(weights))) @ weights
    sums = np.zeros((height, weights.shape[1]), np.float32)
    np.add.at(sums, rows, values.astype(np.float32)[:, None] * weights.take(columns, axis=0))
    return sums


def one_hot(labels: Array, classes: int) -> Array:
    return np.eye(classes, dtype=np.float32)[labels]


def both(probabilities: Any) -> Array:
    """A column per class, where a binary model gives only the second class's."""
    if probabilities.ndim == 2 and probabilities.shape[1] > 1:
        return probabilities
    return np.column_stack([1 - probabilities, probabilities])
