"""The Keras model that a row of parameters describes."""

from collections.abc import Callable

from benchmarks.api import Array, Params
from families.rnn.backend import keras, tf
from families.rnn.layers import SEQUENCE_LAYERS, Tensor, flatten, global_max, strided
from families.rnn.settings import parse_layers


def integers(rank: int) -> Tensor:
    return tf.TensorSpec([None] * rank, tf.int32)


def trace(function: Callable[..., Tensor], *arguments: Tensor) -> Callable[..., Tensor]:
    """One graph for all inputs that fit these `TensorSpec`s."""
    return tf.function(function, autograph=False).get_concrete_function(*arguments)


class Network(keras.Model):
    """Word vectors to logits. They are looked up apart, so that a step can update a few rows."""

    def __init__(self, params: Params, table: Array, classes: int) -> None:
        super().__init__()
        layers = parse_layers(params)
        self.table = self.add_weight(shape=table.shape, initializer="zeros", trainable=False)
        self.table.assign(table)
        self.rate = params["dropout"]
        self.body = [SEQUENCE_LAYERS[k](*sizes) for k, sizes in layers if k in SEQUENCE_LAYERS]
        self.flat = any(kind == "flatten" for kind, _ in layers)
        self.width = params["max_tokens"]
        for layer in self.body:
            self.width = strided(self.width, getattr(layer, "stride", 1))
        self.head = [
            *(keras.layers.Dense(sizes[0], "relu") for kind, sizes in layers if kind == "dense"),
            keras.layers.Dense(classes),
        ]
        self.built = True
        self(tf.zeros([1, 1, table.shape[1]]), tf.ones([1], tf.int32))

    def compose(self, pieces: Tensor, starts: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The words' vectors, the rows of the table that went into them, and those rows' numbers.

        `pieces` and `starts` are the `indices` and `indptr` of `Vocabulary.spell`. A word's vector
        is the sum of its pieces' rows over the root of their number.
        """
        rows, places = tf.unique(pieces)
        used = tf.gather(self.table.value, rows)
        owners = tf.ragged.row_splits_to_segment_ids(starts)
        return tf.sparse.segment_sqrt_n(used, places, owners), used, rows

    def call(self, x: Tensor, lengths: Tensor, seed: Tensor = None) -> Tensor:
        """A `seed` turns training on. Dropout is drawn from it alone, so resuming is exact."""
        x = self._drop(x, seed, 0)
        for layer in self.body:
            x, lengths = layer(x, lengths, training=seed is not None)
        x = flatten(x, lengths, self.width) if self.flat else global_max(x, lengths)
        return self.decide(x, seed)

    def decide(self, features: Tensor, seed: Tensor = None) -> Tensor:
        """Logits from what `max` or `flatten` gives."""
        for place, layer in enumerate(self.head, 1):
            features = layer(self._drop(features, seed, place))
        return features

    def _drop(self, x: Tensor, seed: Tensor, place: int) -> Tensor:
        if seed is None:
            return x
        return tf.nn.experimental.stateless_dropout(x, self.rate, tf.stack([seed, place]))
