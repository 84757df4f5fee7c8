"""The Keras model that a row of parameters describes."""

from benchmarks.api import Array, Params
from families.rnn.backend import keras, tf
from families.rnn.layers import SEQUENCE_LAYERS, Tensor, flatten, global_max, strided
from families.rnn.settings import parse_layers


class Network(keras.Model):
    """Word vectors to logits. Callers look up `table`, so that a step can update a few rows."""

    def __init__(self, params: Params, vectors: Array, classes: int) -> None:
        super().__init__()
        layers = parse_layers(params)
        self.table = self.add_weight(shape=vectors.shape, initializer="zeros", trainable=False)
        self.table.assign(vectors)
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
        self(tf.zeros([1, 1, vectors.shape[1]]), tf.ones([1], tf.int32))

    def call(self, x: Tensor, lengths: Tensor, seed: Tensor = None) -> Tensor:
        """A `seed` turns training on. Dropout is drawn from it alone, so resuming is exact."""

        def drop(x: Tensor, place: int) -> Tensor:
            if seed is None:
                return x
            return tf.nn.experimental.stateless_dropout(x, self.rate, tf.stack([seed, place]))

        x = drop(x, 0)
        for layer in self.body:
            x, lengths = layer(x, lengths, training=seed is not None)
        x = flatten(x, lengths, self.width) if self.flat else global_max(x, lengths)
        for place, layer in enumerate(self.head, 1):
            x = layer(drop(x, place))
        return x
