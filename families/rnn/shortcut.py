"""An exact shortcut for predicting with one convolution under `max`.

A window's response is a sum over its words, so each distinct word meets the filters only once.
The bias and the ReLU keep order, so they can wait until after the maximum.
"""

import numpy as np

from benchmarks.api import Array
from families.rnn.batches import Encoded, unpadded_batches
from families.rnn.layers import Conv
from families.rnn.network import Network

# Each distinct word holds this many numbers at most.
MAX_RESPONSES = 2048


def applies(network: Network) -> bool:
    if network.flat or [type(layer) for layer in network.body] != [Conv]:
        return False
    size, _, filters = network.body[0].conv.kernel.shape
    return bool(network.body[0].stride == 1 and size * filters <= MAX_RESPONSES)


def features(layer: Conv, vectors: Array, texts: Encoded) -> Array:
    """What `layer` and then `max` make of each text. `vectors` are those of `texts.words`."""
    kernel, bias = layer.conv.get_weights()
    responses, centre = vectors @ kernel, layer.margins[0]
    highest = np.empty((len(texts.lengths), len(bias)), np.float32)
    for rows in unpadded_batches(texts.lengths):
        ids = texts.batch(rows)[0].T
        total = responses[centre].take(ids, axis=0)
        for shift, response in enumerate(responses, -centre):
            if shift > 0:
                total[:-shift] += response.take(ids[shift:], axis=0)
            elif shift < 0:
                total[-shift:] += response.take(ids[:shift], axis=0)
        highest[rows] = total.max(axis=0)
    return np.asarray(np.maximum(highest + bias, 0))
