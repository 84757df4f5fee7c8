"""Dividing rows into train, validation and test, without ever dividing a group."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchmarks.api import Array

CLEAN_RATIOS = (0.7, 0.15, 0.15)


@dataclass(frozen=True)
class Fold:
    """Positions of rows."""

    train: Array
    validation: Array
    test: Array


def partition(groups: Array, strata: Array, shares: Sequence[float]) -> Array:
    """Each row's part, so that every stratum is divided as nearly as possible by `shares`.

    Groups are taken in the order of their numbers, which the caller has shuffled. A group counts
    towards its rarest stratum, and a stratum with enough groups reaches every part.
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    rarity = np.argsort(np.argsort(np.bincount(strata), kind="stable"))
    stratum = np.full(len(sizes), len(rarity))
    np.minimum.at(stratum, group, rarity[strata])

    bounds = np.cumsum(shares)[:-1] / np.sum(shares)
    before = np.arange(len(bounds))
    parts = np.zeros(len(sizes), int)
    for value in np.unique(stratum):
        members = np.flatnonzero(stratum == value)
        middles = (np.cumsum(sizes[members]) - sizes[members] / 2) / sizes[members].sum()
        cuts = np.searchsorted(middles, bounds) - before
        room = max(len(members) - len(bounds), 1)
        cuts = np.maximum.accumulate(cuts.clip(1, room)) + before
        parts[members] = np.searchsorted(cuts, np.arange(len(members)), side="right")
    return parts[group]


def hold_out(groups: Array, strata: Array, ratios: Sequence[float], given: Array) -> Fold:
    """One split. `given` is 1 or 2 where the user fixed a row in validation or test, else 0."""
    parts = given.copy()
    missing = [0, *(part for part in (1, 2) if not (given == part).any())]
    free = given == 0
    drawn = partition(groups[free], strata[free], [ratios[part] for part in missing])
    parts[free] = np.array(missing)[drawn]
    return Fold(*(np.flatnonzero(parts == part) for part in range(3)))


def cross_validation(groups: Array, strata: Array, ratios: Sequence[float], k: int) -> list[Fold]:
    """`k` test folds, each with validation rows carved from its own training rows."""
    parts = partition(groups, strata, [1] * k)
    return [hold_out(groups, strata, ratios, 2 * (parts == part)) for part in range(k)]


def by_time(times: Array, ratios: Sequence[float]) -> Fold:
    """The oldest rows train and the newest test. Rows of one moment stay together."""
    parts = partition(times, np.zeros(len(times), int), ratios)
    return Fold(*(np.flatnonzero(parts == part) for part in range(3)))


def separate(fold: Fold, groups: Array) -> Fold:
    """The fold without the earlier rows of any group that also occurs in a later part."""
    validation = fold.validation[~np.isin(groups[fold.validation], groups[fold.test])]
    held_out = groups[np.concatenate([validation, fold.test])]
    return Fold(fold.train[~np.isin(groups[fold.train], held_out)], validation, fold.test)
