"""Each fast path against its plain counterpart."""

import pickle
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import svm
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from benchmarks.api import LogitModel, tokenize
from families.classical.features import build
from families.classical.index import Index
from families.classical.lexicon import Lexicon
from families.classical.matrix import Block, flatten, one_hot
from families.classical.oversample import Neighbours
from families.classical.svc import class_scores
from families.classical.tabular import chi_squared
from tests.families.classical.samples import ODD_TEXTS, examples, fitted

TRAIN, TEST = examples([60, 50, 40], noise=0.5), examples([40] * 3, seed=2, noise=0.7)
CHAR = fitted("char-linearsvc", TRAIN)
PIECES = st.sampled_from(
    ["river1", "River1!", "বাগান2।", "word3", "rivers", " ", "\n", "\u200c", *"'#.।؟"]
)
# Letters that compose, fold, hide, stand alone or end a word.
AWKWARD = "aAjßİǰ1²'’_কযড়\u09df\u09bc\u09c7\u09be\u0301\u030c\u0654اﻻ\u200d\ufe0f中😀\u3000"
TEXTS = st.lists(st.lists(PIECES | st.text(max_size=4), max_size=10).map("".join), max_size=4)


def matrix(model, texts):
    flat = flatten(model.features.blocks(model.features.lexicon.read(texts)))
    return (flat if isinstance(flat, np.ndarray) else flat.toarray()).astype(float)


def logits(model, texts):
    return model.predict(model.features.lexicon.read(texts))


def words_read(lexicon, texts):
    batch = lexicon.read(texts)
    return [batch.words(batch.ids[batch.rows == row]) for row in range(len(texts))]


@given(TEXTS, st.booleans())
def test_the_lexicon_reads_what_the_tokeniser_does(texts, many):
    texts = texts + ODD_TEXTS * many
    assert words_read(CHAR.features.lexicon, texts) == [tokenize(text) for text in texts]


@given(st.lists(st.text(st.sampled_from(AWKWARD) | st.characters(), max_size=6), max_size=8))
def test_new_words_of_known_letters_are_spelt_as_the_tokeniser_does(texts):
    lexicon = Lexicon.fit([f"a{letter}" for letter in AWKWARD + "".join(texts)])
    assert words_read(lexicon, texts) == [tokenize(text) for text in texts]


@given(st.sets(st.integers(0, 2**62) | st.integers(0, 99)), st.lists(st.integers(0, 99)))
def test_the_index_finds_what_a_list_does(keys, others):
    keys = sorted(keys)
    queries = others + keys
    found, places = Index(np.array(keys, np.int64)).find(np.array(queries, np.int64))
    expected = [(at, keys.index(query)) for at, query in enumerate(queries) if query in keys]
    assert list(zip(found, places, strict=True)) == expected


def test_predicting_remembers_nothing():
    CHAR.predict_proba(TRAIN.texts)
    CHAR.predict_proba(TRAIN.texts[:1])
    before = pickle.dumps(CHAR)
    CHAR.predict_proba(ODD_TEXTS)
    CHAR.predict_proba(ODD_TEXTS[:-1])
    assert pickle.dumps(CHAR) == before


@pytest.mark.parametrize("bigrams", [False, True])
def test_terms_equal_scikit_learns(bigrams):
    train = TRAIN.texts * 2  # So that every pair of words is common enough to keep.
    _, (ours,), (held,) = build(train, TEST.texts + ODD_TEXTS, 10**6, bigrams, None, None)
    plain = TfidfVectorizer(
        tokenizer=tokenize, token_pattern=None, ngram_range=(1, 1 + bigrams), sublinear_tf=True
    ).fit(train)
    assert ours.width == len(plain.vocabulary_)
    expected = plain.transform(TEST.texts + ODD_TEXTS) @ plain.transform(train).T
    np.testing.assert_allclose((held.values @ ours.values.T).toarray(), expected.toarray(), 1e-5)


@given(TEXTS)
def test_factored_grams_equal_their_definition(texts):
    part = CHAR.features.parts["grams"]
    cut = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), lowercase=False).build_analyzer()
    expected = np.zeros((len(texts), len(part.grams)))
    for row, text in zip(expected, texts, strict=True):
        words = [
            (1 + np.log(count)) * part.idf * np.isin(part.grams, cut(word))
            for word, count in Counter(tokenize(text)).items()
        ]
        row += sum(words) / (np.linalg.norm(words) or 1)
    found = part.block(CHAR.features.lexicon.read(texts)).expand().toarray()
    np.testing.assert_allclose(found, expected, atol=1e-6)


@given(TEXTS)
def test_scores_per_word_equal_the_full_product(texts):
    weights = np.vstack([CHAR.state["terms"], CHAR.state["grams"]])
    expected = matrix(CHAR, texts) @ weights + CHAR.state["intercept"]
    np.testing.assert_allclose(logits(CHAR, texts), expected, atol=1e-5)


