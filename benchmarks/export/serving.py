"""A predictor's worker: it loads parts once, and then answers for them."""

import base64
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.api import Context, Outputs
from benchmarks.engine.job import Setup
from benchmarks.engine.worker import Send
from benchmarks.pipeline import Pipeline, checked

_loaded: dict[int, Callable[[Any], Outputs]] = {}


def handle(request: dict[str, Any], send: Send) -> dict[str, Any]:
    if "input" in request:
        return {"outputs": pack(_loaded[request["part"]](request["input"]))}
    # Saved files must not be able to make a library fetch anything, least of all code.
    os.environ["HF_HUB_OFFLINE"] = "1"
    setup = Setup(**request["setup"])
    context = Context(**setup.surroundings(), threads=request["threads"])
    load = _combiner if request["combines"] else _model
    _loaded[request["part"]] = load(setup, context, Path(request["weights"]))
    return {}


def pack(outputs: Outputs) -> dict[str, str]:
    """Arrays as text for a line of JSON: exact, and far cheaper than lists of numbers."""
    return {
        name: base64.b64encode(np.asarray(array, np.float32).tobytes()).decode()
        for name, array in vars(outputs).items()
        if array is not None
    }


def unpack(packed: dict[str, str], classes: int) -> Outputs:
    return Outputs(
        **{
            name: np.frombuffer(bytearray(base64.b64decode(text)), np.float32).reshape(-1, classes)
            for name, text in packed.items()
        }
    )


def _model(setup: Setup, context: Context, weights: Path) -> Callable[[Any], Outputs]:
    pipeline = Pipeline(setup.factory(), setup.params, context, setup.steps)
    pipeline.load(weights)
    return pipeline.predict


def _combiner(setup: Setup, context: Context, weights: Path) -> Callable[[Any], Outputs]:
    combiner = setup.factory()(setup.params, context)
    combiner.load(weights)

    def predict(packed: list[dict[str, str]]) -> Outputs:
        members = [unpack(member, len(setup.classes)) for member in packed]
        return Outputs(checked(combiner.predict_proba(members), *members[0].probabilities.shape))

    return predict
