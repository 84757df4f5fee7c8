import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from families.transformer import sampling

ROWS = st.lists(
    st.tuples(st.lists(st.integers(0, 9), min_size=1, max_size=9), st.integers(0, 2)),
    min_size=1,
    max_size=30,
)


@settings(max_examples=25)
@given(ROWS, st.floats(0.05, 1))
def test_an_epoch_has_the_wanted_share_of_the_tokens(labelled, share):
    rows, labels = zip(*labelled, strict=True)
    rates, lengths = sampling.visit_rates(rows, np.array(labels), share), list(map(len, rows))
    assert rates @ lengths == pytest.approx(share * sum(lengths))
    assert (rates >= sampling.RAREST * share).all() and (rates <= 1).all()


@given(st.lists(st.floats(0.01, 1), min_size=1, max_size=20), st.integers(1, 30), st.integers(0, 9))
def test_each_row_is_visited_as_often_as_its_rate_says(rates, epochs, seed):
    visits = [sampling.visited(np.array(rates), seed, epoch) for epoch in range(epochs)]
    counts = np.bincount(np.concatenate(visits), minlength=len(rates))
    assert (np.abs(counts - epochs * np.array(rates)) <= 1).all()


def test_rows_that_a_bag_of_tokens_gets_wrong_are_visited_most():
    rows, labels = [[1, 5]] * 30 + [[2, 5]] * 30, np.repeat([0, 1], 30)
    labels[0] = 1
    rates = sampling.visit_rates(rows, labels, 0.5)
    assert rates[0] == 1
    assert rates[1:].max() < 0.7
