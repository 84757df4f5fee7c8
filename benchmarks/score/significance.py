"""Whether two models really differ."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from benchmarks.api import Array
from benchmarks.score.bootstrap import Estimate

ALPHA = 0.05


def p_value(difference: Estimate) -> float:
    """Two-sided, from the paired bootstrap's spread.

    Counting draws could give no value below 1 in 1,000, too coarse for a correction over many
    pairs. One row's worth is taken off the difference, as in McNemar's corrected test.
    """
    excess = abs(difference.value) - 1 / difference.rows
    if excess <= 0:
        return 1.0
    spread = float(difference.draws.std(ddof=1))
    return math.erfc(excess / spread / math.sqrt(2)) if spread else 0.0


def holm(p_values: Array) -> Array:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def pairwise(models: Sequence[Estimate]) -> Array:
    """A square table of Holm-corrected p-values.

    The correction covers all pairs, even where only the best model's are read, because these
    same rows decided which model is the best.
    """
    table = np.ones((len(models), len(models)))
    pairs = list(combinations(range(len(models)), 2))
    corrected = holm(np.array([p_value(models[a] - models[b]) for a, b in pairs]))
    for (a, b), value in zip(pairs, corrected, strict=True):
        table[a, b] = table[b, a] = value
    return table


def mcnemar(first_right: Array, second_right: Array) -> tuple[int, int, float]:
    """The rows that only the first gets right, those that only the second does, and the exact p."""
    from scipy.special import bdtr

    first, second = (
        int((first_right & ~second_right).sum()),
        int((second_right & ~first_right).sum()),
    )
    return first, second, min(1.0, 2 * float(bdtr(min(first, second), first + second, 0.5)))
