"""CBOW Word2Vec vectors, for every family that starts from them."""

import sys
from collections import Counter
from itertools import chain

import numpy as np

from benchmarks.api import Array, tokenize

# Small corpora need more passes, so training aims at a number of words, not of epochs.
WORDS_TO_SEE = 6_000_000
MIN_EPOCHS, MAX_EPOCHS = 3, 30
MAX_WORDS = 200_000


def cbow(texts: list[str], size: int, seed: int) -> tuple[list[str], Array]:
    """The words seen at least twice, most frequent first, and a float32 row of `size` for each.

    Call it as `context.shared(cbow, texts, size, seed, libraries=("gensim",))`.
    """
    from gensim.models import Word2Vec  # Only fitting needs it.

    sentences = [list(map(sys.intern, tokenize(text))) for text in texts]
    counts = Counter(chain.from_iterable(sentences))
    kept = {word: count for word, count in counts.most_common(MAX_WORDS) if count > 1}
    if len(kept) < 2:  # Negative sampling needs a second word to draw.
        return list(kept), np.ones((len(kept), size), np.float32)
    epochs = min(max(WORDS_TO_SEE // counts.total(), MIN_EPOCHS), MAX_EPOCHS)
    # A second worker would make the vectors depend on thread scheduling.
    model = Word2Vec(vector_size=size, sg=0, min_count=1, alpha=0.05, seed=seed, workers=1)
    model.build_vocab_from_freq(kept)
    model.train(sentences, total_examples=len(sentences), epochs=epochs)
    return list(kept), model.wv[list(kept)]
