"""A pretrained network with its tokenizer: texts to token ids, and token ids to one vector each."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoModelForTextEncoding, AutoTokenizer
from transformers.models.auto.modeling_auto import MODEL_FOR_CAUSAL_LM_MAPPING_NAMES as CAUSAL
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES as MASKED

from benchmarks.api import InputError
from families.transformer import binned, blocks, packed
from families.transformer.checkpoints import locate

LOCAL = {"local_files_only": True, "trust_remote_code": False}
VOWEL_SIGN = "\N{BENGALI VOWEL SIGN U}"
# Text beyond this many characters per allowed token is cut before the tokenizer reads it.
CHARACTERS_PER_TOKEN = 64
BATCH_TOKENS = {"cpu": 2048, "cuda": 16384, "mps": 8192}
ATTENTION_DROPOUTS = ("attention_probs_dropout_prob", "attention_dropout", "attn_pdrop")


class Encoder(nn.Module):
    def __init__(
        self, checkpoint: str, max_tokens: int, pooling: str = "auto", layers: int = 0
    ) -> None:
        """`layers` keeps only so many of the lowest layers. 0 keeps all."""
        super().__init__()
        folder = locate(checkpoint)
        config = AutoConfig.from_pretrained(folder, **LOCAL)
        self.pretrained_layers = config.num_hidden_layers
        if 0 < layers < self.pretrained_layers:
            config.num_hidden_layers = layers
        for name in ATTENTION_DROPOUTS:  # It rules out the fused attention kernels of the CPU.
            if hasattr(config, name):
                setattr(config, name, 0.0)
        config.use_cache = False
        two_halves = config.is_encoder_decoder or config.model_type in ("t5", "mt5", "umt5")
        loader = AutoModelForTextEncoding if two_halves else AutoModel
        self.backbone = loader.from_pretrained(folder, config=config, dtype=torch.float32, **LOCAL)
        self.tokenizer = load_tokenizer(folder)
        self.width = config.hidden_size
        # RoBERTa spends two of its positions on the offset.
        positions = getattr(config, "max_position_embeddings", max_tokens + 2)
        self.max_tokens = min(max_tokens, positions - 2)
        causal = config.model_type in CAUSAL and config.model_type not in MASKED
        natural = "mean" if two_halves else "last" if causal else "first"
        self.pooling = natural if pooling == "auto" else pooling
        if causal and self.pooling == "first":
            raise InputError(f"pooling=first can't serve {checkpoint}: it reads left to right.")
        self.packs = blocks.supports(self.backbone) and self.pooling != "last"
        activation = getattr(config, "hidden_act", getattr(config, "activation", None))
        self.quantizes = self.packs and activation == "gelu"
        self.compiled = False

    @property
    def on_cpu(self) -> bool:
        return bool(self.backbone.device.type == "cpu")

    def tokenize(self, texts: Sequence[str]) -> list[list[int]]:
        if not texts:
            return []
        cut = self.max_tokens * CHARACTERS_PER_TOKEN
        rows = self.tokenizer(
            # Half of a surrogate pair, as in a tweet cut short, is no text to the tokenizer.
            [text[:cut].encode(errors="replace").decode() for text in texts],
            truncation=True,
            max_length=self.max_tokens,
            split_special_tokens=True,
            return_attention_mask=False,
            return_token_type_ids=False,
        )["input_ids"]
        # A text that spells out the padding token would shift RoBERTa's positions. GPT-2 adds no
        # token of its own, so an empty text would have none.
        pad, filler = self.tokenizer.pad_token_id, self.tokenizer.eos_token_id or 0
        return [[token for token in row if token != pad] or [filler] for row in rows]

    def forward(self, rows: Sequence[Sequence[int]]) -> Tensor:
        if self.packs and self.on_cpu:
            return packed.pooled(self.backbone, rows, self.pooling)
        if self.packs:
            # Only training waits for the launches of small kernels, and so repays compiling.
            compiled = self.compiled and self.training
            return binned.pooled(self.backbone, rows, self.pooling, self.max_tokens, compiled)
        device, longest = self.backbone.device, max(map(len, rows))
        pad = self.tokenizer.pad_token_id or 0
        ids = torch.tensor([[*row, *[pad] * (longest - len(row))] for row in rows], device=device)
        lengths = torch.tensor([len(row) for row in rows], device=device)
        mask = torch.arange(longest, device=device) < lengths[:, None]
        states = self.backbone(input_ids=ids, attention_mask=mask.long()).last_hidden_state
        if self.pooling == "mean":
            return (states * mask[..., None]).sum(1) / lengths[:, None]
        return states[:, 0] if self.pooling == "first" else states[range(len(rows)), lengths - 1]

    def depths(self) -> dict[nn.Parameter, int]:
        """How many layers lie above each parameter. The embeddings lie below them all."""
        count = self.backbone.config.num_hidden_layers
        lists = (part for part in self.backbone.modules() if isinstance(part, nn.ModuleList))
        # ALBERT's layers share their weights, and so count as one.
        blocks = next((part for part in lists if len(part) in (count, 1)), [self.backbone])
        inside = {
            parameter: depth
            for depth, block in enumerate(reversed(blocks))
            for parameter in block.parameters()
        }
        depths, outside = {}, len(blocks)
        for name, parameter in self.backbone.named_parameters():
            if parameter in inside:
                outside = 0
            depths[parameter] = inside.get(parameter, len(blocks) if "embed" in name else outside)
        return depths

    def remarks(self, texts: Sequence[str], rows: Sequence[Sequence[int]]) -> Iterator[str]:
        """What this encoder loses of itself or of these texts."""
        if (kept := self.backbone.config.num_hidden_layers) < self.pretrained_layers:
            yield f"lowest {kept} of {self.pretrained_layers} layers"
        if cut := sum(len(row) >= self.max_tokens for row in rows):
            yield f"{cut:,} of {len(rows):,} training texts cut at {self.max_tokens} tokens"
        special = set(self.tokenizer.all_special_ids) - {self.tokenizer.unk_token_id}
        tokens = [token for token in chain.from_iterable(rows) if token not in special]
        if (unknown := tokens.count(self.tokenizer.unk_token_id) / max(len(tokens), 1)) > 0.05:
            yield f"{unknown:.0%} of tokens are unknown to the tokenizer"
        if any(VOWEL_SIGN in text for text in texts) and _drops_vowel_signs(self.tokenizer):
            yield "the tokenizer loses Bengali vowel signs"

    def save(self, folder: Path) -> None:
        self.backbone.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)


def load_tokenizer(folder: Path) -> Any:
    tokenizer = AutoTokenizer.from_pretrained(folder, **LOCAL)
    # Stripping accents also strips Indic vowel signs. A vocabulary that has them needs them.
    if _drops_vowel_signs(tokenizer) and any(
        VOWEL_SIGN in piece for piece in tokenizer.get_vocab()
    ):
        return AutoTokenizer.from_pretrained(
            folder, keep_accents=True, strip_accents=False, **LOCAL
        )
    return tokenizer


def _drops_vowel_signs(tokenizer: Any) -> bool:
    return bool(tokenizer.encode(f"ক{VOWEL_SIGN}ল") == tokenizer.encode("কল"))


def sorted_batches(lengths: Sequence[int], device: str) -> Iterator[list[int]]:
    """Row numbers, shortest texts first, in batches of a bounded number of tokens."""
    batch: list[int] = []
    for row in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[row] > BATCH_TOKENS[device]:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
