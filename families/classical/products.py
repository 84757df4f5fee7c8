"""Dot products and distances between many rows, with the well-filled columns left to BLAS."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from benchmarks.api import Array
from families.classical.matrix import Flat

# Above this share of non-zero rows, a column is quicker to multiply as a dense one.
DENSE_SHARE = 0.08
CELLS_AT_ONCE = 4_000_000


@dataclass
class Points:
    """Rows to compare others with."""

    dense_columns: Array
    """A mask."""
    dense: Array
    rest: Flat

    @classmethod
    def of(cls, x: Flat, dense_columns: Array | None = None) -> Self:
        if not sparse.issparse(x):
            return cls(np.ones(x.shape[1], bool), x, sparse.csr_array((len(x), 0), dtype=x.dtype))
        if dense_columns is None:
            dense_columns = np.bincount(x.indices, minlength=x.shape[1]) > DENSE_SHARE * x.shape[0]
        dense = x[:, dense_columns.nonzero()[0]].toarray()
        return cls(dense_columns, dense, x[:, (~dense_columns).nonzero()[0]])

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: Array | slice) -> Points:
        return Points(self.dense_columns, self.dense[rows], self.rest[rows])

    @cached_property
    def squares(self) -> Array:
        return row_norms(self.dense, squared=True) + row_norms(self.rest, squared=True)

    @cached_property
    def _by_column(self) -> Flat:
        return self.rest.T.tocsr()

    def like(self, x: Flat) -> Points:
        return Points.of(x.astype(self.dense.dtype), self.dense_columns)

    def dots(self, others: Points) -> Iterator[tuple[slice, Array]]:
        """A few of `others` at a time, each with a row of its products with these points."""
        step = max(CELLS_AT_ONCE // max(len(self), 1), 1)
        for start in range(0, len(others), step):
            some = slice(start, min(start + step, len(others)))
            dots = others.dense[some] @ self.dense.T
            if self.rest.nnz:
                dots += safe_sparse_dot(others.rest[some], self._by_column, dense_output=True)
            yield some, dots

    def distances(self, others: Points) -> Iterator[tuple[slice, Array]]:
        """As `dots`, with squared Euclidean distances."""
        for some, cells in self.dots(others):
            cells *= -2
            cells += self.squares
            cells += others.squares[some, None]
            yield some, cells

    def state(self) -> dict[str, Any]:
        parts = {name: getattr(self.rest, name) for name in ("data", "indices", "indptr")}
        return {"dense_columns": self.dense_columns, "dense": self.dense, **parts}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        """In float64: float32 products round differently for each size of batch."""
        mask, dense = state["dense_columns"], state["dense"].astype(float)
        parts = (state["data"].astype(float), state["indices"], state["indptr"])
        rest = sparse.csr_array(parts, (len(dense), int((~mask).sum())))
        rest.check_format()
        return cls(mask, dense, rest)
