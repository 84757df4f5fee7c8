"""Sampling error: a bootstrap over groups, with the same draws for every model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import sparse

from benchmarks.api import Array
from benchmarks.score import metrics
from benchmarks.score.predictions import Scored

DRAWS = 1000
_BLOCK = 50


@dataclass(frozen=True)
class Estimate:
    """A score, averaged over seeds, on the test rows and on each redrawing of them."""

    value: float
    draws: Array
    rows: int

    @property
    def interval(self) -> tuple[float, float]:
        """The central 95% of the draws."""
        low, high = np.quantile(self.draws, [0.025, 0.975])
        return float(low), float(high)

    def __sub__(self, other: Estimate) -> Estimate:
        return Estimate(self.value - other.value, self.draws - other.draws, self.rows)


def estimates(seeds: Sequence[Scored]) -> dict[str, Estimate]:
    """Each score of `metrics.summary`."""
    whole = [metrics.summary(metrics.tallies(scored.confusion)) for scored in seeds]
    drawn = [metrics.summary(_redrawn_tallies(scored)) for scored in seeds]
    return {
        name: Estimate(
            float(np.mean([scores[name] for scores in whole])),
            np.mean([scores[name] for scores in drawn], axis=0),
            len(seeds[0].labels),
        )
        for name in whole[0]
    }


def _redrawn_tallies(scored: Scored) -> Array:
    classes, labels, guesses = scored.probabilities.shape[1], scored.labels, scored.guesses
    group = np.unique(scored.groups, return_inverse=True)[1]
    counts = np.concatenate([labels == guesses, np.ones(2 * len(labels))]).astype(np.float32)
    cells = np.concatenate([labels, classes + labels, 2 * classes + guesses])
    size = group.max() + 1
    by_group = sparse.csr_array((counts, (cells, np.tile(group, 3))), shape=(3 * classes, size))
    blocks = [by_group @ block for block in _multiplicities(size)]
    return np.hstack(blocks).T.reshape(DRAWS, 3, classes).astype(float)


@lru_cache(maxsize=2)
def _multiplicities(groups: int) -> list[Array]:
    """How often each draw takes each group, in blocks so that little is widened at a time."""
    random = np.random.default_rng(0)

    def draw() -> Array:
        return np.bincount(random.integers(groups, size=groups), minlength=groups).astype(np.uint8)

    return [np.column_stack([draw() for _ in range(_BLOCK)]) for _ in range(DRAWS // _BLOCK)]
