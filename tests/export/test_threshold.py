import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from benchmarks import InputError
from benchmarks.export.predictor import Threshold
from benchmarks.export.rates import Rate, rate
from benchmarks.export.threshold import OperatingPoint, lowest_threshold

ROWS = st.lists(st.tuples(st.integers(0, 8), st.booleans(), st.integers(1, 5)), min_size=1)


@given(ROWS, st.floats(0.05, 1))
def test_the_threshold_equals_a_search_of_the_file_with_its_repeats(rows, target):
    scores, positive, repeats = map(np.array, zip(*rows, strict=True))
    scores = scores / 8
    every, truth = np.repeat(scores, repeats), np.repeat(positive, repeats)
    cuts = [cut for cut in set(every) if truth[every >= cut].mean() >= target]
    if not cuts:
        with pytest.raises(InputError, match="No threshold reaches"):
            lowest_threshold(scores, positive, repeats, target)
        return
    best = max(cuts, key=lambda cut: (truth[every >= cut].sum(), cut))
    found = lowest_threshold(scores, positive, repeats, target)
    np.testing.assert_array_equal(scores >= found, scores >= best)


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_the_interval_is_exact_and_copies_dont_narrow_it(hits):
    rows = np.arange(20)
    expected = pytest.approx((hits / 20, *binomtest(hits, 20).proportion_ci()))
    assert rate(rows < hits) == expected
    assert rate(rows < hits, weights=np.full(20, 9)) == expected
    assert rate(np.repeat(rows < hits, 3), np.repeat(rows, 3)) == expected


def test_a_shortfall_on_test_is_said():
    rates = {"test": dict.fromkeys(("precision", "recall"), Rate(0.7, 0.6, 0.8))}
    said = OperatingPoint(Threshold("a", 0.5), 0.9, rates).sentences()
    assert said[-1] == "Test precision falls short of the target, by more than sampling error."
