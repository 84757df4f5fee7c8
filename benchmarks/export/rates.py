"""A share of some rows, with an interval that holds at 0% and 100%, where a bootstrap has none."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from benchmarks.api import Array


class Rate(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        if np.isnan(self.value):
            return "undefined"
        return f"{self.value:.1%} ({100 * self.low:.1f}-{100 * self.high:.1f})"

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_lo": self.low, f"{name}_hi": self.high}


def rate(hits: Array, groups: Array | None = None, weights: Array | None = None) -> Rate:
    """The weighted share of `hits`, with Clopper and Pearson's 95% interval; NaN without rows.

    A group's rows are taken to stand or fall together, so the sample's size is Kish's effective
    number of groups.
    """
    if not len(hits):
        return Rate(np.nan, np.nan, np.nan)
    weights = np.ones(len(hits)) if weights is None else weights.astype(float)
    share = float(np.average(hits, weights=weights))
    if groups is not None:
        weights = np.bincount(np.unique(groups, return_inverse=True)[1], weights)
    size = weights.sum() ** 2 / (weights**2).sum()
    yes, no = share * size, (1 - share) * size
    return Rate(
        share,
        float(betaincinv(yes, no + 1, 0.025)) if yes else 0.0,
        float(betaincinv(yes + 1, no, 0.975)) if no else 1.0,
    )
