"""BERT-shaped encoders on texts laid end to end, so that no work is spent on padding."""

from collections.abc import Sequence
from itertools import chain, groupby

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

# Whether positions are counted from after the padding token's id, by architecture.
SHIFTED_POSITIONS = {"bert": False, "electra": False, "roberta": True, "xlm-roberta": True}


def supports(backbone: nn.Module) -> bool:
    config = backbone.config
    return config.model_type in SHIFTED_POSITIONS and not getattr(config, "is_decoder", False)


def pooled(backbone: nn.Module, rows: Sequence[Sequence[int]], pooling: str) -> Tensor:
    """A vector per row of token ids: its `first` state, or the `mean`. Fastest on sorted rows."""
    config, layers = backbone.config, backbone.encoder.layer
    lengths = torch.tensor([len(row) for row in rows])
    starts = lengths.cumsum(0) - lengths
    owners = torch.repeat_interleave(lengths)
    ids = torch.tensor([list(chain.from_iterable(rows))])
    positions = torch.arange(len(owners)) - starts[owners]
    if SHIFTED_POSITIONS[config.model_type]:
        positions += config.pad_token_id + 1
    states = backbone.embeddings(
        input_ids=ids, position_ids=positions[None], token_type_ids=torch.zeros_like(ids)
    )[0]
    if hasattr(backbone, "embeddings_project"):
        states = backbone.embeddings_project(states)

    runs = [(len(list(run)), length) for length, run in groupby(map(len, rows))]
    for layer in layers:
        # Nothing reads the last layer's other positions.
        only_first = pooling == "first" and layer is layers[-1]
        states = _layer(layer, states[starts] if only_first else states, states, runs)
    if pooling == "first":
        return states
    return (
        states.new_zeros(len(rows), states.shape[1]).index_add(0, owners, states) / lengths[:, None]
    )


def _layer(layer: nn.Module, wanted: Tensor, states: Tensor, runs: list[tuple[int, int]]) -> Tensor:
    attention = layer.attention.self
    shape = (attention.num_attention_heads, attention.attention_head_size)

    def by_run(tokens: Tensor) -> list[Tensor]:
        # Neighbours of equal length are attended to in one call, which needs no mask.
        whole = len(tokens) == len(states)
        parts = tokens.split([count * length if whole else count for count, length in runs])
        return [
            part.view(count, -1, *shape).transpose(1, 2)
            for part, (count, _) in zip(parts, runs, strict=True)
        ]

    projected = attention.query(wanted), attention.key(states), attention.value(states)
    attended = map(scaled_dot_product_attention, *map(by_run, projected))
    mixed = torch.cat([part.transpose(1, 2).reshape(-1, states.shape[1]) for part in attended])
    wanted = _add_and_norm(layer.attention.output, mixed, wanted)
    return _add_and_norm(layer.output, layer.intermediate(wanted), wanted)


def _add_and_norm(output: nn.Module, inputs: Tensor, residual: Tensor) -> Tensor:
    update = output.dense(inputs)
    cut = round(output.dropout.p * 256) if output.training else 0
    if not cut:
        return output.LayerNorm(residual + update)
    # torch's dropout draws one number per element, on one core. Here a draw serves eight.
    draws = torch.empty(update.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    kept = draws.view(torch.uint8)[: update.numel()].view_as(update).ge_(cut).to(update.dtype)
    return output.LayerNorm(torch.addcmul(residual, update, kept, value=256 / (256 - cut)))
