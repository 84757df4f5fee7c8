"""One training step, traced once for batches of every shape."""

from benchmarks.api import Array, Params
from families.rnn.backend import keras, tf
from families.rnn.layers import Tensor
from families.rnn.network import Network, integers, trace


class Step:
    """Call `run` for a batch's loss. Its `ids` are places among the batch's distinct words.

    Keras's optimisers would rewrite the whole embedding table at each step, so the table has its
    own, which move only the batch's rows.
    """

    def __init__(self, network: Network, params: Params, class_weights: Array) -> None:
        self.network, self.params = network, params
        self.targets = tf.linalg.diag(tf.constant(class_weights, tf.float32))
        self.adam = keras.optimizers.Adam()
        self.adam.build(network.trainable_variables)
        rows, size = network.table.shape
        shapes = [(rows, 1)] if params["adagrad_rate"] else [(rows, size)] * 2
        self.moments = [tf.Variable(tf.zeros(shape)) for shape in shapes]
        self.variables = [*network.weights, *self.adam.variables, *self.moments]
        self.run = trace(self._run, *map(integers, (1, 1, 2, 1, 1, 0)), tf.TensorSpec([]))

    def _run(
        self,
        pieces: Tensor,
        starts: Tensor,
        ids: Tensor,
        lengths: Tensor,
        labels: Tensor,
        seed: Tensor,
        pace: Tensor,
    ) -> Tensor:
        """`pace` is the share of the learning rates that the schedule leaves."""
        network, weights = self.network, self.network.trainable_variables
        with tf.GradientTape() as tape:
            tape.watch(network.table.value)
            vectors, used, rows = network.compose(pieces, starts)
            logs = tf.nn.log_softmax(network(tf.gather(vectors, ids), lengths, seed=seed))
            loss = -tf.reduce_mean(tf.reduce_sum(logs * tf.gather(self.targets, labels), axis=1))
        by_row, *gradients = tape.gradient(loss, [used, *(weight.value for weight in weights)])
        self.adam.learning_rate.assign(pace * self.params["learning_rate"])
        self.adam.apply(gradients, weights)
        move = self._adagrad if self.params["adagrad_rate"] else self._adam
        move(rows, tf.convert_to_tensor(by_row), pace)
        return loss

    def _adagrad(self, rows: Tensor, gradient: Tensor, pace: Tensor) -> None:
        """With one sum of squares for a whole row, which is cheap and keeps its direction."""
        (squares,) = self.moments
        total = tf.gather(squares, rows) + tf.reduce_mean(gradient**2, axis=1, keepdims=True)
        squares.scatter_nd_update(rows[:, None], total)
        rates = pace * self.params["adagrad_rate"] / (tf.sqrt(total) + self.adam.epsilon)
        self.network.table.value.scatter_nd_sub(rows[:, None], rates * gradient)

    def _adam(self, rows: Tensor, gradient: Tensor, pace: Tensor) -> None:
        adam, table = self.adam, self.network.table.value
        if not self.params["lazy_adam"]:
            gradient = tf.math.unsorted_segment_sum(gradient, rows, table.shape[0])
            rows = tf.range(table.shape[0])
        mean, square = (tf.gather(moment, rows) for moment in self.moments)
        mean += (gradient - mean) * (1 - adam.beta_1)
        square += (tf.square(gradient) - square) * (1 - adam.beta_2)
        for moment, values in zip(self.moments, (mean, square), strict=True):
            moment.scatter_nd_update(rows[:, None], values)
        steps = tf.cast(adam.iterations, tf.float32)
        rate = pace * self.params["learning_rate"]
        rate *= tf.sqrt(1 - adam.beta_2**steps) / (1 - adam.beta_1**steps)
        table.scatter_nd_sub(rows[:, None], rate * mean / (tf.sqrt(square) + adam.epsilon))
