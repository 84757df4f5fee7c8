"""SMOTE and ADASYN from imbalanced-learn: fill each class up to the largest."""

from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from benchmarks.api import Array, Context, Unavailable
from families.classical.matrix import Flat, csr
from families.classical.products import Points

NEIGHBOURS = 5


class Neighbours(BaseEstimator):
    """scikit-learn's `NearestNeighbors`, which is slow where sparse rows hold dense vectors."""

    def __init__(self, n_neighbors: int) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, x: Flat) -> Self:
        self.points_ = Points.of(x)
        return self

    def kneighbors(self, x: Flat, return_distance: bool = False) -> Array:
        found = []
        for _, cells in self.points_.distances(self.points_.like(x)):
            near = np.argpartition(cells, self.n_neighbors - 1, axis=1)[:, : self.n_neighbors]
            order = np.take_along_axis(cells, near, axis=1).argsort(axis=1, kind="stable")
            found.append(np.take_along_axis(near, order, axis=1))
        return np.vstack(found)

    def kneighbors_graph(self, x: Flat) -> Flat:
        """imbalanced-learn knows a neighbour search by this method."""
        near = self.kneighbors(x).ravel()
        rows = np.arange(x.shape[0]).repeat(self.n_neighbors)
        return csr(np.ones(len(near)), rows, near, (x.shape[0], len(self.points_)))


def oversample(x: Flat, labels: Array, context: Context) -> tuple[Flat, Array]:
    try:
        from imblearn.over_sampling import ADASYN, SMOTE
    except ImportError as error:
        raise Unavailable(
            f"balance={context.balance} needs imbalanced-learn: pip install imbalanced-learn"
        ) from error

    method, sizes = context.balance.upper(), np.bincount(labels)
    rows, all_labels, passed_over = [x], [labels], []
    # Class by class, because imbalanced-learn gives up on all of them if one can't be filled.
    for label in (sizes < sizes.max()).nonzero()[0]:
        if sizes[label] == 1:
            passed_over.append(context.classes[label])
            continue
        search = Neighbours(min(NEIGHBOURS + 1, int(sizes[label])))
        options = {"sampling_strategy": {label: sizes.max()}, "random_state": context.seed}
        if method == "SMOTE":
            sampler = SMOTE(k_neighbors=search, **options)
        else:
            sampler = ADASYN(n_neighbors=search, **options)
        try:
            filled, filled_labels = sampler.fit_resample(x, labels)
        except (ValueError, RuntimeError) as error:
            if not str(error).startswith(("No samples will be generated", "Not any neigbours")):
                raise
            passed_over.append(context.classes[label])
            continue
        rows.append(filled[len(labels) :].astype(np.float32))
        all_labels.append(filled_labels[len(labels) :])
    if len(rows) == 1:
        context.note(f"{method} added nothing: the classes are about equal, tiny or far apart.")
    elif passed_over:
        context.note(f"{method} added nothing to {', '.join(passed_over)}.")
    if sparse.issparse(x):
        return sparse.csr_array(sparse.vstack(rows, format="csr")), np.concatenate(all_labels)
    return np.vstack(rows), np.concatenate(all_labels)
