import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar as statsmodels_mcnemar
from statsmodels.stats.multitest import multipletests

from benchmarks.score import metrics
from benchmarks.score.bootstrap import estimates
from benchmarks.score.predictions import Scored
from benchmarks.score.significance import ALPHA, holm, mcnemar, p_value, pairwise

SHARES = np.array([0.5, 0.35, 0.15])
RIGHT = 0.7
TRIALS = 1500


def estimate(labels, guesses, groups=None):
    groups = np.arange(len(labels)) if groups is None else groups
    return estimates([Scored(groups, labels, np.eye(3)[guesses])])


def guess(random, labels):
    blind = random.integers(3, size=len(labels))
    return np.where(random.random(len(labels)) < RIGHT, labels, blind)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=20))
def test_holm_equals_statsmodels(p_values):
    assert holm(np.array(p_values)) == pytest.approx(multipletests(p_values, method="holm")[1])


@given(st.integers(0, 60), st.integers(0, 60))
def test_mcnemar_equals_statsmodels(first, second):
    a = np.array([True] * (first + 5) + [False] * second)
    b = np.array([False] * first + [True] * (5 + second))
    expected = statsmodels_mcnemar([[5, first], [second, 0]]).pvalue
    assert mcnemar(a, b) == pytest.approx((first, second, expected))


def test_the_interval_agrees_with_scipy():
    random = np.random.default_rng(0)
    labels = random.choice(3, 2000, p=SHARES)
    guesses = guess(random, labels)
    theirs = stats.bootstrap([labels == guesses], np.mean, method="percentile", rng=0)
    assert estimate(labels, guesses)["accuracy"].interval == pytest.approx(
        tuple(theirs.confidence_interval), abs=0.003
    )


def test_one_row_in_two_hundred_is_a_tie():
    labels = np.arange(200) % 3
    other = np.r_[1, labels[1:]]
    difference = estimate(labels, labels)["f1_macro"] - estimate(labels, other)["f1_macro"]
    assert p_value(difference) > 0.5


def test_a_real_gap_is_found_among_fifty_models():
    random = np.random.default_rng(0)
    labels = random.choice(3, 1000, p=SHARES)
    models = [labels, *(guess(random, labels) for _ in range(49))]
    assert (pairwise([estimate(labels, m)["f1_macro"] for m in models])[0, 1:] < ALPHA).all()


def test_intervals_cover_the_truth_though_rows_repeat():
    random = np.random.default_rng(1)
    joint = SHARES[:, None] * (RIGHT * np.eye(3) + (1 - RIGHT) / 3)
    truth = metrics.summary(metrics.tallies(joint))
    covered = {"accuracy": 0, "f1_macro": 0}
    for _ in range(TRIALS):
        labels = random.choice(3, 400, p=SHARES)
        groups = np.repeat(np.arange(400), random.integers(1, 4, size=400))
        found = estimate(labels[groups], guess(random, labels)[groups], groups)
        for name in covered:
            low, high = found[name].interval
            covered[name] += low <= truth[name] <= high
    print(covered)
    assert all(0.93 <= count / TRIALS <= 0.97 for count in covered.values())


@pytest.mark.parametrize("models", [2, 5])
def test_equally_good_models_are_rarely_declared_different(models):
    random = np.random.default_rng(2)
    trials, alarms = 2 * TRIALS // models, 0
    for _ in range(trials):
        labels = random.choice(3, 400, p=SHARES)
        scores = [estimate(labels, guess(random, labels))["f1_macro"] for _ in range(models)]
        best = np.argmax([score.value for score in scores])
        alarms += (pairwise(scores)[best] < ALPHA).any()
    print(alarms / trials)
    assert alarms / trials <= ALPHA
