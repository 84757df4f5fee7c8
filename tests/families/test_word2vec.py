import os
import random
import subprocess
import sys

import numpy as np
import pytest

from families.word2vec import cbow

pytest.importorskip("gensim")


def test_words_that_share_contexts_end_up_close():
    draw = random.Random(0)
    topics = [[f"{topic}{number}" for number in range(40)] for topic in "ab"]
    texts = [" ".join(draw.choices(topics[row % 2], k=8)) for row in range(400)]
    words, vectors = cbow(texts, 16, 0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = np.argsort(vectors @ vectors.T)[:, -2]
    assert [words[other][0] for other in nearest] == [word[0] for word in words]


def test_words_are_whole_and_most_frequent_first():
    words, vectors = cbow(["তুমি খুব বোকা।", "বোকা তুমি", "বোকা"], 5, 0)
    assert words == ["বোকা", "তুমি"]
    assert (vectors.shape, vectors.dtype) == ((2, 5), np.float32)


@pytest.mark.parametrize(("texts", "count"), [([], 0), (["", "!!!"], 0), (["a a", "b"], 1)])
def test_tiny_corpora(texts, count):
    words, vectors = cbow(texts, 4, 0)
    assert len(words) == count
    assert vectors.shape == (count, 4)


def test_two_processes_agree():
    script = (
        "from families.word2vec import cbow\n"
        "words, vectors = cbow([f'a{n % 7} b{n % 11} c{n % 13}' for n in range(300)], 8, 1)\n"
        "print(words, vectors.tobytes().hex())"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": salt}
        )
        for salt in "12"
    )
    assert first == second
    assert b"a0" in first
