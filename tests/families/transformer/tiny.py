"""Tiny checkpoints of each architecture, with random weights, for use as `hf:FOLDER`."""

import string
from pathlib import Path

import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
LETTERS = [
    *string.ascii_letters,
    *string.digits,
    *string.punctuation,
    *map(chr, range(0x0620, 0x0653)),
    *map(chr, range(0x0981, 0x09E0)),
]
BERT = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 64,
}
T5 = {"d_model": 32, "d_kv": 16, "d_ff": 64, "num_layers": 2, "num_heads": 2}
ARCHITECTURES = {
    "bert": BERT,
    "roberta": BERT,
    "xlm-roberta": BERT,
    "electra": {**BERT, "embedding_size": 16},
    "albert": {**BERT, "embedding_size": 16},
    "deberta-v2": {**BERT, "relative_attention": True, "pos_att_type": ["p2c", "c2p"]},
    "distilbert": {"dim": 32, "n_layers": 2, "n_heads": 2, "hidden_dim": 64},
    "gpt2": {"n_embd": 32, "n_layer": 2, "n_head": 2},
    "t5": {**T5, "decoder_start_token_id": 1},
    "mt5": {**T5, "decoder_start_token_id": 1},
}


def build(architecture, folder, loader=AutoModel, dtype=torch.float32, **settings):
    """Write a checkpoint that reads English, Bengali and Arabic letter by letter.

    `settings` go to its config. To learn, it needs a `learning_rate` of about 0.003.
    """
    tokenizer = build_tokenizer(architecture)
    config = AutoConfig.for_model(
        architecture,
        vocab_size=len(tokenizer),
        bos_token_id=0,
        pad_token_id=tokenizer.pad_token_id,
        eos_token_id=2,
        **{**ARCHITECTURES[architecture], **settings},
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        loader.from_config(config).to(dtype).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return Path(folder)


def build_tokenizer(architecture):
    pieces = [*SPECIAL, *LETTERS, *(f"##{letter}" for letter in LETTERS)]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.decoder = decoders.WordPiece()
    roles = {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"}
    if architecture != "gpt2":  # Like the real one, it adds no tokens and can't pad.
        roles["pad_token"] = "<pad>"
        tokenizer.post_processor = processors.TemplateProcessing(
            "$A </s>" if architecture.endswith("t5") else "<s> $A </s>",
            special_tokens=[("<s>", 0), ("</s>", 2)],
        )
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, **roles)
