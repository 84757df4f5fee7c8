import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.errors import InputError
from benchmarks.text.inject import Lexicon, cross_fitted, token
from benchmarks.text.steps import LANGUAGES
from benchmarks.text.tokenize import tokenize

TEXTS = ["you are kind", "kind you", "you fool", "FOOL, you are!", "you once"]
LABELS = np.array([0, 0, 1, 1, 1])


def noise(rows):
    """Texts and labels that have nothing to do with each other."""
    rng = np.random.default_rng(0)
    words = rng.integers(rows * 2, size=(rows, 6))
    return [" ".join(f"w{word}" for word in row) for row in words], rng.integers(2, size=rows)


def accuracy(injected, labels):
    """How often the tokens point to the label, where they point to one class."""
    said = [[word[2:] for word in text.split() if word.startswith("q")] for text in injected]
    return np.mean([s == [str(y)] for s, y in zip(said, labels, strict=True) if len(s) == 1])


def test_only_words_that_recur_and_point_to_one_class_are_listed():
    assert Lexicon.learn(TEXTS, LABELS, 2, "en").words == {"kind": 0, "fool": 1}


def test_copies_of_a_text_count_once():
    assert Lexicon.learn(["a", "A!", "b"], np.array([0, 0, 1]), 2, "en").words == {}


def test_a_large_class_does_not_own_common_words():
    texts = [f"the w{row}" for row in range(22)]
    assert Lexicon.learn(texts, np.array([0] * 20 + [1] * 2), 2, "en").words == {}


def test_tokens_count_one_two_or_more_hits_per_class():
    lexicon = Lexicon.learn(TEXTS, LABELS, 3, "en")
    assert lexicon.inject(["Fool!", "fool fool kind", "fool " * 4, "you", ""]) == [
        "qx1 Fool!",
        "qx0 qy1 fool fool kind",
        "qz1 " + "fool " * 4,
        "you",
        "",
    ]


@pytest.mark.parametrize("language", LANGUAGES)
def test_tokens_are_distinct_and_survive_the_tokeniser(language):
    tokens = [token(label, hits, language) for label in range(120) for hits in (1, 2, 3)]
    assert tokenize(" ".join(tokens)) == tokens
    assert len(set(tokens)) == len(tokens)


def test_json_round_trip():
    lexicon = Lexicon.learn(["বোকা ছেলে", "বোকা লোক", "ভালো"], np.array([1, 1, 0]), 2, "bn")
    assert Lexicon.from_json(lexicon.to_json()).inject(["বোকা"]) == ["কখ১ বোকা"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("{", "damaged"), ("[]", "damaged"), ('{"format": 1}', "damaged"), ('{"format": 9}', "9")],
)
def test_bad_json_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        Lexicon.from_json(text)


@given(st.integers(0, 59))
def test_neither_its_own_label_nor_a_copys_decides_a_rows_tokens(row):
    texts, labels = noise(60)
    texts += [texts[row], texts[row].upper() + "!"]
    labels = np.append(labels, [labels[row]] * 2)
    flipped = labels.copy()
    flipped[[row, -2, -1]] ^= 1
    assert cross_fitted(texts, labels, 2, "en")[row] == cross_fitted(texts, flipped, 2, "en")[row]


def test_lists_from_all_rows_leak_random_labels_and_cross_fitted_ones_do_not():
    texts, labels = noise(2000)
    assert accuracy(Lexicon.learn(texts, labels, 2, "en").inject(texts), labels) > 0.9
    assert accuracy(cross_fitted(texts, labels, 2, "en"), labels) == pytest.approx(0.5, abs=0.06)


def test_cross_fitting_keeps_a_real_signal():
    texts, labels = noise(300)
    texts = [f"{text} {('kind', 'fool')[y]}" for text, y in zip(texts, labels, strict=True)]
    assert accuracy(cross_fitted(texts, labels, 2, "en"), labels) == 1


def test_texts_without_words_pass_through():
    assert cross_fitted(["", "!"], np.array([0, 1]), 2, "en") == ["", "!"]
    assert cross_fitted([], np.array([]), 2, "en") == []
