"""Keras layers that padding can't affect.

Each takes and returns `(x, lengths)`. Texts are padded on the right, and what `x` holds past a
text's length is arbitrary, so a layer that looks ahead or pools blanks it first.
"""

from typing import Any

from families.rnn.backend import keras, tf

Tensor = Any
Batch = tuple[Tensor, Tensor]

LOWEST = -1e30


def mask(x: Tensor, lengths: Tensor) -> Tensor:
    return tf.sequence_mask(lengths, tf.shape(x)[1])


def blank(x: Tensor, lengths: Tensor, value: float = 0.0) -> Tensor:
    """`x` with `value` in place of its padding."""
    return tf.where(mask(x, lengths)[:, :, None], x, value)


def strided(lengths: Any, stride: int) -> Any:
    return (lengths + stride - 1) // stride


class Conv(keras.layers.Layer):
    def __init__(self, filters: int, kernel: int, stride: int) -> None:
        super().__init__()
        self.conv = keras.layers.Conv1D(filters, kernel, stride, activation="relu")
        # Under padding="same" a strided window's place would depend on the batch's width.
        self.margins = (kernel - 1) // 2, kernel // 2
        self.stride = stride

    def build(self, shape: tuple[int, ...]) -> None:
        self.conv.build((None, None, shape[-1]))

    def call(self, x: Tensor, lengths: Tensor) -> Batch:
        x = tf.pad(blank(x, lengths), [(0, 0), tuple(self.margins), (0, 0)])
        return self.conv(x), strided(lengths, self.stride)


class Pool(keras.layers.Layer):
    def __init__(self, size: int, stride: int) -> None:
        super().__init__()
        self.size, self.stride = size, stride

    def call(self, x: Tensor, lengths: Tensor) -> Batch:
        margins = [(0, 0), (0, self.size - 1), (0, 0)]
        x = tf.pad(blank(x, lengths, LOWEST), margins, constant_values=LOWEST)
        x, lengths = (
            tf.nn.max_pool1d(x, self.size, self.stride, "VALID"),
            strided(lengths, self.stride),
        )
        return blank(x, lengths), lengths


class Norm(keras.layers.Layer):
    def __init__(self) -> None:
        super().__init__()
        # Keras's 0.99 leaves the moving statistics far behind in a fit of a few hundred steps.
        self.norm = keras.layers.BatchNormalization(momentum=0.9)

    def build(self, shape: tuple[int, ...]) -> None:
        self.norm.build((None, None, shape[-1]))

    def call(self, x: Tensor, lengths: Tensor, training: bool = False) -> Batch:
        x = self.norm(x, mask=mask(x, lengths), training=training)
        # A copy sheds the Keras mask, which the next layer would warn about.
        return tf.identity(x), lengths


def swap_gates(weights: Tensor) -> Tensor:
    """From Keras's order of the gates to the fused kernel's."""
    admit, forget, candidate, output = tf.split(weights, 4, axis=-1)
    return tf.concat([admit, candidate, forget, output], axis=-1)


class Lstm(keras.layers.Layer):
    """Keras's LSTM cell, run over all steps by one fused kernel in place of a graph loop."""

    def __init__(self, units: int) -> None:
        super().__init__()
        self.cell = keras.layers.LSTMCell(units)

    def build(self, shape: tuple[int, ...]) -> None:
        self.cell.build((None, shape[-1]))

    def call(self, x: Tensor, lengths: Tensor) -> Batch:
        cell = self.cell
        start = tf.zeros([tf.shape(x)[0], cell.units])
        no_peephole = tf.zeros([cell.units])
        # BlockLSTMV2 has Keras's gate order, but TensorFlow gives it the gradient of this one.
        outputs = tf.raw_ops.BlockLSTM(
            seq_len_max=tf.shape(x, tf.int64)[1],
            x=tf.transpose(x, [1, 0, 2]),
            cs_prev=start,
            h_prev=start,
            w=swap_gates(tf.concat([cell.kernel, cell.recurrent_kernel], axis=0)),
            wci=no_peephole,
            wcf=no_peephole,
            wco=no_peephole,
            b=swap_gates(cell.bias),
            forget_bias=0.0,
            cell_clip=-1.0,
        )
        return tf.transpose(outputs.h, [1, 0, 2]), lengths


class BiLstm(keras.layers.Layer):
    def __init__(self, units: int) -> None:
        super().__init__()
        self.ahead, self.back = Lstm(units), Lstm(units)

    def build(self, shape: tuple[int, ...]) -> None:
        self.ahead.build(shape)
        self.back.build(shape)

    def call(self, x: Tensor, lengths: Tensor) -> Batch:
        ahead, _ = self.ahead(x, lengths)
        back, _ = self.back(reverse(x, lengths), lengths)
        return tf.concat([ahead, reverse(back, lengths)], axis=2), lengths


def reverse(x: Tensor, lengths: Tensor) -> Tensor:
    """Each text back to front, with its padding still on the right."""
    texts, width = tf.shape(x)[0], tf.shape(x)[1]
    steps = tf.range(width)
    rows = tf.where(mask(x, lengths), lengths[:, None] - 1 - steps, steps)
    rows += width * tf.range(texts)[:, None]

    # tf.reverse_sequence moves one number at a time, which is many times slower than this.
    def flip(values: Tensor) -> Tensor:
        return tf.gather(tf.reshape(values, [-1, x.shape[2]]), rows)

    return tf.custom_gradient(lambda values: (flip(values), flip))(x)


def global_max(x: Tensor, lengths: Tensor) -> Tensor:
    return tf.reduce_max(blank(x, lengths, LOWEST), axis=1)


def flatten(x: Tensor, lengths: Tensor, width: int) -> Tensor:
    """As if every text were padded to `width` steps."""
    padded = tf.pad(blank(x, lengths), [(0, 0), (0, width - tf.shape(x)[1]), (0, 0)])
    return tf.reshape(padded, [-1, width * x.shape[2]])


SEQUENCE_LAYERS = {"conv": Conv, "pool": Pool, "norm": Norm, "lstm": Lstm, "bilstm": BiLstm}
