"""BERT-shaped encoders on a CPU: texts are laid end to end, so that no work goes to padding."""

from collections.abc import Sequence
from itertools import chain, groupby

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from families.transformer.blocks import blocks, embed, feed_forward

# oneDNN compiles a bf16 kernel for each new shape, so batches are filled to a multiple of this.
TOKEN_STEP = 32


def pooled(backbone: nn.Module, rows: Sequence[Sequence[int]], pooling: str) -> Tensor:
    """A vector per row of token ids: its `first` state, or the `mean`. Fastest on sorted rows."""
    if torch.is_autocast_enabled("cpu") and (spare := -sum(map(len, rows)) % TOKEN_STEP):
        longest = max(map(len, rows))  # A longer filler might have no position embeddings.
        fillers = [[rows[0][0]] * min(longest, left) for left in range(spare, 0, -longest)]
        return pooled(backbone, [*rows, *fillers], pooling)[: len(rows)]
    lengths = torch.tensor([len(row) for row in rows])
    starts = lengths.cumsum(0) - lengths
    owners = torch.repeat_interleave(lengths)
    ids = torch.tensor([list(chain.from_iterable(rows))])
    states = embed(backbone, ids, (torch.arange(len(owners)) - starts[owners])[None])[0]

    runs = [(len(list(run)), length) for length, run in groupby(map(len, rows))]
    heads, layers = backbone.config.num_attention_heads, blocks(backbone)
    for block in layers:
        # Nothing reads the last layer's other positions.
        wanted = states[starts] if pooling == "first" and block is layers[-1] else states
        attended = _attend(block.query(wanted), block.key(states), block.value(states), runs, heads)
        states = feed_forward(block, wanted, attended, _add)
    if pooling == "first":
        return states
    return (
        states.new_zeros(len(rows), states.shape[1]).index_add(0, owners, states) / lengths[:, None]
    )


def _attend(
    query: Tensor, key: Tensor, value: Tensor, runs: list[tuple[int, int]], heads: int
) -> Tensor:
    """Neighbours of equal length are attended to in one call, which needs no mask."""
    width = key.shape[1]

    def by_run(tokens: Tensor) -> list[Tensor]:
        whole = len(tokens) == len(key)
        parts = tokens.float().split([count * (length if whole else 1) for count, length in runs])
        return [
            part.view(count, -1, heads, width // heads).transpose(1, 2)
            for part, (count, _) in zip(parts, runs, strict=True)
        ]

    # In bf16, setting up each of these small products takes longer than computing it in fp32.
    with torch.autocast("cpu", enabled=False):
        attended = map(scaled_dot_product_attention, *map(by_run, (query, key, value)), strict=True)
        return torch.cat([part.transpose(1, 2).reshape(-1, width) for part in attended])


def _add(residual: Tensor, update: Tensor, dropout: nn.Dropout) -> Tensor:
    cut = round(dropout.p * 256) if dropout.training else 0
    if not cut:
        return residual + update
    # torch's dropout draws one number per element, on one core. Here a draw serves eight.
    draws = torch.empty(update.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    kept = draws.view(torch.uint8)[: update.numel()].view_as(update).ge_(cut).to(update.dtype)
    return torch.addcmul(residual, update, kept, value=256 / (256 - cut))
