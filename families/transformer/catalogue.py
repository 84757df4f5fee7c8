"""The family's models as rows of data, and what each will cost."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import partial
from importlib.metadata import distributions
from pathlib import Path

from benchmarks.api import InputError, Params, Range, Spec, Workload
from families.transformer import parameters, schedule
from families.transformer.checkpoints import revision


@dataclass(frozen=True)
class Pretrained:
    checkpoint: str
    languages: tuple[str, ...] = ()
    params: Params = field(default_factory=dict)
    layers: int = 12
    width: int = 768
    memory_gb: float = 4.0


BN, EN, AR = ("bn",), ("en",), ("ar",)
FP32 = {"precision": "fp32"}
# A CPU can afford few passes, so the embeddings and the head must move fast.
MINILM = {
    "cpu_layers": 6,
    "token_dropout": 0.05,
    "label_smoothing": 0.05,
    "pooling": "mean",
    "max_tokens": 96,
    "learning_rate": 1.5e-4,
    "head_learning_rate": 1e-3,
    "embedding_learning_rate": 1e-3,
}
BERT_M = {"hidden": 256, "dropout": 0.25, "layer_decay": 0.9, "epochs": 4, "patience": 2}
FUSION = {"hidden": 512, "head_learning_rate": 2e-4}

ENCODERS = {
    "minilm": Pretrained(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        params=MINILM,
        width=384,
        memory_gb=2.5,
    ),
    "xlmr": Pretrained("FacebookAI/xlm-roberta-base", memory_gb=4.5),
    "mbert": Pretrained("google-bert/bert-base-multilingual-cased"),
    "distilmbert": Pretrained("distilbert/distilbert-base-multilingual-cased", layers=6),
    "mdeberta": Pretrained("microsoft/mdeberta-v3-base", params=FP32, memory_gb=7),
    "muril": Pretrained("google/muril-base-cased", BN, memory_gb=4.5),
    "indicbert": Pretrained("ai4bharat/indic-bert", BN),
    "bangla-bert": Pretrained("sagorsarker/bangla-bert-base", BN),
    "banglabert": Pretrained("csebuetnlp/banglabert", BN),
    "banglabert-small": Pretrained("csebuetnlp/banglabert_small", BN, width=256, memory_gb=2),
    "banglishbert": Pretrained("csebuetnlp/banglishbert", BN),
    "bert": Pretrained("google-bert/bert-base-uncased", EN),
    "bert-m": Pretrained("google-bert/bert-base-uncased", EN, BERT_M),
    "bert-large": Pretrained(
        "google-bert/bert-large-uncased", EN, {"learning_rate": 2e-5}, 24, 1024, memory_gb=11
    ),
    "distilbert": Pretrained("distilbert/distilbert-base-uncased", EN, layers=6, memory_gb=3),
    "roberta": Pretrained("FacebookAI/roberta-base", EN),
    "gpt2": Pretrained("openai-community/gpt2", EN, memory_gb=7),
    "t5": Pretrained("google-t5/t5-base", EN, {"learning_rate": 3e-4, **FP32}, memory_gb=7),
    "camelbert": Pretrained("CAMeL-Lab/bert-base-arabic-camelbert-da", AR),
    "arabert": Pretrained("aubmindlab/bert-base-arabertv02", AR),
    "arabert-twitter": Pretrained("aubmindlab/bert-base-arabertv02-twitter", AR),
    "aragpt2": Pretrained("aubmindlab/aragpt2-base", AR, memory_gb=7),
}

TOKENS_PER_WORD = {"bn": 2.2, "ar": 2.0, "en": 1.5}
FLOPS = {"cpu": 1.2e11, "gpu": 1e13}
REQUIRES = ("torch", "transformers", "tokenizers", "accelerate")


def seconds(encoders: Sequence[Pretrained], work: Workload) -> float:
    """Arithmetic over a sustained rate. Early stopping and bf16 can only shorten it."""
    tokens = work.words * TOKENS_PER_WORD.get(work.language, 2.0) + 2 * work.rows
    tokens = min(tokens, work.rows * work.params["max_tokens"])
    params = parameters.for_device(work.params, work.gpu, work.rows)
    tokens *= (1 - params["token_dropout"]) * schedule.share_read(work.rows, params)
    weights = sum(
        12 * each.width**2 * min(each.layers, params["layers"] or each.layers) for each in encoders
    )
    # Five operations per weight and token to train, and about one for the validation rows.
    operations = 6 * weights * tokens * schedule.plan(work.rows, work.params).epochs
    return 10 + operations / FLOPS["gpu" if work.gpu else "cpu"]


def inputs(params: Params, language: str) -> dict[str, str]:
    parameters.check(params)
    names = (*parameters.INT8_LIBRARIES, "onnxruntime-gpu")
    optional = {name: found.version for name in names for found in distributions(name=name)}
    return optional | {each: revision(each) for each in parameters.checkpoints(params)}


def spec(name: str, encoders: Sequence[Pretrained], recipe: Params | None = None) -> Spec:
    """`recipe` stands in for the encoder's own parameters where there are several encoders."""
    ids = {parameters.checkpoint_key(at): each.checkpoint for at, each in enumerate(encoders)}
    params = {**ids, **parameters.DEFAULTS, **(recipe or encoders[0].params)}
    rate = params["learning_rate"]
    return Spec(
        name,
        "families.transformer.model:FineTuned",
        " and ".join(ids.values()) + (", fused by attention" if recipe else ", fine-tuned"),
        params=params,
        space={
            "learning_rate": Range(rate / 4, rate * 3, log=True),
            "batch_size": [16, 32, 64],
            "epochs": Range(2, max(5, params["epochs"])),
            "dropout": Range(0.0, 0.4),
        },
        requires=REQUIRES,
        extra="transformer",
        languages=() if recipe else encoders[0].languages,
        balance=("weights",),
        slow=True,
        gpu=True,
        memory_gb=sum(each.memory_gb for each in encoders),
        seconds=partial(seconds, encoders),
        inputs=inputs,
    )


