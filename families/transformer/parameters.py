"""The parameters of the fine-tuning loop: their defaults and the values that they may take."""

from math import inf

from benchmarks.api import InputError, Params

# Name: (default, least, most).
NUMBERS: dict[str, tuple[float, float, float]] = {
    "epochs": (3, 1, inf),
    "min_steps": (150, 0, inf),
    "patience": (0, 0, inf),
    "batch_size": (32, 1, inf),
    "accumulation": (1, 1, inf),
    "learning_rate": (4e-5, 0, 1),
    "head_learning_rate": (0.0, 0, 1),
    "embedding_learning_rate": (0.0, 0, 1),
    "layer_decay": (1.0, 0, 1),
    "weight_decay": (0.01, 0, 1),
    "warmup": (0.06, 0, 1),
    "clip": (1.0, 0, inf),
    "label_smoothing": (0.0, 0, 1),
    "top_layers": (0, 0, inf),
    "thaw_after": (0, 0, inf),
    "layers": (0, 0, inf),
    "cpu_layers": (0, 0, inf),
    "max_tokens": (128, 4, inf),
    "token_dropout": (0.0, 0, 0.95),
    "sample": (0.0, 0, 1),
    "freeze_from": (0.0, 0, 1),
    "dropout": (0.1, 0, 0.95),
    "hidden": (0, 0, inf),
    "checkpoint_seconds": (180.0, 0, inf),
}
FUSION_NUMBERS: dict[str, tuple[float, float, float]] = {
    "fusion_width": (1024, 1, inf),
    "fusion_heads": (4, 1, inf),
}
PARAPHRASE_NUMBERS: dict[str, tuple[float, float, float]] = {
    "beams": (4, 1, inf),
    "top_p": (0.95, 0.01, 1),
    "temperature": (0.9, 0.01, inf),
    "rounds": (3, 1, inf),
}
# The first is the default.
CHOICES = {
    "pooling": ("auto", "first", "mean", "last"),
    "precision": ("auto", "fp32", "bf16", "fp16"),
}
DEFAULTS = {name: values[0] for name, values in {**NUMBERS, **CHOICES}.items()}
FUSION_DEFAULTS = {name: values[0] for name, values in FUSION_NUMBERS.items()}
PARAPHRASE_DEFAULTS = {name: values[0] for name, values in PARAPHRASE_NUMBERS.items()}
# Those that a saved network is rebuilt from.
SHAPE = ("max_tokens", "pooling", "layers", "dropout", "hidden", *FUSION_NUMBERS)
# What 0 stands for on a CPU. A GPU needs neither shortcut, so there it stands for 1.
CPU_SHORTCUTS = {"sample": 0.5, "freeze_from": 0.5}
MANY_ROWS = 10_000
INT8_LIBRARIES = ("onnx", "onnxruntime")


def for_device(params: Params, gpu: bool, rows: int) -> Params:
    """The parameters with the choices made that they leave to the hardware."""
    chosen = {name: params[name] or (1.0 if gpu else cpu) for name, cpu in CPU_SHORTCUTS.items()}
    if not gpu and rows >= MANY_ROWS:
        chosen["layers"] = params["layers"] or params["cpu_layers"]
    return {**params, **chosen}


def checkpoint_key(number: int) -> str:
    return f"checkpoint_{number + 1}" if number else "checkpoint"


def checkpoints(params: Params) -> list[str]:
    """The values of `checkpoint`, `checkpoint_2` and so on."""
    return [params[key] for key in map(checkpoint_key, range(len(params))) if key in params]


def check(params: Params) -> None:
    for name, (_, least, most) in (NUMBERS | FUSION_NUMBERS | PARAPHRASE_NUMBERS).items():
        if name in params and not least <= params[name] <= most:
            allowed = f"at least {least}" if most == inf else f"from {least} to {most}"
            raise InputError(f"{name} must be {allowed}, not {params[name]}.")
    for name, choices in CHOICES.items():
        if name in params and params[name] not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {params[name]!r}.")
    if params.get("fusion_width", 1) % params.get("fusion_heads", 1):
        raise InputError("fusion_width must be a multiple of fusion_heads.")
    if params.get("thaw_after") and not params["top_layers"]:
        raise InputError("thaw_after needs top_layers: with top_layers=0 nothing is frozen.")