@pytest.mark.parametrize("features", ["char", "hybrid"])
@pytest.mark.parametrize("sizes", [[60, 30], [50, 40, 20]])
def test_linear_solvers_equal_scikit_learns(features, sizes):
    train, params = examples(sizes, noise=0.5), {"C": 1.0, "tolerance": 1e-5}
    ours = fitted(f"{features}-lr", train, params=params, balance="weights")
    x, test = matrix(ours, train.texts), matrix(ours, TEST.texts)
    plain = LogisticRegression(tol=1e-8, max_iter=1000, class_weight="balanced")
    expected = plain.fit(x, train.labels).predict_proba(test)
    np.testing.assert_allclose(LogitModel.softmax(logits(ours, TEST.texts)), expected, atol=2e-3)

    ours = fitted(f"{features}-linearsvc", train, params=params)
    # liblinear penalises its intercept, unless that is scaled up.
    plain = svm.LinearSVC(tol=1e-9, dual=False, intercept_scaling=100).fit(x, train.labels)
    expected = plain.decision_function(test).reshape(len(test), -1)
    found = logits(ours, TEST.texts)[:, -expected.shape[1] :]
    np.testing.assert_allclose(found, expected, atol=5e-3)


@pytest.mark.parametrize("sizes", [[60, 30], [50, 40, 20]])
def test_nbsvm_equals_an_svm_on_columns_scaled_by_naive_bayes(sizes):
    train = examples(sizes, noise=0.5)
    ours = fitted("tfidf-nbsvm", train, params={"C": 1.0, "tolerance": 1e-5})
    x, test = matrix(ours, train.texts), matrix(ours, TEST.texts)
    for label, found in enumerate(logits(ours, TEST.texts).T):
        inside = train.labels == label
        scales = abs(np.subtract(*MultinomialNB().fit(x > 0, inside).feature_log_prob_))
        plain = svm.LinearSVC(tol=1e-9, dual=False, intercept_scaling=100).fit(x * scales, inside)
        np.testing.assert_allclose(found, plain.decision_function(test * scales), atol=5e-3)


def test_naive_bayes_equals_scikit_learns():
    ours = fitted("char-nb", TRAIN, params={"alpha": 0.5})
    plain = MultinomialNB(alpha=0.5).fit(matrix(ours, TRAIN.texts), TRAIN.labels)
    expected = plain.predict_proba(matrix(ours, TEST.texts))
    np.testing.assert_allclose(LogitModel.softmax(logits(ours, TEST.texts)), expected, atol=1e-4)


@pytest.mark.parametrize("features", ["tfidf", "char", "w2v", "hybrid"])
@pytest.mark.parametrize("sizes", [[80, 50], [50, 40, 30, 30]])
def test_svc_predicts_as_scikit_learns(features, sizes):
    train, test = (examples(sizes, seed, noise=0.6) for seed in (0, 2))
    ours = fitted(f"{features}-svc", train, params={"C": 2.0, "gamma": 1.0})
    plain = svm.SVC(C=2).fit(matrix(ours, train.texts), train.labels)
    expected = plain.predict(matrix(ours, test.texts))
    np.testing.assert_array_equal(ours.predict_proba(test.texts).argmax(axis=1), expected)
    assert not ours.context.notes


def test_a_cycle_of_duels_goes_to_the_first_class_as_in_libsvm():
    assert class_scores(np.array([[-0.1, 2.0, -0.5]]), 3).argmax() == 0


def test_svc_past_its_limit_approximates_and_says_so():
    train, test = examples([150, 150, 2], noise=0.3), examples([100, 100], seed=2, noise=0.3)
    rough, exact = (fitted("tfidf-svc", train, params={"exact_rows": n}) for n in (70, 1000))
    assert "Approximate" in rough.context.notes[0]
    found, expected = (model.predict_proba(test.texts).argmax(axis=1) for model in (rough, exact))
    assert (found == expected).mean() > 0.93


def test_knn_equals_scikit_learns():
    ours = fitted("char-knn", TRAIN, params={"neighbours": 7})
    plain = KNeighborsClassifier(7, metric="cosine", weights=lambda distances: 1 - distances)
    plain.fit(matrix(ours, TRAIN.texts), TRAIN.labels)
    expected = plain.predict_proba(matrix(ours, TEST.texts))
    np.testing.assert_allclose(ours.predict_proba(TEST.texts), expected, atol=0.01)


def test_selection_and_neighbours_equal_scikit_learns():
    block = CHAR.features.parts["grams"].block(CHAR.features.lexicon.read(TRAIN.texts))
    x = flatten([block])
    for form in (block, Block(x)):
        scores = chi_squared(form, one_hot(TRAIN.labels, 3))
        np.testing.assert_allclose(scores, chi2(x, TRAIN.labels)[0], atol=1e-3)
    expected = NearestNeighbors(n_neighbors=4).fit(x).kneighbors_graph(x)
    assert (Neighbours(4).fit(x).kneighbors_graph(x).toarray() == expected.toarray()).all()
