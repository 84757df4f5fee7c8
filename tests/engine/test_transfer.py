from hypothesis import given
from hypothesis import strategies as st

from benchmarks.api import tokenize
from benchmarks.data.group import content, copy_ids
from benchmarks.data.near import SIMILARITY, resemble
from benchmarks.engine.transfer import transfer_texts

# So few words that a crop of one text is often another text.
words = st.sampled_from(["a", "A!", "b", "ab", "c", "d", "e", "f", "@g", "বোকা", "বোকা।", "!"])
texts = st.lists(st.lists(words, max_size=9).map(" ".join), min_size=1, max_size=12)


def near(one, other):
    ours, theirs = set(tokenize(one)), set(tokenize(other))
    return bool(ours) and len(ours & theirs) / len(ours | theirs) >= SIMILARITY


@given(texts, texts)
def test_resembling_equals_comparing_every_pair(ours, others):
    assert list(resemble(ours, others)) == [any(near(a, b) for b in others) for a in ours]


@given(texts, texts, st.integers(0, 100))
def test_no_transfer_text_shares_a_group_with_a_held_out_one(train, held_out, count):
    made = list(map(content, transfer_texts(train, held_out, count)))
    barred = list(map(content, held_out))
    assert len(set(copy_ids(made))) == len(made) <= count
    assert set(copy_ids(made)).isdisjoint(copy_ids(barred))
    assert not any(near(a, b) for a in made for b in barred)


def test_a_crop_that_equals_a_held_out_text_is_left_out():
    train = ["you clown", "so lovely"] * 50
    assert "lovely clown" in transfer_texts(train, ["other"], 2000)
    assert "lovely clown" not in transfer_texts(train, ["Lovely clown!"], 2000)
