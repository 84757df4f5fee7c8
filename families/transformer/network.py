"""Encoders under a classification head. Several are fused by attention."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from benchmarks.api import Array, Params
from families.transformer.encoder import Encoder, sorted_batches
from families.transformer.hardware import Hardware

type Tokens = tuple[list[int], ...]
"""One text's token ids for each encoder."""
type Embed = Callable[[Sequence[list[int]]], Tensor]
"""An encoder, or a stand-in for one."""


class AttentionFusion(nn.Module):
    """Each encoder's vector is projected and attends to all of them; the results are averaged."""

    def __init__(self, widths: Sequence[int], width: int, heads: int) -> None:
        super().__init__()
        self.widths = list(widths)
        self.projections = nn.ModuleList(nn.Linear(each, width) for each in widths)
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)
        self.norm = nn.LayerNorm(width)

    def forward(self, joined: Tensor) -> Tensor:
        pairs = zip(self.projections, joined.split(self.widths, dim=1), strict=True)
        views = torch.stack([project(vector) for project, vector in pairs], dim=1)
        attended, _ = self.attention(views, views, views, need_weights=False)
        return self.norm(views + attended).mean(1)


class Network(nn.Module):
    def __init__(self, encoders: Sequence[Encoder], classes: int, params: Params) -> None:
        super().__init__()
        self.encoders = nn.ModuleList(encoders)
        self.classes = classes
        self.head = nn.Sequential()
        width = encoders[0].width
        if len(encoders) > 1:
            width, widths = params["fusion_width"], [encoder.width for encoder in encoders]
            self.head.append(AttentionFusion(widths, width, params["fusion_heads"]))
        elif encoders[0].pooling == "last":
            # A few of a decoder's dimensions are a hundred times the size of the others.
            self.head.append(nn.LayerNorm(width))
        self.head.append(nn.Dropout(params["dropout"]))
        if params["hidden"]:
            self.head.extend([nn.Linear(width, params["hidden"]), nn.ReLU()])
        self.head.append(nn.Linear(params["hidden"] or width, classes))

    def tokenize(self, texts: Sequence[str]) -> list[Tokens]:
        return list(zip(*(encoder.tokenize(texts) for encoder in self.encoders), strict=True))

    def forward(self, batch: Sequence[Tokens], stand_ins: Sequence[Embed] = ()) -> Tensor:
        pairs = zip(stand_ins or self.encoders, zip(*batch, strict=True), strict=True)
        return self.head(torch.cat([encoder(rows) for encoder, rows in pairs], dim=1)).float()

    def logits(self, texts: Sequence[Tokens], hardware: Hardware) -> Array:
        if self.training:
            self.eval()
        logits = np.empty((len(texts), self.classes), np.float32)
        batches = list(sorted_batches([length(text) for text in texts], hardware.device))
        # Autocast keeps its casts of the weights between batches, but not in inference mode.
        with torch.no_grad(), hardware.autocast():
            answers = [self([texts[row] for row in batch]) for batch in batches]
        # They are fetched at the end, so that a GPU never waits for its next batch.
        for batch, answer in zip(batches, answers, strict=True):
            logits[batch] = answer.cpu().numpy()
        return logits


def length(text: Tokens) -> int:
    return max(map(len, text))


class UsedRows(nn.Module):
    """An embedding table in which only the rows of some tokens are parameters."""

    def __init__(self, table: Tensor, tokens: Sequence[int]) -> None:
        super().__init__()
        self.table = table.detach()
        self.tokens = torch.tensor(tokens, device=table.device)
        self.weight = nn.Parameter(self.table[self.tokens])
        self.slots = torch.full((len(table),), -1, device=table.device)
        self.slots[self.tokens] = torch.arange(len(tokens), device=table.device)

    def forward(self, ids: Tensor) -> Tensor:
        slots = self.slots[ids]
        trained = nn.functional.embedding(slots.clamp(min=0), self.weight)
        return torch.where(slots[..., None] >= 0, trained, self.table[ids])


@contextmanager
def used_rows_only(network: Network, texts: Sequence[Tokens]) -> Iterator[None]:
    """Spare the optimiser the rows that can get no gradient: most of a multilingual model."""
    swapped = []
    for encoder, rows in zip(network.encoders, zip(*texts, strict=True), strict=True):
        whole = encoder.backbone.get_input_embeddings()
        if type(whole) is nn.Embedding:  # A subclass may do more than look rows up.
            used = UsedRows(whole.weight, sorted(set(chain.from_iterable(rows))))
            encoder.backbone.set_input_embeddings(used)
            swapped.append((encoder.backbone, whole, used))
    try:
        yield
    finally:
        for backbone, whole, used in swapped:
            used.table[used.tokens] = used.weight.detach()
            backbone.set_input_embeddings(whole)
