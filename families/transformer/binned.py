"""BERT-shaped encoders on a GPU: texts share bins of one width, and a mask keeps them apart.

Batches then differ in their number of bins alone, so one compiled block serves all layers.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from benchmarks.api import Array
from families.transformer.blocks import Block, blocks, embed, feed_forward
from families.transformer.hardware import send

# The compiler would treat a single bin as a shape of its own.
FEWEST_BINS = 2


def pooled(
    backbone: nn.Module, rows: Sequence[Sequence[int]], pooling: str, width: int, compiled: bool
) -> Tensor:
    """A vector per row of token ids: its `first` state, or the `mean`."""
    ids, positions, owners = send(lay_out(rows, width), backbone.device)
    states = embed(backbone, ids, positions)
    mask = (owners[:, :, None] == owners[:, None, :])[:, None]
    run = _compiled() if compiled else _block
    for block in blocks(backbone):
        states = run(block, states, mask, backbone.config.num_attention_heads)

    # A product, as scattered sums on a GPU come out differently each time.
    counted = owners if pooling == "mean" else owners.masked_fill(positions > 0, -1)
    members = (torch.arange(len(rows), device=ids.device)[:, None] == counted.flatten()).float()
    return members @ states.flatten(0, 1) / members.sum(1, keepdim=True)


def lay_out(rows: Sequence[Sequence[int]], width: int) -> Array:
    """Token ids, positions and row numbers, by bin and place. Free places belong to row -1.

    A bin takes the longest text that is left, and then as many of the shortest as fit.
    """
    table = np.zeros((3, max(len(rows), FEWEST_BINS), width), np.int64)
    table[2] = -1
    left = sorted(range(len(rows)), key=lambda row: len(rows[row]))
    bins = used = 0
    while left:
        if bins and used + len(rows[left[0]]) <= width:
            row = left.pop(0)
        else:
            row, bins, used = left.pop(), bins + 1, 0
        size = len(rows[row])
        table[:, bins - 1, used : used + size] = rows[row], range(size), [row] * size
        used += size
    return table[:, : max(bins, FEWEST_BINS)].copy()


def _block(block: Block, states: Tensor, mask: Tensor, heads: int) -> Tensor:
    query, key, value = (
        project(states).unflatten(2, (heads, -1)).transpose(1, 2)
        for project in (block.query, block.key, block.value)
    )
    attended = scaled_dot_product_attention(query, key, value, mask).transpose(1, 2).flatten(2)
    return feed_forward(block, states, attended, _add)


def _add(residual: Tensor, update: Tensor, dropout: nn.Dropout) -> Tensor:
    return residual + dropout(update)


@cache
def _compiled() -> Callable[..., Tensor]:
    # Where Triton or a C compiler is missing, torch logs the cause and runs the block as it is.
    torch._dynamo.config.suppress_errors = True
    return torch.compile(_block)
