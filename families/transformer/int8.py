"""A BERT-shaped encoder's blocks in 8-bit integers, for predicting on a CPU with ONNX Runtime.

The graph is made from the fp32 weights in a moment, so it is never stored. ONNX Runtime's own
quantiser scales a whole batch at once, which lets a text's neighbours change its answer. Here each
token has its own scale.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any

# Its telemetry is on by default, and reads this when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import numpy as np
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from families.transformer.blocks import Block, blocks, embed

BATCH_TOKENS = 256
# With a full eighth bit, AVX2 would saturate where it adds two products.
LARGEST_WEIGHT = 63
STEP, ZERO = np.float32(1 / 127), np.uint8(128)
_RUNTIME = "com.microsoft"


class Int8:
    def __init__(self, backbone: nn.Module, pooling: str, threads: int) -> None:
        self.backbone, self.threads = backbone, threads
        with torch.no_grad():
            model = _model(backbone, pooling).SerializeToString()
        self.sessions = {count: _session(model, count) for count in {1, threads}}

    def __call__(self, rows: Sequence[Sequence[int]]) -> Tensor:
        """A vector per row. Texts of equal length share a batch, which then needs no mask."""
        vectors = np.empty((len(rows), self.backbone.config.hidden_size), np.float32)
        order = sorted(range(len(rows)), key=lambda row: len(rows[row]))
        batches = []
        for length, run in groupby(order, lambda row: len(rows[row])):
            equals, size = list(run), max(BATCH_TOKENS // length, 1)
            batches += [equals[start : start + size] for start in range(0, len(equals), size)]

        @torch.no_grad()
        def fill(batch: list[int], threads: int = 1) -> None:
            ids = torch.tensor([rows[row] for row in batch])
            states = embed(self.backbone, ids, torch.arange(ids.shape[1])[None])
            vectors[batch] = self.sessions[threads].run(None, {"states": states.numpy()})[0]

        # Threads share a batch poorly, so each takes its own where there are enough.
        if len(batches) > self.threads:
            with ThreadPoolExecutor(self.threads) as pool:
                list(pool.map(fill, batches))
        else:
            for batch in batches:
                fill(batch, self.threads)
        return torch.from_numpy(vectors)


def _session(model: bytes, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Between calls, a waiting thread would take a core from the other models.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # It would fuse sums and norms into SkipLayerNormalization, which is five times slower.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Add a node, and name its output. An input is such a name, or a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: Any) -> str:
        array = value.detach().numpy() if isinstance(value, Tensor) else np.asarray(value)
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)


def _model(backbone: nn.Module, pooling: str) -> Any:
    node, states, layers = _Graph(), "states", blocks(backbone)
    for block in layers:
        only_first = pooling == "first" and block is layers[-1]
        states = _block(node, block, states, backbone.config.num_attention_heads, only_first)
    vectors = node("ReduceMean", states, [1], keepdims=0)
    shape = ["texts", "tokens", backbone.config.hidden_size]
    graph = helper.make_graph(
        node.nodes,
        "encoder",
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(vectors, TensorProto.FLOAT, None)],
        node.constants,
    )
    versions = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
    return helper.make_model(graph, ir_version=9, opset_imports=versions)


def _block(node: _Graph, block: Block, states: str, heads: int, only_first: bool) -> str:
    def rounded(values: str) -> tuple[str, str]:
        largest = node("Add", node("ReduceMax", node("Abs", values), [-1]), np.float32(1e-12))
        scaled = node("Mul", values, node("Reciprocal", largest))
        return node("QuantizeLinear", scaled, STEP, ZERO), largest

    def product(values: tuple[str, str], linear: nn.Linear) -> str:
        """Without the bias, which the next operator adds."""
        steps = linear.weight.abs().amax(1).clamp(min=1e-12) / LARGEST_WEIGHT
        weights = (linear.weight / steps[:, None]).round().to(torch.int8).T
        inputs = values[0], weights, STEP, steps, ZERO
        return node("Mul", node("MatMulIntegerToFloat", *inputs, domain=_RUNTIME), values[1])

    def add_and_norm(residual: str, values: str, linear: nn.Linear, norm: nn.LayerNorm) -> str:
        total = node("Add", node("Add", product(rounded(values), linear), linear.bias), residual)
        return node("LayerNormalization", total, norm.weight, norm.bias, epsilon=norm.eps)

    whole = rounded(states)
    if only_first:
        states = node("Gather", states, [0], axis=1)
    query = product(rounded(states) if only_first else whole, block.query)
    biases = torch.cat([block.query.bias, block.key.bias, block.value.bias])
    inputs = query, product(whole, block.key), product(whole, block.value), biases
    attended = node("MultiHeadAttention", *inputs, domain=_RUNTIME, num_heads=heads)
    states = add_and_norm(states, attended, block.mix, block.mix_norm)
    inner = node("FastGelu", product(rounded(states), block.up), block.up.bias, domain=_RUNTIME)
    return add_and_norm(states, inner, block.down, block.down_norm)
