"""One training step, traced once for batches of every shape."""

from benchmarks.api import Array, Params
from families.rnn.backend import keras, tf
from families.rnn.layers import Tensor
from families.rnn.network import Network


class Step:
    """Call `run(ids, lengths, labels, learning_rate, seed)` for a batch's loss.

    Keras's Adam would rewrite the whole embedding table at each step. Under `lazy_adam` only the
    batch's words move.
    """

    def __init__(self, network: Network, params: Params, class_weights: Array) -> None:
        self.network = network
        self.lazy = params["lazy_adam"]
        self.targets = tf.linalg.diag(tf.constant(class_weights, tf.float32))
        self.adam = keras.optimizers.Adam()
        self.adam.build(network.trainable_variables)
        self.moments = [tf.Variable(tf.zeros(network.table.shape)) for _ in range(2)]
        self.variables = [*network.weights, *self.adam.variables, *self.moments]
        self.run = tf.function(self._run, autograph=False).get_concrete_function(
            tf.TensorSpec([None, None], tf.int32),
            tf.TensorSpec([None], tf.int32),
            tf.TensorSpec([None], tf.int32),
            tf.TensorSpec([], tf.float32),
            tf.TensorSpec([], tf.int32),
        )

    def _run(
        self, ids: Tensor, lengths: Tensor, labels: Tensor, rate: Tensor, seed: Tensor
    ) -> Tensor:
        table, weights = self.network.table.value, self.network.trainable_variables
        x = tf.gather(table, ids)
        with tf.GradientTape() as tape:
            tape.watch(x)
            logs = tf.nn.log_softmax(self.network(x, lengths, seed=seed))
            loss = -tf.reduce_mean(tf.reduce_sum(logs * tf.gather(self.targets, labels), axis=1))
        by_token, *gradients = tape.gradient(loss, [x, *(weight.value for weight in weights)])
        self.adam.learning_rate.assign(rate)
        self.adam.apply(gradients, weights)
        self._move_words(tf.reshape(ids, [-1]), tf.reshape(by_token, [-1, table.shape[1]]), rate)
        return loss

    def _move_words(self, ids: Tensor, by_token: Tensor, rate: Tensor) -> None:
        adam, table = self.adam, self.network.table.value
        words, places = tf.unique(ids) if self.lazy else (tf.range(table.shape[0]), ids)
        gradient = tf.math.unsorted_segment_sum(by_token, places, tf.size(words))
        mean, square = (tf.gather(moment, words) for moment in self.moments)
        mean += (gradient - mean) * (1 - adam.beta_1)
        square += (tf.square(gradient) - square) * (1 - adam.beta_2)
        for moment, rows in zip(self.moments, (mean, square), strict=True):
            moment.scatter_nd_update(words[:, None], rows)
        steps = tf.cast(adam.iterations, tf.float32)
        rate *= tf.sqrt(1 - adam.beta_2**steps) / (1 - adam.beta_1**steps)
        table.scatter_nd_sub(words[:, None], rate * mean / (tf.sqrt(square) + adam.epsilon))
