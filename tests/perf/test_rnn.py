"""Our Keras networks against the same stock layers on padded input.

Both sides get all of bengali-5's training rows, for two epochs in place of the usual three. They
start from the same CBOW vectors, trained off the clock, use batches of the same size, drop no
words, and score validation after each epoch. Tracing and tokenising are on the clock.
"""

from functools import cache

import numpy as np
import pytest

from benchmarks.api import tokenize
from families.rnn.backend import keras
from families.rnn.batches import Encoded
from families.rnn.vocabulary import Vocabulary, common_pieces
from families.word2vec import cbow
from tests.perf.rows import rows

EPOCHS = 2
TARGET = 4
# The peer pads to the length that holds 95% of the training texts. Ours reads up to 128 words.
PADDED = 64
PREDICT_BATCH = 512
BODIES = {
    "cbow-bilstm": lambda units: keras.layers.Bidirectional(
        keras.layers.LSTM(units, return_sequences=True)
    ),
    "cbow-cnn": lambda units: keras.layers.Conv1D(units, 3, padding="same", activation="relu"),
}
OURS, PEER = "ours", f"stock Keras, padded to {PADDED}"
FITTED = {}
data = cache(rows)


@cache
def word2vec(size):
    return cbow(data().train.texts, size, 0)


class Stock:
    """The network as a Keras user writes it. Its vocabulary is ours, and costs it no time."""

    def __init__(self, name, params):
        self.name, self.params = name, params
        texts = Encoded(data().train.texts, params["max_tokens"])
        vocabulary = Vocabulary(common_pieces(texts.words, texts.ids, 0, params["min_count"]), 0)
        table = vocabulary.starting_table(*word2vec(params["embedding_size"]), 0)
        # Padding takes id 0, and the unknown word id 1.
        self.index = {word: row + 1 for word, row in vocabulary.rows.items()}
        self.table = np.pad(table, [(1, 0), (0, 0)])

    def fit(self, train, validation):
        params, layers = self.params, keras.layers
        keras.utils.set_random_seed(0)
        self.model = keras.Sequential(
            [
                layers.Embedding(*self.table.shape, weights=self.table),
                layers.Dropout(params["dropout"]),
                BODIES[self.name](params["units"]),
                layers.GlobalMaxPooling1D(),
                layers.Dropout(params["dropout"]),
                layers.Dense(len(data().classes), "softmax"),
            ]
        )
        steps = EPOCHS * -(-len(train.texts) // params["batch_size"])
        decay = keras.optimizers.schedules.PolynomialDecay(params["learning_rate"], steps, 0.0)
        self.model.compile(
            keras.optimizers.Adam(decay), "sparse_categorical_crossentropy", steps_per_execution=16
        )
        self.model.fit(
            self.padded(train.texts),
            train.labels,
            batch_size=params["batch_size"],
            epochs=EPOCHS,
            validation_data=(self.padded(validation.texts), validation.labels),
            validation_batch_size=PREDICT_BATCH,
            verbose=0,
        )

    def predict_proba(self, texts):
        return self.model.predict(self.padded(texts), batch_size=PREDICT_BATCH, verbose=0)

    def padded(self, texts):
        ids = [[self.index.get(word, 1) for word in tokenize(text)] for text in texts]
        return keras.utils.pad_sequences(ids, PADDED, padding="post", truncating="post")


def unfitted(name, side):
    model = data().model(name, epochs=EPOCHS, word_dropout=0.0)
    vectors = word2vec(model.params["embedding_size"])
    model.context.shared = lambda *args, **kwargs: vectors
    return model if side == OURS else Stock(name, model.params)


def fit(model, name, side):
    model.fit(data().train, data().validation)
    FITTED[name, side] = model
    return model


@pytest.mark.parametrize("side", [OURS, PEER])
@pytest.mark.parametrize("name", BODIES)
def test_fit(race, name, side):
    model = unfitted(name, side)

    def quality(model):
        return data().f1(model.predict_proba(data().validation.texts))

    race(
        f"{name}: fit, {EPOCHS} epochs",
        side,
        lambda: fit(model, name, side),
        count=EPOCHS * len(data().train.texts),
        quality=quality,
        target=TARGET,
    )
    assert quality(model) > 0.7


@pytest.mark.parametrize("side", [OURS, PEER])
@pytest.mark.parametrize("name", BODIES)
def test_predict(race, name, side):
    model = FITTED.get((name, side)) or fit(unfitted(name, side), name, side)
    texts = data().validation.texts
    probabilities = race(
        f"{name}: predict",
        side,
        lambda: model.predict_proba(texts),
        count=len(texts),
        quality=data().f1,
        target=TARGET,
        rounds=3,
    )
    assert data().f1(probabilities) > 0.7
