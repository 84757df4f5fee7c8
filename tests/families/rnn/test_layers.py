import numpy as np
import pytest

from families.rnn import layers
from families.rnn.backend import keras, tf
from families.rnn.network import Network
from families.rnn.settings import DEFAULTS
from families.rnn.step import Step

RNG = np.random.default_rng(0)
LENGTHS = tf.constant([7, 1, 4])
X = tf.constant(RNG.normal(size=(3, 7, 5)), tf.float32)
TABLE = RNG.normal(size=(9, 5)).astype(np.float32)


def network(text, **params):
    keras.utils.set_random_seed(0)
    params = {**DEFAULTS, "layers": text, "units": 4, "max_tokens": 16, **params}
    return Network(params, TABLE, 3), params


def test_the_fused_bilstm_equals_keras_in_outputs_and_gradients():
    ours = layers.BiLstm(4)
    plain = keras.layers.Bidirectional(keras.layers.LSTM(4, return_sequences=True))
    ours.build(X.shape)
    plain.build(X.shape)
    weights = [RNG.normal(size=weight.shape) for weight in plain.weights]
    results = []
    for layer, run in [
        (ours, lambda: ours(X, LENGTHS)[0]),
        (plain, lambda: plain(X, mask=layers.mask(X, LENGTHS))),
    ]:
        layer.set_weights(weights)
        with tf.GradientTape() as tape:
            tape.watch(X)
            out = layers.blank(run(), LENGTHS)
            loss = tf.reduce_sum(tf.sin(out + X[:, :, :1]))
        results.append([out, *tape.gradient(loss, [X, *layer.trainable_variables])])
    for fused, expected in zip(*results, strict=True):
        np.testing.assert_allclose(fused, expected, atol=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        "bilstm,max",
        "conv:4:4:3,norm,lstm,max",
        "bilstm,pool:3:2,conv:4:2,conv,max,dense",
        "conv:4:72:3,norm,pool,flatten,dense",
    ],
)
def test_padding_changes_nothing(text):
    model, _ = network(text)
    alone = [model(X[i : i + 1, :n], n[None])[0] for i, n in enumerate(LENGTHS)]
    np.testing.assert_allclose(model(X, LENGTHS), alone, atol=1e-5)


def test_batch_normalisation_learns_nothing_from_padding():
    norm = layers.Norm()
    out, _ = norm(layers.blank(X, LENGTHS, 1000.0), LENGTHS, training=True)
    real = tf.boolean_mask(out, layers.mask(X, LENGTHS))
    np.testing.assert_allclose(np.mean(real, axis=0), 0, atol=1e-5)


@pytest.mark.parametrize("lazy", [False, True])
def test_the_step_equals_keras_adam(lazy):
    ours, params = network("conv,max", dropout=0.0, lazy_adam=lazy, learning_rate=0.01)
    plain, _ = network("conv,max")
    table = keras.Variable(TABLE)
    step, adam = Step(ours, params, np.ones(3)), keras.optimizers.Adam(0.01)
    labels = tf.constant([0, 1, 2])
    for i in range(3):
        # The lazy update is Adam's so long as no word drops out of the batches.
        ids = tf.constant(np.arange(21).reshape(3, 7) % 4 + (0 if lazy else 2 * i), tf.int32)
        words, places = tf.unique(tf.reshape(ids, [-1]))
        starts, places = tf.range(len(words) + 1), tf.reshape(places, ids.shape)
        step.run(words, starts, places, LENGTHS, labels, tf.constant(i), tf.constant(1.0))
        variables = [table, *plain.trainable_variables]
        with tf.GradientTape() as tape:
            logits = plain(tf.one_hot(ids, 9) @ table, LENGTHS)
            loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)(labels, logits)
        adam.apply(tape.gradient(loss, variables), variables)
    for result, expected in zip([ours.table, *ours.trainable_variables], variables, strict=True):
        np.testing.assert_allclose(result.numpy(), expected.numpy(), atol=1e-5)


def test_adagrad_moves_the_pieces_of_the_batch_against_their_gradient():
    model, params = network("conv,max", dropout=0.0, adagrad_rate=0.1)
    pieces, starts = tf.constant([1, 2, 2, 3, 4, 5]), tf.constant([0, 2, 6])
    shares = np.zeros((2, 9), np.float32)
    shares[0, 1:3], shares[1, 2:6] = 2**-0.5, 4**-0.5
    ids, labels = tf.constant(np.arange(21).reshape(3, 7) % 2, tf.int32), tf.constant([0, 1, 2])
    step, table, squares = Step(model, params, np.ones(3)), tf.Variable(TABLE), 0
    for _ in range(2):
        with tf.GradientTape() as tape:
            logits = model(tf.one_hot(ids, 2) @ (shares @ table), LENGTHS)
            loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)(labels, logits)
        gradient = tape.gradient(loss, table).numpy()
        squares += np.mean(gradient**2, axis=1, keepdims=True)
        table.assign_sub(0.05 * gradient / (np.sqrt(squares) + 1e-7))
        step.run(pieces, starts, ids, LENGTHS, labels, tf.constant(0), tf.constant(0.5))
    np.testing.assert_allclose(model.table.numpy(), table.numpy(), atol=1e-5)
