"""TensorFlow and Keras, set up before their first use, and the choice of device."""

import os

# The layers call TensorFlow, whichever backend the user's keras.json names.
os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")

import keras
import tensorflow as tf

from benchmarks.api import Unavailable

__all__ = ["PLACES", "choose_device", "keras", "tf"]

PLACES = {"cpu": "/CPU:0", "cuda": "/GPU:0"}

tf.config.experimental.enable_op_determinism()


def choose_device(wanted: str) -> str:
    """`cpu` or `cuda`."""
    if wanted != "cpu" and tf.test.is_built_with_cuda() and tf.config.list_physical_devices("GPU"):
        return "cuda"
    if wanted == "cuda":
        raise Unavailable(
            "device=cuda, but TensorFlow finds no GPU. "
            "Use device=cpu, or on a machine with one: pip install 'tensorflow[and-cuda]'"
        )
    return "cpu"
