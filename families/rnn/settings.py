"""The networks' parameters and their limits, and the notation of `layers`."""

from math import inf

from benchmarks.api import InputError, Params

DEFAULTS: Params = {
    "units": 64,
    "embedding_size": 64,
    "ngrams": 0,
    "min_count": 2,
    "max_tokens": 128,
    "dropout": 0.25,
    "word_dropout": 0.1,
    "learning_rate": 0.012,
    "adagrad_rate": 0.0,
    "decay": True,
    "lazy_adam": True,
    "batch_size": 64,
    "epochs": 3,
    "min_steps": 200,
    "patience": 2,
    "monitor": "f1_macro",
    "checkpoint_seconds": 120.0,
}
LIMITS = {
    "units": (1, 4096),
    "embedding_size": (1, 4096),
    "ngrams": (0, 8),
    "min_count": (1, inf),
    "max_tokens": (1, 4096),
    "dropout": (0, 0.99),
    "word_dropout": (0, 0.99),
    "learning_rate": (1e-8, 1),
    "adagrad_rate": (0, 1),
    "batch_size": (1, inf),
    "epochs": (1, inf),
    "min_steps": (0, inf),
    "patience": (1, inf),
    "checkpoint_seconds": (0, inf),
}
MONITORS = ("f1_macro", "loss")
READOUTS = ("max", "flatten")


def parse_layers(params: Params) -> list[tuple[str, list[int]]]:
    """Each layer's kind and sizes. `conv:128:5,max` is `[("conv", [128, 5, 1]), ("max", [])]`."""
    units = params["units"]
    usual = {
        "conv": [units, 3, 1],
        "lstm": [units],
        "bilstm": [units],
        "norm": [],
        "pool": [2, 2],
        "max": [],
        "flatten": [],
        "dense": [units],
    }
    layers = []
    for text in params["layers"].split(","):
        kind, *sizes = text.strip().split(":")
        if kind not in usual:
            raise InputError(f"Unknown layer {kind!r}. Known: {', '.join(usual)}.")
        most = len(usual[kind])
        if len(sizes) > most or not all(s.isdecimal() and 0 < float(s) <= 4096 for s in sizes):
            raise InputError(f"The layer {text!r} takes up to {most} sizes, each from 1 to 4096.")
        layers.append((kind, [*map(int, sizes), *usual[kind][len(sizes) :]]))
    kinds = [kind for kind, _ in layers]
    head = next((i for i, kind in enumerate(kinds) if kind in (*READOUTS, "dense")), -1)
    if kinds[head] not in READOUTS or set(kinds[head + 1 :]) - {"dense"}:
        raise InputError(
            f"layers={params['layers']} needs one 'max' or 'flatten', "
            "with every 'dense' layer after it and all others before it."
        )
    return layers


def check(params: Params) -> None:
    """Raise `InputError` for a value that no fit could honour."""
    for name, (low, high) in LIMITS.items():
        if not low <= params[name] <= high:
            allowed = f"at least {low}" if high == inf else f"from {low} to {high}"
            raise InputError(f"{name} must be {allowed}, not {params[name]}.")
    if params["monitor"] not in MONITORS:
        raise InputError(f"monitor must be {' or '.join(MONITORS)}, not {params['monitor']!r}.")
    if params["adagrad_rate"] and not params["lazy_adam"]:
        raise InputError("lazy_adam=false needs adagrad_rate=0, which leaves the vectors to Adam.")
    parse_layers(params)