def _pretrained(checkpoint: str) -> Pretrained:
    """Any checkpoint. Its size is taken to be BERT-base's, unless a folder says otherwise."""
    if not checkpoint:
        raise InputError(
            "hf: needs a hub model's id or a folder, as in hf:FacebookAI/roberta-base."
        )
    usual = Pretrained(checkpoint)
    try:
        config = json.loads((Path(checkpoint).expanduser() / "config.json").read_bytes())
        return replace(usual, layers=config["num_hidden_layers"], width=config["hidden_size"])
    except OSError, ValueError, KeyError:
        return usual


def _member(name: str) -> Pretrained:
    if name.startswith("hf:"):
        return _pretrained(name.removeprefix("hf:"))
    if name not in ENCODERS:
        close = get_close_matches(name, ENCODERS, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"Use hf:ID or {', '.join(ENCODERS)}."
        raise InputError(f"Unknown encoder {name!r}. {hint}")
    return ENCODERS[name]


def hf(checkpoint: str) -> Spec:
    return spec(f"hf:{checkpoint}", [_pretrained(checkpoint)])


def attention(names: str) -> Spec:
    encoders = [_member(name) for name in names.split("+")]
    if len(encoders) < 2:
        raise InputError(
            "attention: needs two encoders or more, as in attention:minilm+distilbert."
        )
    fp32 = any(each.params.get("precision") == "fp32" for each in encoders)
    recipe = {**parameters.FUSION_DEFAULTS, **FUSION, **(FP32 if fp32 else {})}
    return spec(f"attention:{names}", encoders, recipe)


FUSIONBULLYNET = replace(
    spec(
        "fusionbullynet",
        [ENCODERS["roberta"], ENCODERS["arabert-twitter"]],
        {
            **parameters.FUSION_DEFAULTS,
            **FUSION,
            "dropout": 0.4,
            "label_smoothing": 0.1,
            "learning_rate": 7e-6,
            "head_learning_rate": 1e-5,
            "layer_decay": 0.9,
            "warmup": 0.15,
            "batch_size": 64,
            "accumulation": 2,
            "clip": 0.8,
            "epochs": 30,
            "patience": 5,
            "top_layers": 2,
            "thaw_after": 2,
            "sample": 1.0,
            "freeze_from": 1.0,
        },
    ),
    languages=("mul",),
    several_gpus=True,
)

PARAPHRASE = Spec(
    "paraphrase",
    "families.transformer.paraphrase:Paraphraser",
    "Fills the smaller language and class groups with a language model's paraphrases",
    params={
        "checkpoint": "bigscience/mt0-base",
        "max_tokens": 128,
        "batch_size": 32,
        **parameters.PARAPHRASE_DEFAULTS,
    },
    requires=REQUIRES,
    extra="transformer",
    gpu=True,
    memory_gb=6,
    seconds=lambda work: 20 + work.words * work.params["beams"] / (2000 if work.gpu else 100),
    inputs=inputs,
)
