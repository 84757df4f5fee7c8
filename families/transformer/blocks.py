"""The parts of a BERT-shaped encoder, whatever its architecture calls them."""

from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

import torch
from torch import Tensor, nn

_BERT = attrgetter(
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "intermediate.intermediate_act_fn", "output.dense"),
    *("output.LayerNorm", "output.dropout"),
)
_DISTILBERT = attrgetter(
    *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    *("attention.out_lin", "sa_layer_norm"),
    *("ffn.lin1", "ffn.activation", "ffn.lin2"),
    *("output_layer_norm", "ffn.dropout"),
)
# Whether positions are counted from after the padding token's id, by architecture.
SHIFTED_POSITIONS = {
    "bert": False,
    "distilbert": False,
    "electra": False,
    "roberta": True,
    "xlm-roberta": True,
}


class Block(NamedTuple):
    query: nn.Linear
    key: nn.Linear
    value: nn.Linear
    mix: nn.Linear
    mix_norm: nn.LayerNorm
    up: nn.Linear
    activation: nn.Module
    down: nn.Linear
    down_norm: nn.LayerNorm
    dropout: nn.Dropout


def supports(backbone: nn.Module) -> bool:
    config = backbone.config
    return config.model_type in SHIFTED_POSITIONS and not getattr(config, "is_decoder", False)


def blocks(backbone: nn.Module) -> list[Block]:
    if backbone.config.model_type == "distilbert":
        return [Block(*_DISTILBERT(layer)) for layer in backbone.transformer.layer]
    return [Block(*_BERT(layer)) for layer in backbone.encoder.layer]


def embed(backbone: nn.Module, ids: Tensor, positions: Tensor) -> Tensor:
    """The first block's input. `positions` count from 0 in each text. Both have two axes."""
    config = backbone.config
    if SHIFTED_POSITIONS[config.model_type]:
        positions = positions + config.pad_token_id + 1
    types = {} if config.model_type == "distilbert" else {"token_type_ids": torch.zeros_like(ids)}
    states = backbone.embeddings(input_ids=ids, position_ids=positions, **types)
    project = getattr(backbone, "embeddings_project", None)
    return project(states) if project else states


def feed_forward(
    block: Block,
    states: Tensor,
    attended: Tensor,
    add: Callable[[Tensor, Tensor, nn.Dropout], Tensor],
) -> Tensor:
    """All of a block after its attention. `add` sums a residual and an update with dropout."""
    states = block.mix_norm(add(states, block.mix(attended), block.dropout))
    update = block.down(block.activation(block.up(states)))
    return block.down_norm(add(states, update, block.dropout))
